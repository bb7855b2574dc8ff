// SPDX-License-Identifier: GPL-2.0

//! How fast the guest runs with the simulated caches on. These figures are the host's own.

use super::report;
use crate::{
    guest::{caches, device, examples, Lab},
    models::caches::Flow,
};

const PROGRAMS: &[(&str, &str)] = &[
    ("hits", "sweep 16 40000 read"),
    ("misses", "sweep 4096 100 write"),
    ("false sharing", "false-sharing packed"),
    ("gzip", "head -c 500000 /usr/bin/perf | gzip >/dev/null"),
];

pub(super) fn speed_with_the_caches(_: &Lab) {
    let clocks = || [device::now(), device::host_cpu_time()];
    for (name, program) in PROGRAMS {
        let (before, start) = (caches::count(Flow::Access), clocks());
        examples::run(program);
        let (accesses, end) = (caches::count(Flow::Access) - before, clocks());
        for (clock, unit) in ["accesses/s", "accesses/CPU s"].into_iter().enumerate() {
            let rate = accesses * 1_000_000_000 / (end[clock] - start[clock]);
            report(&format!("simulated caches: {name}"), 0, unit, rate);
        }
    }
}
