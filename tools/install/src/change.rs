// SPDX-License-Identifier: GPL-2.0

//! A change to one file of a kernel tree, and its inverse.
//!
//! A change is undone by its inverse, not from a backup, so that what others have done to the
//! file since then is kept.

use std::path::PathBuf;

use anyhow::{bail, ensure, Context, Result};
use diffy::Patch;
use serde::{Deserialize, Serialize};

/// A file's text, or `None` if there is no such file.
pub(crate) type Text = Option<String>;

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct Change {
    pub(crate) path: PathBuf,
    edit: Edit,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) enum Edit {
    Create(String),
    Line(Place, String),
    Patch(String),
}

/// Where a line goes.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Place {
    End,
    /// Inside a Kconfig file's outermost menu.
    EndOfMenu,
    /// After the last entry of a Sphinx index's first table of contents.
    EndOfToctree,
}

impl Change {
    pub(crate) fn new(path: impl Into<PathBuf>, edit: Edit) -> Self {
        let path = path.into();
        Self { path, edit }
    }

    pub(crate) fn from_patch(patch: String) -> Result<Self> {
        let path: PathBuf = Patch::from_str(&patch)?
            .modified()
            .and_then(|name| name.strip_prefix("b/"))
            .context("the patch names no file")?
            .into();
        Ok(Self::new(path, Edit::Patch(patch)))
    }

    pub(crate) fn apply(&self, text: Text) -> Result<Text> {
        Ok(Some(match (&self.edit, text) {
            (Edit::Create(ours), None) => ours.clone(),
            (Edit::Create(_), Some(_)) => bail!("it exists already, and is not ours to replace"),
            (_, None) => bail!("there is no such file"),
            (Edit::Line(place, line), Some(text)) => {
                ensure!(text.ends_with('\n'), "it does not end in a newline");
                let mut lines: Vec<_> = text.split_terminator('\n').collect();
                ensure!(!lines.contains(&&**line), "it has `{line}` already");
                lines.insert(place.find(&lines)?, line);
                lines.join("\n") + "\n"
            }
            (Edit::Patch(patch), Some(text)) => {
                diffy::apply(&text, &Patch::from_str(patch)?).context("our patch does not fit")?
            }
        }))
    }

    /// A change that is not there is no error: a run may have been cut short, or the tree reset.
    pub(crate) fn undo(&self, text: Text) -> Result<Text> {
        let Some(text) = text else { return Ok(None) };
        Ok(match &self.edit {
            Edit::Create(ours) => {
                ensure!(
                    text == *ours,
                    "it was edited after the install; move it away to keep the edits"
                );
                None
            }
            Edit::Line(_, ours) => {
                let lines = text.split_inclusive('\n');
                Some(lines.filter(|l| l.trim_end() != ours).collect())
            }
            Edit::Patch(patch) => {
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

impl Place {
    /// The index at which to insert into `lines`.
    fn find(self, lines: &[&str]) -> Result<usize> {
        match self {
            Self::End => Ok(lines.len()),
            Self::EndOfMenu => {
                let end = lines.iter().rposition(|line| line.starts_with("endmenu"));
                end.context("it has no menu")
            }
            Self::EndOfToctree => {
                let start = lines.iter().position(|line| *line == ".. toctree::");
                let body = start.context("it has no table of contents")? + 1..lines.len();
                let last = body
                    .take_while(|&n| lines[n].is_empty() || lines[n].starts_with(' '))
                    .filter(|&n| !lines[n].is_empty())
                    .last();
                Ok(last.context("its table of contents is empty")? + 1)
            }
        }
    }
}
