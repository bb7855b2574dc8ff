// SPDX-License-Identifier: GPL-2.0

//! Turns the table of contents into changes to single files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{ensure, Context, Result};
use glob::Pattern;

pub(crate) use crate::change::Place;
use crate::change::{Change, Edit};

/// One row of the table of contents.
pub(crate) enum Item {
    /// Copies a file or a folder under another name.
    CopyAs(&'static str, &'static str),
    /// Copies what matches a pattern into a folder.
    CopyInto(&'static str, &'static str),
    /// Adds a line to one of the kernel's files.
    Line(&'static str, Place, &'static str),
    /// Applies the patches that match a pattern. Each changes one file.
    Patches(&'static str),
    /// Copies a folder to the same path, and lists its pages in the kernel's indexes.
    Manual(&'static str),
}

/// A checkout or an unpacked archive of this project.
pub(crate) struct Project {
    root: PathBuf,
    /// The names of build products and editors' files, which may lie among the sources.
    ignored: Vec<Pattern>,
}

impl Project {
    pub(crate) fn open(root: &Path) -> Result<Self> {
        let ignored = read(&root.join(".gitignore"))?
            .lines()
            .map(Pattern::new)
            .collect::<Result<_, _>>()?;
        let root = root.canonicalize()?;
        Ok(Self { root, ignored })
    }

    pub(crate) fn changes(&self, items: &[Item]) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        for item in items {
            changes.extend(self.changes_of(item)?);
        }
        Ok(changes)
    }

    fn changes_of(&self, item: &Item) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        match *item {
            Item::CopyAs(from, to) => {
                self.copy(&self.root.join(from), to.as_ref(), &mut changes)?
            }
            Item::CopyInto(pattern, folder) => {
                for from in self.matches(pattern)? {
                    let to = Path::new(folder).join(from.file_name().unwrap_or_default());
                    self.copy(&from, &to, &mut changes)?;
                }
            }
            Item::Line(path, place, line) => {
                changes.push(Change::new(path, Edit::Line(place, line.into())));
            }
            Item::Patches(pattern) => {
                for path in self.matches(pattern)? {
                    let change = Change::from_patch(read(&path)?);
                    changes.push(change.with_context(|| path.display().to_string())?);
                }
            }
            Item::Manual(folder) => {
                self.copy(&self.root.join(folder), folder.as_ref(), &mut changes)?;
                // The kernel has its own, for the same job.
                changes.retain(|c| !c.path.ends_with("index.rst") && !c.path.ends_with("conf.py"));
                let entries: Vec<_> = changes.iter().filter_map(index_entry).collect();
                changes.extend(entries);
            }
        }
        Ok(changes)
    }

    fn matches(&self, pattern: &str) -> Result<Vec<PathBuf>> {
        let root = Pattern::escape(&self.root.to_string_lossy());
        let paths = glob::glob(&format!("{root}/{pattern}"))?;
        let mut paths: Vec<_> = paths.collect::<Result<_, _>>()?;
        paths.retain(|path| self.is_source(path));
        ensure!(!paths.is_empty(), "the project has no {pattern}");
        Ok(paths)
    }

    fn is_source(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_hidden = name.starts_with('.') && name != ".kunitconfig";
        !is_hidden && !self.ignored.iter().any(|pattern| pattern.matches(&name))
    }

    fn copy(&self, from: &Path, to: &Path, changes: &mut Vec<Change>) -> Result<()> {
        if !self.is_source(from) {
            return Ok(());
        }
        if !from.is_dir() {
            changes.push(Change::new(to, Edit::Create(read(from)?)));
            return Ok(());
        }
        let mut names = fs::read_dir(from)?
            .map(|entry| Ok(entry?.file_name()))
            .collect::<Result<Vec<_>>>()?;
        names.sort();
        names
            .iter()
            .try_for_each(|name| self.copy(&from.join(name), &to.join(name), changes))
    }
}

fn index_entry(page: &Change) -> Option<Change> {
    let name = page.path.file_name()?.to_str()?.strip_suffix(".rst")?;
    let entry = Edit::Line(Place::EndOfToctree, format!("   {name}"));
    Some(Change::new(page.path.with_file_name("index.rst"), entry))
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}
