// SPDX-License-Identifier: GPL-2.0

//! The cost of system calls.

use super::{
    measure::{dummies, Cost, Events, Load, RATE},
    measured_with, report,
};
use crate::{
    guest::{kernel, l2_misses::LOADS, Attr, Lab, Pmu},
    plan::Drivers,
};
use rustix::process::{setrlimit, Resource, Rlimit};

const OPEN: &str = "open + close";

/// Measures one path for the events in `attrs`.
type Path = fn(Pmu, Load, &[Attr]) -> Cost;

pub(super) fn open_and_close(pmu: Pmu, load: Load, attrs: &[Attr]) -> Cost {
    Cost::least(pmu, load, || drop(load.open(attrs).enabled()))
}

pub(super) fn enable_and_disable(pmu: Pmu, load: Load, attrs: &[Attr]) -> Cost {
    let events = load.open(attrs);
    Cost::least(pmu, load, || {
        events.enable();
        events.disable();
    })
}

pub(super) fn read(pmu: Pmu, load: Load, attrs: &[Attr]) -> Cost {
    let events = load.open(attrs).enabled();
    Cost::least(pmu, load, || events.read())
}

/// Reports `path` under each load.
fn under_each_load(lab: &Lab, name: &str, path: Path) {
    let pmu = measured_with(lab, 1);
    for load in Load::ALL {
        let attrs = load.attrs(pmu);
        let cost = path(pmu, load, &attrs);
        // Software events are never short of a counter, so a crowd of them is no floor.
        let floor = (!matches!(load, Load::Times(_))).then(|| path(pmu, load, &dummies(&attrs)));
        cost.report(name, attrs.len(), floor);
        // Opening a software event has costs of its own, so it is not always the cheaper.
        if let Some(floor) = floor.filter(|_| name != OPEN) {
            report(
                name,
                attrs.len(),
                "above the floor",
                cost.above(floor).instructions,
            );
        }
    }
}

pub(super) fn cost_of_open_and_close(lab: &Lab) {
    under_each_load(lab, OPEN, open_and_close);
}

/// The first one after loading, in which our drivers request their interrupts.
pub(super) fn cost_of_the_first_open(lab: &Lab) {
    let pmu = measured_with(lab, 1);
    if lab.drivers == Drivers::Ours {
        pmu.reload(|_| ());
    }
    let attrs = Load::One.attrs(pmu);
    let cost = Cost::of(pmu, || drop(Load::One.open(&attrs).enabled()));
    cost.report("first open + close", 1, None);
}

/// Events that start as they are opened. Ours share one counter, and mainline's take turns.
pub(super) fn cost_of_many_running_events(lab: &Lab) {
    let pmu = measured_with(lab, 1);
    let files = Some(4096);
    setrlimit(
        Resource::Nofile,
        Rlimit {
            current: files,
            maximum: files,
        },
    )
    .unwrap();
    let attr = pmu.attr(pmu.events()[0]);

    for count in [300, 3000] {
        let mut events = Vec::with_capacity(count);
        let costs = (0..count).map(|_| Cost::of(pmu, || events.push(attr.open().unwrap())));
        let total = costs.map(|cost| cost.instructions).sum();
        report("open running events", count, "instructions", total);
    }
}

pub(super) fn cost_of_enable_and_disable(lab: &Lab) {
    under_each_load(lab, "enable + disable", enable_and_disable);
}

pub(super) fn cost_of_read(lab: &Lab) {
    under_each_load(lab, "read", read);
}

/// The L2's load misses, alone and in a group with its loads. The C driver has no such event.
pub(super) fn cost_of_misses(lab: &Lab) {
    let pmu = measured_with(lab, 1);
    pmu.model.set_rate(LOADS.lookups, RATE);
    pmu.model.set_rate(LOADS.hits, RATE / 2);

    let paths: [(_, Path); 2] = [("miss on + off", enable_and_disable), ("miss read", read)];
    for (name, path) in paths {
        for (load, configs) in [
            (Load::One, &[LOADS.config][..]),
            (Load::Group, &[LOADS.lookups, LOADS.config]),
        ] {
            let attrs: Vec<_> = configs.iter().map(|&config| pmu.attr(config)).collect();
            let floor = path(pmu, load, &dummies(&attrs));
            path(pmu, load, &attrs).report(name, attrs.len(), Some(floor));
        }
    }
}

/// The IPIs and the cost of `read` on a CPU that does not own the events.
pub(super) fn remote_read(pmu: Pmu, load: Load, read: impl Fn(&Events)) -> (u64, Cost) {
    let attrs = load.attrs(pmu);
    let events = load.open(&attrs).enabled();
    let owner = attrs[0].cpu as u32;
    kernel::pin(owner ^ 1);
    let tries = (0..3).map(|_| {
        let before = function_call_ipis();
        let cost = Cost::of(pmu, || read(&events));
        (function_call_ipis() - before, cost)
    });
    let least = tries.min_by_key(|(ipis, cost)| (*ipis, cost.instructions));
    kernel::pin(owner);
    least.unwrap()
}

pub(super) fn cost_of_remote_read(lab: &Lab) {
    let (pmu, name) = (measured_with(lab, 2), "remote read");
    for load in [Load::One, Load::Group] {
        let events = load.configs(pmu).len();
        let (ipis, cost) = remote_read(pmu, load, Events::read);
        report(name, events, "IPIs", ipis);
        report(name, events, "accesses", cost.accesses);
        // Emulated CPUs take turns, so the wait for an IPI says nothing of real ones.
        if ipis == 0 {
            report(name, events, "instructions", cost.instructions);
        }
    }
}

fn function_call_ipis() -> u64 {
    let table = kernel::read("/proc/interrupts");
    let line = table
        .lines()
        .find(|line| line.ends_with("Function call interrupts"));
    let counts = line.unwrap().split_whitespace();
    counts.filter_map(|count| count.parse::<u64>().ok()).sum()
}
