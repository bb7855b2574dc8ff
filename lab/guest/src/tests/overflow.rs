// SPDX-License-Identifier: GPL-2.0

//! Totals beyond the hardware's 32 bits.

use crate::{
    boards::EVERY_MODEL,
    guest::{kernel, sleep_ms, Lab, Pmu},
    plan::Test,
    test,
};

pub(super) const TESTS: &[Test] = &[
    test!(every_counter_is_exact_past_2_32, EVERY_MODEL),
    test!(
        every_counter_is_exact_on_a_stock_devicetree,
        [REALVIEW_STOCK, VEXPRESS_A9_STOCK, EXYNOS4_STOCK]
    ),
    test!(
        interrupt_alone_extends_a_wrapping_counter,
        [REALVIEW, CCI400_R0, CCI400_R1, CCI500, CCI550, VIRT]
    ),
    test!(polled_total_is_exact_across_overflows, EVERY_MODEL),
];

/// Takes each counter of a block past 2^33, unread, and checks the totals.
///
/// Gives how often the SPI of each output was taken meanwhile, if the driver held it.
pub(super) fn count_past_2_32(pmu: &Pmu, configs: &[u64]) -> Vec<Option<u64>> {
    let group = pmu.group(configs).unwrap();
    group.leader.enable();
    let busy = configs.iter().map(|&config| pmu.model.counters_on(config));
    let busy = busy.fold(0, |all, counters| all | counters);
    assert_eq!(busy.count_ones() as usize, configs.len());

    let interrupts = || pmu.spis.iter().map(|&spi| kernel::interrupts(spi));
    let before: Vec<_> = interrupts().collect();
    pmu.run_traffic(configs, 10_000);
    let taken = interrupts()
        .zip(before)
        .map(|(now, then)| Some(now? - then?));
    let taken = taken.collect();

    let counts = group.leader.counts();
    pmu.assert_all_exact(configs, &counts);
    assert!(counts.iter().all(|&count| count > 1 << 33), "{counts:?}");
    taken
}

fn every_counter_is_exact_past_2_32(lab: &Lab) {
    for pmu in lab.pmus() {
        let taken = count_past_2_32(&pmu, &pmu.full_set());
        // The L2's timer resets its counters before they can interrupt.
        if !pmu.part.is_l2c() {
            assert!(taken.iter().all(|&taken| taken >= Some(2)), "{taken:?}");
        }
    }
}

fn every_counter_is_exact_on_a_stock_devicetree(lab: &Lab) {
    for pmu in lab.pmus() {
        let taken = count_past_2_32(&pmu, &pmu.full_set());
        assert!(taken.iter().all(Option::is_none), "{taken:?}");
    }
}

fn interrupt_alone_extends_a_wrapping_counter(lab: &Lab) {
    for pmu in lab.pmus().filter(|pmu| !pmu.part.is_l2c()) {
        let configs = pmu.full_set();
        let group = pmu.group(&configs).unwrap();
        group.leader.enable();
        // Several wraps, in far less time than any timer's period.
        for _ in 0..20 {
            for &config in &configs {
                pmu.model.burst(config, 0x4000_0000 + config);
            }
            sleep_ms(1);
        }
        pmu.assert_all_exact(&configs, &group.leader.counts());
    }
}

fn polled_total_is_exact_across_overflows(lab: &Lab) {
    for pmu in lab.pmus() {
        let config = pmu.events()[0];
        let event = pmu.open(config);
        for _ in 0..20 {
            pmu.model.burst(config, pmu.fastest_rate() / 2);
            assert_eq!(event.count(), pmu.model.offered(config));
            sleep_ms(500);
        }
    }
}
