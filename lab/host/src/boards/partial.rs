// SPDX-License-Identifier: GPL-2.0

//! Kernels that are configured or partly built, and never booted.

use crate::{
    build::kernel::{dropped_settings, Tools, BUILTIN},
    cache::Entry,
    lab::Lab,
    process::cmd,
};
use anyhow::{ensure, Result};
use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

/// Kbuild's `ARCH` and `CROSS_COMPILE` or `LLVM`.
pub(super) type Toolchain = [&'static str; 2];
pub(super) const ARM: Toolchain = ["ARCH=arm", "CROSS_COMPILE=arm-linux-gnueabi-"];
pub(super) const ARM64: Toolchain = ["ARCH=arm64", "CROSS_COMPILE=aarch64-linux-gnu-"];
pub(super) const ARM_CLANG: Toolchain = ["ARCH=arm", "LLVM=-19"];
pub(super) const ARM64_CLANG: Toolchain = ["ARCH=arm64", "LLVM=-19"];

/// A kernel build that goes only as far as a check needs.
pub(super) struct Build {
    entry: Entry,
    source: PathBuf,
    pub(super) dir: PathBuf,
    toolchain: Toolchain,
    tools: Tools,
    /// More variables for `make`.
    pub(super) variables: Vec<String>,
}

impl Build {
    pub(super) fn new(
        lab: &Lab,
        name: &str,
        source: PathBuf,
        toolchain: Toolchain,
    ) -> Result<Self> {
        let tools = lab.host_tools()?;
        let entry = lab
            .cache
            .lock(&format!("linux-{name}"), (&source, toolchain))?;
        let dir = entry.dir.join("build");
        Ok(Self {
            entry,
            source,
            dir,
            toolchain,
            tools,
            variables: Vec::new(),
        })
    }

    pub(super) fn installed(lab: &Lab, name: &str, toolchain: Toolchain) -> Result<Self> {
        Self::new(lab, name, lab.source_for(&BUILTIN)?.dir, toolchain)
    }

    pub(super) fn make_in(&self, dir: &Path) -> Command {
        let mut make = self.tools.make(dir);
        make.args(self.toolchain).args(&self.variables);
        make
    }

    pub(super) fn make(&self, words: &[&str]) -> Result<()> {
        let mut make = self.make_in(&self.source);
        make.arg(format!("O={}", self.dir.display()));
        self.entry.run(make.args(words))
    }

    /// Asks for `settings` and as little else as can be, and returns those that Kconfig refused.
    pub(super) fn configure(&self, settings: &[String]) -> Result<Vec<String>> {
        let wanted = self.entry.dir.join("wanted.config");
        fs::write(&wanted, settings.join("\n") + "\n")?;
        self.make(&[
            &format!("KCONFIG_ALLCONFIG={}", wanted.display()),
            "allnoconfig",
        ])?;
        self.dropped(settings)
    }

    fn dropped(&self, settings: &[String]) -> Result<Vec<String>> {
        let dropped = dropped_settings(settings, &self.config()?);
        Ok(dropped.into_iter().map(String::from).collect())
    }

    /// Configures as the boards' pages say.
    pub(super) fn configure_with(
        &self,
        lab: &Lab,
        defconfig: &str,
        fragments: &[&str],
    ) -> Result<()> {
        self.make(&[defconfig])?;
        self.add_fragments(lab, fragments)
    }

    /// Changes the configuration as a user might have, and fails if Kconfig will not have it.
    pub(super) fn alter(&self, settings: &[&str]) -> Result<()> {
        let settings: Vec<_> = settings.iter().map(|&setting| setting.into()).collect();
        let (config, more) = (self.dir.join(".config"), self.entry.dir.join("more.config"));
        fs::write(&more, settings.join("\n") + "\n")?;
        let merge = self.source.join("scripts/kconfig/merge_config.sh");
        self.entry
            .run(&mut cmd!(merge, "-m", "-O", self.dir, config, more))?;
        self.make(&["olddefconfig"])?;
        let dropped = self.dropped(&settings)?;
        ensure!(dropped.is_empty(), "Kconfig dropped {dropped:?}");
        Ok(())
    }

    pub(super) fn config(&self) -> Result<String> {
        Ok(fs::read_to_string(self.dir.join(".config"))?)
    }

    /// The project's `make check-config`, on this build.
    pub(super) fn check_config(&self, lab: &Lab) -> Command {
        let mut make = self.make_in(&lab.checkout);
        make.arg(format!("KDIR={}", self.dir.display()));
        make.args(["-s", "check-config"]);
        make
    }

    pub(super) fn add_fragments(&self, lab: &Lab, fragments: &[&str]) -> Result<()> {
        for fragment in fragments {
            let fragment = format!("arm-uncore-{fragment}.config");
            self.make(&[&fragment])?;
            let dropped = self.dropped(&lab.settings(&format!("configs/{fragment}"))?)?;
            ensure!(
                dropped.is_empty(),
                "{fragment}: Kconfig dropped {dropped:?}"
            );
        }
        Ok(())
    }
}

pub(super) fn lab_settings(lab: &Lab, fragments: &[&str]) -> Result<Vec<String>> {
    let settings = |name| lab.settings(&format!("lab/kernel/{name}.config"));
    let lists: Result<Vec<_>> = fragments.iter().map(settings).collect();
    Ok(lists?.concat())
}
