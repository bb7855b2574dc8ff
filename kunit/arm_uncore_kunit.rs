// SPDX-License-Identifier: GPL-2.0

//! KUnit tests of the SCU, L2 and CCI drivers.
//!
//! The drivers' own register code runs under the engine, on models of the blocks. No hardware is
//! touched. Every test also fails if an access breaks a rule of the hardware.

#![deny(unsafe_code)]

mod bus;
mod cci;
mod checks;
mod chip;
mod l2c;
mod lock;
#[cfg_attr(arm_uncore_external, path = "../lab/models/src/registers/mod.rs")]
pub mod models;
mod rig;
mod scu;

/// The files of each driver that deal with its registers.
#[cfg_attr(arm_uncore_external, path = "../drivers/perf")]
#[cfg_attr(not(arm_uncore_external), path = "..")]
#[rustfmt::skip]
mod drivers {
    pub(crate) mod arm_scu_pmu {
        pub(crate) mod events;
        mod regs;
        pub(crate) mod scu;
    }

    pub(crate) mod arm_l2c_pmu {
        mod events;
        pub(crate) mod l2c;
        mod regs;
    }

    #[expect(dead_code, reason = "only probe deals with clusters")]
    pub(crate) mod arm_cci_pmu {
        pub(crate) mod cci;
        mod events;
        pub(crate) mod regs;
    }
}

use kernel::prelude::*;

module! {
    type: Tests,
    name: "arm_uncore_kunit",
    description: "KUnit tests for the Arm uncore PMU drivers",
    license: "GPL v2",
}

struct Tests;

impl kernel::Module for Tests {
    fn init(_module: &'static ThisModule) -> Result<Self> {
        Ok(Self)
    }
}
