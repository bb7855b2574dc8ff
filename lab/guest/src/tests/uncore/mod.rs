// SPDX-License-Identifier: GPL-2.0

//! The `uncore` command, perf's JSON, and the commands in the manual.

mod bandwidth;
mod doctor;
mod documents;
mod endings;
mod list;
mod logs;
mod metrics;
mod mounts;
mod screen;
mod stat;
mod stat_files;
mod stored;
mod traffic;

pub(crate) use traffic::offer;

use crate::{
    boards::{self, EVERY_MODEL},
    plan::{Board, Drivers, Test, Traffic},
    test,
};
use {
    bandwidth::*, doctor::*, documents::*, endings::*, list::*, logs::*, metrics::*, screen::*,
    stat::*, stat_files::*, stored::*,
};

const MAINLINE: &[Drivers] = &[Drivers::Mainline];

/// A board for each model that mainline has a driver for.
const EVERY_C_MODEL: &[&Board] = &[
    &boards::REALVIEW,
    &boards::VEXPRESS_A9,
    &boards::CCI400_R0,
    &boards::CCI400_R1,
    &boards::CCI500,
    &boards::CCI550,
];

macro_rules! tests {
    ($(($($test:tt)*)),* $(,)?) => { &[$(test!($($test)*, with_uncore: true)),*] };
}

#[rustfmt::skip]
pub(super) const TESTS: &[Test] = tests![
    (uncore_perf_list_describes_each_event_and_keeps_its_encoding, EVERY_MODEL),
    (uncore_list_gives_strings_that_an_unpatched_perf_counts, [REALVIEW, CCI400_R0, CCI500]),
    (uncore_list_filters_by_name_and_description, [VEXPRESS_A9]),
    (uncore_suggests_a_name_for_a_mistyped_one, [CCI400_R0]),
    (uncore_perf_metrics_follow_from_the_traffic, EVERY_MODEL),
    (uncore_top_metrics_follow_from_the_traffic, EVERY_MODEL),
    (uncore_top_marks_only_multiplexed_figures, [VEXPRESS_A9]),
    (uncore_top_gives_event_rates_as_csv, [CCI400_R0]),
    (uncore_top_copes_with_fewer_counters, [REALVIEW], modular: true),
    (uncore_list_and_top_work_with_mainline, [VEXPRESS_A9, CCI400_R0], drivers: MAINLINE),
    (uncore_top_fits_a_serial_console_and_graphs_the_history, [REALVIEW]),
    (uncore_top_follows_a_resize_and_scrolls, [CCI400_R0]),
    (uncore_top_restores_the_terminal_however_it_is_stopped, [VEXPRESS_A9]),
    (uncore_ends_quietly_on_a_closed_pipe, [VEXPRESS_A9], modular: true),
    (uncore_top_ends_on_a_whole_record_when_interrupted, [VEXPRESS_A9]),
    (uncore_top_explains_a_missing_permission, [VEXPRESS_A9]),
    (uncore_explains_a_pmu_that_has_gone, [VEXPRESS_A9], modular: true),
    (uncore_top_ends_when_the_terminal_hangs_up, [VEXPRESS_A9]),
    (uncore_top_goes_on_logging_under_nohup, [VEXPRESS_A9]),
    (uncore_top_ends_on_a_signal_though_nobody_reads, [VEXPRESS_A9]),
    (uncore_opens_nothing_but_files_and_events, [VEXPRESS_A9]),
    (uncore_top_shows_a_cci_as_a_table, [CCI400_R0, CCI550]),
    (uncore_top_keeps_a_share_within_0_and_100, [VEXPRESS_A9]),
    (uncore_top_stamps_each_record_with_both_clocks, [VEXPRESS_A9]),
    (uncore_top_writes_a_trace, [REALVIEW]),
    (uncore_top_keeps_a_prometheus_file_whole, [CCI400_R0]),
    (uncore_top_loses_no_file_to_bad_input_or_a_full_disk, [VEXPRESS_A9]),
    (uncore_top_gives_prometheus_every_figure, [CCI550]),
    (uncore_top_logs_in_constant_memory, [VEXPRESS_A9]),
    (uncore_l2_bandwidths_are_the_bytes_that_moved, [REALVIEW, VEXPRESS_A9], slow: true),
    (uncore_cci_bandwidths_are_the_bytes_that_moved, [CCI400_R0, CCI500], slow: true),
    (uncore_doctor_passes_on_its_own_traffic, [REALVIEW, CCI400_R0, CCI500], modular: true, traffic: Traffic::Programs, slow: true),
    (uncore_keeps_the_fields_of_its_first_release, [CCI400_R0], modular: true),
    (uncore_names_the_ports_of_known_chips, [CCI400_R0, CCI500]),
    (uncore_stat_metrics_follow_from_the_traffic, [REALVIEW, VEXPRESS_A9, CCI400_R0, CCI550]),
    (uncore_stat_passes_equal_the_true_totals, EVERY_MODEL),
    (uncore_stat_passes_equal_the_true_totals_with_mainline, EVERY_C_MODEL, drivers: MAINLINE),
    (uncore_stat_keeps_long_totals_right_with_mainline, [VEXPRESS_A9, CCI400_R0], drivers: MAINLINE),
    (uncore_stat_runs_once_and_marks_what_took_turns, [VEXPRESS_A9]),
    (uncore_stat_picks_the_main_figures, [REALVIEW, CCI400_R0, CCI500]),
    (uncore_stat_repeats_with_the_mean_and_the_spread, [VEXPRESS_A9]),
    (uncore_stat_passes_on_the_status_and_stops_at_a_failure, [VEXPRESS_A9]),
    (uncore_stat_passes_on_signals, [VEXPRESS_A9]),
    (uncore_stat_leaves_the_command_as_a_shell_would, [VEXPRESS_A9]),
    (uncore_stat_compares_with_a_baseline_and_gates, [VEXPRESS_A9]),
    (uncore_stat_loses_no_file_to_bad_input, [VEXPRESS_A9]),
    (uncore_doctor_gives_the_zynqmp_its_own_cure, [CCI400_R1], modular: true),
    (uncore_doctor_proves_every_line_under_slow_traffic, [CCI500], modular: true),
    (uncore_doctor_finds_an_l2_by_each_compatible, [VEXPRESS_A9], modular: true),
    (uncore_doctor_names_another_driver_on_the_node, [VEXPRESS_A9], modular: true),
    (uncore_doctor_passes_a_sound_board, EVERY_MODEL, modular: true),
    (uncore_doctor_calls_absent_interrupts_untested, [REALVIEW_STOCK], modular: true),
    (uncore_doctor_names_a_bad_devicetree, [CCI_NO_PMU, CCI_DISABLED, CCI_UNVERSIONED, CCI_NO_NODE]),
    (uncore_doctor_names_a_failed_probe, [CCI_UNREACHABLE]),
    (uncore_doctor_names_a_missing_module, [REALVIEW, CCI400_R0], modular: true),
    (uncore_doctor_tells_what_the_c_driver_lacks, [VEXPRESS_A9, CCI400_R0], drivers: MAINLINE),
    (uncore_doctor_names_a_missing_permission, [VEXPRESS_A9], modular: true),
    (uncore_doctor_names_each_dead_interrupt, [REALVIEW, CCI400_R0], modular: true),
    (uncore_doctor_names_a_stuck_line_and_follows_swapped_ones, [CCI400_R0], modular: true),
    (uncore_doctor_names_a_low_niden, [CCI400_R0, CCI500], modular: true),
    (uncore_doctor_names_an_empty_port, [CCI400_R0], modular: true),
    (uncore_doctor_names_aux_bit_20, [REALVIEW, VEXPRESS_A9], modular: true),
    (uncore_doctor_names_a_cache_that_is_off, [VEXPRESS_A9], modular: true),
    (uncore_doctor_names_lost_events, [VEXPRESS_A9], modular: true),
    (uncore_doctor_blames_nothing_on_counters_in_use, [VEXPRESS_A9], modular: true),
    (uncore_manual_commands_run_as_shown, [REALVIEW, VEXPRESS_A9, CCI400_R0, IMX6, ZYNQ7000, ZYNQMP, RK3399_CCI], modular: true, slow: true),
];
