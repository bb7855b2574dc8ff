// SPDX-License-Identifier: GPL-2.0

//! No total depends on how the interrupts are wired.

use super::{block::*, EVERY_DESIGN, EVERY_DRIVER, WRAPPING};
use crate::{
    boards::{
        faults::{CCI400_SOLO, REALVIEW_SOLO},
        EXYNOS4_STOCK, REALVIEW_STOCK,
    },
    guest::{kernel, kernel::Log, perf, sleep_ms, Lab, Pmu},
    plan::Test,
};

pub(crate) const TESTS: &[Test] = &[
    fault!(exact_and_silent_with_right_lines, EVERY_DRIVER),
    fault!(exact_with_absent_lines, &[&REALVIEW_STOCK, &EXYNOS4_STOCK]),
    fault!(exact_with_wrong_lines, EVERY_DESIGN),
    fault!(exact_with_permuted_lines, WRAPPING),
    fault!(exact_with_two_blocks_lines_crossed, &[&REALVIEW_SOLO]),
    fault!(exact_with_one_stuck_line, EVERY_DESIGN),
    fault!(exact_with_lines_that_stick_midway, EVERY_DRIVER),
    fault!(exact_with_late_lines, EVERY_DESIGN),
    fault!(perf_counts_a_minute_with_wrong_lines, &[&CCI400_SOLO]),
];

/// An SPI that no board's devicetree gives to a block, or to a device with a driver.
const STRAY_SPI: u32 = 20;

fn miswire(pmu: &Pmu) {
    for output in pmu.outputs() {
        pmu.model.route(output, Some(STRAY_SPI));
    }
}

fn exact_and_silent_with_right_lines(lab: &Lab) {
    for pmu in wired(lab) {
        let mut log = Log::mark();
        pmu.occupy().flood().assert_exact();
        assert_eq!(log.take_with(pmu.module()), [""; 0]);
        assert_eq!(pmu.saturations(), 0);
    }
}

fn exact_with_absent_lines(lab: &Lab) {
    for pmu in lab.pmus() {
        let mut log = Log::mark();
        pmu.occupy().flood().assert_exact();
        assert_eq!(log.take_with(pmu.module()), [""; 0]);
        pmu.assert_health(ABSENT);
    }
}

fn exact_with_wrong_lines(lab: &Lab) {
    for pmu in wired(lab) {
        miswire(&pmu);
        pmu.occupy().flood().assert_exact();
    }
}

fn exact_with_permuted_lines(lab: &Lab) {
    for pmu in wrapping(lab) {
        let next_spi = |output| pmu.spis[(output + 1) % pmu.spis.len()];
        for output in pmu.outputs() {
            pmu.model.route(output, Some(next_spi(output)));
        }
        let mut log = Log::mark();
        pmu.occupy().trickle().flood().assert_exact();
        assert_eq!(log.take_with(pmu.module()), [""; 0]);

        pmu.assert_health(WORKING);
        for counter in pmu.numbers() {
            assert_eq!(pmu.line(counter), specifier(next_spi(pmu.output(counter))));
        }
    }
}

fn exact_with_two_blocks_lines_crossed(lab: &Lab) {
    let [scu, l2c] = wired(lab).collect::<Vec<_>>()[..] else {
        panic!("the board has an SCU and an L2");
    };
    scu.model.route(0, Some(l2c.spis[0]));
    l2c.model.route(0, Some(scu.spis[0]));
    let blocks = [scu.occupy(), l2c.occupy()];
    for block in &blocks {
        block.provoke();
        sleep_ms(THREE_TICKS_MS);
        block.flood();
    }
    blocks.iter().for_each(Occupied::assert_exact);
}

fn exact_with_one_stuck_line(lab: &Lab) {
    for pmu in wired(lab) {
        let mut log = Log::mark();
        pmu.model.stick(pmu.output(1), true);
        for _ in 0..2 {
            let block = pmu.occupy();
            block.trickle().flood().assert_exact();
            assert_eq!(kernel::interrupts(pmu.spi(1)), None);
            assert_eq!(pmu.lines_held(), pmu.spis.len() - 1);
        }
        assert_said_once(&log.take(), &["keeps firing", &specifier(pmu.spi(1))]);
        assert_eq!(pmu.health()[1], NOT_WORKING);
    }
}

fn exact_with_lines_that_stick_midway(lab: &Lab) {
    for pmu in wired(lab) {
        let mut log = Log::mark();
        let block = pmu.occupy();
        block.trickle();
        pmu.outputs().for_each(|n| pmu.model.stick(n, true));
        block.flood().assert_exact();

        assert_eq!(pmu.lines_held(), 0);
        pmu.assert_health(NOT_WORKING);
        let messages = log.take();
        for &spi in pmu.spis {
            assert_said_once(&messages, &["keeps firing", &specifier(spi)]);
        }
    }
}

fn exact_with_late_lines(lab: &Lab) {
    for pmu in wired(lab) {
        // The last is later than a whole wrap.
        for ms in [1, 500, 5000] {
            pmu.delay_lines(ms * 1_000_000);
            pmu.occupy().flood().assert_exact();
        }
    }
}

fn perf_counts_a_minute_with_wrong_lines(lab: &Lab) {
    let pmu = lab.cci();
    miswire(&pmu);
    let mut log = Log::mark();
    let counts = perf::counts("-a -e CCI_400/cycles/", || {
        pmu.model.set_rate(Pmu::CCI_CYCLES, 420_000_000);
        sleep_ms(60_000);
        pmu.model.stop_traffic();
    });
    pmu.assert_all_exact(&[Pmu::CCI_CYCLES], &counts);
    assert!(counts[0] >= 25_200_000_000);

    let messages = log.take_with(pmu.module());
    assert_eq!(messages.len(), 1, "{messages:#?}");
    assert_said_once(&messages, &["does not fire", &specifier(pmu.spi(0))]);
}
