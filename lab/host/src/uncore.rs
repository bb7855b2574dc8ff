// SPDX-License-Identifier: GPL-2.0

//! The `uncore` command, the generated files and the manual.

use crate::{
    build::initramfs,
    lab::Lab,
    process::{both, cmd, output},
};
use anyhow::Result;
use std::{
    fs,
    path::{Path, PathBuf},
};
use suite::protocol::UNCORE_DIR;

impl Lab {
    fn uncore(&self) -> Result<PathBuf> {
        self.guest_program("uncore", "uncore", "lab")
    }

    /// Gives the user the very program that the tests run.
    pub(crate) fn export_uncore(&self) -> Result<()> {
        let copy = self.checkout.join("out/uncore");
        output(&mut cmd!("install", "-D", self.uncore()?, copy)).map(drop)
    }

    /// Returns a copy of the initramfs `plain`, with [`UNCORE_DIR`] filled.
    pub(crate) fn add_uncore(&self, plain: &Path) -> Result<PathBuf> {
        let (uncore, perf) = both(
            || self.uncore(),
            || self.perf_with_json(&self.kernel_source()?),
        )?;
        let scratch = self.scratch_dir()?;
        let (root, archive) = (scratch.join("root"), scratch.join("initramfs"));
        let dir = root.join(UNCORE_DIR.trim_start_matches('/'));
        fs::create_dir_all(dir.join("bin"))?;
        output(&mut cmd!("cp", uncore, perf, dir.join("bin")))?;
        let mut documents = cmd!("cp", "-R", "README.rst", "Documentation", dir);
        output(documents.current_dir(&self.checkout))?;

        fs::copy(plain, &archive)?;
        initramfs::append(&root, &archive)?;
        Ok(archive)
    }
}

pub(crate) fn generated_files_are_fresh(lab: &Lab) -> Result<()> {
    let check = ["run", "--quiet", "--package=catalog", "--", "--check"];
    output(lab.cargo("cargo").args(check)).map(drop)
}

pub(crate) fn manual_builds(lab: &Lab) -> Result<()> {
    let mut sphinx = cmd!("sphinx-build", "-q", "-n", "-W", "--keep-going");
    sphinx.arg(lab.checkout.join("Documentation"));
    output(sphinx.arg(lab.scratch_dir()?)).map(drop)
}
