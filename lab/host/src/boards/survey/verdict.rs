// SPDX-License-Identifier: GPL-2.0

//! What the drivers would make of a compiled devicetree, by the rules of their probes.

use anyhow::{anyhow, Context, Result};
use fdt::{node::FdtNode, Fdt};
use std::collections::BTreeMap;

/// A source that holds none of these has no block.
pub(super) const COMPATIBLES: &[&str] = &[
    "arm,arm11mp-scu",
    "arm,l220-cache",
    "pl310-cache",
    "arm,cci-400",
    "arm,cci-500",
    "arm,cci-550",
];

/// A block, as the manual names it.
pub(super) type Block = &'static str;

const SCU: Block = "SCU";
const BLOCKS: &[(&str, Block)] = &[
    ("arm,arm11mp-scu", SCU),
    ("arm,l220-cache", "L220"),
    ("arm,pl310-cache", "L2C-310"),
    ("brcm,bcm11351-a2-pl310-cache", "L2C-310"),
    ("arm,cci-400", "CCI-400"),
    ("arm,cci-500", "CCI-500"),
    ("arm,cci-550", "CCI-550"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    Works,
    NeedsOurOverlay,
    /// A CCI has no `pmu` child that gives its revision.
    NoPmuNode,
    Disabled,
    /// Its `reg` lies outside the `ranges` of a bus above it.
    Unreachable,
    /// Another CPU's SCU has the ARM11 MPCore's compatible.
    OtherScu,
}

type Node<'a> = FdtNode<'a, 'a>;

/// Each block in `dtb`.
pub(super) fn judge(dtb: &[u8]) -> Result<BTreeMap<Block, Verdict>> {
    let tree = Fdt::new(dtb).map_err(|error| anyhow!("{error}"))?;
    let is_arm11 = tree.find_compatible(&["arm,arm11mpcore"]).is_some();
    let mut blocks = BTreeMap::new();
    let mut paths = vec![vec![tree.find_node("/").context("it has no root")?]];
    while let Some(path) = paths.pop() {
        let node = path[path.len() - 1];
        paths.extend(node.children().map(|child| [&path[..], &[child]].concat()));

        let is_named = |name: &str| compatibles(node).any(|found| found == name);
        if let Some(&(_, block)) = BLOCKS.iter().find(|(name, _)| is_named(name)) {
            let verdict = match block {
                SCU if !is_arm11 => Verdict::OtherScu,
                _ if block.starts_with("CCI") => judge_cci(&path),
                _ => judge_device(&path),
            };
            blocks.insert(block, verdict);
        }
    }
    Ok(blocks)
}

fn judge_cci(path: &[Node<'_>]) -> Verdict {
    let is_pmu = |child: &Node<'_>| compatibles(*child).any(|name| name.contains("-pmu,r"));
    match (
        judge_device(path),
        path[path.len() - 1].children().find(is_pmu),
    ) {
        (Verdict::Works, Some(pmu)) => judge_device(&[path, &[pmu]].concat()),
        (Verdict::Works, None) => Verdict::NoPmuNode,
        (verdict, _) => verdict,
    }
}

/// `path` runs from the root to the device's node.
fn judge_device(path: &[Node<'_>]) -> Verdict {
    let is_enabled = |node: &Node<'_>| {
        let status = node.property("status").and_then(|status| status.as_str());
        matches!(status, None | Some("okay" | "ok"))
    };
    if !path.iter().all(is_enabled) {
        Verdict::Disabled
    } else if address(path).is_none() {
        Verdict::Unreachable
    } else {
        Verdict::Works
    }
}

fn compatibles<'a>(node: Node<'a>) -> impl Iterator<Item = &'a str> {
    node.compatible().into_iter().flat_map(|names| names.all())
}

fn number(cells: &[u8]) -> u128 {
    let bytes = cells.iter();
    bytes.fold(0, |sum, &byte| (sum << 8) | u128::from(byte))
}

/// The bytes that the children of the last of `path` give to an address or a size.
fn width(path: &[Node<'_>], property: &str) -> usize {
    // Linux looks upwards for a count that a bus leaves out.
    let count = path.iter().rev().find_map(|node| node.property(property));
    4 * count.map_or(1, |count| number(count.value) as usize)
}

/// Where the CPU finds the first `reg` of the last of `path`.
fn address(path: &[Node<'_>]) -> Option<u128> {
    let (node, mut buses) = path.split_last()?;
    let reg = node.property("reg")?.value;
    let mut address = number(reg.get(..width(buses, "#address-cells"))?);
    while let [above @ .., bus] = buses {
        if above.is_empty() {
            break;
        }
        let [inner, outer] = [buses, above].map(|path| width(path, "#address-cells"));
        let ranges = bus.property("ranges")?.value;
        if !ranges.is_empty() {
            let mut windows = ranges.chunks_exact(inner + outer + width(buses, "#size-cells"));
            address = windows.find_map(|window| {
                let (start, rest) = window.split_at(inner);
                let (target, size) = rest.split_at(outer);
                let offset = address.checked_sub(number(start))?;
                (offset < number(size)).then(|| number(target) + offset)
            })?;
        }
        buses = above;
    }
    Some(address)
}
