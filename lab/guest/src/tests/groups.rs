// SPDX-License-Identifier: GPL-2.0

//! Groups of events.

use crate::{
    boards::EVERY_MODEL,
    guest::{
        device,
        event::{flag, Group},
        kernel, sleep_ms, Attr, Lab,
    },
    models::Stat,
    plan::Test,
    test,
};
use libc::EINVAL;

pub(super) const TESTS: &[Test] = &[
    test!(group_starts_and_stops_together, EVERY_MODEL),
    test!(group_read_takes_one_sample_for_each_member, EVERY_MODEL),
    test!(group_runs_whole_or_not_at_all, EVERY_MODEL),
    test!(group_is_refused_at_the_first_event_too_many, EVERY_MODEL),
    test!(disabled_members_count_toward_a_groups_size, EVERY_MODEL),
    test!(repeated_members_need_no_further_counter, EVERY_MODEL),
    test!(software_events_may_be_in_a_group, EVERY_MODEL),
    test!(
        software_leader_of_closed_events_reads_no_register,
        EVERY_MODEL
    ),
    test!(other_uncore_pmus_may_not_be_in_a_group, [REALVIEW]),
    test!(cpu_events_may_not_be_in_a_group, [VEXPRESS_A9, VIRT]),
];

fn group_starts_and_stops_together(lab: &Lab) {
    for pmu in lab.pmus() {
        let configs = pmu.full_set();
        let group = pmu.group(&configs).unwrap();
        // One event to a nanosecond, so that counts are times.
        for &config in &configs {
            pmu.model.set_rate(config, 1_000_000_000);
        }
        sleep_ms(10);
        let mut running = 0;
        let whole = device::time(|| {
            group.leader.enable();
            running = device::time(|| sleep_ms(50)).into();
            group.leader.disable();
        });
        sleep_ms(10);

        let counts = group.leader.counts();
        assert_eq!(counts, vec![counts[0]; configs.len()]);
        let bounds = running..=u64::from(whole);
        assert!(bounds.contains(&counts[0]), "{counts:?} in {bounds:?} ns");
    }
}

fn group_read_takes_one_sample_for_each_member(lab: &Lab) {
    for pmu in lab.pmus() {
        let configs = pmu.full_set();
        let group = pmu.group(&configs.repeat(2)).unwrap();
        group.leader.enable();
        pmu.run_traffic(&configs, 10);
        let before = pmu.model.stat(Stat::Samples);
        let counts = group.leader.counts();
        assert_eq!(pmu.model.stat(Stat::Samples) - before, counts.len() as u64);
        pmu.assert_all_exact(&configs.repeat(2), &counts);
    }
}

fn group_runs_whole_or_not_at_all(lab: &Lab) {
    for pmu in lab.pmus() {
        let events = pmu.events();
        let (configs, rest) = events.split_at(pmu.counters());
        let rival = pmu.attr(rest[0]).with(flag::PINNED);
        let rival = rival.open().unwrap();
        let group = pmu.group(configs).unwrap();
        group.leader.enable();
        pmu.run_traffic(&events[..=configs.len()], 50);
        assert_eq!(group.leader.counts(), vec![0; configs.len()]);
        pmu.assert_exact(rest[0], rival.count());

        drop(rival);
        sleep_ms(50);
        pmu.model.clear_traffic();
        pmu.run_traffic(configs, 50);
        pmu.assert_all_exact(configs, &group.leader.counts());
    }
}

fn group_is_refused_at_the_first_event_too_many(lab: &Lab) {
    for pmu in lab.pmus() {
        let group = pmu.group(&pmu.full_set()).unwrap();
        let extra = pmu.attr(pmu.events()[pmu.counters()]);
        assert_eq!(extra.join(&group.leader).err(), Some(EINVAL));
    }
}

fn disabled_members_count_toward_a_groups_size(lab: &Lab) {
    for pmu in lab.pmus() {
        let attrs = pmu.full_set().into_iter().map(|c| pmu.attr(c).disabled());
        let group = Group::open(attrs).unwrap();
        let extra = pmu.attr(pmu.events()[pmu.counters()]);
        for extra in [extra, extra.disabled()] {
            assert_eq!(extra.join(&group.leader).err(), Some(EINVAL));
        }
    }
}

fn repeated_members_need_no_further_counter(lab: &Lab) {
    for pmu in lab.pmus() {
        let configs = pmu.full_set().repeat(3);
        let group = pmu.group(&configs).unwrap();
        group.leader.enable();
        pmu.run_traffic(&pmu.full_set(), 50);
        pmu.assert_all_exact(&configs, &group.leader.counts());
    }
}

fn software_events_may_be_in_a_group(lab: &Lab) {
    for pmu in lab.pmus() {
        let configs = pmu.full_set();
        let dummy = Attr::dummy().on_cpu(pmu.attr(0).cpu);
        for place in [0, 1, configs.len()] {
            let mut attrs: Vec<_> = configs.iter().map(|&config| pmu.attr(config)).collect();
            attrs.insert(place, dummy);
            let group = Group::open(attrs).unwrap();
            group.leader.enable();
            pmu.model.clear_traffic();
            pmu.run_traffic(&configs, 10);
            let mut counts = group.leader.counts();
            assert_eq!(counts.remove(place), 0);
            pmu.assert_all_exact(&configs, &counts);
        }
    }
}

fn software_leader_of_closed_events_reads_no_register(lab: &Lab) {
    for pmu in lab.pmus() {
        let attr = pmu.attr(pmu.events()[0]);
        let mut group = Group::open([Attr::dummy().on_cpu(attr.cpu), attr]).unwrap();
        group.leader.enable();
        group.members.clear();

        let before = pmu.model.accesses();
        assert_eq!(group.leader.counts(), [0]);
        assert_eq!(pmu.model.accesses(), before);
    }
}

/// Each event opens alone, and in no order do they form a group.
fn assert_never_grouped(one: Attr, other: Attr) {
    one.open().unwrap();
    other.open().unwrap();
    for attrs in [
        &[one, other][..],
        &[other, one],
        &[Attr::dummy(), one, other],
        &[Attr::dummy(), other, one],
    ] {
        assert_eq!(Group::open(attrs.to_vec()).err(), Some(EINVAL), "{attrs:?}");
    }
}

fn other_uncore_pmus_may_not_be_in_a_group(lab: &Lab) {
    assert_never_grouped(lab.scu().attr(1), lab.l2c().attr(1));
}

fn cpu_events_may_not_be_in_a_group(lab: &Lab) {
    const DEVICES: &str = "/sys/bus/event_source/devices";
    const CPU_CYCLES: u64 = 0x11;
    let names = kernel::list(DEVICES);
    let cpu = names.iter().find(|name| name.starts_with("armv")).unwrap();
    let cpu_type = kernel::read(format!("{DEVICES}/{cpu}/type"))
        .parse()
        .unwrap();
    for pmu in lab.pmus() {
        assert_never_grouped(pmu.attr(pmu.events()[0]), Attr::new(cpu_type, CPU_CYCLES));
    }
}
