// SPDX-License-Identifier: GPL-2.0

//! Reads and resets on several CPUs at once.

use crate::{
    boards::faults::FOUR_CPUS,
    guest::{
        event::{flag, Group},
        kernel, Attr, Lab, Pmu,
    },
    plan::{Clock, Test},
};
use std::{env, thread};

pub(crate) const TESTS: &[Test] = &[
    fault!(racing_reads_never_go_backwards, FOUR_CPUS, clock: Clock::Free),
    fault!(racing_group_reads_never_go_backwards, FOUR_CPUS, clock: Clock::Free),
    fault!(group_reads_on_every_cpu_never_go_backwards, FOUR_CPUS, clock: Clock::Free),
    fault!(reset_that_races_a_rotation_leaves_zero, FOUR_CPUS, clock: Clock::Free),
];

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

/// The window is narrow. `RESETS=` on the kernel's command line asks for more tries.
fn reset_that_races_a_rotation_leaves_zero(lab: &Lab) {
    let resets = env::var("RESETS").map_or(2000, |text| text.parse().unwrap());
    let pmu = lab.pmus().next().unwrap();
    let configs = &pmu.events()[..=pmu.counters()];
    kernel::write(pmu.path("perf_event_mux_interval_ms"), 1);

    for flags in [0, flag::PINNED] {
        let _first = pmu.attr(configs[0]).with(flags).open().unwrap();
        let events = Vec::from_iter(configs[1..].iter().map(|&config| pmu.open(config)));

        kernel::pin(pmu.owner() ^ 1);
        for round in 0..resets {
            pmu.model.burst(configs[1], 1000);
            events[0].reset();
            assert_eq!(events[0].count(), 0, "in round {round}");
        }
    }
}
