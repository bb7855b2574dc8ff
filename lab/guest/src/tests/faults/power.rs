// SPDX-License-Identifier: GPL-2.0

//! Suspend, deep idle, and what firmware leaves in the registers.

use super::{
    block::*,
    machine::{without_cpu, Sleep},
    EVERY_DESIGN, EVERY_DRIVER, MOVABLE, SMP, WRAPPING,
};
use crate::{
    guest::{device, kernel, kernel::Log, sleep_ms, Lab},
    plan::Test,
};

pub(crate) const TESTS: &[Test] = &[
    fault!(sleep_really_wipes_the_registers, EVERY_DRIVER),
    fault!(counts_carry_on_over_suspend, EVERY_DESIGN),
    fault!(counts_carry_on_over_suspend_to_idle, EVERY_DRIVER),
    fault!(suspend_to_idle_counts_nothing_and_blames_no_line, WRAPPING),
    fault!(counts_carry_on_over_deep_idle, SMP),
    fault!(counts_carry_on_over_idle_that_keeps_the_registers, SMP),
    fault!(counts_carry_on_over_deep_idle_with_a_cpu_offline, SMP),
    fault!(counts_carry_on_when_suspend_moves_the_owner, MOVABLE),
    fault!(pending_overflow_survives_sleep, WRAPPING),
    fault!(interrupts_work_after_sleep, EVERY_DESIGN),
    fault!(sleep_invents_no_event_under_running_traffic, EVERY_DRIVER),
    fault!(
        stopped_events_stay_off_over_sleep_and_then_start,
        EVERY_DESIGN
    ),
    fault!(idle_of_one_cpu_pauses_nothing, SMP),
    fault!(leftovers_from_before_probe_change_nothing, EVERY_DESIGN),
    fault!(leftovers_from_between_runs_change_nothing, EVERY_DESIGN),
];

/// Without this, the tests below could pass for want of a fault.
fn sleep_really_wipes_the_registers(lab: &Lab) {
    for sleep in Sleep::WIPING {
        lab.pmus().for_each(|pmu| pmu.model.leave_running(1));
        assert!(lab.pmus().all(|pmu| pmu.model.counters_on(1) != 0));
        sleep.enter(lab);
        assert!(lab.pmus().all(|pmu| pmu.model.counters_on(1) == 0));
    }
}

/// Sleeps with unread counts in every counter of every block.
fn assert_counts_carry_on(lab: &Lab, sleep: Sleep) {
    let blocks: Vec<_> = lab.pmus().map(|pmu| pmu.occupy()).collect();
    for count in [1000, 0x9000_0000] {
        for block in &blocks {
            block.burst(count);
        }
        sleep.enter(lab);
    }
    for block in &blocks {
        block.burst(20).assert_exact();
        // The timer must have come back too. The bursts have used up this period's traffic.
        block.pmu.cut_lines();
        sleep_ms(THREE_TICKS_MS);
        block.flood().assert_exact();
    }
}

fn counts_carry_on_over_suspend(lab: &Lab) {
    assert_counts_carry_on(lab, Sleep::Suspend);
}

fn counts_carry_on_over_suspend_to_idle(lab: &Lab) {
    assert_counts_carry_on(lab, Sleep::SuspendToIdle);
}

/// Timers run in this state and interrupts do not, so a running counter's line would look dead.
fn suspend_to_idle_counts_nothing_and_blames_no_line(lab: &Lab) {
    const RATE: u64 = 1_000_000_000;
    for pmu in wrapping(lab) {
        let block = pmu.occupy();
        block.trickle().set_rates(RATE);
        Sleep::SuspendToIdle.enter(lab);
        pmu.model.stop_traffic();

        for count in block.group.leader.counts() {
            assert!(count < RATE, "{count} events in the moments awake");
        }
        pmu.assert_health(WORKING);
    }
}

fn counts_carry_on_over_deep_idle(lab: &Lab) {
    assert_counts_carry_on(lab, Sleep::PowerDown);
}

fn counts_carry_on_over_idle_that_keeps_the_registers(lab: &Lab) {
    assert_counts_carry_on(lab, Sleep::Retention);
}

fn counts_carry_on_over_deep_idle_with_a_cpu_offline(lab: &Lab) {
    without_cpu(1, || assert_counts_carry_on(lab, Sleep::PowerDown));
}

fn counts_carry_on_when_suspend_moves_the_owner(lab: &Lab) {
    lab.pmus().for_each(|pmu| pmu.reload_on(1));
    assert_counts_carry_on(lab, Sleep::Suspend);
    assert!(lab.pmus().all(|pmu| pmu.owner() == 0));
}

fn pending_overflow_survives_sleep(lab: &Lab) {
    for pmu in wrapping(lab) {
        pmu.delay_lines(3_000_000_000);
        let block = pmu.occupy();
        for sleep in Sleep::WIPING {
            block.burst(u32::MAX.into());
            sleep.enter(lab);
            block.burst(20).assert_exact();
        }
        // The flags were wiped, so no line has failed to fire.
        sleep_ms(THREE_TICKS_MS);
        assert!(!pmu.health().contains(&NOT_WORKING.into()));
    }
}

fn interrupts_work_after_sleep(lab: &Lab) {
    for pmu in wired(lab) {
        for sleep in Sleep::WIPING {
            let block = pmu.occupy();
            sleep.enter(lab);
            let before = kernel::interrupts(pmu.spis[0]).unwrap();
            // Too much for a counter, in too little time for the timer.
            for _ in 0..3 {
                block.burst(u32::MAX.into());
                sleep_ms(1);
            }
            block.assert_exact();
            assert!(kernel::interrupts(pmu.spis[0]).unwrap() > before);
        }
    }
}

fn sleep_invents_no_event_under_running_traffic(lab: &Lab) {
    for pmu in lab.pmus() {
        for sleep in Sleep::WIPING {
            let block = pmu.occupy();
            // One event to a nanosecond, so that counts are times.
            block.set_rates(1_000_000_000);
            sleep_ms(1000);
            let start = device::now();
            sleep.enter(lab);
            let asleep = device::now() - start;
            block.flow(1_000_000_000, 1000);

            for (&config, count) in block.configs.iter().zip(block.group.leader.counts()) {
                let offered = pmu.model.offered(config);
                let bounds = offered - asleep..=offered;
                assert!(bounds.contains(&count), "{count} is outside {bounds:?}");
            }
        }
    }
}

fn stopped_events_stay_off_over_sleep_and_then_start(lab: &Lab) {
    for pmu in lab.pmus() {
        for sleep in Sleep::WIPING {
            let block = pmu.occupy();
            let leader = &block.group.leader;
            block.burst(5);
            leader.disable();
            sleep.enter(lab);
            block.burst(1000);
            assert_eq!(leader.counts(), vec![5; block.configs.len()]);
            leader.enable();
            block.burst(30);
            assert_eq!(leader.counts(), vec![35; block.configs.len()]);
        }
    }
}

fn idle_of_one_cpu_pauses_nothing(lab: &Lab) {
    for pmu in lab.pmus() {
        let block = pmu.occupy();
        block.set_rates(1_000_000_000);
        // More often than there are CPUs, in case their returns go uncounted.
        for _ in 0..=lab.board.cpus {
            Sleep::OneCpu.enter(lab);
        }
        block.flood().assert_exact();
    }
}

fn leftovers_from_before_probe_change_nothing(lab: &Lab) {
    for pmu in wired(lab) {
        pmu.reload(|model| model.leave_running(1));
        let mut log = Log::mark();
        pmu.occupy().trickle().flood().assert_exact();
        assert_eq!(log.take_with(pmu.module()), [""; 0]);
        pmu.assert_health(if pmu.part.is_l2c() { UNPROVEN } else { WORKING });
    }
}

fn leftovers_from_between_runs_change_nothing(lab: &Lab) {
    for pmu in wired(lab) {
        pmu.occupy().trickle().assert_exact();
        pmu.model.leave_running(1);
        pmu.model.clear_traffic();

        // The counters that no event takes must not go on counting and interrupting.
        let mut log = Log::mark();
        let config = *pmu.full_set().last().unwrap();
        let event = pmu.open(config);
        assert_eq!(pmu.model.counters_on(1), 0);
        pmu.run_traffic(&[1, config], THREE_TICKS_MS);
        pmu.assert_exact(config, event.count());
        assert!(event.count() > 1 << 33);
        assert_eq!(log.take_with(pmu.module()), [""; 0]);
    }
}
