// SPDX-License-Identifier: GPL-2.0

//! `OUT=`: the files that a command wrote, on their way back.

use anyhow::{Context, Result};
use rustix::fs::{access, Access};
use std::{
    fs::{self, File},
    path::Path,
};
use tar::Archive;

/// Makes sure of the folder before the command runs.
pub(super) fn prepare(out: &Path) -> Result<()> {
    fs::create_dir_all(out)
        .and_then(|()| Ok(access(out, Access::WRITE_OK)?))
        .with_context(|| format!("OUT: cannot write into {}", out.display()))
}

/// Unpacks `archive`, which has each folder before its contents. Nothing in `out` is overwritten.
pub(super) fn unpack(archive: &Path, out: &Path) -> Result<()> {
    let mut archive = Archive::new(File::open(archive)?);
    // The guest's clock starts in 1970.
    archive.set_preserve_mtime(false);
    archive.set_overwrite(false);
    for entry in archive.entries()? {
        let mut entry = entry?;
        let path = out.join(entry.path()?);
        if !entry.header().entry_type().is_dir() {
            set_aside(&path)?;
            entry.unpack_in(out)?;
        } else if !path.symlink_metadata().is_ok_and(|old| old.is_dir()) {
            set_aside(&path)?;
            fs::create_dir(path)?;
        }
    }
    Ok(())
}

/// Renames whatever is at `path` to `path.~N~`, as `cp --backup=numbered` would.
fn set_aside(path: &Path) -> Result<()> {
    let is_free = |path: &Path| path.symlink_metadata().is_err();
    if is_free(path) {
        return Ok(());
    }
    let mut backups = (1..).map(|number| path.with_added_extension(format!("~{number}~")));
    let backup = backups.find(|backup| is_free(backup));
    Ok(fs::rename(path, backup.expect("the numbers are endless"))?)
}
