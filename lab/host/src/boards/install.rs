// SPDX-License-Identifier: GPL-2.0

//! `make install` and `make uninstall`, on the real kernel source.

use super::{refusal, release::git};
use crate::{
    cache::revision_of,
    lab::Lab,
    process::{cmd, output},
};
use anyhow::{ensure, Result};
use std::{
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread,
    time::Instant,
};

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
    "scripts/series",
    "tools/install",
    "tools/perf",
];

/// The parts of Linux that an install reads or writes. All of it would take too long to copy.
pub(super) const TOUCHED: &[&str] = &[
    ".gitignore",
    "Documentation",
    "Makefile",
    "arch/arm/boot/dts/arm",
    "arch/arm/boot/dts/samsung",
    "arch/arm/mach-versatile",
    "arch/arm64/boot/dts/rockchip",
    "arch/arm64/boot/dts/xilinx",
    "drivers/bus",
    "drivers/perf",
    "kernel/configs",
    "tools/perf/builtin-stat.c",
    "tools/perf/pmu-events/arch/arm64",
    "tools/perf/util",
];

/// The first release, whose record has another name and format.
const FIRST_RELEASE: &str = "fec48a6";

pub(crate) fn install(lab: &Lab, tree: &Path) -> Result<()> {
    output(&mut make(lab, &lab.checkout, "install", tree)).map(drop)
}

fn uninstall(lab: &Lab, tree: &Path) -> Result<()> {
    output(&mut make(lab, &lab.checkout, "uninstall", tree)).map(drop)
}

pub(super) fn make(lab: &Lab, project: &Path, target: &str, tree: &Path) -> Command {
    let mut make = cmd!("make", "-C", project, target);
    make.arg(format!("KDIR={}", tree.display()));
    make.env("CARGO_TARGET_DIR", &lab.target_dir);
    make
}

/// A copy of [`TOUCHED`], under a name that a shell would split.
pub(super) fn stock_tree(lab: &Lab) -> Result<PathBuf> {
    let tree = lab.scratch_dir()?.join("my board's linux");
    fs::create_dir(&tree)?;
    let mut copy = cmd!("cp", "-a", "--parents", "-t", tree);
    output(copy.args(TOUCHED).current_dir(lab.kernel_source()?.dir))?;
    Ok(tree)
}

pub(super) fn same(a: &Path, b: &Path, but: &[&str]) -> Result<()> {
    let mut diff = cmd!("diff", "-ru", "--no-dereference", "--exclude=.git", a, b);
    output(diff.args(but.iter().map(|name| format!("--exclude={name}")))).map(drop)
}

/// Commits what Linux's own `.gitignore` lets through, and clones that.
fn commit_and_clone(lab: &Lab, tree: &Path) -> Result<PathBuf> {
    // Debian adds a rule that ignores everything.
    let ignores = fs::read_to_string(tree.join(".gitignore"))?;
    fs::write(tree.join(".gitignore"), ignores.replace("\n/*\n", "\n"))?;
    let clone = lab.scratch_dir()?;
    output(git(tree).arg("init"))?;
    output(git(tree).args(["add", "--all"]))?;
    output(git(tree).args(["commit", "--message=Install"]))?;
    output(git(tree).args(["clone", "."]).arg(&clone))?;
    Ok(clone)
}

pub(super) fn install_is_repeatable_and_uninstall_restores_linux(lab: &Lab) -> Result<()> {
    let (stock, tree) = (stock_tree(lab)?, stock_tree(lab)?);
    install(lab, &tree)?;
    ensure!(tree.join("drivers/perf/arm_uncore").is_dir(), "no driver");
    let installed = revision_of(&tree)?;
    install(lab, &tree)?;
    ensure!(revision_of(&tree)? == installed, "the second run wrote");

    uninstall(lab, &tree)?;
    same(&stock, &tree, &[])
}

pub(super) fn clone_of_an_installed_tree_updates_and_uninstalls(lab: &Lab) -> Result<()> {
    let tree = stock_tree(lab)?;
    install(lab, &tree)?;
    let clone = commit_and_clone(lab, &tree)?;
    same(&tree.join("drivers"), &clone.join("drivers"), &[".*"])?;
    install(lab, &clone)?;
    uninstall(lab, &clone)?;
    same(&stock_tree(lab)?, &clone, &[".*"])
}

pub(super) fn killed_runs_leave_nothing_that_the_next_cannot_clear(lab: &Lab) -> Result<()> {
    const KILLS: u32 = 40;
    let (stock, tree) = (stock_tree(lab)?, stock_tree(lab)?);
    // Only the program itself is to be killed, and `make` has now built it.
    uninstall(lab, &tree)?;
    let program = lab.target_dir.join("debug/uncore-install");
    let run = |verb: &str| cmd!(program, lab.checkout, verb, tree);
    let start = Instant::now();
    output(&mut run("install"))?;
    let whole = start.elapsed();

    let mut cut_short = 0;
    for kill in 0..KILLS {
        let (before, verb) =
            [("uninstall", "install"), ("install", "uninstall")][kill as usize % 2];
        output(&mut run(before))?;
        let mut child = run(verb).stdout(Stdio::null()).spawn()?;
        thread::sleep(whole * kill / KILLS);
        child.kill()?;
        cut_short += u32::from(!child.wait()?.success());
        output(&mut run("uninstall"))?;
        same(&stock, &tree, &[])?;
    }
    ensure!(cut_short > 0, "every run ended before it was killed");
    Ok(())
}

pub(super) fn first_releases_install_updates_and_uninstalls(lab: &Lab) -> Result<()> {
    let (old, archive) = (lab.scratch_dir()?, lab.scratch_dir()?.join("old.tar"));
    output(
        git(&lab.checkout)
            .args(["archive", FIRST_RELEASE, "-o"])
            .arg(&archive),
    )?;
    output(&mut cmd!("tar", "-xf", archive, "-C", old))?;
    let install_old = |tree: &Path| {
        let target_dir = lab.target_dir.join(FIRST_RELEASE);
        // That release cannot take a path with a space.
        let link = lab.scratch_dir()?.join("linux");
        symlink(tree, &link)?;
        output(make(lab, &old, "install", &link).env("CARGO_TARGET_DIR", target_dir))
    };
    let (stock, fresh, tree) = (stock_tree(lab)?, stock_tree(lab)?, stock_tree(lab)?);
    install(lab, &fresh)?;

    install_old(&tree)?;
    uninstall(lab, &tree)?;
    same(&stock, &tree, &[])?;

    install_old(&tree)?;
    install(lab, &tree)?;
    same(&fresh, &tree, &[])?;
    uninstall(lab, &tree)?;
    same(&stock, &tree, &[])?;

    // Git left that release's record behind, so its clones get advice, which must work.
    install_old(&tree)?;
    let clone = commit_and_clone(lab, &tree)?;
    let advice = ["no record", "copy .arm-uncore.json"];
    refusal(&mut make(lab, &lab.checkout, "uninstall", &clone), &advice)?;
    fs::copy(
        tree.join(".arm-uncore.json"),
        clone.join(".arm-uncore.json"),
    )?;
    uninstall(lab, &clone)?;
    same(&stock, &clone, &[".*"])
}
