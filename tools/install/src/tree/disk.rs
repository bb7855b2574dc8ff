// SPDX-License-Identifier: GPL-2.0

//! The files of a tree, written so that neither a second run nor `kill -9` can damage one.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{chown, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustix::fs::{flock, FlockOperation};

use crate::change::Text;

/// What a file or a folder is called until it is complete.
const UNFINISHED: &str = ".arm-uncore.tmp";

/// A folder that no other run of this program uses meanwhile.
pub(crate) struct Disk {
    pub(crate) root: PathBuf,
    _lock: File,
}

impl Disk {
    /// Locks the folder itself, so that there is no lock file to leave behind.
    pub(crate) fn lock(root: &Path) -> Result<Self> {
        let folder = File::open(root)?;
        if flock(&folder, FlockOperation::NonBlockingLockExclusive).is_err() {
            eprintln!("{}: waiting for another run", root.display());
            flock(&folder, FlockOperation::LockExclusive).context("cannot lock it")?;
        }
        Ok(Self {
            root: root.into(),
            _lock: folder,
        })
    }

    pub(crate) fn read(&self, path: &Path) -> Result<Text> {
        match fs::read_to_string(self.root.join(path)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            result => result
                .map(Some)
                .with_context(|| format!("cannot read {}", path.display())),
        }
    }

    /// A file that is already right is not touched, so it causes no rebuild.
    pub(crate) fn write(&self, path: &Path, text: &Text) -> Result<()> {
        if self.read(path)? == *text {
            return Ok(());
        }
        match text {
            Some(text) => replace(&self.root.join(path), text),
            None => fs::remove_file(self.root.join(path)),
        }
        .with_context(|| format!("cannot write {}", path.display()))
    }

    /// Removes what a killed run left on the way to `path`, and the folders that are empty.
    pub(super) fn tidy(&self, path: &Path) {
        // Nearly always there is nothing to remove, which is what the errors say.
        for folder in path.ancestors().skip(1).map(|f| self.root.join(f)) {
            let _ = fs::remove_file(folder.join(UNFINISHED));
            let _ = fs::remove_dir(folder.join(UNFINISHED));
            let _ = fs::remove_dir(folder);
        }
    }
}

/// Renames a new file into place: no file is left half written, and a tree that shares this
/// one's files by hard links keeps its own.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let folder = ensure_folder(path.parent().unwrap_or(path))?;
    let new = path.with_file_name(UNFINISHED);
    let mut file = File::create_new(&new)?;
    file.write_all(text.as_bytes())?;
    match fs::metadata(path) {
        Ok(old) => {
            give_owner(&new, &old);
            file.set_permissions(old.permissions())?;
            file.sync_all()?;
        }
        Err(_) => give_owner(&new, &folder),
    }
    fs::rename(new, path)
}

fn ensure_folder(path: &Path) -> io::Result<Metadata> {
    if let (false, Some(parent)) = (path.exists(), path.parent()) {
        let parent = ensure_folder(parent)?;
        let new = path.with_file_name(UNFINISHED);
        fs::create_dir(&new)?;
        give_owner(&new, &parent);
        fs::rename(new, path)?;
    }
    fs::metadata(path)
}

/// Keeps a user's tree theirs when root installs. Nobody else may give a file away, or needs to.
fn give_owner(path: &Path, like: &Metadata) {
    let _ = chown(path, None, Some(like.gid()));
    let _ = chown(path, Some(like.uid()), None);
}
