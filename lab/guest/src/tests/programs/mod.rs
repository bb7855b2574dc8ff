// SPDX-License-Identifier: GPL-2.0

//! Counts that real programs cause, through the simulated caches.

mod on_paper;
mod totals;

use crate::{
    plan::{Test, Traffic::Programs},
    test,
};
use {on_paper::*, totals::*};

#[rustfmt::skip]
pub(super) const TESTS: &[Test] = &[
    test!(programs_on_the_scu_and_l220_count_as_on_paper, [REALVIEW], traffic: Programs, slow: true),
    test!(programs_on_the_l2c310_count_as_on_paper, [VEXPRESS_A9], traffic: Programs, slow: true),
    test!(programs_on_the_cci400_count_as_on_paper, [CCI400_R0], traffic: Programs, slow: true),
    test!(programs_on_the_cci500_count_as_on_paper, [CCI500], traffic: Programs, slow: true),
    test!(programs_counts_equal_the_true_totals, [REALVIEW, VEXPRESS_A9, CCI400_R1, CCI550, VIRT]),
    test!(programs_overflow_a_counter_that_nobody_reads, [CCI400_R1], modular: true),
];
