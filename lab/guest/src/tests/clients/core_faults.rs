// SPDX-License-Identifier: GPL-2.0

//! The faults of the perf core that the library works around, each shown on a bare PMU.
//!
//! If one of these fails, the core has changed, and its workaround needs another look. With
//! `CORE_PATCHED=1` on the kernel's command line they expect the results of `patches/core/`.

use crate::{
    guest::{
        event::Group,
        kernel::{lab_perf, read, write},
        sleep_ms, Attr, Lab,
    },
    plan::Test,
    test,
};
use std::env;

pub(crate) const TESTS: &[Test] = &[
    test!(core_switches_moved_events_on, [CCI400_R0]),
    test!(core_reschedules_every_moved_event_for_each, [CCI400_R0]),
    test!(
        core_leaves_behind_an_event_that_is_being_opened,
        [CCI400_R0]
    ),
    test!(core_sends_an_ipi_to_read_a_member, [CCI400_R0]),
    test!(core_does_not_revoke_software_members, [CCI400_R0], own_boot: true),
];

fn expected<T>(stock: T, patched: T) -> T {
    env::var_os("CORE_PATCHED").map_or(stock, |_| patched)
}

/// The bare PMU, registered for as long as this exists.
struct Bare;

impl Bare {
    fn new() -> Self {
        write(lab_perf("bare_register"), 0);
        Self
    }

    /// An event on CPU 1. The tests run on CPU 0, to which `migrate` moves it.
    fn attr(&self, config: u64) -> Attr {
        let pmu_type = read("/sys/bus/event_source/devices/bare/type");
        Attr::new(pmu_type.parse().unwrap(), config).on_cpu(1)
    }

    fn migrate(&self) {
        write(lab_perf("bare_adds"), 0);
        write(lab_perf("bare_migrate"), 0);
    }

    fn get(&self, what: &str) -> u32 {
        read(lab_perf(&format!("bare_{what}"))).parse().unwrap()
    }
}

impl Drop for Bare {
    fn drop(&mut self) {
        write(lab_perf("bare_unregister"), 0);
    }
}

fn core_switches_moved_events_on(_lab: &Lab) {
    let bare = Bare::new();
    let event = bare.attr(0).disabled().open().unwrap();

    bare.migrate();
    sleep_ms(1);
    assert_eq!(event.times().running != 0, expected(true, false));
}

fn core_reschedules_every_moved_event_for_each(_lab: &Lab) {
    let bare = Bare::new();
    let _events = [(); 20].map(|()| bare.attr(0).open().unwrap());

    bare.migrate();
    assert_eq!(bare.get("adds"), expected(20 * 21 / 2, 20));
}

fn core_leaves_behind_an_event_that_is_being_opened(_lab: &Lab) {
    let bare = Bare::new();
    let cpu = bare.attr(1).open().map(|_event| bare.get("cpu"));

    assert_eq!(cpu, expected(Ok(1), Err(libc::ENODEV)));
}

fn core_sends_an_ipi_to_read_a_member(_lab: &Lab) {
    let bare = Bare::new();
    let group = Group::open([bare.attr(0); 2]).unwrap();
    group.leader.enable();

    group.leader.counts();
    assert_eq!(bare.get("cpu"), 0);
    group.members[0].count();
    assert_eq!(bare.get("cpu"), expected(1, 0));
}

fn core_does_not_revoke_software_members(_lab: &Lab) {
    let bare = Bare::new();
    let leader = bare.attr(0).open().unwrap();
    let member = Attr::dummy().on_cpu(1).join(&leader).unwrap();
    drop(bare);

    assert!(leader.is_revoked());
    // It still points into the PMU, whose memory the lab's module happens to keep.
    assert_eq!(member.is_revoked(), expected(false, true));
}
