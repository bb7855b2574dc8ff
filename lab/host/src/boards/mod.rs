// SPDX-License-Identifier: GPL-2.0

//! Checks of the ways into a board's kernel: overlays, bindings, the install and other builds.

mod bindings;
mod boots;
mod builds;
mod debian;
mod includes;
mod install;
mod kconfig;
mod overlays;
mod partial;
mod realview;
mod refusals;
mod release;
mod series;
pub(crate) mod survey;

use crate::test::checks::Check;
use boots::{console_of, modprobe_and_count};
use refusals::refusal;

pub(crate) use install::{install, INPUTS};

macro_rules! checks {
    ($($module:ident::$run:ident),+ $(,)?) => {
        &[$(Check { name: stringify!($run), run: $module::$run }),+]
    };
}

pub(crate) const QUICK: &[Check] = checks![
    install::install_is_repeatable_and_uninstall_restores_linux,
    refusals::unfit_tools_get_one_line_with_the_cure,
    refusals::earlier_series_is_refused_and_a_later_one_tried,
    overlays::each_overlay_changes_each_of_its_boards,
    overlays::odroid_xu3_pmu_translates_whole,
    overlays::lab_cci_node_is_the_odroid_xu3s,
    overlays::cci_overlay_fits_stock_dtbs_and_enables_no_cci,
];

/// The longest come first, so that no core idles at the end.
pub(crate) const MATRIX: &[Check] = checks![
    release::modules_from_an_archive_load_and_count,
    bindings::overlays_add_no_dtbs_check_warning,
    kconfig::each_fragment_takes_effect_on_its_defconfig,
    realview::realview_fragment_turns_off_every_bus_master,
    kconfig::kconfig_never_allows_both_drivers_of_a_block,
    bindings::bindings_allow_what_we_add_and_no_more,
    release::modules_from_a_clone_load_and_count,
    builds::arm64_modules_load_under_kaslr,
    series::series_gives_the_installed_tree,
    overlays::every_rk3399_and_zynqmp_board_gains_its_cci,
    overlays::arm64_overlays_fit_stock_dtbs_of_their_soc_alone,
];

pub(crate) const RELEASE: &[Check] = checks![
    realview::realview_pages_kernel_maps_no_dma_and_counts,
    builds::oldest_rust_builds_32_bit_modules_that_count,
    builds::gcc_uniprocessor_modversions_modules_load_and_count,
    builds::installed_modules_load_and_count,
    debian::debians_image_counts_exactly_with_the_package,
    series::series_builds_after_each_patch,
    bindings::other_arm64_boards_gain_no_dtbs_check_warning,
    survey::table_of_boards_is_fresh,
    builds::arm64_defconfig_builds_the_merged_dtbs,
    realview::pb11mpcore_starts_its_cpus_only_with_the_install,
    builds::exynos_defconfig_builds_drivers_and_dtbs_with_gcc,
    builds::gcc_arm64_compiles_versioned_modules,
    builds::boot_parameter_frees_each_block_from_its_built_in_c_driver,
    debian::debians_c_driver_is_named_with_the_way_to_free_its_device,
    debian::packaged_command_runs_on_debians_image,
    debian::package_passes_lintian,
    debian::package_changes_no_boot_setting_and_leaves_nothing_behind,
    debian::headers_without_metadata_need_their_own_source,
    series::series_passes_checkpatch,
    kconfig::fragments_undo_thumb2_and_the_arm1136_r0,
    kconfig::options_that_rule_out_rust_are_named_with_the_cure,
    install::first_releases_install_updates_and_uninstalls,
    install::clone_of_an_installed_tree_updates_and_uninstalls,
    install::killed_runs_leave_nothing_that_the_next_cannot_clear,
];
