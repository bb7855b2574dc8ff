// SPDX-License-Identifier: GPL-2.0

//! The `uncore` command, perf's JSON, and the commands in the manual.

mod doctor;
mod documents;
mod endings;
mod list;
mod metrics;
mod screen;
mod traffic;

pub(crate) use traffic::offer;

use crate::{
    boards::EVERY_MODEL,
    plan::{Drivers, Test},
    test,
};
use {doctor::*, documents::*, endings::*, list::*, metrics::*, screen::*};

const MAINLINE: &[Drivers] = &[Drivers::Mainline];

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
    (uncore_top_explains_a_pmu_that_goes_away, [VEXPRESS_A9]),
    (uncore_doctor_passes_a_sound_board, EVERY_MODEL, modular: true),
    (uncore_doctor_calls_absent_interrupts_untested, [REALVIEW_STOCK], modular: true),
    (uncore_doctor_names_a_bad_devicetree, [CCI_NO_PMU, CCI_DISABLED, CCI_UNVERSIONED, CCI_NO_NODE]),
    (uncore_doctor_names_a_failed_probe, [CCI_UNREACHABLE]),
    (uncore_doctor_names_a_missing_module, [REALVIEW, CCI400_R0], modular: true),
    (uncore_doctor_names_the_c_driver, [VEXPRESS_A9, CCI400_R0], drivers: MAINLINE),
    (uncore_doctor_names_a_missing_permission, [VEXPRESS_A9], modular: true),
    (uncore_doctor_names_each_dead_interrupt, [REALVIEW, CCI400_R0], modular: true),
    (uncore_doctor_names_a_stuck_line_and_follows_swapped_ones, [CCI400_R0], modular: true),
    (uncore_doctor_names_a_low_niden, [CCI400_R0, CCI500], modular: true),
    (uncore_doctor_names_an_empty_port, [CCI400_R0], modular: true),
    (uncore_doctor_names_aux_bit_20, [REALVIEW, VEXPRESS_A9], modular: true),
    (uncore_doctor_names_lost_events, [VEXPRESS_A9], modular: true),
    (uncore_doctor_blames_nothing_on_counters_in_use, [VEXPRESS_A9], modular: true),
    (uncore_manual_commands_run_as_shown, [REALVIEW, VEXPRESS_A9, CCI400_R0], modular: true),
];
