// SPDX-License-Identifier: GPL-2.0

//! Configurations and compilers other than the lab's usual ones.

use super::{
    console_of, modprobe_and_count,
    overlays::has_enabled,
    partial::{lab_settings, Build, ARM, ARM64},
};
use crate::{
    build::kernel::{Drivers, Flavour, INSTALLED, KASAN, MAINLINE, OLDEST_RUST, UNIPROCESSOR},
    lab::Lab,
    process::{cmd, output},
    rig::Rig,
};
use anyhow::{ensure, Context, Result};
use std::fs;
use suite::boards::{CCI400_ONE_CPU, CCI550, REALVIEW, REALVIEW_ONE_CPU, VIRT};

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

pub(super) fn arm64_defconfig_builds_the_merged_dtbs(lab: &Lab) -> Result<()> {
    let build = Build::installed(lab, "arm64-dtbs", ARM64)?;
    build.configure_with(lab, "defconfig", &["cci"])?;
    for (dtb, cci) in [
        ("rockchip/rk3399-rockpro64", "/cci@ffb00000"),
        ("xilinx/zynqmp-zcu102-rev1.0", "/axi/cci@fd6e0000"),
        (
            "xilinx/zynqmp-smk-k26-revA-sck-kv-g-revB",
            "/axi/cci@fd6e0000",
        ),
    ] {
        let dtb = format!("{dtb}-uncore.dtb");
        build.make(&[&dtb])?;
        let path = build.dir.join("arch/arm64/boot/dts").join(&dtb);
        ensure!(has_enabled(&path, cci), "{dtb} has no {cci}");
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

pub(super) fn oldest_rust_builds_32_bit_modules_that_count(lab: &Lab) -> Result<()> {
    let rig = Rig::new(lab, &OLDEST_RUST)?;
    let config = fs::read_to_string(rig.kernel.build.dir.join(".config"))?;
    let oldest = output(&mut cmd!(
        rig.kernel.source.join("scripts/min-tool-version.sh"),
        "rustc"
    ))?;
    let (series, _) = oldest.rsplit_once('.').context("no version")?;
    let is_oldest = config.contains(&format!("_TEXT=\"rustc {series}."));
    ensure!(is_oldest, "Debian 13's rustc is not {series}");
    modprobe_and_count(&rig, &[&REALVIEW_ONE_CPU, &CCI400_ONE_CPU])
}

pub(super) fn boot_parameter_frees_each_block_from_its_built_in_c_driver(lab: &Lab) -> Result<()> {
    const BESIDE_MAINLINE: Flavour = Flavour {
        drivers: Drivers::Modules,
        options: |_| "initcall_blacklist=cci_pmu_driver_init,l2x0_pmu_init",
        ..MAINLINE
    };
    modprobe_and_count(&Rig::new(lab, &BESIDE_MAINLINE)?, &[&REALVIEW, &CCI550])
}

pub(super) fn arm64_modules_load_under_kaslr(lab: &Lab) -> Result<()> {
    let script = "modprobe arm_cci_pmu && ls /sys/bus/event_source/devices";
    let console = console_of(lab, &KASAN, &VIRT, "", script, |kernel, root| {
        lab.modules(kernel, &root.modules())
    })?;
    console.expect(&["KASLR enabled", "CCI_400_r1"])
}
