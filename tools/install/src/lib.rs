// SPDX-License-Identifier: GPL-2.0

//! Brings the project to a user's kernel: into its source tree, as patches, or as a package.

mod change;
mod contents;
mod headers;
mod item;
mod patches;
#[cfg(test)]
mod tests;
mod tree;

use std::path::{Path, PathBuf};

use anyhow::Result;

use contents::CONTENTS;
use headers::Headers;
use item::Project;
use tree::Tree;

/// Installs or updates `project` in `kernel`, and returns the number of files changed.
pub fn install(project: &Path, kernel: &Path) -> Result<usize> {
    Tree::open(kernel)?.install(&Project::open(project)?.changes(CONTENTS)?)
}

/// Undoes [`install`], and returns the number of files changed.
pub fn uninstall(project: &Path, kernel: &Path) -> Result<usize> {
    Tree::open(kernel)?.uninstall(|| Project::open(project)?.changes(CONTENTS))
}

/// Writes what [`install`] would do to the folder `out`, and returns the number of patches.
pub fn patches(project: &Path, kernel: &Path, out: &Path) -> Result<usize> {
    let changes = Project::open(project)?.changes(CONTENTS)?;
    patches::write(patches::PARTS, &changes, &Tree::open(kernel)?, out)
}

/// Makes the Rust metadata that `headers` lack from `source`, and returns its folder in `cache`.
pub fn metadata(project: &Path, headers: &Path, source: &Path, cache: &Path) -> Result<PathBuf> {
    headers::metadata::remake(&Headers::open(project, headers)?, source, cache)
}

/// Packages the modules that were built for `headers`, and returns the package's path in `out`.
pub fn deb(project: &Path, headers: &Path, out: &Path) -> Result<PathBuf> {
    headers::deb::build(project, &Headers::open(project, headers)?, out)
}
