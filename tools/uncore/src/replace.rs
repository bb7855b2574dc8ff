// SPDX-License-Identifier: GPL-2.0

//! Output files, which take the place of an old file only once they have been written.

use anyhow::{ensure, Context, Result};
use std::{
    fs::{self, File, Permissions},
    io::{self, Write},
    os::unix::fs::{fchown, MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
};
use tempfile::TempPath;

/// Names of files that are open already, and that others may be writing to.
const DESCRIPTORS: [&str; 4] = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"];

/// A file that is being written. Until [`Self::commit`], dropping it leaves no trace.
pub(crate) struct Replacement {
    pub(crate) file: File,
    /// As the user gave it.
    name: PathBuf,
    /// The file's present path, and the one that it is to have. A device or a pipe has neither.
    pending: Option<(TempPath, PathBuf)>,
}

impl Replacement {
    pub(crate) fn create(path: &Path) -> Result<Self> {
        Self::open(path).with_context(|| cannot_write(path))
    }

    /// Fails now if [`Self::create`] is bound to fail later.
    pub(crate) fn check(path: &Path) -> Result<()> {
        // Opening and closing a pipe would tell its reader that there is no more.
        if path.is_dir() || !is_stream(path) {
            Self::create(path)?;
        }
        Ok(())
    }

    fn open(path: &Path) -> Result<Self> {
        let existing = || File::options().append(true).open(path);
        let (file, pending) = if is_stream(path) {
            (existing()?, None)
        } else {
            // A link stays a link.
            let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            ensure!(!target.to_string_lossy().ends_with('/'), "no such folder");
            let folder = target.with_file_name("");
            // Its error would name the temporary file, which means nothing to the user.
            fs::metadata(&folder)?;
            let mut builder = tempfile::Builder::new();
            builder.permissions(Permissions::from_mode(0o666));
            let (file, temporary) = builder.tempfile_in(folder)?.into_parts();
            match existing().and_then(|old| old.metadata()) {
                Ok(old) => {
                    // Not every user may give a file away, and not every file system has modes.
                    let _ = fchown(&file, Some(old.uid()), Some(old.gid()));
                    let _ = file.set_permissions(old.permissions());
                }
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(error.into()),
            }
            (file, Some((temporary, target)))
        };
        Ok(Self {
            file,
            name: path.into(),
            pending,
        })
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let result = self.file.write_all(bytes);
        result.with_context(|| cannot_write(&self.name))
    }

    /// Makes sure that a loss of power leaves either the old file or the new.
    pub(crate) fn sync(&self) -> Result<()> {
        let result = self.pending.iter().try_for_each(|_| self.file.sync_all());
        result.with_context(|| cannot_write(&self.name))
    }

    /// Gives it its name, in one step. It can still be written.
    pub(crate) fn commit(&mut self) -> Result<()> {
        let Some((temporary, target)) = self.pending.take() else {
            return Ok(());
        };
        let result = temporary.persist(target).map_err(|failure| failure.error);
        result.with_context(|| cannot_write(&self.name))
    }
}

fn is_stream(path: &Path) -> bool {
    DESCRIPTORS.iter().any(|name| path.starts_with(name))
        || fs::metadata(path).is_ok_and(|old| !old.is_file())
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_old_file_stays_until_the_commit_and_keeps_its_mode_and_its_links() -> Result<()> {
        let dir = tempfile::tempdir()?;
        let (path, link) = (dir.path().join("out"), dir.path().join("link"));
        fs::write(&path, "old")?;
        fs::set_permissions(&path, Permissions::from_mode(0o640))?;
        std::os::unix::fs::symlink("out", &link)?;

        Replacement::create(&link)?.write(b"abandoned")?;
        let mut new = Replacement::create(&link)?;
        new.write(b"new")?;
        assert_eq!(fs::read(&path)?, b"old");
        new.commit()?;
        assert_eq!(fs::read(&path)?, b"new");
        assert_eq!(fs::metadata(&path)?.mode() & 0o777, 0o640);
        assert!(link.is_symlink());
        assert_eq!(fs::read_dir(&dir)?.count(), 2);
        Ok(())
    }

    #[test]
    fn a_path_that_cannot_be_a_file_fails_the_check() -> Result<()> {
        let dir = tempfile::tempdir()?;
        for name in ["", "missing/out", "missing/"] {
            assert!(
                Replacement::check(&dir.path().join(name)).is_err(),
                "{name}"
            );
        }
        Replacement::check("/dev/null".as_ref())
    }
}
