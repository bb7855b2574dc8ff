// SPDX-License-Identifier: GPL-2.0

//! Totals around an overflow, when the timer or the handler is late.

use super::{block::*, machine, EVERY_DRIVER, MOVABLE, WRAPPING};
use crate::{
    boards::faults::FOUR_CPUS,
    guest::{
        device,
        event::{flag, Group},
        kernel, sleep_ms, timers, Attr, Lab, Pmu,
    },
    models::Stat,
    plan::{Clock, Test},
};
use std::{
    hint,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

pub(crate) const TESTS: &[Test] = &[
    fault!(timer_alone_is_exact_when_half_a_second_late, EVERY_DRIVER),
    fault!(timer_runs_only_while_a_counter_does, EVERY_DRIVER),
    fault!(
        timer_skips_the_ticks_that_a_frozen_machine_missed,
        EVERY_DRIVER
    ),
    fault!(lap_while_frozen_is_counted_and_blames_no_line, WRAPPING),
    fault!(lap_while_frozen_is_counted_before_jiffies_show_it, MOVABLE),
    fault!(read_before_the_handler_is_exact, WRAPPING),
    fault!(stop_before_the_handler_is_exact, WRAPPING),
    fault!(reschedule_before_the_handler_is_exact, WRAPPING),
    fault!(identical_members_agree_under_running_traffic, EVERY_DRIVER),
    fault!(racing_reads_never_go_backwards, FOUR_CPUS, clock: Clock::Free),
    fault!(racing_group_reads_never_go_backwards, FOUR_CPUS, clock: Clock::Free),
    fault!(group_reads_on_every_cpu_never_go_backwards, FOUR_CPUS, clock: Clock::Free),
];

const HANDLER_DELAY_MS: u64 = 50;

/// Four of these make a counter overflow three times, wherever it starts.
const MOST_OF_A_WRAP: u64 = 0xf000_0000;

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

fn timer_runs_only_while_a_counter_does(lab: &Lab) {
    for pmu in wired(lab) {
        let block = pmu.occupy();
        for _ in 0..2 {
            block.group.leader.enable();
            assert_eq!(machine::timer_cpus(), [pmu.owner()]);
            block.flood().assert_exact();
            block.group.leader.disable();
            sleep_ms(THREE_TICKS_MS);
            assert_eq!(machine::timer_cpus(), [0; 0]);
        }
    }
}

fn timer_skips_the_ticks_that_a_frozen_machine_missed(lab: &Lab) {
    for pmu in wired(lab) {
        let block = pmu.occupy();
        let before = pmu.model.stat(Stat::Samples);
        device::freeze(THREE_TICKS_MS);
        sleep_ms(HANDLER_DELAY_MS);

        // A tick that is overdue samples twice.
        let samples = pmu.model.stat(Stat::Samples) - before;
        assert_eq!(samples, 2 * block.configs.len() as u64, "{}", pmu.name());
    }
}

/// Each counter ends above where it began, so only its flag shows that it went round.
fn lap_while_frozen_is_counted_and_blames_no_line(lab: &Lab) {
    for pmu in wrapping(lab) {
        let block = pmu.occupy();
        block.trickle();
        pmu.delay_lines(HANDLER_DELAY_MS * 1_000_000);
        block.set_rates((5 << 30) * 1000 / THREE_TICKS_MS);
        device::freeze(THREE_TICKS_MS);
        pmu.model.stop_traffic();

        sleep_ms(HANDLER_DELAY_MS / 2);
        block.assert_exact();
        sleep_ms(THREE_TICKS_MS);
        block.assert_exact();
        pmu.assert_health(WORKING);
    }
}

/// Freezes the machine so that `cpu` thaws first, while another CPU is to advance jiffies.
fn freeze_with_stale_jiffies(cpu: u32, ms: u64) {
    let thawed = AtomicBool::new(false);
    thread::scope(|scope| {
        scope.spawn(|| {
            kernel::pin(cpu);
            sleep_ms(30);
            // A CPU that comes out of idle would bring jiffies up to date itself.
            while !thawed.load(Relaxed) {
                hint::spin_loop();
            }
        });

        // The duty goes to a CPU that stays busy while the others idle.
        kernel::pin(cpu ^ 1);
        let start = Instant::now();
        while start.elapsed() < Duration::from_millis(60) {}
        device::freeze(ms);
        thawed.store(true, Relaxed);
    });
}

/// No line works, and the freeze makes a tick late by less than a period.
fn lap_while_frozen_is_counted_before_jiffies_show_it(lab: &Lab) {
    for pmu in wrapping(lab) {
        pmu.cut_lines();
        let block = pmu.occupy();
        block.trickle();
        // The lap must be the first since the flags were cleared.
        sleep_ms(THREE_TICKS_MS);

        let just_before_tick = timers::armed()[0].due - Duration::from_millis(150);
        thread::sleep(just_before_tick - Instant::now());
        block.set_rates(5 << 29);
        freeze_with_stale_jiffies(pmu.owner(), 2000);
        pmu.model.stop_traffic();

        sleep_ms(THREE_TICKS_MS);
        block.assert_exact();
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
        // A bystander keeps the block going, so that no global enable can hide a skew.
        let _bystander = pmu.open(configs[0]);
        for &config in &configs {
            pmu.model.set_rate(config, pmu.fastest_rate());
        }
        let agreed = || {
            let counts = group.leader.counts();
            let (first, second) = counts.split_at(configs.len());
            assert_eq!(first, second);
            first[0]
        };
        for _ in 0..10 {
            group.leader.enable();
            sleep_ms(700);
            agreed();
            group.leader.disable();
            agreed();
        }
        assert!(agreed() > 1 << 32);
        pmu.model.stop_traffic();
    }
}

/// Every CPU does `read`, while one offers traffic and the owner takes interrupts.
fn race_reads(lab: &Lab, pmu: Pmu, config: u64, read: impl Fn(u32) -> u64 + Sync) {
    let step = if pmu.part.is_l2c() { 1 << 16 } else { 1 << 30 };
    let offered = || pmu.model.offered(config);
    let keep_reading = |cpu| {
        kernel::pin(cpu);
        let mut last = 0;
        for _ in 0..200 {
            if cpu == 1 {
                pmu.model.burst(config, step);
            }
            let (before, count, after) = (offered(), read(cpu), offered());
            let least = last.max(before - pmu.lost_in_resets(config));
            assert!((least..=after).contains(&count), "{least} {count} {after}");
            last = count;
        }
    };
    thread::scope(|scope| {
        for cpu in 0..lab.board.cpus {
            scope.spawn(move || keep_reading(cpu));
        }
    });
    pmu.assert_exact(config, read(0));
}

fn racing_reads_never_go_backwards(lab: &Lab) {
    for pmu in lab.pmus() {
        let config = pmu.events()[0];
        let event = pmu.open(config);
        race_reads(lab, pmu, config, |_| event.count());
    }
}

/// Half the CPUs read a group that has a software member, and the others one of its events alone.
/// The core runs only the first kind on the owner.
fn racing_group_reads_never_go_backwards(lab: &Lab) {
    for pmu in lab.pmus() {
        let config = pmu.events()[0];
        let attr = pmu.attr(config);
        let group = Group::open([attr, Attr::cpu_clock().on_cpu(attr.cpu), attr]).unwrap();
        group.leader.enable();
        race_reads(lab, pmu, config, |cpu| match cpu % 2 {
            0 => group.leader.counts()[2],
            _ => group.members[1].count(),
        });
        pmu.assert_exact(config, group.leader.counts()[0]);
    }
}

/// With no software member there is no IPI, so each CPU takes the block's lock itself.
fn group_reads_on_every_cpu_never_go_backwards(lab: &Lab) {
    for pmu in lab.pmus() {
        let config = pmu.events()[0];
        let group = pmu.group(&[config; 2]).unwrap();
        group.leader.enable();
        race_reads(lab, pmu, config, |_| group.leader.counts()[1]);
    }
}
