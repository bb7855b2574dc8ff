// SPDX-License-Identifier: GPL-2.0

//! Configurations and compilers other than the lab's usual ones.

use super::modprobe_and_count;
use crate::{
    build::kernel::{dropped_settings, BUILTIN, INSTALLED, UNIPROCESSOR},
    cache::{files_in, Entry},
    lab::Lab,
    process::{cmd, jobs, output},
    rig::Rig,
};
use anyhow::{ensure, Context, Result};
use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};
use suite::boards::{CCI400_ONE_CPU, CCI550, REALVIEW, REALVIEW_ONE_CPU};

/// Kbuild's `ARCH` and `CROSS_COMPILE`.
type Gcc = [&'static str; 2];
const ARM: Gcc = ["ARCH=arm", "CROSS_COMPILE=arm-linux-gnueabi-"];
const ARM64: Gcc = ["ARCH=arm64", "CROSS_COMPILE=aarch64-linux-gnu-"];

/// Each fragment of `configs/`, with a configuration that it is meant for.
const FRAGMENTS: &[(&str, Gcc, &str)] = &[
    ("cci", ARM64, "defconfig"),
    ("exynos4", ARM, "exynos_defconfig"),
    ("exynos542x", ARM, "exynos_defconfig"),
    ("l2c", ARM, "imx_v6_v7_defconfig"),
    ("realview-11mp", ARM, "realview_defconfig"),
];

/// A kernel build with GCC, which goes only as far as a check needs.
struct Build {
    entry: Entry,
    source: PathBuf,
    dir: PathBuf,
    gcc: Gcc,
    path: String,
}

impl Build {
    fn new(lab: &Lab, name: &str, source: PathBuf, gcc: Gcc) -> Result<Self> {
        let path = lab.path_with_bindgen()?;
        let entry = lab.cache.lock(&format!("linux-{name}"), (&source, gcc))?;
        let dir = entry.dir.join("build");
        Ok(Self {
            entry,
            source,
            dir,
            gcc,
            path,
        })
    }

    fn installed(lab: &Lab, name: &str, gcc: Gcc) -> Result<Self> {
        Self::new(lab, name, lab.source_for(&BUILTIN)?.dir, gcc)
    }

    fn make_in(&self, dir: &Path) -> Command {
        let mut make = cmd!("make", "-C", dir, format!("-j{}", jobs()));
        make.args(self.gcc).env("PATH", &self.path);
        make
    }

    fn make(&self, words: &[&str]) -> Result<()> {
        let mut make = self.make_in(&self.source);
        make.arg(format!("O={}", self.dir.display()));
        self.entry.run(make.args(words))
    }

    /// Asks for `settings` and as little else as can be, and returns those that Kconfig refused.
    fn configure(&self, settings: &[String]) -> Result<Vec<String>> {
        let wanted = self.entry.dir.join("wanted.config");
        fs::write(&wanted, settings.join("\n") + "\n")?;
        self.make(&[
            &format!("KCONFIG_ALLCONFIG={}", wanted.display()),
            "allnoconfig",
        ])?;
        self.dropped(settings)
    }

    fn dropped(&self, settings: &[String]) -> Result<Vec<String>> {
        let config = fs::read_to_string(self.dir.join(".config"))?;
        let dropped = dropped_settings(settings, &config);
        Ok(dropped.into_iter().map(String::from).collect())
    }

    /// Configures as the boards' pages say.
    fn configure_with(&self, lab: &Lab, defconfig: &str, fragments: &[&str]) -> Result<()> {
        self.make(&[defconfig])?;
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

fn lab_settings(lab: &Lab, fragments: &[&str]) -> Result<Vec<String>> {
    let settings = |name| lab.settings(&format!("lab/kernel/{name}.config"));
    let lists: Result<Vec<_>> = fragments.iter().map(settings).collect();
    Ok(lists?.concat())
}

pub(super) fn each_fragment_takes_effect_on_its_defconfig(lab: &Lab) -> Result<()> {
    let files = files_in(&lab.checkout.join("configs"))?;
    ensure!(files.len() == FRAGMENTS.len(), "a fragment is not listed");
    for &(fragment, gcc, defconfig) in FRAGMENTS {
        Build::installed(lab, "kconfig", gcc)?.configure_with(lab, defconfig, &[fragment])?;
    }
    Ok(())
}

pub(super) fn kconfig_never_allows_both_drivers_of_a_block(lab: &Lab) -> Result<()> {
    let build = Build::installed(lab, "kconfig", ARM)?;
    for (cci, ours) in [('y', 'y'), ('y', 'm'), ('m', 'y'), ('m', 'm')] {
        let mut settings = lab_settings(lab, &["common", "arm"])?;
        settings.retain(|setting| !setting.contains("ARM_CCI"));
        let clashing = [
            format!("CONFIG_ARM_L2C_PMU={ours}"),
            format!("CONFIG_ARM_CCI_UNCORE_PMU={ours}"),
        ];
        settings.push("CONFIG_CACHE_L2X0_PMU=y".into());
        settings.push(format!("CONFIG_ARM_CCI_PMU={cci}"));
        settings.push(format!("CONFIG_ARM_SCU_PMU={ours}"));
        settings.extend(clashing.clone());
        let dropped = build.configure(&settings)?;
        ensure!(
            dropped == clashing,
            "with ARM_CCI_PMU={cci} and ours ={ours}, Kconfig dropped {dropped:?}"
        );
        let config = fs::read_to_string(build.dir.join(".config"))?;
        for option in ["CONFIG_ARM_L2C_PMU=", "CONFIG_ARM_CCI_UNCORE_PMU="] {
            ensure!(!config.contains(option), "{option} beside the C driver");
        }
    }
    Ok(())
}

pub(super) fn exynos_defconfig_builds_drivers_and_dtbs_with_gcc(lab: &Lab) -> Result<()> {
    let build = Build::installed(lab, "exynos", ARM)?;
    build.configure_with(lab, "exynos_defconfig", &["exynos4", "exynos542x"])?;
    build.make(&["drivers/perf/", "drivers/bus/arm-cci.o", "dtbs"])?;

    let modules = fs::read_to_string(build.dir.join("drivers/perf/modules.order"))?;
    for module in ["arm_uncore.o", "arm_l2c_pmu.o", "arm_cci_pmu.o"] {
        let object = modules.lines().find(|line| line.ends_with(module));
        let object = build
            .dir
            .join(object.with_context(|| format!("no {module}"))?);
        ensure!(object.exists(), "{module} was not compiled");
    }
    let dtbs = fs::read_to_string(build.dir.join("arch/arm/boot/dts/dtbs-list"))?;
    for dtb in ["exynos5422-odroidxu3-uncore.dtb", "exynos4-l2c-pmu.dtbo"] {
        ensure!(dtbs.contains(dtb), "dtbs_install would leave out {dtb}");
    }
    Ok(())
}

pub(super) fn installed_modules_load_and_count(lab: &Lab) -> Result<()> {
    let rig = Rig::with(lab, &INSTALLED, |kernel, root| {
        let dtbs = lab.scratch_dir()?;
        let mut make = kernel.kbuild();
        make.arg(format!("MODLIB={}", root.modules().display()));
        output(make.args(["DEPMOD=true", "dtbs", "modules_install"]))?;
        output(
            kernel
                .kbuild()
                .arg("dtbs_install")
                .env("INSTALL_DTBS_PATH", &dtbs),
        )?;
        let merged = dtbs.join("arm-realview-pb11mp-uncore.dtb");
        ensure!(merged.exists(), "RealView's DTB was not installed");
        Ok(())
    })?;
    modprobe_and_count(&rig, &[&REALVIEW, &CCI550])
}

pub(super) fn gcc_uniprocessor_modversions_modules_load_and_count(lab: &Lab) -> Result<()> {
    modprobe_and_count(
        &Rig::new(lab, &UNIPROCESSOR)?,
        &[&REALVIEW_ONE_CPU, &CCI400_ONE_CPU],
    )
}

/// The kernel is only prepared, so its symbols stay unresolved and the modules unlinked.
pub(super) fn gcc_arm64_compiles_versioned_modules(lab: &Lab) -> Result<()> {
    let build = Build::new(lab, "gcc-arm64", lab.kernel_source()?.dir, ARM64)?;
    let dropped = build.configure(&lab_settings(lab, &["common", "arm64", "modversions"])?)?;
    ensure!(dropped.is_empty(), "Kconfig dropped {dropped:?}");
    build.make(&["modules_prepare"])?;

    let out = lab.scratch_dir()?;
    let mut make = build.make_in(&lab.checkout);
    make.arg(format!("KDIR={}", build.dir.display()));
    make.arg(format!("MO={}", out.display()));
    output(make.args([
        "KBUILD_MODPOST_WARN=1",
        "KBUILD_MODPOST_NOFINAL=1",
        "modules",
    ]))?;

    let exports = fs::read_to_string(out.join("Module.symvers"))?;
    ensure!(
        exports.contains("arm_uncore"),
        "the library exports nothing"
    );
    ensure!(!exports.contains("0x00000000"), "no version in:\n{exports}");
    let modules = fs::read_to_string(out.join("modules.order"))?;
    ensure!(
        modules.contains("arm_cci_pmu"),
        "no CCI driver in:\n{modules}"
    );
    Ok(())
}
