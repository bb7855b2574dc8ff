// SPDX-License-Identifier: GPL-2.0

//! Downloads and builds, kept outside the checkout and shared by every clone.
//!
//! An entry is a folder named after a digest of its inputs. Its stamp is written last, so an
//! interrupted build is taken up again in the same folder.

use anyhow::{ensure, Context, Result};
use std::{
    fs::{self, File, TryLockError},
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    process::Command,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};
use walkdir::WalkDir;

/// How often a long build shows that it is alive.
const HEARTBEAT: Duration = Duration::from_secs(30);

/// How much of a failed build's log is shown.
const LOG_TAIL: usize = 60;

/// A digest of `inputs`. It may change with the compiler, which only costs a rebuild.
pub(crate) fn digest(inputs: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    inputs.hash(&mut hasher);
    hasher.finish()
}

/// The files below `dir`, in a fixed order, without Git's own.
pub(crate) fn files_in(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let walk = WalkDir::new(dir).sort_by_file_name().into_iter();
    for entry in walk.filter_entry(|entry| entry.file_name() != ".git") {
        let entry = entry?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

/// A digest that changes whenever a file below `dir` is written, added or removed.
pub(crate) fn revision_of(dir: &Path) -> Result<u64> {
    files_in(dir)?.iter().try_fold(0, |sum, file| {
        let metadata = file.metadata()?;
        Ok(digest((sum, file, metadata.len(), metadata.modified()?)))
    })
}

/// A finished download or build, or a tree that the user supplied.
#[derive(Clone, Debug)]
pub(crate) struct Tree {
    pub(crate) dir: PathBuf,
    /// Changes when the contents of `dir` do.
    pub(crate) revision: u64,
}

/// The cache's root folder.
pub(crate) struct Cache(pub(crate) PathBuf);

impl Cache {
    /// Locks the entry for `inputs`, waiting for whoever is at work on it.
    pub(crate) fn lock(&self, name: &str, inputs: impl Hash) -> Result<Entry> {
        let dir = self.0.join(format!("{name}-{:016x}", digest(inputs)));
        fs::create_dir_all(&dir).with_context(|| format!("cannot create {}", dir.display()))?;
        let lock = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(dir.join("lab.lock"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                // Whoever only checks the stamp is gone too soon to be worth a message.
                thread::sleep(Duration::from_millis(50));
                if lock.try_lock().is_err() {
                    eprintln!("  WAIT    {name}");
                    lock.lock()?;
                }
            }
            other => other?,
        }
        Ok(Entry {
            name: name.into(),
            dir,
            lock,
        })
    }
}

/// A cache entry, locked until dropped.
pub(crate) struct Entry {
    name: String,
    pub(crate) dir: PathBuf,
    lock: File,
}

impl Entry {
    /// Calls `build` unless it has already succeeded for `revision`.
    ///
    /// The revision stands for inputs that change in place, and that `build` follows by itself.
    pub(crate) fn ensure(
        &self,
        revision: u64,
        build: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<Tree> {
        let stamp = self.dir.join("lab.stamp");
        if fs::read_to_string(&stamp).ok() != Some(revision.to_string()) {
            fs::write(&stamp, "")?;
            File::create(self.log())?;
            let start = Instant::now();
            eprintln!("  BUILD   {}", self.name);
            let (_alive, finished) = mpsc::channel::<()>();
            let name = self.name.clone();
            thread::spawn(move || {
                while finished.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
                    eprintln!("  ...     {name}, {} s", start.elapsed().as_secs());
                }
            });
            build(self).with_context(|| format!("cannot build {}", self.name))?;
            fs::write(&stamp, revision.to_string())?;
            eprintln!("  DONE    {}, {} s", self.name, start.elapsed().as_secs());
        }
        Ok(Tree {
            dir: self.dir.clone(),
            revision,
        })
    }

    /// Runs `command` in the entry's folder, with its output in the entry's log.
    pub(crate) fn run(&self, command: &mut Command) -> Result<()> {
        if command.get_current_dir().is_none() {
            command.current_dir(&self.dir);
        }
        let log = File::options().append(true).create(true).open(self.log())?;
        let earlier = usize::try_from(log.metadata()?.len())?;
        let status = command
            // The lock file is empty. A build that outlives the lab thus keeps its lock.
            .stdin(self.lock.try_clone()?)
            .stdout(log.try_clone()?)
            .stderr(log)
            .status()
            .with_context(|| format!("cannot run {}", command.get_program().display()))?;
        ensure!(
            status.success(),
            "{} failed ({status}); the log is {}\n{}",
            command.get_program().display(),
            self.log().display(),
            tail(
                &String::from_utf8_lossy(&fs::read(self.log())?[earlier..]),
                LOG_TAIL
            )
        );
        Ok(())
    }

    /// An empty folder in the entry, for a step that cannot be resumed.
    pub(crate) fn fresh_dir(&self, name: &str) -> Result<PathBuf> {
        let dir = self.dir.join(name);
        if dir.exists() {
            fs::remove_dir_all(&dir)?;
        }
        fs::create_dir_all(&dir)?;
        Ok(dir)
    }

    fn log(&self) -> PathBuf {
        self.dir.join("lab.log")
    }
}

/// The last `count` lines of `text`.
pub(crate) fn tail(text: &str, count: usize) -> String {
    let lines: Vec<_> = text.lines().collect();
    lines[lines.len().saturating_sub(count)..].join("\n")
}
