// SPDX-License-Identifier: GPL-2.0

//! Deals the install's changes out to the parts of the series.

use std::path::Path;

use anyhow::{bail, ensure, Context, Result};

use super::Part;
use crate::change::{Change, Edit, Files};
use crate::contents::{KBUILD, KCONFIG};

pub(super) struct Commit {
    pub(super) message: String,
    /// Every file of the install, as it is after this commit.
    pub(super) files: Files,
}

pub(super) fn commits(parts: &[Part], changes: &[Change], pristine: &Files) -> Result<Vec<Commit>> {
    let mut shares = vec![Vec::new(); parts.len()];
    for change in changes {
        shares[taker(parts, change)?].push(change);
    }

    let (mut files, mut commits) = (pristine.clone(), Vec::new());
    for (index, (part, share)) in parts.iter().zip(shares).enumerate() {
        let to_come: Vec<_> = parts[index + 1..].iter().filter_map(Part::option).collect();
        let mut commit = |message, changes: &[&Change]| {
            changes.iter().try_for_each(|c| c.apply(&mut files))?;
            let files = without_options(&files, &to_come);
            commits.push(Commit { message, files });
            anyhow::Ok(())
        };
        match part {
            Part::Files { message, paths, .. } => {
                ensure!(!share.is_empty(), "the project has no {}", paths[0]);
                commit(message.to_string(), &share)?;
            }
            Part::Patches(_) => {
                for change in share {
                    commit(own_message(change)?, &[change])?;
                }
            }
        }
    }
    Ok(commits)
}

/// The index of the part whose path fits `change` most closely.
fn taker(parts: &[Part], change: &Change) -> Result<usize> {
    let fit = |part: &Part| {
        let paths = match (part, &change.edit) {
            (Part::Patches(path), Edit::Patch(_)) => std::slice::from_ref(path),
            (Part::Files { paths, .. }, Edit::Create(_) | Edit::Line(..)) => paths,
            _ => &[],
        };
        let fitting = paths.iter().filter(|path| change.path.starts_with(path));
        fitting.map(|path| path.len()).max()
    };
    let fits = parts.iter().enumerate();
    match fits.filter_map(|(n, part)| Some((fit(part)?, n))).max() {
        Some((_, index)) => Ok(index),
        None => bail!(
            "no patch takes {}: add one to tools/install/src/patches/parts.rs",
            change.path.display()
        ),
    }
}

/// The subject and the text that stand before a patch's first hunk.
fn own_message(change: &Change) -> Result<String> {
    let message = match &change.edit {
        Edit::Patch(patch) => patch.split_once("Subject: "),
        _ => None,
    };
    let message = message.and_then(|(_, rest)| rest.split_once("\n--- a/"));
    let path = change.path.display();
    let (message, _) = message.with_context(|| format!("the patch of {path} has no subject"))?;
    Ok(message.into())
}

/// Leaves out of Kbuild and Kconfig what belongs to the drivers that are still to come.
fn without_options(files: &Files, options: &[&str]) -> Files {
    let mut files = files.clone();
    if let Some(Some(kbuild)) = files.get_mut(Path::new(KBUILD)) {
        let is_due = |line: &&str| !options.iter().any(|o| line.contains(&format!("_{o})")));
        *kbuild = kbuild.split_inclusive('\n').filter(is_due).collect();
    }
    if let Some(Some(kconfig)) = files.get_mut(Path::new(KCONFIG)) {
        let is_due = |entry: &&str| !options.iter().any(|&o| entry.lines().next() == Some(o));
        let entries: Vec<_> = kconfig.split("\nconfig ").filter(is_due).collect();
        *kconfig = entries.join("\nconfig ");
    }
    files
}
