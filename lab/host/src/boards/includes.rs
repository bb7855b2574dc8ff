// SPDX-License-Identifier: GPL-2.0

//! Searches a devicetree's source and all that it includes, far faster than compiling it.

use anyhow::{Context, Result};
use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    rc::Rc,
};

/// A file's text, and the devicetree sources that it includes.
type Source = (String, Vec<PathBuf>);

pub(super) struct Includes {
    prefixes: PathBuf,
    read: HashMap<PathBuf, Rc<Source>>,
}

impl Includes {
    pub(super) fn new(kernel: &Path) -> Self {
        Self {
            prefixes: kernel.join("scripts/dtc/include-prefixes"),
            read: HashMap::new(),
        }
    }

    /// The first file to hold one of `words`, where a file comes after those that it includes.
    pub(super) fn find(&mut self, file: &Path, words: &[&str]) -> Result<Option<PathBuf>> {
        let (text, included) = &*self.source(file)?;
        for file in included {
            if let Some(found) = self.find(file, words)? {
                return Ok(Some(found));
            }
        }
        let holds = words.iter().any(|word| text.contains(word));
        Ok(holds.then(|| file.into()))
    }

    fn source(&mut self, file: &Path) -> Result<Rc<Source>> {
        if let Some(source) = self.read.get(file) {
            return Ok(source.clone());
        }
        let bytes = fs::read(file).with_context(|| file.display().to_string())?;
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let locate = |name: &str| {
            let places = [file.with_file_name(name), self.prefixes.join(name)];
            let found = places.iter().find_map(|place| place.canonicalize().ok());
            found.with_context(|| format!("{} includes {name}", file.display()))
        };
        let included: Result<_> = text.lines().filter_map(included_name).map(locate).collect();
        let source = Rc::new((text, included?));
        self.read.insert(file.into(), source.clone());
        Ok(source)
    }
}

fn included_name(line: &str) -> Option<&str> {
    let mut directives = ["#include", "/include/"].iter();
    let rest = directives.find_map(|directive| line.trim_start().strip_prefix(directive))?;
    let name = rest.split(['"', '<', '>']).nth(1)?;
    (!name.ends_with(".h")).then_some(name)
}
