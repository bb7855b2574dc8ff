// SPDX-License-Identifier: GPL-2.0

//! Tests the kernel modules' own engine and event tables on the host.
//!
//! The cases are the same in every run. `PROPTEST_CASES=100000` runs more of them, and
//! `PROPTEST_RNG_SEED=1` others.

// The drivers' tables import the engine by its module's name.
extern crate self as arm_uncore;

#[path = "../../../drivers/perf/arm_uncore/engine/mod.rs"]
pub mod engine;

#[cfg(test)]
mod sim;
#[cfg(test)]
mod tests;
