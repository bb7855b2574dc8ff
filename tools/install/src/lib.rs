// SPDX-License-Identifier: GPL-2.0

//! Puts the project into a kernel source tree, and takes it out again.

mod change;
mod contents;
mod item;
#[cfg(test)]
mod tests;
mod tree;

use std::path::Path;

use anyhow::Result;

use item::{Item, Project};
use tree::Tree;

/// Installs or updates `project` in `kernel`, and returns the number of files changed.
pub fn install(project: &Path, kernel: &Path) -> Result<usize> {
    install_items(contents::CONTENTS, project, kernel)
}

/// Undoes [`install`], and returns the number of files changed.
pub fn uninstall(kernel: &Path) -> Result<usize> {
    Tree::open(kernel)?.converge(&[])
}

fn install_items(items: &[Item], project: &Path, kernel: &Path) -> Result<usize> {
    let tree = Tree::open(kernel)?;
    tree.check_series()?;
    let project = Project::open(project)?;
    let mut changes = Vec::new();
    for item in items {
        changes.extend(project.changes(item)?);
    }
    tree.converge(&changes)
}
