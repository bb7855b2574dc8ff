// SPDX-License-Identifier: GPL-2.0

//! Ticks and totals after the whole machine was frozen.

use super::{block::*, EVERY_DRIVER, MOVABLE, WRAPPING};
use crate::{
    guest::{device, kernel, sleep_ms, timers, Lab},
    models::Stat,
    plan::Test,
};
use std::{
    hint,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

pub(crate) const TESTS: &[Test] = &[
    fault!(
        timer_skips_the_ticks_that_a_frozen_machine_missed,
        EVERY_DRIVER
    ),
    fault!(lap_while_frozen_is_counted_and_blames_no_line, WRAPPING),
    fault!(lap_while_frozen_is_counted_before_jiffies_show_it, MOVABLE),
];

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
