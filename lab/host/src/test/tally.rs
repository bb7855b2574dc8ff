// SPDX-License-Identifier: GPL-2.0

//! Printing and counting verdicts.

use anyhow::Result;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

#[derive(Default)]
pub(crate) struct Tally {
    passed: AtomicUsize,
    failed: AtomicUsize,
}

impl Tally {
    pub(crate) fn record(&self, name: &str, verdict: Result<()>) {
        match verdict {
            Ok(()) => {
                self.passed.fetch_add(1, Relaxed);
                println!("ok      {name}");
            }
            Err(error) => {
                self.failed.fetch_add(1, Relaxed);
                let reason = format!("{error:#}").replace('\n', "\n        ");
                println!("FAILED  {name}\n        {reason}");
            }
        }
    }

    /// Records a failure of what is no test itself, such as a build.
    pub(crate) fn unless_failed<T>(&self, name: &str, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.record(name, Err(error))).ok()
    }

    pub(crate) fn passed(&self) -> usize {
        self.passed.load(Relaxed)
    }

    pub(crate) fn failed(&self) -> usize {
        self.failed.load(Relaxed)
    }
}
