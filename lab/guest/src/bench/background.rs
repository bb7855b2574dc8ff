// SPDX-License-Identifier: GPL-2.0

//! The cost of what no system call of the user's pays for.

use super::{
    measure::{Cost, Load, RATE},
    measured_with, report,
};
use crate::{
    guest::{kernel, perf, sleep_ms, timers, Lab, Pmu},
    models::Stat,
    plan::Drivers,
};
use std::{
    hint::black_box,
    process::Command,
    thread,
    time::{Duration, Instant},
};

const MINUTE_MS: u64 = 60_000;

/// The time that the driver's initcall took, which the kernel logs with `initcall_debug`.
pub(super) fn cost_of_probe(lab: &Lab) {
    let pmu = measured_with(lab, 1);
    let name = match lab.drivers {
        Drivers::Ours => pmu.module(),
        Drivers::Mainline if pmu.part.is_l2c() => "l2x0_pmu_init",
        Drivers::Mainline => "cci_pmu_driver_init",
    };
    let log = String::from_utf8(Command::new("dmesg").output().unwrap().stdout).unwrap();
    let line = log
        .lines()
        .rfind(|line| line.contains("initcall ") && line.contains(name));
    let micros = line.expect(name).rsplit(' ').nth(1).unwrap();
    report("probe", 0, "microseconds", micros.parse().unwrap());
}

/// One counter overflows, among those of `load`.
pub(super) fn overflow(pmu: Pmu, load: Load) -> Cost {
    let attrs = load.attrs(pmu);
    let _events = load.open(&attrs).enabled();
    let burst = |count| Cost::least(pmu, load, || pmu.model.burst(attrs[0].config, count));
    let cost = burst(1 << 32).above(burst(0));
    assert_ne!(cost.accesses, 0, "no handler ran");
    cost
}

pub(super) fn cost_of_overflow(lab: &Lab) {
    let pmu = measured_with(lab, 1);
    for load in [Load::One, Load::Group] {
        overflow(pmu, load).report("overflow", load.configs(pmu).len(), None);
    }
}

/// One tick of the driver's timer, if it has one, as a busy CPU feels it.
pub(super) fn timer_tick(pmu: Pmu, load: Load) -> Option<Cost> {
    const HEAD_START: Duration = Duration::from_micros(200);
    // It outlasts the head start, since each turn takes an instruction or more.
    let spin = || (0..200_000).for_each(|turn| _ = black_box(turn));
    let events = load.open(&load.attrs(pmu));
    // A period of whole jiffies would otherwise meet the scheduler's tick each time, or never.
    sleep_until_between_jiffies();
    events.enable();
    let ticks = (0..8).filter_map(|_| {
        sleep_ms(100);
        thread::sleep(
            timers::armed()
                .first()?
                .due
                .saturating_duration_since(Instant::now() + HEAD_START),
        );
        Some(Cost::of(pmu, spin)).filter(|cost| cost.accesses != 0)
    });
    let tick = ticks.min_by_key(|cost| cost.instructions)?;
    let calm = (0..8)
        .map(|_| Cost::of(pmu, spin))
        .min_by_key(|cost| cost.instructions);
    Some(tick.above(calm.unwrap()))
}

pub(super) fn cost_of_timer_tick(lab: &Lab) {
    let pmu = measured_with(lab, 1);
    for load in [Load::One, Load::Group] {
        if let Some(tick) = timer_tick(pmu, load) {
            tick.report("timer tick", load.configs(pmu).len(), None);
        }
    }
}

/// One turn of perf's multiplexing, its timer's interrupt included.
pub(super) fn rotation(pmu: Pmu, load: Load) -> Cost {
    // Enough for each event of the largest load to have had its turn.
    const TURNS: u64 = 800;
    let ms = TURNS
        * pmu
            .read("perf_event_mux_interval_ms")
            .parse::<u64>()
            .unwrap();
    let idle = Cost::of_calmest_sleep(pmu, ms);
    let _events = load.open(&load.attrs(pmu)).enabled();
    Cost::of_calmest_sleep(pmu, ms).above(idle).per(TURNS)
}

pub(super) fn cost_of_rotation(lab: &Lab) {
    let pmu = measured_with(lab, 1);
    for load in [Load::Times(10), Load::Times(100)] {
        rotation(pmu, load).report("rotation", load.configs(pmu).len(), None);
    }
}

/// One interval of `perf stat -I 10`, perf's own work included.
pub(super) fn cost_of_stat_interval(lab: &Lab) {
    const MS: u64 = 4000;
    let pmu = measured_with(lab, 1);
    let cpu = pmu.attr(0).cpu;
    let interval = |load, events: Vec<String>| {
        let list = match load {
            Load::Group => format!("{{{}}}", events.join(",")),
            _ => events.join(","),
        };
        let mut cost = None;
        perf::stat_text(
            &format!("-C {cpu} -I 10 -x, -o /dev/null -e {list}"),
            || {
                sleep_ms(100);
                cost = Some(Cost::of_calmest_sleep(pmu, MS).per(MS / 10));
            },
        )
        .unwrap();
        cost.unwrap()
    };
    // With a hundred times more events, perf could not print them in ten milliseconds.
    for load in [Load::One, Load::Group, Load::Times(10)] {
        let attrs = load.attrs(pmu);
        let names = attrs
            .iter()
            .map(|attr| format!("{}/config={:#x},name=e/", pmu.name(), attr.config));
        let dummies = vec!["software/config=9,name=e/".into(); attrs.len()];
        let floor = (load != Load::Times(10)).then(|| interval(load, dummies));
        interval(load, names.collect()).report("perf stat -I 10", attrs.len(), floor);
    }
}

/// What a minute of counting on every counter takes.
pub(super) struct Minute {
    pub(super) accesses: u64,
    /// Times that the driver came to the registers, from its timer or from an interrupt.
    pub(super) wake_ups: u64,
    /// Times that an interrupt line rose.
    pub(super) raised: u64,
    /// Interrupts that a CPU took. One handler may serve lines that rose together.
    pub(super) taken: u64,
    /// The most that one event's count fell short.
    pub(super) lost: u64,
}

pub(super) fn busy_minute(pmu: Pmu) -> Minute {
    let rate = if pmu.part.is_l2c() { RATE } else { 420_000_000 };
    let configs = pmu.full_set();
    let group = pmu.group(&configs).unwrap();
    let interrupts = || {
        pmu.spis
            .iter()
            .filter_map(|&spi| kernel::interrupts(spi))
            .sum::<u64>()
    };
    group.leader.enable();
    sleep_ms(2);

    let stats = || {
        [
            pmu.model.stat(Stat::Visits),
            pmu.model.stat(Stat::Interrupts),
            interrupts(),
        ]
    };
    let before = stats();
    let cost = Cost::of(pmu, || {
        for &config in &configs {
            pmu.model.set_rate(config, rate);
        }
        sleep_ms(MINUTE_MS);
        pmu.model.stop_traffic();
    });
    let after = stats();
    let [wake_ups, raised, taken] = std::array::from_fn(|index| after[index] - before[index]);

    let counts = configs.iter().zip(group.leader.counts());
    let lost = counts.map(|(&config, count)| pmu.model.offered(config).abs_diff(count));
    Minute {
        accesses: cost.accesses,
        wake_ups,
        raised,
        taken,
        lost: lost.max().unwrap(),
    }
}

pub(super) fn cost_of_a_busy_minute(lab: &Lab) {
    let pmu = measured_with(lab, 1);
    let (name, events) = ("busy minute", pmu.full_set().len());
    let minute = busy_minute(pmu);
    report(name, events, "accesses", minute.accesses);
    report(name, events, "wake-ups", minute.wake_ups);
    report(name, events, "lines raised", minute.raised);
    report(name, events, "interrupts", minute.taken);
    report(name, events, "events lost", minute.lost);
}

/// The accesses in the minute after the last close, and the timers that are then armed.
pub(super) fn idle_minute(pmu: Pmu) -> (u64, u64) {
    drop(Load::Group.open(&Load::Group.attrs(pmu)).enabled());
    (
        Cost::of_sleep(pmu, MINUTE_MS).accesses,
        timers::armed().len() as u64,
    )
}

pub(super) fn cost_of_an_idle_minute(lab: &Lab) {
    let (accesses, timers) = idle_minute(measured_with(lab, 1));
    report("idle minute", 0, "accesses", accesses);
    report("idle minute", 0, "armed timers", timers);
}

/// Sleeps until halfway between two of the scheduler's ticks.
fn sleep_until_between_jiffies() {
    const JIFFY_NS: libc::c_long = 10_000_000;
    let mut now = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: `now` is valid for writes.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut now) };
    let wait = JIFFY_NS * 3 / 2 - now.tv_nsec % JIFFY_NS;
    thread::sleep(Duration::from_nanos(wait as u64));
}
