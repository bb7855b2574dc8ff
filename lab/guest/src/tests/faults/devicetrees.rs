// SPDX-License-Identifier: GPL-2.0

//! Devicetrees that are wrong or malformed. The boards' overlays say how.

use super::{
    block::*,
    lifetime::{bound_devices, reload_unbound, Footprint, PROBE},
};
use crate::{
    boards::faults::{BAD_LINES, BAD_NODES, L2C_NO_GIC},
    guest::{kernel, kernel::Log, Lab, Pmu},
    plan::Test,
};
use std::fs;

pub(crate) const TESTS: &[Test] = &[
    fault!(unusable_lines_are_named_once_and_left_alone, BAD_LINES),
    fault!(
        line_on_another_kind_of_controller_is_no_fault,
        &[&L2C_NO_GIC]
    ),
    fault!(
        each_malformed_node_counts_or_leaves_nothing_behind,
        BAD_NODES
    ),
    fault!(
        second_node_for_a_block_does_not_disturb_the_first,
        BAD_NODES
    ),
];

/// What the log must say of the line listed for each counter. `None` is a line that works.
fn faults(lab: &Lab, pmu: &Pmu) -> Vec<Option<&'static str>> {
    let (taken, unusable) = (Some("belongs to"), Some("cannot use"));
    match (pmu.part.is_l2c(), lab.board.name) {
        (true, "vexpress-a9-stock") => vec![taken; 2],
        (true, _) => vec![unusable; 2],
        // A number beyond the GIC's can be requested, and never fires.
        (false, _) => vec![
            None,
            taken,
            taken,
            None,
            unusable,
            unusable,
            unusable,
            Some("does not fire"),
        ],
    }
}

/// The lines of `/proc/interrupts` that other drivers hold, without their counts.
fn others_lines() -> Vec<String> {
    let table = kernel::read("/proc/interrupts");
    let rows = table.lines().filter_map(|row| row.split_once("GIC"));
    let others = rows.filter(|(_, row)| !row.contains("  arm_") || row.contains(','));
    others.map(|(_, row)| row.into()).collect()
}

fn unusable_lines_are_named_once_and_left_alone(lab: &Lab) {
    let others = others_lines();
    assert!(!others.is_empty());
    for pmu in wired(lab) {
        let faults = faults(lab, &pmu);
        let mut log = Log::mark();
        pmu.reload(|_| ());
        for _ in 0..2 {
            let block = pmu.occupy();
            block.trickle().flood().assert_exact();
            assert_eq!(others_lines(), others);
        }

        let messages = log.take();
        let state = |fault: &Option<_>| fault.map_or(WORKING, |_| NOT_WORKING);
        assert_eq!(pmu.health(), faults.iter().map(state).collect::<Vec<_>>());
        for (counter, fault) in faults.into_iter().enumerate() {
            let line = format!("interrupt {} ", pmu.output(counter));
            if let Some(fault) = fault {
                assert_said_once(&messages, &[pmu.module(), &line, fault]);
            }
        }
    }
}

fn line_on_another_kind_of_controller_is_no_fault(lab: &Lab) {
    kernel::write(kernel::lab_perf("aic_register"), 64);
    let (pmu, mut log) = (lab.l2c(), Log::mark());

    let block = pmu.occupy();
    block.trickle().assert_exact();
    assert!(kernel::read("/proc/interrupts").contains(pmu.module()));
    pmu.assert_health(UNPROVEN);
    assert_eq!(log.take_with("devicetree"), [""; 0]);

    // The line must be freed before its controller's driver goes.
    drop(block);
    kernel::unload(pmu.module()).unwrap();
}

/// The devices whose `compatible` is that of `device`, or of another model of CCI.
fn lookalikes(device: &str) -> Vec<String> {
    let family = |device: &str| {
        let path = format!("/sys/bus/platform/devices/{device}/of_node/compatible");
        let compatible = fs::read_to_string(path).unwrap_or_default();
        compatible.replace(char::is_numeric, "")
    };
    let mut devices = kernel::list("/sys/bus/platform/devices");
    devices.retain(|other| family(other) == family(device));
    devices
}

fn each_malformed_node_counts_or_leaves_nothing_behind(lab: &Lab) {
    for pmu in lab.pmus() {
        let devices = lookalikes(&bound_devices(&pmu)[0]);
        reload_unbound(&pmu);
        let before = Footprint::now();

        let mut refused = Vec::new();
        for device in &devices {
            let _ = fs::write(PROBE, device);
            if pmu.exists() {
                pmu.occupy().flood().assert_exact();
                reload_unbound(&pmu);
            } else {
                refused.push(device.rsplit(['.', ':']).next().unwrap());
            }
            assert_eq!(Footprint::now(), before, "{device}");
        }
        for name in ["no-reg", "half-a-reg", "empty", "misaligned"] {
            assert!(refused.contains(&name), "{name} is not in {refused:?}");
        }
        // No fault in the interrupts is a reason to refuse.
        for name in ["twin", "interrupt", "controller"] {
            assert!(!refused.iter().any(|r| r.contains(name)), "{refused:?}");
        }
    }
}

fn second_node_for_a_block_does_not_disturb_the_first(lab: &Lab) {
    for pmu in lab.pmus() {
        let bound = bound_devices(&pmu);
        let block = pmu.occupy();
        block.burst(1000);
        let (before, mut log) = (Footprint::now(), Log::mark());
        for device in lookalikes(&bound[0]) {
            let _ = fs::write(PROBE, device);
        }
        assert_said_once(&log.take(), &["twin", "cannot add PMU", pmu.name()]);
        assert_eq!((bound_devices(&pmu), Footprint::now()), (bound, before));
        block.flood().assert_exact();
    }
}
