// SPDX-License-Identifier: GPL-2.0

//! Groups whose leader is a software event that samples.

use super::{mount, ring::Ring, SOLO};
use crate::{
    guest::{
        event::{flag, Group},
        kernel::{self, Override},
        perf, uncore, Attr, Lab,
    },
    plan::Test,
    test,
};
use std::time::{Duration, Instant};

pub(crate) const TESTS: &[Test] = &[
    test!(throttled_leader_samples_exact_totals_to_the_end, SOLO),
    test!(perf_record_samples_exact_totals_to_the_end, SOLO),
    test!(perf_stat_report_shows_what_was_recorded, SOLO, with_uncore: true),
    test!(tracepoint_leader_may_fire_inside_the_lock, SOLO, with_clients: true),
];

/// The core lifts a throttle at the scheduler's tick, which an idle CPU does not have.
fn spin_ms(ms: u64) {
    let start = Instant::now();
    while start.elapsed() < Duration::from_millis(ms) {}
}

fn throttled_leader_samples_exact_totals_to_the_end(lab: &Lab) {
    let (pmu, _limit) = (lab.pmus().next().unwrap(), Override::sample_rate(500));
    let clock = Attr::cpu_clock();

    // With a frequency, the core also stops and starts the leader at each tick.
    for leader in [
        clock.sampling(200_000),
        clock.sampling(500).with(flag::FREQUENCY),
    ] {
        pmu.model.clear_traffic();
        let group = Group::open([leader, pmu.attr(1)]).unwrap();
        let ring = Ring::new(&group.leader, 16);
        group.leader.enable();

        // Most of these fall in a throttle.
        for _ in 0..20 {
            pmu.model.burst(1, 1000);
            spin_ms(1);
        }
        spin_ms(25);
        group.leader.disable();

        let totals = ring.totals(1);
        assert!(ring.throttles() >= 2, "{totals:?}");
        assert!(totals.is_sorted() && totals.iter().all(|total| total % 1000 == 0));
        assert_eq!(totals.last(), Some(&20_000), "{totals:?}");
    }
}

fn perf_record_samples_exact_totals_to_the_end(lab: &Lab) {
    let (pmu, _limit) = (lab.pmus().next().unwrap(), Override::sample_rate(500));
    let group = format!("{{cpu-clock,{}/event=1,name=ours/}}:S", pmu.name());

    let record = format!("record -a -c 200000 -o /tmp/perf.data -e {group}");
    perf::around(&record, || {
        for _ in 0..3 {
            pmu.model.burst(1, 1000);
            spin_ms(25);
        }
    })
    .unwrap();

    // Each line has what an event gained since the sample before.
    let script = perf::output("script -i /tmp/perf.data -F period,event");
    let ours = script
        .lines()
        .filter_map(|line| line.trim().strip_suffix("ours:"));
    let gains = Vec::from_iter(ours.map(|gain| gain.trim().parse::<u64>().unwrap()));
    assert_eq!(gains, [1000; 3], "{script}");

    let report = perf::output("report -i /tmp/perf.data --stdio --stats");
    assert!(report.contains(" THROTTLE events"), "{report}");
}

/// Linux 7.3's perf cannot read its own record of any event, without our patch.
fn perf_stat_report_shows_what_was_recorded(lab: &Lab) {
    uncore::put_on_path();
    let pmu = lab.pmus().next().unwrap();
    let record = format!(
        "stat record -a -o /tmp/stat.data -e {}/event=1/",
        pmu.name()
    );
    perf::around(&record, || pmu.model.burst(1, 123_456)).unwrap();

    let report = perf::output("stat report -i /tmp/stat.data");
    let row = format!("123456 {}/event=1/", pmu.name());
    let rows = report
        .lines()
        .map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
    assert_eq!(rows.filter(|line| *line == row).count(), 1, "{report}");
}

/// Lockdep's tracepoints fire just before any lock is taken, and just before it is released.
fn tracepoint_leader_may_fire_inside_the_lock(lab: &Lab) {
    let pmu = lab.pmus().next().unwrap();

    for name in ["lock_acquire", "lock_release"] {
        let id = kernel::read(format!("{}/events/lock/{name}/id", mount("tracefs")));
        let leader = Attr::tracepoint(id.parse().unwrap()).sampling(1);
        let group = Group::open([leader, pmu.attr(1)]).unwrap();
        let (ring, other) = (Ring::new(&group.leader, 256), pmu.open(2));

        group.leader.enable();
        for round in 1..=3 {
            pmu.model.burst(1, 1000);
            other.disable();
            other.enable();
            assert_eq!(group.members[0].count(), round * 1000);
        }
        group.leader.disable();

        let mut totals = ring.totals(1);
        totals.dedup();
        assert_eq!(totals, [0, 1000, 2000, 3000]);
    }
}
