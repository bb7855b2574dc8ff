// SPDX-License-Identifier: GPL-2.0

//! `make install` and `make uninstall`, on the real kernel source.

use crate::{
    cache::revision_of,
    lab::Lab,
    process::{cmd, output},
};
use anyhow::{ensure, Result};
use std::path::Path;

/// What the outcome of an install depends on.
pub(crate) const INPUTS: &[&str] = &[
    "Documentation",
    "Kbuild",
    "Kconfig",
    "configs",
    "drivers",
    "dts",
    "kunit",
    "lab/models/src/registers",
    "patches",
    "tools/install",
    "tools/perf",
];

/// The parts of Linux that an install reads or writes. All of it would take too long to copy.
const TOUCHED: &[&str] = &[
    "Documentation",
    "Makefile",
    "arch/arm/boot/dts/arm",
    "arch/arm/boot/dts/samsung",
    "drivers/bus",
    "drivers/perf",
    "kernel/configs",
    "tools/perf/pmu-events/arch/arm64",
];

pub(crate) fn install(lab: &Lab, tree: &Path) -> Result<()> {
    make(lab, "install", tree)
}

fn make(lab: &Lab, target: &str, tree: &Path) -> Result<()> {
    let mut make = cmd!("make", "-C", lab.checkout, target);
    make.arg(format!("KDIR={}", tree.display()));
    output(make.env("CARGO_TARGET_DIR", &lab.target_dir)).map(drop)
}

pub(super) fn install_is_repeatable_and_uninstall_restores_linux(lab: &Lab) -> Result<()> {
    let (stock, tree) = (lab.scratch_dir()?, lab.scratch_dir()?);
    let mut copy = cmd!("cp", "-a", "--parents", "-t", stock);
    output(copy.args(TOUCHED).current_dir(lab.kernel_source()?.dir))?;
    output(&mut cmd!("cp", "-aT", stock, tree))?;

    install(lab, &tree)?;
    ensure!(tree.join("drivers/perf/arm_uncore").is_dir(), "no driver");
    let installed = revision_of(&tree)?;
    install(lab, &tree)?;
    ensure!(revision_of(&tree)? == installed, "the second run wrote");

    make(lab, "uninstall", &tree)?;
    output(&mut cmd!("diff", "-ru", "--no-dereference", stock, tree)).map(drop)
}
