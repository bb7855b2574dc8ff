// SPDX-License-Identifier: GPL-2.0

//! What the drivers learn of their interrupts, and what they say of their health.

use super::{block::*, EVERY_DRIVER, WRAPPING};
use crate::{
    boards::faults::{CCI400_SOLO, CCI550_SOLO, L2C_SOLO, SCU_SOLO},
    guest::{kernel, kernel::Log, l2_aux::*, sleep_ms, Lab},
    models::Stat,
    plan::Test,
};
use std::{fs, os::unix::fs::PermissionsExt};

pub(crate) const TESTS: &[Test] = &[
    fault!(
        right_lines_are_proven_in_a_million_events,
        &[&SCU_SOLO, &CCI400_SOLO, &CCI550_SOLO]
    ),
    fault!(lines_are_tried_once_per_probe, WRAPPING),
    fault!(simultaneous_overflows_prove_nothing, WRAPPING),
    fault!(dead_lines_are_named_once_after_two_ticks, WRAPPING),
    fault!(one_dead_line_is_told_from_the_working_ones, WRAPPING),
    fault!(line_that_is_late_by_less_than_a_tick_works, WRAPPING),
    fault!(lines_are_requested_only_once_somebody_counts, EVERY_DRIVER),
    fault!(
        line_that_sticks_between_measurements_is_let_go,
        EVERY_DRIVER
    ),
    fault!(saturating_counter_is_never_preloaded, &[&L2C_SOLO]),
    fault!(l2_line_is_proven_by_a_saturation, &[&L2C_SOLO]),
    fault!(dead_l2_line_is_named_after_a_saturation, &[&L2C_SOLO]),
    fault!(saturations_are_counted_and_logged, &[&L2C_SOLO]),
    fault!(l2_aux_bits_are_shown, &[&L2C_SOLO]),
    fault!(health_files_are_the_documented_ones, EVERY_DRIVER),
];

fn right_lines_are_proven_in_a_million_events(lab: &Lab) {
    for pmu in wrapping(lab) {
        let block = pmu.occupy();
        pmu.assert_health(UNPROVEN);
        block.trickle().assert_exact();
        drop(block);
        pmu.assert_health(WORKING);
        for counter in pmu.numbers() {
            assert_eq!(pmu.line(counter), specifier(pmu.spi(counter)));
        }
    }
}

fn lines_are_tried_once_per_probe(lab: &Lab) {
    for pmu in wrapping(lab) {
        for _ in 0..3 {
            pmu.occupy().trickle().assert_exact();
            assert_eq!(pmu.model.stat(Stat::Interrupts), pmu.spis.len() as u64);
        }
    }
}

fn simultaneous_overflows_prove_nothing(lab: &Lab) {
    for pmu in wrapping(lab) {
        // Only one line is wired, and it rises when every flag is pending.
        pmu.cut_lines();
        pmu.model.route(0, Some(pmu.spis[0]));
        pmu.delay_lines(10_000_000);
        let block = pmu.occupy();
        block.burst(1_000_000);
        sleep_ms(20);
        assert!(kernel::interrupts(pmu.spis[0]) > Some(0));
        block.assert_exact();
        pmu.assert_health(UNPROVEN);
    }
}

fn dead_lines_are_named_once_after_two_ticks(lab: &Lab) {
    for pmu in wrapping(lab) {
        pmu.cut_lines();
        let mut log = Log::mark();
        let block = pmu.occupy();
        block.trickle();
        // One tick has seen the flags.
        sleep_ms(4000);
        pmu.assert_health(UNPROVEN);
        sleep_ms(4000);
        pmu.assert_health(NOT_WORKING);

        block.flood().assert_exact();
        drop(block);
        pmu.occupy().flood().assert_exact();
        let messages = log.take_with(pmu.module());
        assert_eq!(messages.len(), pmu.numbers().len(), "{messages:#?}");
        for n in pmu.numbers() {
            let (counter, line) = (format!("counter {n}:"), specifier(pmu.spi(n)));
            assert_said_once(&messages, &[&counter, &line, "does not fire"]);
        }
    }
}

fn one_dead_line_is_told_from_the_working_ones(lab: &Lab) {
    const DEAD: usize = 2;
    for pmu in wrapping(lab) {
        pmu.model.route(pmu.output(DEAD), None);
        let mut log = Log::mark();
        let block = pmu.occupy();
        block.trickle();
        sleep_ms(THREE_TICKS_MS);
        // The dead line's flag may have hidden the others. These overflows come one at a time.
        for &config in &block.configs {
            pmu.model.burst(config, u32::MAX.into());
            sleep_ms(THREE_TICKS_MS);
        }
        block.assert_exact();

        let mut expected = vec![WORKING; pmu.numbers().len()];
        expected[DEAD] = NOT_WORKING;
        assert_eq!(pmu.health(), expected);
        let line = specifier(pmu.spi(DEAD));
        assert_said_once(&log.take(), &["does not fire", &line]);
    }
}

fn line_that_is_late_by_less_than_a_tick_works(lab: &Lab) {
    for pmu in wrapping(lab) {
        pmu.delay_lines(3_000_000_000);
        let config = pmu.events()[0];
        let event = pmu.open(config);
        // A tick, and a read, come between the overflow and its interrupt.
        sleep_ms(2000);
        pmu.model.burst(config, 1_000_000);
        assert_eq!(event.count(), 1_000_000);
        sleep_ms(THREE_TICKS_MS);
        assert_eq!(event.count(), 1_000_000);
        assert_eq!(pmu.health()[usize::from(pmu.part.is_cci400())], WORKING);
    }
}

fn lines_are_requested_only_once_somebody_counts(lab: &Lab) {
    for pmu in wired(lab) {
        assert_eq!(pmu.lines_held(), 0);
        pmu.attr(u64::MAX).open().unwrap_err();
        assert_eq!(pmu.lines_held(), 0);
        for _ in 0..2 {
            drop(pmu.open(pmu.events()[0]));
            assert_eq!(pmu.lines_held(), pmu.spis.len());
        }
        pmu.reload(|_| ());
        assert_eq!(pmu.lines_held(), 0);
    }
}

fn line_that_sticks_between_measurements_is_let_go(lab: &Lab) {
    for pmu in wired(lab) {
        drop(pmu.open(pmu.events()[0]));
        pmu.outputs().for_each(|n| pmu.model.stick(n, true));
        sleep_ms(100);
        assert_eq!(pmu.lines_held(), 0);
        pmu.occupy().flood().assert_exact();
    }
}

fn saturating_counter_is_never_preloaded(lab: &Lab) {
    let block = lab.l2c().occupy();
    block.burst(u64::from(u32::MAX) - 1).assert_exact();
    assert_eq!(block.pmu.saturations(), 0);
    block.pmu.assert_health(UNPROVEN);
}

fn l2_line_is_proven_by_a_saturation(lab: &Lab) {
    let block = lab.l2c().occupy();
    block.provoke().burst(1000).assert_exact();
    block.pmu.assert_health(WORKING);
    assert_eq!(block.pmu.line(1), specifier(block.pmu.spi(1)));
}

fn dead_l2_line_is_named_after_a_saturation(lab: &Lab) {
    let block = lab.l2c().occupy();
    let mut log = Log::mark();
    block.pmu.cut_lines();
    block.provoke();
    sleep_ms(THREE_TICKS_MS);
    block.assert_exact();
    block.pmu.assert_health(NOT_WORKING);
    let line = specifier(block.pmu.spi(0));
    assert_said_once(&log.take(), &["counter 0:", &line, "does not fire"]);
}

fn saturations_are_counted_and_logged(lab: &Lab) {
    let block = lab.l2c().occupy();
    let mut log = mark_when_rate_limits_lapse();
    let saturate = || {
        block.pmu.model.burst(block.configs[1], 1 << 33);
        sleep_ms(1);
    };
    saturate();
    assert_eq!(block.pmu.saturations(), 1);
    assert_said_once(&log.take(), &["counter 1 saturated", "lost"]);

    (1..100).for_each(|_| saturate());
    assert_eq!(block.pmu.saturations(), 100);
    assert!(log.take_with("saturated").len() < 50, "no rate limit");
    assert_eq!(block.group.leader.counts(), [0, 100 * u64::from(u32::MAX)]);
}

fn l2_aux_bits_are_shown(lab: &Lab) {
    let pmu = lab.l2c();
    for (bus, interrupts) in [(false, true), (true, false)] {
        pmu.reload(|model| {
            set_aux(model, EVENT_BUS, bus);
            set_aux(model, NON_SECURE_INTERRUPTS, interrupts);
        });
        let shown = ["aux_event_bus", "aux_nonsecure_interrupts"];
        let shown = shown.map(|file| pmu.read(&format!("health/{file}")));
        assert_eq!(shown, [bus, interrupts].map(|on| u8::from(on).to_string()));
        pmu.assert_health(if interrupts { UNPROVEN } else { ABSENT });
    }
}

fn health_files_are_the_documented_ones(lab: &Lab) {
    for pmu in lab.pmus() {
        let mut expected = Vec::new();
        if pmu.part.is_l2c() {
            let flags = ["aux_event_bus", "aux_nonsecure_interrupts", "cache_enabled"];
            expected.extend(flags.map(String::from));
        }
        for n in pmu.numbers() {
            expected.extend([format!("counter{n}_interrupt"), format!("counter{n}_line")]);
        }
        expected.push("saturations".into());
        assert_eq!(kernel::list(pmu.path("health")), expected);
        for file in expected {
            let metadata = fs::metadata(pmu.path("health").join(&file)).unwrap();
            assert_eq!(metadata.permissions().mode() & 0o777, 0o444, "{file}");
        }
    }
}
