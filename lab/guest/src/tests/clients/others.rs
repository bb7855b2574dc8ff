// SPDX-License-Identifier: GPL-2.0

//! Cgroups, mapped pages, and clients that encode events themselves.

use super::{mount, ring::Ring, SOLO};
use crate::{
    boards::EVERY_MODEL,
    guest::{event::flag, kernel, sleep_ms, Attr, Lab, Pmu},
    plan::Test,
    test,
};
use libc::EINVAL;
use std::{
    fs::{self, File},
    os::fd::AsRawFd,
    process,
};

pub(crate) const TESTS: &[Test] = &[
    test!(cgroup_events_are_refused_and_disturb_nothing, SOLO, with_clients: true),
    test!(pinned_task_events_disturb_nothing, SOLO),
    test!(mapped_page_shows_the_last_count, SOLO),
    test!(every_event_encodes_from_format_alone, EVERY_MODEL),
    test!(software_member_must_be_on_the_owner, [REALVIEW, CCI400_R0]),
];

/// Checks an event's count while the test is switched out and in again and again.
fn assert_exact_across_switches(pmu: &Pmu) {
    let event = pmu.open(1);
    pmu.model.set_rate(1, 1_000_000_000);
    (0..50).for_each(|_| sleep_ms(1));
    pmu.model.stop_traffic();
    pmu.assert_exact(1, event.count());
}

fn cgroup_events_are_refused_and_disturb_nothing(lab: &Lab) {
    let pmu = lab.pmus().next().unwrap();
    let dir = format!("{}/test", mount("cgroup"));
    fs::create_dir(&dir).unwrap();
    kernel::write(format!("{dir}/cgroup.procs"), process::id());
    let cgroup = File::open(&dir).unwrap();
    let in_cgroup = |attr| Attr {
        pid: cgroup.as_raw_fd(),
        cgroup: true,
        ..attr
    };

    let clock = in_cgroup(Attr::cpu_clock()).open().unwrap();
    assert_eq!(in_cgroup(pmu.attr(1)).open().err(), Some(EINVAL));
    assert_eq!(pmu.attr(1).join(&clock).err(), Some(EINVAL));
    assert_eq!(
        in_cgroup(Attr::dummy()).join(&pmu.open(1)).err(),
        Some(EINVAL)
    );

    assert_exact_across_switches(&pmu);
    assert_ne!(clock.count(), 0);
}

/// For such a task, the core reschedules the events of every PMU at each switch.
fn pinned_task_events_disturb_nothing(lab: &Lab) {
    let pmu = lab.pmus().next().unwrap();
    let own = Attr {
        pid: 0,
        cpu: -1,
        ..Attr::cpu_clock()
    };
    let _pinned = own.with(flag::PINNED).open().unwrap();

    let before = pmu.model.accesses();
    assert_exact_across_switches(&pmu);
    assert!(
        pmu.model.accesses() - before > 50,
        "nothing was rescheduled"
    );
}

fn mapped_page_shows_the_last_count(lab: &Lab) {
    let pmu = lab.pmus().next().unwrap();
    let event = pmu.open(1);
    let page = Ring::new(&event, 1);

    pmu.model.burst(1, 1000);
    event.disable();
    assert_eq!(page.count(), 1000);
}

/// Android's simpleperf, for one, knows no `config=`.
fn every_event_encodes_from_format_alone(lab: &Lab) {
    for pmu in lab.pmus() {
        for (name, terms) in pmu.named_events() {
            for (term, _) in terms.split(',').filter_map(|term| term.split_once('=')) {
                assert!(
                    pmu.path(&format!("format/{term}")).exists(),
                    "{name}: {terms}"
                );
            }
        }

        let known = [
            ("cycles", Pmu::CCI_CYCLES),
            ("drreq", 0x3),
            ("line_migration", 0xd),
        ];
        for (name, config) in known {
            if pmu.path(&format!("events/{name}")).exists() {
                assert_eq!(pmu.encode(&pmu.read(&format!("events/{name}"))), config);
            }
        }
    }
}

/// The core wants a group on one CPU, and the driver never sees a software member.
fn software_member_must_be_on_the_owner(lab: &Lab) {
    for pmu in lab.pmus() {
        let owner = pmu.attr(1).cpu;
        let leader = pmu.attr(1).on_cpu(owner ^ 1).open().unwrap();

        assert_eq!(
            Attr::dummy().on_cpu(owner ^ 1).join(&leader).err(),
            Some(EINVAL)
        );
        Attr::dummy().on_cpu(owner).join(&leader).unwrap();
    }
}
