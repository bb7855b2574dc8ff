// SPDX-License-Identifier: GPL-2.0

//! The drivers' pending timers, from `/proc/timer_list`.

use std::{
    fs::File,
    io,
    time::{Duration, Instant},
};

/// Marks a timer's function as the library's, as any of our modules', or as mainline's L2 driver's.
const NAMES: [&str; 4] = ["arm_uncore", "[arm_", "_pmu]", "l2x0_pmu"];

pub struct Timer {
    pub cpu: u32,
    pub due: Instant,
}

pub fn armed() -> Vec<Timer> {
    let file = File::open("/proc/timer_list").unwrap();
    let now = Instant::now();
    let list = io::read_to_string(file).unwrap();

    let timers = list.split("\ncpu: ").skip(1).flat_map(|section| {
        let cpu = section.lines().next().unwrap().parse().unwrap();
        // A timer's line names its function. The next ends with `[in 12 to 34 nsecs]`.
        let pairs = section.lines().zip(section.lines().skip(1));
        let ours = pairs.filter(|(line, _)| NAMES.iter().any(|name| line.contains(name)));
        ours.map(move |(_, expiry)| {
            let ns: i64 = expiry.rsplit(' ').nth(1).unwrap().parse().unwrap();
            let due = now + Duration::from_nanos(ns.max(0) as u64);
            Timer { cpu, due }
        })
    });
    timers.collect()
}
