// SPDX-License-Identifier: GPL-2.0

//! `make patches`, before `git am`, Kbuild and checkpatch.

use super::{
    install::{install, make, same, stock_tree},
    release::git,
};
use crate::{
    build::kernel::DEFAULT,
    cache::files_in,
    lab::Lab,
    process::{cmd, output},
};
use anyhow::{ensure, Context, Result};
use std::{
    fs,
    path::{Path, PathBuf},
};

const AUTHOR: (&str, &str) = ("The arm-uncore lab", "lab@example.org");

/// The patches in their order, made by a user whose Git would sign them off.
fn series(lab: &Lab) -> Result<Vec<PathBuf>> {
    let (out, settings) = (lab.scratch_dir()?, lab.scratch_dir()?.join("gitconfig"));
    let (name, email) = AUTHOR;
    fs::write(
        &settings,
        format!("[user]\nname={name}\nemail={email}\n[format]\nsignOff\n"),
    )?;
    let mut make = make(lab, &lab.checkout, "patches", &stock_tree(lab)?);
    make.arg(format!("PATCHES_OUT={}", out.display()));
    make.env_remove("GIT_AUTHOR_NAME")
        .env_remove("GIT_AUTHOR_EMAIL");
    output(make.env("GIT_CONFIG_GLOBAL", settings))?;
    let mut patches = files_in(&out)?;
    patches.retain(|file| !file.ends_with("series"));
    Ok(patches)
}

pub(super) fn series_gives_the_installed_tree(lab: &Lab) -> Result<()> {
    let (patched, installed) = (stock_tree(lab)?, stock_tree(lab)?);
    output(git(&patched).arg("init"))?;
    output(git(&patched).args(["add", "--all", "--force"]))?;
    output(git(&patched).args(["commit", "--message=Linux"]))?;
    output(
        git(&patched)
            .args(["am", "--whitespace=error"])
            .args(series(lab)?),
    )?;
    install(lab, &installed)?;
    same(&patched, &installed, &["arm_uncore.installed.json"])?;

    let log = output(git(&patched).args(["log", "-1", "--format=%an <%ae>%n%B"]))?;
    let is_users = log.starts_with(&format!("{} <{}>", AUTHOR.0, AUTHOR.1));
    ensure!(is_users && !log.contains("Signed-off-by"), "{log}");

    // Though it has no record.
    output(&mut make(lab, &lab.checkout, "uninstall", &patched))?;
    same(&patched, &stock_tree(lab)?, &[])
}

pub(super) fn series_passes_checkpatch(lab: &Lab) -> Result<()> {
    let source = lab.kernel_source()?.dir;
    let mut checkpatch = cmd!(source.join("scripts/checkpatch.pl"));
    // It asks of every new file whether MAINTAINERS needs an entry, which is answered below.
    checkpatch.args(["--no-signoff", "--ignore=FILE_PATH_CHANGES", "--show-types"]);
    checkpatch.args(["--terse", "--showfile"]);
    let patches = series(lab)?;
    output(checkpatch.args(&patches).current_dir(&source))?;

    for patch in patches {
        let mut owners = cmd!("scripts/get_maintainer.pl", "--no-email", "--subsystem");
        let owners = output(owners.arg(&patch).current_dir(&source))?;
        let is_owned = owners.lines().any(|line| line != "THE REST");
        ensure!(is_owned, "nobody maintains {}", patch.display());
    }
    Ok(())
}

/// Builds what each patch can change, on a copy of the default kernel's build.
pub(super) fn series_builds_after_each_patch(lab: &Lab) -> Result<()> {
    let (stock, patches) = (lab.kernel(&DEFAULT)?, series(lab)?);
    let entry = lab
        .cache
        .lock("linux-series", (&lab.checkout, &stock.build.dir))?;
    // Git replaces a file, and never writes into it.
    let tree = entry.fresh_dir("tree")?;
    let link = output(&mut cmd!("cp", "-alT", stock.source, tree));
    link.context("KERNEL_SRC must be on the cache's file system")?;
    let kernel = stock.copy_for(&entry, &tree)?;
    let config = kernel.build.dir.join(".config");
    fs::copy(stock.build.dir.join(".config"), &config)?;

    let mut setter = cmd!(tree.join("scripts/config"), "--file", config);
    setter.args(["-d", "ARM_CCI_PMU", "-m", "ARM_UNCORE_KUNIT_TEST"]);
    setter.args([
        "-m",
        "ARM_SCU_PMU",
        "-m",
        "ARM_L2C_PMU",
        "-m",
        "ARM_CCI_UNCORE_PMU",
    ]);
    for patch in patches {
        let mut apply = git(&tree);
        output(apply.env("GIT_DIR", "absent").arg("apply").arg(&patch))?;
        output(&mut setter)?;
        let mut build = kernel.kbuild();
        build.args(["olddefconfig", "drivers/perf/", "drivers/bus/"]);
        // No option selects the library until the first driver comes.
        build.arg("CONFIG_ARM_UNCORE=m");
        build.args(touches_devicetrees(&patch)?.then_some("dtbs"));
        entry
            .run(&mut build)
            .with_context(|| patch.display().to_string())?;
    }

    let modules = fs::read_to_string(kernel.build.dir.join("drivers/perf/modules.order"))?;
    for module in [
        "arm_uncore",
        "arm_scu_pmu",
        "arm_l2c_pmu",
        "arm_cci_pmu",
        "arm_uncore_kunit",
    ] {
        ensure!(
            modules.contains(&format!("/{module}.o")),
            "no {module} was built"
        );
    }
    Ok(())
}

fn touches_devicetrees(patch: &Path) -> Result<bool> {
    Ok(fs::read_to_string(patch)?.contains("\n+++ b/arch/arm/boot/dts/"))
}
