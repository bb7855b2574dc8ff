// SPDX-License-Identifier: GPL-2.0

//! Checks of the ways into a board's kernel: overlays, bindings, the install and other builds.

mod bindings;
mod builds;
mod install;
mod overlays;
mod release;

use crate::{
    rig::Rig,
    test::{checks::Check, guest::judge_boot},
};
use anyhow::{ensure, Result};
use suite::{
    plan::{self, Board, Clock},
    protocol::Job,
};

pub(crate) use install::{install, INPUTS};

macro_rules! checks {
    ($($module:ident::$run:ident),+ $(,)?) => {
        &[$(Check { name: stringify!($run), run: $module::$run }),+]
    };
}

pub(crate) const QUICK: &[Check] = checks![
    release::modules_from_an_archive_load_and_count,
    install::install_is_repeatable_and_uninstall_restores_linux,
    overlays::each_overlay_changes_each_of_its_boards,
    overlays::odroid_xu3_pmu_translates_whole,
    overlays::lab_cci_node_is_the_odroid_xu3s,
    overlays::cci_overlay_fits_stock_dtbs_and_enables_no_cci,
];

/// The longest come first, so that no core idles at the end.
pub(crate) const MATRIX: &[Check] = checks![
    builds::gcc_uniprocessor_modversions_modules_load_and_count,
    bindings::overlays_add_no_dtbs_check_warning,
    builds::installed_modules_load_and_count,
    builds::each_fragment_takes_effect_on_its_defconfig,
    builds::kconfig_never_allows_both_drivers_of_a_block,
    bindings::bindings_allow_what_we_add_and_no_more,
    release::modules_from_a_clone_load_and_count,
];

pub(crate) const RELEASE: &[Check] = checks![
    builds::exynos_defconfig_builds_drivers_and_dtbs_with_gcc,
    builds::gcc_arm64_compiles_versioned_modules,
];

/// Boots each of `boards`, lets `modprobe` find the drivers, and counts.
fn modprobe_and_count(rig: &Rig<'_>, boards: &[&'static Board]) -> Result<()> {
    const TEST: &str = "driver_loads_from_its_devices_alias_and_counts";
    for board in boards {
        let tests = plan::tests().filter(|test| test.name == TEST).collect();
        let mut verdicts = Vec::new();
        judge_boot(rig, board, Clock::Icount, Job::Tests(tests), |outcome| {
            verdicts.push(outcome.verdict.map(drop));
        });
        ensure!(!verdicts.is_empty(), "no test ran on {}", board.name);
        verdicts.into_iter().collect::<Result<()>>()?;
    }
    Ok(())
}
