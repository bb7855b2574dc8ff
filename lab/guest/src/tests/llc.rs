// SPDX-License-Identifier: GPL-2.0

//! The last-level cache events, whose misses are lookups minus hits.

use crate::{
    guest::{
        event::{flag, Group},
        l2_misses::*,
        perf, sleep_ms, uncore, Attr, Lab,
    },
    plan::Test,
    test,
};

pub(super) const TESTS: &[Test] = &[
    test!(
        perf_counts_llc_events_without_multiplexing,
        [REALVIEW, VEXPRESS_A9, EXYNOS4_STOCK]
    ),
    test!(llc_misses_are_exact_past_2_32, [VEXPRESS_A9]),
    test!(llc_misses_never_go_backwards, [VEXPRESS_A9]),
    test!(llc_misses_do_not_pay_for_lost_lookups, [VEXPRESS_A9], modular: true),
    test!(llc_misses_gain_nothing_from_taking_turns, [VEXPRESS_A9]),
    test!(
        llc_group_is_refused_at_a_third_hardware_event,
        [VEXPRESS_A9]
    ),
    test!(llc_group_reads_lookups_before_hits, [VEXPRESS_A9]),
    test!(llc_loads_and_stores_take_turns, [VEXPRESS_A9]),
    test!(two_programs_share_the_l2_counters, [VEXPRESS_A9]),
    test!(perf_stat_d_gives_the_miss_rate_with_our_patch, [VEXPRESS_A9], with_uncore: true),
    test!(perf_stat_d_is_unchanged, [VEXPRESS_A9], modular: true),
];

impl Miss {
    fn offer(self, lab: &Lab, lookups: u64, hits: u64) {
        lab.l2c().model.burst(self.lookups, lookups);
        lab.l2c().model.burst(self.hits, hits);
    }
}

fn perf_counts_llc_events_without_multiplexing(lab: &Lab) {
    for (miss, names) in [
        (LOADS, "LLC-loads,LLC-load-misses"),
        (STORES, "LLC-stores,LLC-store-misses"),
    ] {
        let mut rows = perf::stat(&format!("-a -e {names}"), || {
            miss.offer(lab, 600, 500);
            sleep_ms(100);
            miss.offer(lab, 400, 200);
        });
        // perf tries the CPU's PMU too, which has no such events.
        rows.retain(|row| row.count().is_some());
        let seen: Vec<_> = rows.iter().map(|row| (row.count(), row.running)).collect();
        assert_eq!(seen, [(Some(1000), 100.0), (Some(300), 100.0)]);
    }
}

fn llc_misses_are_exact_past_2_32(lab: &Lab) {
    let l2c = lab.l2c();
    for miss in MISSES {
        let event = l2c.open(miss.config);
        l2c.model.set_rate(miss.lookups, l2c.fastest_rate());
        l2c.model.set_rate(miss.hits, l2c.fastest_rate() / 2);
        sleep_ms(10_000);
        l2c.model.stop_traffic();
        let seen = |config| l2c.model.offered(config) - l2c.lost_in_resets(config);
        assert_eq!(event.count(), seen(miss.lookups) - seen(miss.hits));
        assert!(event.count() > 1 << 32);
    }
}

/// Each read sees hits whose lookups it came too early for. The last one makes up for that.
fn llc_misses_never_go_backwards(lab: &Lab) {
    let l2c = lab.l2c();
    let event = l2c.open(LOADS.config);
    LOADS.offer(lab, 10, 0);
    assert_eq!(event.count(), 10);

    l2c.model.set_rate(LOADS.lookups, 1_000_000_000);
    l2c.model.set_rate(LOADS.hits, 1_000_000_000);
    let mut last = 10;
    for _ in 0..100 {
        l2c.model.burst(LOADS.lookups, 3);
        let count = event.count();
        assert!(count >= last, "{count} after {last}");
        last = count;
    }
    l2c.model.stop_traffic();
    assert_eq!(
        event.count(),
        l2c.model.offered(LOADS.lookups) - l2c.model.offered(LOADS.hits)
    );
}

fn llc_misses_do_not_pay_for_lost_lookups(lab: &Lab) {
    let l2c = lab.l2c();
    let event = l2c.open(LOADS.config);
    LOADS.offer(lab, 3 << 30, 0);
    event.count();

    // The lookups saturate, and the hits do not.
    LOADS.offer(lab, 3 << 30, 3 << 30);
    event.reset();
    LOADS.offer(lab, 1_000_000, 0);
    assert_eq!(event.count(), 1_000_000);
}

/// Every lookup hits.
fn llc_misses_gain_nothing_from_taking_turns(lab: &Lab) {
    const IRREQ: u64 = 0x8;
    let l2c = lab.l2c();
    // At any lower rate, a hit need not come in the same nanosecond as its lookup.
    for config in [LOADS.hits, LOADS.lookups] {
        l2c.model.set_rate(config, 1_000_000_000);
    }

    for pinned in [false, true] {
        let _pinned = pinned.then(|| l2c.attr(LOADS.lookups).with(flag::PINNED).open().unwrap());
        let misses = l2c.open(LOADS.config);
        let rival = l2c.group(&[LOADS.lookups, IRREQ]).unwrap();
        rival.leader.enable();
        let _stores = (!pinned).then(|| l2c.open(STORES.config));
        sleep_ms(10_000);

        let (count, times) = (misses.count(), misses.times());
        assert!(
            (times.enabled / 4..times.enabled * 3 / 4).contains(&times.running),
            "{times:?}"
        );
        assert!(
            count * times.enabled / times.running < 200,
            "{count} in {times:?}"
        );
    }
}

fn llc_group_is_refused_at_a_third_hardware_event(lab: &Lab) {
    let l2c = lab.l2c();
    let group = l2c
        .group(&[LOADS.config, LOADS.lookups, LOADS.hits])
        .unwrap();
    group.leader.enable();
    LOADS.offer(lab, 100, 70);
    assert_eq!(group.leader.counts(), [30, 100, 70]);

    for configs in [
        [LOADS.config, STORES.config],
        [LOADS.config, STORES.lookups],
        [STORES.lookups, LOADS.config],
    ] {
        assert_eq!(
            l2c.group(&configs).err(),
            Some(libc::EINVAL),
            "{configs:x?}"
        );
    }
}

/// Every lookup hits, so one that is sampled after the hits would show as a miss.
fn llc_group_reads_lookups_before_hits(lab: &Lab) {
    let l2c = lab.l2c();
    let dummy = Attr::dummy().on_cpu(l2c.attr(0).cpu);
    // The traffic comes first, so that neither counter has a head start.
    for config in [LOADS.hits, LOADS.lookups] {
        l2c.model.set_rate(config, 1_000_000_000);
    }

    for configs in [[LOADS.hits, LOADS.lookups], [LOADS.lookups, LOADS.hits]] {
        let [one, other] = configs.map(|config| l2c.attr(config));
        let group = Group::open([one, dummy, other, l2c.attr(LOADS.config)]).unwrap();
        group.leader.enable();
        sleep_ms(10);
        let counts = group.leader.counts();
        assert!(counts[0] > 0 && counts[2] > 0, "{counts:?}");
        assert_eq!(counts[3], 0, "{counts:?}");
    }
}

fn llc_loads_and_stores_take_turns(lab: &Lab) {
    let l2c = lab.l2c();
    for miss in MISSES {
        l2c.model.set_rate(miss.lookups, 300_000_000);
        l2c.model.set_rate(miss.hits, 200_000_000);
    }
    let events = MISSES.map(|miss| l2c.open(miss.config));
    sleep_ms(1000);
    for event in events {
        event.disable();
        let (count, times) = (event.count() as f64, event.times());
        assert!(times.running > 400_000_000, "{times:?}");
        let per_ns = count / times.running as f64;
        assert!((0.099..0.101).contains(&per_ns), "{count} in {times:?}");
    }
}

fn two_programs_share_the_l2_counters(lab: &Lab) {
    let args = "-a -e l2c_310/llc-loads/,l2c_310/llc-load-misses/";
    let mut inner = Vec::new();
    let outer = perf::stat(args, || {
        LOADS.offer(lab, 10, 1);
        inner = perf::stat(args, || {
            sleep_ms(100);
            LOADS.offer(lab, 1000, 700);
        });
    });
    let rows = outer.iter().chain(&inner);
    let seen: Vec<_> = rows
        .map(|row| (row.count().unwrap(), row.running))
        .collect();
    assert_eq!(seen, [1010, 309, 1000, 300].map(|count| (count, 100.0)));
}

fn perf_stat_d_gives_the_miss_rate_with_our_patch(lab: &Lab) {
    let report = || perf::stat_text("-a -d", || LOADS.offer(lab, 1000, 750)).unwrap();

    // Once this fails, the patch can go.
    let stock = report();
    assert!(stock.contains("nan %  llc_miss_rate"), "{stock}");

    uncore::put_on_path();
    let patched = report();
    assert!(patched.contains("25.0 %  llc_miss_rate"), "{patched}");
}

fn perf_stat_d_is_unchanged(lab: &Lab) {
    let counted = || -> Vec<_> {
        let rows = perf::stat("-d", || ()).into_iter();
        let rows = rows.filter(|row| row.value != "<not supported>");
        rows.map(|row| row.event).collect()
    };
    let mut without = Vec::new();
    lab.l2c().reload(|_| without = counted());
    assert!(!without.is_empty());
    assert_eq!(counted(), without);
}
