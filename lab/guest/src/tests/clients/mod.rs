// SPDX-License-Identifier: GPL-2.0

//! The ways of using perf other than `perf stat` and plain reads.

pub(super) mod bpf;
pub(super) mod core_faults;
pub(super) mod kernel;
pub(super) mod others;
pub(super) mod ring;
pub(super) mod sampling;

use crate::{
    boards::faults::{CCI400_SOLO, L2C_SOLO, SCU_SOLO},
    plan::Board,
};
use std::{fs, process::Command};

/// Each driver, on the one CPU that therefore owns it.
const SOLO: &[&Board] = &[&SCU_SOLO, &L2C_SOLO, &CCI400_SOLO];

/// Mounts a file system of the kernel's, unless that has been done, and gives its place.
fn mount(kind: &str) -> String {
    let place = format!("/tmp/{kind}");
    if fs::create_dir(&place).is_ok() {
        let mount = Command::new("mount")
            .args(["-t", kind, kind, &place])
            .status();
        assert!(mount.unwrap().success());
    }
    place
}
