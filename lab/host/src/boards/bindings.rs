// SPDX-License-Identifier: GPL-2.0

//! The changed bindings and the merged devicetrees, before the tools of `make dtbs_check`.

use super::overlays::{dtbs, pairs};
use crate::{
    build::kernel::BUILTIN,
    cache::{digest, files_in},
    lab::Lab,
    process::{cmd, output},
};
use anyhow::{ensure, Result};
use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

const DTSCHEMA: &str = "dtschema==2026.9";
const CHANGED: [&str; 2] = ["arm/arm,scu.yaml", "arm/arm,cci-400.yaml"];

/// dtschema, and all the bindings of a kernel that has had the install.
struct Checker {
    bin: PathBuf,
    bindings: PathBuf,
    schema: PathBuf,
}

impl Checker {
    fn new(lab: &Lab) -> Result<Self> {
        let tools = lab.cache.lock("dtschema", DTSCHEMA)?.ensure(0, |entry| {
            entry.run(&mut cmd!("python3", "-m", "venv", "venv"))?;
            entry.run(&mut cmd!(
                entry.dir.join("venv/bin/pip"),
                "install",
                DTSCHEMA
            ))
        })?;
        let bin = tools.dir.join("venv/bin");
        let source = lab.source_for(&BUILTIN)?.dir;
        let bindings = source.join("Documentation/devicetree/bindings");

        let patches = files_in(&lab.checkout.join("patches"))?;
        let patches: Vec<_> = patches.iter().map(fs::read).collect::<Result<_, _>>()?;
        let entry = lab.cache.lock("bindings", (DTSCHEMA, &source))?;
        let schema = entry.dir.join("schema.json");
        entry.ensure(digest(patches), |entry| {
            entry.run(&mut cmd!(
                bin.join("dt-mk-schema"),
                "-j",
                "-o",
                schema,
                bindings
            ))
        })?;
        Ok(Self {
            bin,
            bindings,
            schema,
        })
    }

    /// What `tool` complains of. It need not fail for that.
    fn complaints(&self, tool: &str, options: &[&Path]) -> Result<String> {
        let mut shell = cmd!("sh", "-c", r#""$@" 2>&1"#, "sh", self.bin.join(tool));
        output(shell.args(options))
    }

    fn validate(&self, dtbs: &[&Path]) -> Result<String> {
        let options = [Path::new("-m"), Path::new("-s"), &self.schema];
        self.complaints("dt-validate", &[&options, dtbs].concat())
    }
}

/// The arm64 boards are many and large, so one stands for each family until a release.
fn waits_for_release(board: &str) -> bool {
    let families = ["rk3399", "zynqmp", "avnet"];
    families.iter().any(|family| board.starts_with(family))
        && !["rk3399-rockpro64", "zynqmp-zcu102-rev1.0"].contains(&board)
}

pub(super) fn overlays_add_no_dtbs_check_warning(lab: &Lab) -> Result<()> {
    no_new_warning(lab, |board| !waits_for_release(board))
}

pub(super) fn other_arm64_boards_gain_no_dtbs_check_warning(lab: &Lab) -> Result<()> {
    no_new_warning(lab, waits_for_release)
}

fn no_new_warning(lab: &Lab, wanted: fn(&str) -> bool) -> Result<()> {
    let checker = Checker::new(lab)?;
    let mut pairs = pairs(&dtbs(lab)?)?;
    pairs.retain(|(base, _)| wanted(&base.file_stem().unwrap_or_default().to_string_lossy()));
    ensure!(!pairs.is_empty(), "there is no board to check");
    let (bases, merged): (Vec<&Path>, Vec<&Path>) = pairs.iter().map(|(b, m)| (&**b, &**m)).unzip();
    let old = checker.validate(&bases)?;
    let old: BTreeSet<_> = old.lines().collect();
    let all = checker.validate(&merged)?.replace("-uncore.dtb", ".dtb");
    let new: Vec<_> = all.lines().filter(|line| !old.contains(line)).collect();
    ensure!(new.is_empty(), "{}", new.join("\n"));
    Ok(())
}

pub(super) fn bindings_allow_what_we_add_and_no_more(lab: &Lab) -> Result<()> {
    let checker = Checker::new(lab)?;
    for binding in CHANGED {
        let text = checker.complaints("dt-doc-validate", &[&checker.bindings.join(binding)])?;
        ensure!(text.is_empty(), "{text}");
    }

    let dir = dtbs(lab)?;
    let cci = dir.join("exynos5422-odroidxu3-uncore.dtb");
    output(&mut cmd!(
        "fdtput",
        "-d",
        cci,
        "/soc/cci@10d20000/pmu@9000",
        "interrupts"
    ))?;
    let scu = dir.join("arm-realview-pb11mp-uncore.dtb");
    output(&mut cmd!(
        "fdtput",
        "-ts",
        scu,
        "/scu@1f000000",
        "compatible",
        "arm,cortex-a9-scu"
    ))?;
    let text = checker.validate(&[&cci, &scu])?;
    ensure!(
        !text.contains("cci-400.yaml"),
        "the CCI needs interrupts:\n{text}"
    );
    ensure!(
        text.contains("arm,scu.yaml"),
        "an A9's SCU may have interrupts"
    );
    Ok(())
}
