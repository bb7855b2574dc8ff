// SPDX-License-Identifier: GPL-2.0

//! A kernel source tree, and the record of what has been installed in it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure, Context, Result};
use rustix::fs::{flock, FlockOperation};

use crate::change::{Change, Text};

/// The `kernel` crate changes with each release, so the drivers fit one series only.
const SERIES: &str = "7.3";

/// Lists the installed changes, so that any later version of the project can undo them.
const RECORD: &str = ".arm-uncore.json";

type Files = BTreeMap<PathBuf, Text>;

/// A tree that no other run of this program reads or writes meanwhile.
pub(crate) struct Tree {
    root: PathBuf,
    _lock: File,
}

impl Tree {
    pub(crate) fn open(root: &Path) -> Result<Self> {
        if !root.join("drivers/perf/Kconfig").is_file() {
            match root.join("source").canonicalize() {
                Ok(source) => bail!("it is a build folder; use KDIR={}", source.display()),
                Err(_) => bail!("it is not a kernel source tree"),
            }
        }
        Ok(Self {
            root: root.into(),
            _lock: lock(root)?,
        })
    }

    pub(crate) fn check_series(&self) -> Result<()> {
        let makefile = self.read("Makefile".as_ref())?.unwrap_or_default();
        let value = |name| {
            let mut assignments = makefile.lines().filter_map(|line| line.split_once('='));
            let found = assignments.find(|(key, _)| key.trim() == name);
            found.map_or("?", |(_, value)| value.trim())
        };
        let series = format!("{}.{}", value("VERSION"), value("PATCHLEVEL"));
        ensure!(
            series == SERIES,
            "it is Linux {series}, and the drivers need {SERIES}"
        );
        Ok(())
    }

    /// Makes `wanted` the changes that are installed, and returns the number of files affected.
    ///
    /// Nothing is written until all of it is known to fit. A file that is already right is not
    /// touched, so it causes no rebuild.
    pub(crate) fn converge(&self, wanted: &[Change]) -> Result<usize> {
        let installed: Vec<Change> = match self.read(RECORD.as_ref())? {
            Some(json) => serde_json::from_str(&json).context(RECORD)?,
            None => Vec::new(),
        };
        let mut present = Files::new();
        for change in installed.iter().chain(wanted) {
            present.insert(change.path.clone(), self.read(&change.path)?);
        }
        let pristine = edited(&present, installed.iter().rev(), Change::undo)?;
        let target = edited(&pristine, wanted.iter(), Change::apply)?;
        let stale: Vec<_> = present
            .keys()
            .filter(|&path| present[path] != target[path])
            .collect();

        // In this order the record covers whatever is in the tree, wherever a run is cut short.
        for &path in &stale {
            self.write(path, &pristine[path])?;
        }
        let record = match wanted {
            [] => None,
            _ => Some(serde_json::to_string(wanted)?),
        };
        self.write(RECORD.as_ref(), &record)?;
        for &path in &stale {
            self.write(path, &target[path])?;
        }
        Ok(stale.len())
    }

    fn read(&self, path: &Path) -> Result<Text> {
        match fs::read_to_string(self.root.join(path)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            result => result
                .map(Some)
                .with_context(|| format!("cannot read {}", path.display())),
        }
    }

    fn write(&self, path: &Path, text: &Text) -> Result<()> {
        if self.read(path)? == *text {
            return Ok(());
        }
        match text {
            Some(text) => replace(&self.root.join(path), text),
            None => self.remove(path),
        }
        .with_context(|| format!("cannot write {}", path.display()))
    }

    /// Removes a file, and the folders that this leaves empty.
    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(self.root.join(path))?;
        for folder in path.ancestors().skip(1) {
            if fs::remove_dir(self.root.join(folder)).is_err() {
                break;
            }
        }
        Ok(())
    }
}

/// Locks the folder itself, so that there is no lock file to leave behind.
fn lock(folder: &Path) -> Result<File> {
    let file = File::open(folder)?;
    if flock(&file, FlockOperation::NonBlockingLockExclusive).is_err() {
        eprintln!("{}: waiting for another run", folder.display());
        flock(&file, FlockOperation::LockExclusive).context("cannot lock it")?;
    }
    Ok(file)
}

fn edited<'a>(
    files: &Files,
    changes: impl Iterator<Item = &'a Change>,
    edit: fn(&Change, Text) -> Result<Text>,
) -> Result<Files> {
    let mut files = files.clone();
    for change in changes {
        let text = files.entry(change.path.clone()).or_default();
        *text = edit(change, text.take()).with_context(|| change.path.display().to_string())?;
    }
    Ok(files)
}

/// Renames a new file into place: no file is left half written, and a tree that shares this
/// one's files by hard links keeps its own.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let new = path.with_file_name(".arm-uncore.tmp");
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(&new, text)?;
    if let Ok(old) = fs::metadata(path) {
        fs::set_permissions(&new, old.permissions())?;
    }
    fs::rename(new, path)
}
