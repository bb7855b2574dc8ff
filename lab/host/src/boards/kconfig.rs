// SPDX-License-Identifier: GPL-2.0

//! The options and the fragments, on the configurations that users start from.

use super::{
    partial::{lab_settings, Build, Toolchain, ARM, ARM64, ARM64_CLANG, ARM_CLANG},
    refusals::{refusal, stand_in},
};
use crate::{cache::files_in, lab::Lab, process::output};
use anyhow::{ensure, Context, Result};

/// Each fragment of `configs/`, with a configuration that it is meant for.
const FRAGMENTS: &[(&str, Toolchain, &str)] = &[
    ("cci", ARM64, "defconfig"),
    ("exynos4", ARM, "exynos_defconfig"),
    ("exynos542x", ARM, "exynos_defconfig"),
    ("l2c", ARM, "imx_v6_v7_defconfig"),
    ("realview-11mp", ARM, "realview_defconfig"),
];

pub(super) fn each_fragment_takes_effect_on_its_defconfig(lab: &Lab) -> Result<()> {
    let files = files_in(&lab.checkout.join("configs"))?;
    ensure!(files.len() == FRAGMENTS.len(), "a fragment is not listed");
    for &(fragment, gcc, defconfig) in FRAGMENTS {
        let build = Build::installed(lab, "kconfig", gcc)?;
        build.configure_with(lab, defconfig, &[fragment])?;
        let drivers = output(&mut build.check_config(lab))?;
        ensure!(drivers.contains("_PMU=m"), "{fragment}: {drivers}");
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
        let config = build.config()?;
        for option in ["CONFIG_ARM_L2C_PMU=", "CONFIG_ARM_CCI_UNCORE_PMU="] {
            ensure!(!config.contains(option), "{option} beside the C driver");
        }
    }
    Ok(())
}

pub(super) fn fragments_undo_thumb2_and_the_arm1136_r0(lab: &Lab) -> Result<()> {
    const THUMB2: &[&str] = &["CONFIG_THUMB2_KERNEL=y"];
    // The defconfigs ask for these SoCs, and get them only without SMP.
    const IMX31: &[&str] = &["# CONFIG_SMP is not set", "CONFIG_SOC_IMX31=y"];
    const OMAP2: &[&str] = &["# CONFIG_SMP is not set", "CONFIG_ARCH_OMAP2=y"];
    let build = Build::installed(lab, "kconfig", ARM)?;
    for (defconfig, settings, fragment, cause) in [
        ("sunxi_defconfig", THUMB2, "cci", "CONFIG_THUMB2_KERNEL"),
        (
            "exynos_defconfig",
            THUMB2,
            "exynos4",
            "CONFIG_THUMB2_KERNEL",
        ),
        (
            "exynos_defconfig",
            THUMB2,
            "exynos542x",
            "CONFIG_THUMB2_KERNEL",
        ),
        ("imx_v6_v7_defconfig", IMX31, "l2c", "CONFIG_CPU_V6"),
        ("omap2plus_defconfig", OMAP2, "l2c", "CONFIG_CPU_V6"),
    ] {
        build.make(&[defconfig])?;
        build.alter(settings).context(defconfig)?;
        refusal(&mut build.check_config(lab), &[cause])?;
        build.add_fragments(lab, &[fragment]).context(defconfig)?;
        let is_gone = !build.config()?.contains(&format!("{cause}=y"));
        ensure!(is_gone, "{defconfig} keeps {cause}");
        output(&mut build.check_config(lab))?;
    }
    Ok(())
}

/// A fragment leaves these alone, since they are protections that the user chose.
pub(super) fn options_that_rule_out_rust_are_named_with_the_cure(lab: &Lab) -> Result<()> {
    const BTF_AND_LTO: &[&str] = &[
        "# CONFIG_DEBUG_INFO_REDUCED is not set",
        "CONFIG_DEBUG_INFO_BTF=y",
        "CONFIG_LTO_CLANG_THIN=y",
    ];
    const ARM_BASE: (&str, &str) = ("exynos_defconfig", "arm-uncore-exynos4.config");
    const ARM64_BASE: (&str, &str) = ("defconfig", "arm-uncore-cci.config");
    // Kconfig asks only for its version. A real one would make the lab's kernels look stale.
    let pahole = stand_in(lab, "v1.30")?;
    for (toolchain, (defconfig, fragment), settings, cure) in [
        (
            ARM_CLANG,
            ARM_BASE,
            &["CONFIG_RANDSTRUCT_FULL=y"][..],
            "RANDSTRUCT_NONE",
        ),
        (ARM64_CLANG, ARM64_BASE, BTF_AND_LTO, "LTO_NONE"),
        (ARM_CLANG, ARM_BASE, &["CONFIG_KASAN=y"], "KASAN"),
        (ARM64, ARM64_BASE, &["CONFIG_KASAN=y"], "KASAN"),
    ] {
        let mut build = Build::installed(lab, "kconfig", toolchain)?;
        build.variables.push(format!("PAHOLE={}", pahole.display()));
        build.make(&[defconfig])?;
        build.alter(settings)?;
        build.make(&[fragment])?;
        refusal(&mut build.check_config(lab), &["rules out Rust", cure])?;
        let is_shown = build.config()?.contains(&format!("# RUST needs {cure}"));
        ensure!(is_shown, "menuconfig says nothing of {cure}");
    }
    Ok(())
}
