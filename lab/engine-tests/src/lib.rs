// SPDX-License-Identifier: GPL-2.0

//! Tests the kernel modules' own engine on the host.
//!
//! The cases are the same in every run. `PROPTEST_CASES=100000` runs more of them, and
//! `PROPTEST_RNG_SEED=1` others.

#![cfg(test)]

mod sim;
mod tests;

use catalog::engine;
