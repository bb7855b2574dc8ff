// SPDX-License-Identifier: GPL-2.0

//! A change to one file of a kernel tree.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure, Context, Result};
use diffy::Patch;
use serde::Deserialize;

/// A file's text, or `None` if there is no such file.
pub(crate) type Text = Option<String>;

/// Some files of a kernel tree.
pub(crate) type Files = BTreeMap<PathBuf, Text>;

/// Replaces the text of the file `path` with what `edit` makes of it.
pub(crate) fn edit_file(
    files: &mut Files,
    path: &Path,
    edit: impl FnOnce(Text) -> Result<Text>,
) -> Result<()> {
    let text = files.entry(path.into()).or_default();
    *text = edit(text.take()).with_context(|| path.display().to_string())?;
    Ok(())
}

/// The first format of the record is a list of these, so their names must stay.
#[derive(Deserialize)]
pub(crate) struct Change {
    pub(crate) path: PathBuf,
    pub(crate) edit: Edit,
}

#[derive(Deserialize)]
pub(crate) enum Edit {
    Create(String),
    Line(Place, String),
    Patch(String),
}

/// Where a line goes.
#[derive(Clone, Copy, Deserialize)]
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

    pub(crate) fn apply(&self, files: &mut Files) -> Result<()> {
        edit_file(files, &self.path, |text| self.applied(text))
    }

    fn applied(&self, text: Text) -> Result<Text> {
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
