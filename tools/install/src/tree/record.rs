// SPDX-License-Identifier: GPL-2.0

//! The record of what is installed in a tree, by which any later version can undo it.
//!
//! A change is undone by its inverse, not from a backup, so that what others have done to the
//! file since then is kept.

use std::path::PathBuf;

use anyhow::{bail, ensure, Context, Result};
use diffy::Patch;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::disk::Disk;
use crate::change::{edit_file, Change, Edit, Files, Text};

/// A name that the kernel's `.gitignore` lets through, so that the record is committed too.
pub(crate) const RECORD: &str = "drivers/perf/arm_uncore.installed.json";

/// Version 1, which lists each [`Change`] in full.
pub(crate) const FIRST_RECORD: &str = ".arm-uncore.json";

const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Record<T> {
    version: u32,
    changes: T,
}

/// What it takes to recognise a [`Change`], and to undo it.
#[derive(Serialize, Deserialize)]
pub(super) struct Trace {
    pub(super) path: PathBuf,
    #[serde(flatten)]
    mark: Mark,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Mark {
    /// The digest of a file that we made.
    Sha256(String),
    Line(String),
    Patch(String),
}

fn sha256(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}

pub(super) fn traces(changes: &[Change]) -> Vec<Trace> {
    let trace = |change: &Change| Trace {
        path: change.path.clone(),
        mark: match &change.edit {
            Edit::Create(text) => Mark::Sha256(sha256(text)),
            Edit::Line(_, line) => Mark::Line(line.clone()),
            Edit::Patch(patch) => Mark::Patch(patch.clone()),
        },
    };
    changes.iter().map(trace).collect()
}

/// What the record lists, which is nothing if it is missing or empty.
pub(super) fn load(disk: &Disk) -> Result<Vec<Trace>> {
    let read = |name: &str| -> Result<Text> {
        let text = disk.read(name.as_ref())?;
        Ok(text.filter(|text| !text.trim().is_empty()))
    };
    let damaged = |name| format!("{name} is damaged; restore it, or delete it and run this again");

    if let Some(json) = read(RECORD)? {
        let record: Record<serde_json::Value> =
            serde_json::from_str(&json).with_context(|| damaged(RECORD))?;
        ensure!(
            record.version == VERSION,
            "a later arm-uncore wrote {RECORD}; use that one"
        );
        return serde_json::from_value(record.changes).with_context(|| damaged(RECORD));
    }
    let json = read(FIRST_RECORD)?.unwrap_or("[]".into());
    let changes: Vec<_> = serde_json::from_str(&json).with_context(|| damaged(FIRST_RECORD))?;
    Ok(traces(&changes))
}

pub(super) fn store(disk: &Disk, changes: &[Trace]) -> Result<()> {
    let record = Record {
        version: VERSION,
        changes,
    };
    let json = serde_json::to_string_pretty(&record)? + "\n";
    // An old record must not outlive the new one that an uninstall removes.
    if changes.is_empty() {
        disk.write(FIRST_RECORD.as_ref(), &None)?;
        disk.write(RECORD.as_ref(), &None)
    } else {
        disk.write(RECORD.as_ref(), &Some(json))?;
        disk.write(FIRST_RECORD.as_ref(), &None)
    }
}

impl Trace {
    /// Whether this is a line of ours in one of the kernel's `files`: the sure sign of an install.
    pub(super) fn is_line_in(&self, files: &Files) -> bool {
        match (&self.mark, &files[&self.path]) {
            (Mark::Line(ours), Some(text)) => text.lines().any(|line| line == ours),
            _ => false,
        }
    }

    /// A change that is not there is no error: a run may have been cut short, or the tree reset.
    pub(super) fn undo(&self, files: &mut Files) -> Result<()> {
        edit_file(files, &self.path, |text| match text {
            Some(text) => self.undone(text),
            None => Ok(None),
        })
    }

    fn undone(&self, text: String) -> Result<Text> {
        Ok(match &self.mark {
            Mark::Sha256(ours) => {
                ensure!(
                    sha256(&text) == *ours,
                    "it was edited after the install; move it away to keep the edits"
                );
                None
            }
            Mark::Line(ours) => {
                let lines = text.split_inclusive('\n');
                Some(lines.filter(|l| l.trim_end() != ours).collect())
            }
            Mark::Patch(patch) => {
                let patch = Patch::from_str(patch)?;
                match diffy::apply(&text, &patch.reverse()) {
                    Ok(original) => Some(original),
                    Err(_) if diffy::apply(&text, &patch).is_ok() => Some(text),
                    Err(_) => bail!("it was edited where our patch lies; revert that edit first"),
                }
            }
        })
    }
}
