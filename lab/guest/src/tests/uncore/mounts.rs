// SPDX-License-Identifier: GPL-2.0

//! Mounts that only the present test sees, and that end with it.

use crate::guest::uncore::{finish, shell};

fn mount(script: &str) {
    // SAFETY: This takes no pointer.
    assert_eq!(unsafe { libc::unshare(libc::CLONE_NEWNS) }, 0);
    finish(&mut shell(script)).success();
}

/// Makes programs see `names` as the compatible of the devicetree's `node`.
pub(super) fn claim_compatible(node: &str, names: &str) {
    let property = format!("/sys/firmware/devicetree/base/{node}/compatible");
    mount(&format!(
        r"printf '%s\0' {names} >compatible && mount --bind compatible {property}"
    ));
}

/// Gives `/tmp` no files, and room for so many pages.
pub(super) fn small_tmp(pages: usize) {
    mount(&format!("mount -t tmpfs -o nr_blocks={pages} none /tmp"));
}
