// SPDX-License-Identifier: GPL-2.0

//! Totals around an overflow, when the timer or the handler is late.

use super::{block::*, machine, EVERY_DRIVER, WRAPPING};
use crate::{
    guest::{event::flag, sleep_ms, Lab},
    plan::Test,
};

pub(crate) const TESTS: &[Test] = &[
    fault!(timer_alone_is_exact_when_half_a_second_late, EVERY_DRIVER),
    fault!(timer_runs_only_while_an_event_is_open, EVERY_DRIVER),
    fault!(read_before_the_handler_is_exact, WRAPPING),
    fault!(stop_before_the_handler_is_exact, WRAPPING),
    fault!(reschedule_before_the_handler_is_exact, WRAPPING),
    fault!(identical_members_agree_under_running_traffic, EVERY_DRIVER),
];

/// Four of these make a counter overflow three times, wherever it starts.
const MOST_OF_A_WRAP: u64 = 0xf000_0000;

/// How far apart the members of a full group may start or stop, on the slowest kernel.
const SKEW_US: u64 = 50;

fn timer_alone_is_exact_when_half_a_second_late(lab: &Lab) {
    for pmu in wired(lab) {
        pmu.cut_lines();
        let block = pmu.occupy();
        block.set_rates(pmu.fastest_rate());
        // To a counter, a tick that is 499 ms late is that much more traffic. The lab's own
        // latency gets the last millisecond. No period is long enough to see two bursts.
        for _ in 0..6 {
            block.burst(pmu.fastest_rate() / 1000 * 499);
            sleep_ms(4300);
        }
        pmu.model.stop_traffic();
        block.assert_exact();
        assert_eq!(pmu.saturations(), 0);
    }
}

fn timer_runs_only_while_an_event_is_open(lab: &Lab) {
    for pmu in wired(lab) {
        for _ in 0..2 {
            let block = pmu.occupy();
            assert_eq!(machine::timer_cpus(), [pmu.owner()]);
            block.flood().assert_exact();

            // Once the last flags are cleared, ticks leave a block that does not count alone.
            block.group.leader.disable();
            sleep_ms(THREE_TICKS_MS);
            let before = pmu.model.accesses();
            sleep_ms(THREE_TICKS_MS);
            assert_eq!(pmu.model.accesses(), before);

            drop(block);
            assert_eq!(machine::timer_cpus(), [0; 0]);
            pmu.model.clear_traffic();
        }
    }
}

/// Does `act` between each of several overflows and its handler.
fn before_each_handler(lab: &Lab, act: impl Fn(&Occupied)) {
    for pmu in wrapping(lab) {
        pmu.delay_lines(HANDLER_DELAY_MS * 1_000_000);
        let block = pmu.occupy();
        for _ in 0..4 {
            act(block.burst(MOST_OF_A_WRAP));
            block.burst(1000);
            sleep_ms(2 * HANDLER_DELAY_MS);
            block.assert_exact();
        }
    }
}

fn read_before_the_handler_is_exact(lab: &Lab) {
    before_each_handler(lab, Occupied::assert_exact);
}

fn stop_before_the_handler_is_exact(lab: &Lab) {
    before_each_handler(lab, |block| {
        block.group.leader.disable();
        block.assert_exact();
        block.group.leader.enable();
    });
}

fn reschedule_before_the_handler_is_exact(lab: &Lab) {
    before_each_handler(lab, |block| {
        // A pinned event evicts the group, and must not inherit an overflow with its counter.
        let (pmu, config) = (block.pmu, *block.pmu.events().last().unwrap());
        let rival = pmu.attr(config).with(flag::PINNED).open().unwrap();
        assert_eq!(pmu.model.counters_on(block.configs[0]), 0);
        pmu.model.burst(config, 7);
        sleep_ms(2 * HANDLER_DELAY_MS);
        assert_eq!(rival.count(), 7);
        drop(rival);
        // perf's next rotation brings the group back.
        sleep_ms(2 * HANDLER_DELAY_MS);
    });
}

fn identical_members_agree_under_running_traffic(lab: &Lab) {
    for pmu in wired(lab) {
        let configs = pmu.full_set();
        let group = pmu.group(&configs.repeat(2)).unwrap();
        for &config in &configs {
            pmu.model.set_rate(config, pmu.fastest_rate());
        }
        let skew = || {
            let counts = group.leader.counts();
            let (first, second) = counts.split_at(configs.len());
            let skews = first.iter().zip(second).map(|(a, b)| a.abs_diff(*b));
            skews.max().unwrap()
        };
        let run = || {
            group.leader.enable();
            sleep_ms(700);
            group.leader.counts();
            group.leader.disable();
        };

        // Alone, they start and stop with the block.
        for _ in 0..10 {
            run();
            assert_eq!(skew(), 0);
        }
        assert!(group.leader.counts()[0] > 1 << 32);

        // A bystander keeps the block going, so each member takes its own samples.
        let _bystander = pmu.open(configs[0]);
        run();
        let microseconds = skew() * 1_000_000 / pmu.fastest_rate();
        assert!(microseconds < SKEW_US, "{microseconds}");
        pmu.model.stop_traffic();
    }
}
