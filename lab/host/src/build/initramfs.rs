// SPDX-License-Identifier: GPL-2.0

//! The guest's only file system.

use super::kernel::Kernel;
use crate::process::{cmd, output};
use anyhow::{Context, Result};
use std::{
    fs::{self, Permissions},
    os::unix::fs::{symlink, PermissionsExt},
    path::{Path, PathBuf},
};
use suite::protocol::MODULE_DIR;

/// A folder that becomes the guest's `/`.
pub(crate) struct Root {
    dir: PathBuf,
    release: String,
}

impl Root {
    pub(crate) fn new(dir: PathBuf, kernel: &Kernel) -> Result<Self> {
        let build = &kernel.build.dir;
        let release = fs::read_to_string(build.join("include/config/kernel.release"))?;
        let root = Self {
            dir,
            release: release.trim().into(),
        };
        for mount_point in ["dev", "proc", "sys", "tmp"] {
            fs::create_dir_all(root.dir.join(mount_point))?;
        }
        fs::create_dir_all(root.modules())?;
        fs::copy(
            build.join("modules.builtin"),
            root.modules().join("modules.builtin"),
        )?;
        let link = root.dir.join(MODULE_DIR.trim_start_matches('/'));
        symlink(format!("lib/modules/{}", root.release), link)?;
        Ok(root)
    }

    /// Where modules go.
    pub(crate) fn modules(&self) -> PathBuf {
        self.dir.join("lib/modules").join(&self.release)
    }

    /// Copies `file` to the relative `path`, for anyone to read and run.
    pub(crate) fn add(&self, path: &str, file: &Path) -> Result<()> {
        let copy = self.dir.join(path);
        fs::create_dir_all(copy.with_file_name(""))?;
        fs::copy(file, &copy).with_context(|| format!("cannot copy {}", file.display()))?;
        Ok(fs::set_permissions(copy, Permissions::from_mode(0o755))?)
    }

    /// Indexes the modules for `modprobe`, and writes the archive.
    pub(crate) fn pack(self, archive: &Path) -> Result<()> {
        output(&mut cmd!("/sbin/depmod", "-b", self.dir, self.release))?;
        append(&self.dir, archive)
    }
}

/// Adds `dir` to `archive`. The kernel unpacks one archive after another.
pub(crate) fn append(dir: &Path, archive: &Path) -> Result<()> {
    output(&mut cmd!("chmod", "-R", "a+rX", dir))?;
    let script = r#"find . -print0 | cpio --quiet --null -o -H newc -R 0:0 >>"$0""#;
    output(cmd!("sh", "-c", script, archive).current_dir(dir)).map(drop)
}
