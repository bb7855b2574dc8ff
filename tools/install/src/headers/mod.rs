// SPDX-License-Identifier: GPL-2.0

//! A kernel that is already built, as its build folder or its headers describe it.

pub(crate) mod deb;
pub(crate) mod metadata;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{ensure, Context, Result};
use xshell::{cmd, Shell};

#[derive(Default)]
pub(crate) struct Headers {
    /// The kernel's `CONFIG_` options, and the variables that `scripts/kernel/Kbuild` lists.
    values: HashMap<String, String>,
}

impl Headers {
    /// Asks Kbuild, because a distribution's Makefile may set the compiler and the release.
    pub(crate) fn open(project: &Path, kdir: &Path) -> Result<Self> {
        let sh = Shell::new()?;
        let scratch = tempfile::tempdir()?;
        let (asker, out) = (
            project.canonicalize()?.join("scripts/kernel"),
            scratch.path(),
        );
        let mut make = Command::from(cmd!(sh, "make -s -C {kdir} M={asker} MO={out} ./"));
        let answer = make.stderr(Stdio::inherit()).output()?;
        ensure!(
            answer.status.success(),
            "the modules cannot be built for it"
        );
        let answer = String::from_utf8(answer.stdout)?;

        let mut headers = Self::default();
        headers.learn(answer.lines().filter_map(|line| line.strip_prefix("fact ")));
        let config = sh.read_file(headers.objects().join("include/config/auto.conf"));
        headers.learn(config.context("it is not configured")?.lines());
        Ok(headers)
    }

    fn learn<'a>(&mut self, lines: impl Iterator<Item = &'a str>) {
        let pairs = lines.filter_map(|line| line.split_once('='));
        self.values.extend(pairs.map(|(k, v)| (k.into(), v.into())));
    }

    /// The value of an option or a variable, which is empty if it is not set.
    fn get(&self, name: &str) -> &str {
        self.values.get(name).map_or("", String::as_str)
    }

    fn has(&self, option: &str) -> bool {
        !self.get(option).is_empty()
    }

    /// The folder of what the kernel's build made.
    fn objects(&self) -> PathBuf {
        self.get("objtree").into()
    }

    /// The folder of the header files.
    fn sources(&self) -> PathBuf {
        self.get("srctree").into()
    }
}
