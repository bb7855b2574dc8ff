// SPDX-License-Identifier: GPL-2.0

//! Where things are, for one run.

use crate::cache::Cache;
use anyhow::{Context, Result};
use std::{
    env, fs,
    path::{self, Path, PathBuf},
    process,
    sync::atomic::{AtomicUsize, Ordering},
    time::{Duration, UNIX_EPOCH},
};

/// How long the logs of a run are kept.
const LOG_LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// The checkout and the cache. The modules of `build` add a method for each part of the lab.
pub(crate) struct Lab {
    pub(crate) checkout: PathBuf,
    pub(crate) cache: Cache,
    /// Cargo's output for this checkout.
    pub(crate) target_dir: PathBuf,
    /// This run's logs.
    pub(crate) logs: PathBuf,
    scratch_dirs: AtomicUsize,
}

impl Lab {
    pub(crate) fn new(cache: &Path, target_dir: &Path) -> Result<Self> {
        let cache = path::absolute(cache)?;
        let runs = cache.join("runs");
        let logs = runs.join(format!(
            "{}-{}",
            UNIX_EPOCH.elapsed()?.as_secs(),
            process::id()
        ));
        fs::create_dir_all(&logs).with_context(|| format!("cannot create {}", logs.display()))?;
        for run in fs::read_dir(runs)?.flatten() {
            let age = || run.metadata().ok()?.modified().ok()?.elapsed().ok();
            if age() > Some(LOG_LIFETIME) {
                // Another run may be removing it too.
                let _ = fs::remove_dir_all(run.path());
            }
        }
        Ok(Self {
            checkout: Path::new(env!("CARGO_MANIFEST_DIR"))
                .join("../..")
                .canonicalize()?,
            cache: Cache(cache),
            target_dir: path::absolute(target_dir)?,
            logs,
            scratch_dirs: AtomicUsize::new(0),
        })
    }

    /// A new, empty folder outside the checkout, which lasts until the run ends.
    pub(crate) fn scratch_dir(&self) -> Result<PathBuf> {
        let number = self.scratch_dirs.fetch_add(1, Ordering::Relaxed);
        let dir = self.logs.join(format!("scratch/{number}"));
        fs::create_dir_all(&dir)?;
        Ok(dir)
    }

    /// The settings in one of the checkout's Kconfig fragments, without its comments.
    pub(crate) fn settings(&self, fragment: &str) -> Result<Vec<String>> {
        let text = fs::read_to_string(self.checkout.join(fragment))
            .with_context(|| format!("cannot read {fragment}"))?;
        Ok(text
            .lines()
            .filter(|line| line.starts_with("CONFIG_") || line.starts_with("# CONFIG_"))
            .map(String::from)
            .collect())
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        // Neither need exist, and logs are to stay.
        let _ = fs::remove_dir_all(self.logs.join("scratch"));
        let _ = fs::remove_dir(&self.logs);
    }
}

/// The path that the user gave in `variable`, if any.
pub(crate) fn user_path(variable: &str) -> Result<Option<PathBuf>> {
    env::var_os(variable)
        .filter(|path| !path.is_empty())
        .map(|path| {
            fs::canonicalize(&path).with_context(|| format!("{variable}={}", path.display()))
        })
        .transpose()
}
