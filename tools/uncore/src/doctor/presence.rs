// SPDX-License-Identifier: GPL-2.0

//! Why a block has no PMU, and which driver has it.

use super::report::Section;
use crate::{devicetree::Node, pmu::Pmu, system};
use catalog::Block;
use std::path::Path;

const ADD_NODE: &str = "Boot with the board's overlay from arm-uncore's dts/ folder, or write the \
                        node as the manual's porting page shows.";

/// The nodes that describe `block` as a whole.
fn nodes(block: Block) -> Vec<Node> {
    let compatibles: &[&str] = match block {
        // Other chips borrow this compatible for an SCU that has no counters.
        Block::Scu if !is_arm11_mpcore() => &[],
        Block::Scu => &["arm,arm11mp-scu"],
        Block::L2c => &[
            "arm,l220-cache",
            "arm,pl310-cache",
            "brcm,bcm11351-a2-pl310-cache",
        ],
        Block::Cci => &["arm,cci-400", "arm,cci-500", "arm,cci-550"],
    };
    Node::root().find(|name| compatibles.contains(&name))
}

fn is_arm11_mpcore() -> bool {
    let cpuinfo = system::read("/proc/cpuinfo").unwrap_or_default();
    cpuinfo.contains("CPU implementer\t: 0x41") && cpuinfo.contains("CPU part\t: 0xb02")
}

/// A section for each block that the board has and `pmus` lack.
pub(super) fn explain_missing(pmus: &[Pmu]) -> Vec<Section> {
    let mut sections = Vec::new();
    let has_pmu = |block| pmus.iter().any(|pmu| pmu.part.block == block);
    for block in Block::ALL.into_iter().filter(|&block| !has_pmu(block)) {
        let mut section = Section::new(block.name(), format!("{}: no PMU", block.name()));
        match nodes(block).first() {
            Some(node) => explain(block, node, &mut section),
            None if block == Block::Scu && is_arm11_mpcore() => {
                let message = "This is an ARM11 MPCore, but its SCU has no devicetree node.";
                section.fault("devicetree", message, ADD_NODE);
            }
            None => continue,
        }
        section.untested("counters", "There is no PMU to exercise.");
        sections.push(section);
    }

    if pmus.is_empty() && sections.is_empty() {
        let mut section = Section::new("board", "No PMU".into());
        section.fault(
            "devicetree",
            "There is no devicetree node for an ARM11 MPCore SCU, an L220, an L2C-310 or a CCI.",
            format!("The chip may have none of them. If it has one: {ADD_NODE}"),
        );
        sections.push(section);
    }
    sections
}

/// Follows the way from a node to a PMU, and names the first step that fails.
fn explain(block: Block, node: &Node, section: &mut Section) {
    // A CCI's counters have a node of their own.
    let children = node.find(|name| name.starts_with("arm,cci-") && name.contains("-pmu"));
    let monitor = children.first().unwrap_or(node);
    let driver = block.driver();
    let disabled = [node, monitor].into_iter().find(|node| !node.is_enabled());
    let device = monitor.device();
    let bound = device
        .as_ref()
        .and_then(|dir| dir.join("driver").read_link().ok());
    let holder = bound.as_deref().and_then(Path::file_name);

    if let Some(disabled) = disabled {
        section.fault(
            "devicetree",
            format!("The devicetree node {disabled} is disabled."),
            "Set its status to \"okay\", but first learn why it is not: on some boards the \
             firmware aborts any access.",
        );
    } else if block == Block::Cci && children.is_empty() {
        let message = format!("{node} has no devicetree node for its PMU.");
        section.fault("devicetree", message, ADD_NODE);
    } else if monitor.compatible() == ["arm,cci-400-pmu"] {
        section.fault(
            "devicetree",
            format!("{monitor} does not give the CCI's revision."),
            "Make its compatible \"arm,cci-400-pmu,r0\" or \"arm,cci-400-pmu,r1\".",
        );
    } else if let Some(holder) = holder.filter(|&holder| holder != driver.as_str()) {
        let holder = holder.to_string_lossy();
        section.fault(
            "other-driver",
            format!("The driver {holder} has {monitor}, and a device can have only one."),
            format!(
                "If you can do without {holder}, unbind it, or leave it out of the kernel. Then \
                 load {driver} again."
            ),
        );
    } else if !Path::new("/sys/bus/platform/drivers")
        .join(&driver)
        .exists()
    {
        section.fault(
            "module",
            format!("The module {driver} is not loaded, so nothing drives {monitor}."),
            format!("Run `modprobe {driver}`. If it is not found, build and install the modules."),
        );
    } else if device.is_none() {
        let cure = match block {
            Block::Cci => "The CCI bus driver makes it. Use configs/arm-uncore-cci.config.",
            _ => "Put the node at the root of the devicetree, or on a \"simple-bus\".",
        };
        section.fault(
            "device",
            format!("The kernel made no device for {monitor}."),
            cure,
        );
    } else {
        section.fault(
            "probe",
            format!("{driver} is loaded, but did not take {monitor}."),
            "The kernel's log says why. Check the node's reg, and its parent's ranges.",
        );
    }
}

pub(super) fn check_driver(pmu: &Pmu, section: &mut Section) {
    let driver = pmu.part.block.driver();
    if pmu.is_ours {
        return section.ok("driver", format!("The driver is {driver}."));
    }
    let (gain, way) = match pmu.part.block {
        Block::Cci => (
            "ready-made events for each cluster, exact totals in perf whatever the interrupts \
             do, and both sides of a ratio counted together when events take turns",
            "boot with initcall_blacklist=cci_pmu_driver_init or without CONFIG_ARM_CCI_PMU=y",
        ),
        _ => (
            "miss events, counters that programs share, and totals in perf that stay right \
             across suspend",
            "build the kernel without CONFIG_CACHE_L2X0_PMU",
        ),
    };
    section.ok(
        "c-driver",
        format!(
            "The driver is the kernel's C driver, on which uncore gives every figure. {driver} \
             would add {gain}. It needs Linux 7.3 with Rust; to use it, {way}."
        ),
    );
}
