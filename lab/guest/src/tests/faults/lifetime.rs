// SPDX-License-Identifier: GPL-2.0

//! Loading and unloading.

use super::{
    block::*,
    machine::{self, Sleep},
    EVERY_DRIVER, MOVABLE, SMP,
};
use crate::{
    guest::{kernel, perf, sleep_ms, Attr, Event, Lab, Pmu},
    plan::Test,
};
use std::{io::ErrorKind, path::Path};

pub(crate) const TESTS: &[Test] = &[
    fault!(sysfs_offers_no_unbind, EVERY_DRIVER),
    fault!(rmmod_is_refused_while_an_event_is_open, EVERY_DRIVER),
    fault!(rmmod_during_perf_stat_is_refused, [CCI400_R0]),
    fault!(
        rmmod_is_refused_while_a_software_member_remains,
        EVERY_DRIVER
    ),
    fault!(software_member_keeps_the_module_across_a_move, MOVABLE),
    fault!(unloading_leaves_nothing_behind, SMP),
];

/// What a driver can hold, as far as user space can see.
#[derive(Debug, PartialEq)]
pub(super) struct Footprint {
    pmus: Vec<String>,
    hotplug_states: usize,
    mappings: usize,
    regions: usize,
    lines: usize,
    timers: Vec<u32>,
}

impl Footprint {
    pub(super) fn now() -> Self {
        let lines_with = |path, text| kernel::read(path).matches(text).count();
        Self {
            pmus: kernel::list("/sys/bus/event_source/devices"),
            hotplug_states: lines_with("/sys/devices/system/cpu/hotplug/states", "\n"),
            mappings: lines_with("/proc/vmallocinfo", " ioremap"),
            regions: lines_with("/proc/iomem", "\n"),
            lines: lines_with("/proc/interrupts", "_pmu"),
            timers: machine::timer_cpus(),
        }
    }
}

fn driver_dir(pmu: &Pmu) -> String {
    format!("/sys/bus/platform/drivers/{}", pmu.module())
}

/// The devices to which a block's driver is bound.
pub(super) fn bound_devices(pmu: &Pmu) -> Vec<String> {
    let mut names = kernel::list(driver_dir(pmu));
    names.retain(|name| Path::new("/sys/bus/platform/devices").join(name).exists());
    names
}

/// Writing a device's name here probes it. Only sysfs tells whether that worked.
pub(super) const PROBE: &str = "/sys/bus/platform/drivers_probe";

/// Reloads a block's driver, and leaves its devices unprobed.
pub(super) fn reload_unbound(pmu: &Pmu) {
    kernel::write("/sys/bus/platform/drivers_autoprobe", 0);
    pmu.reload(|_| ());
    kernel::write("/sys/bus/platform/drivers_autoprobe", 1);
}

/// Calls every notifier and timer, so that one which outlived its driver would crash or be seen.
pub(super) fn assert_nothing_calls_back(lab: &Lab, pmu: &Pmu) {
    let accesses = pmu.model.accesses();
    // Suspend takes the other CPUs offline and back.
    Sleep::WIPING.iter().for_each(|sleep| sleep.enter(lab));
    sleep_ms(THREE_TICKS_MS);
    assert_eq!(pmu.model.accesses(), accesses);
}

fn sysfs_offers_no_unbind(lab: &Lab) {
    for pmu in lab.pmus() {
        assert_eq!(bound_devices(&pmu).len(), 1);
        let files = kernel::list(driver_dir(&pmu));
        assert!(!files.iter().any(|f| f.ends_with("bind")), "{files:?}");
    }
}

#[track_caller]
fn assert_in_use(pmu: &Pmu) {
    for module in [pmu.module(), "arm_uncore"] {
        let error = kernel::unload(module).expect_err(module);
        assert_eq!(error.kind(), ErrorKind::WouldBlock);
    }
}

fn rmmod_is_refused_while_an_event_is_open(lab: &Lab) {
    for pmu in lab.pmus() {
        let event = pmu.attr(1).disabled().open().unwrap();
        assert_in_use(&pmu);
        event.enable();
        assert_in_use(&pmu);
        pmu.model.burst(1, 1000);
        assert_eq!(event.count(), 1000);
        drop(event);
        kernel::unload(pmu.module()).unwrap();
    }
}

fn rmmod_during_perf_stat_is_refused(lab: &Lab) {
    let pmu = lab.cci();
    let counts = perf::counts("-a -e cci/config=1/", || {
        assert_in_use(&pmu);
        pmu.model.burst(1, 1000);
    });
    assert_eq!(counts, [1000]);
}

/// perf leaves such an event in the PMU's context, but gives it no hold on the module.
fn rmmod_is_refused_while_a_software_member_remains(lab: &Lab) {
    for pmu in lab.pmus() {
        let [first, last] = leave_software_members(&pmu);
        assert_in_use(&pmu);

        drop(first);
        last.disable();
        last.enable();
        assert_eq!(last.count(), 0);
        assert_in_use(&pmu);

        drop(last);
        kernel::unload(pmu.module()).unwrap();
    }
}

/// Closes a group's leader, and gives its two software members, of which one is disabled.
fn leave_software_members(pmu: &Pmu) -> [Event; 2] {
    let (leader, dummy) = (pmu.open(1), Attr::dummy().on_cpu(pmu.attr(1).cpu));
    [dummy, dummy.disabled()].map(|attr| attr.join(&leader).unwrap())
}

fn software_member_keeps_the_module_across_a_move(lab: &Lab) {
    for pmu in lab.pmus() {
        pmu.reload_on(1);
        let members = leave_software_members(&pmu);
        machine::without_cpu(1, || assert_in_use(&pmu));

        drop(members);
        kernel::unload(pmu.module()).unwrap();
    }
}

fn unloading_leaves_nothing_behind(lab: &Lab) {
    for pmu in lab.pmus() {
        kernel::unload(pmu.module()).unwrap();
    }
    kernel::unload("arm_uncore").unwrap();
    let before = Footprint::now();

    kernel::load("arm_uncore", "").unwrap();
    for pmu in lab.pmus() {
        for _ in 0..2 {
            kernel::load(pmu.module(), "").unwrap();
            let block = pmu.occupy();
            block.trickle().assert_exact();
            assert_eq!(machine::timer_cpus().len(), 1);
            drop(block);
            kernel::unload(pmu.module()).unwrap();
        }
        assert_eq!(pmu.model.counters_on(1), 0);
    }
    kernel::unload("arm_uncore").unwrap();
    let after = Footprint::now();

    assert_nothing_calls_back(lab, &lab.pmus().next().unwrap());
    kernel::load("arm_uncore", "").unwrap();
    assert_eq!(after, before);
}
