// SPDX-License-Identifier: GPL-2.0

//! Right counts under any wiring and any fault.

/// A [`test!`](crate::test) that needs a driver which has learnt nothing yet, and so a module.
macro_rules! fault {
    ($($arguments:tt)*) => {
        $crate::test!($($arguments)*, modular: true)
    };
}

pub(super) mod access;
pub(super) mod cpu_lists;
pub(super) mod devicetrees;
pub(super) mod freezes;
pub(super) mod hotplug;
pub(super) mod lifetime;
pub(super) mod lines;
pub(super) mod memory;
pub(super) mod power;
pub(super) mod races;
pub(super) mod stress;
pub(super) mod switches;
pub(super) mod totals;
pub(super) mod wiring;

mod block;
mod machine;
mod random;

use crate::{
    boards::{
        faults::{CCI400_SOLO, CCI550_SOLO, L2C_SOLO, SCU_QUAD, SCU_SOLO},
        CCI400_R0, VEXPRESS_A9, VIRT,
    },
    plan::Board,
};

/// Each driver, and each architecture.
const EVERY_DRIVER: &[&Board] = &[&SCU_SOLO, &L2C_SOLO, &CCI400_SOLO, &VIRT];

/// The same, with several CPUs.
const SMP: &[&Board] = &[&SCU_QUAD, &VEXPRESS_A9, &CCI400_R0, &VIRT];

/// Those of them whose owner can go offline. The L2's is CPU 0, which 32-bit boards cannot lose.
const MOVABLE: &[&Board] = &[&SCU_QUAD, &CCI400_R0, &VIRT];

/// Each driver whose counters wrap.
const WRAPPING: &[&Board] = &[&SCU_SOLO, &CCI400_SOLO, &VIRT];

/// Each driver, and a CCI-5xx too, for the tests in which its way of writing a counter matters.
const EVERY_DESIGN: &[&Board] = &[&SCU_SOLO, &L2C_SOLO, &CCI400_SOLO, &CCI550_SOLO, &VIRT];
