// SPDX-License-Identifier: GPL-2.0

//! The simulated caches, through which programs cause events.

use super::{device, Lab};
use crate::{
    control,
    models::caches::{line_bytes, Flow, UNITS},
};

/// Empties the caches and zeroes their counts. From now on every access goes through them.
///
/// A test in real time must ask for the programs' traffic, which keeps the CPUs on one thread.
pub fn start() {
    device::write(control::CACHES, 1);
}

/// Ends the programs' traffic. The counts stay.
pub fn stop() {
    device::write(control::CACHES, 0);
}

/// How often `flow` has happened to one CPU or, on a CCI, to one cluster.
pub fn count_on(unit: usize, flow: Flow) -> u64 {
    let request = flow as u32 | ((unit as u32) << 8);
    let count = device::ask(control::FLOW, request, 0, 0);
    count.expect("there is no such unit")
}

/// The same, for the whole board.
pub fn count(flow: Flow) -> u64 {
    (0..UNITS).map(|unit| count_on(unit, flow)).sum()
}

/// The bytes in the lines of [`count_on`].
pub fn bytes_on(lab: &Lab, unit: usize, flow: Flow) -> u64 {
    count_on(unit, flow) * line_bytes(lab.board.blocks[0].part)
}

/// The same, for the whole board.
pub fn bytes(lab: &Lab, flow: Flow) -> u64 {
    (0..UNITS).map(|unit| bytes_on(lab, unit, flow)).sum()
}
