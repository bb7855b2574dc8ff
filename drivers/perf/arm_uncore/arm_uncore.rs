// SPDX-License-Identifier: GPL-2.0

//! The library behind the drivers for Arm's uncore counters.
//!
//! A driver is a register map, an event table and the short methods of [`engine::Hardware`] and
//! [`platform::Driver`]. Everything else is here, once.
//!
//! `Documentation/driver-api/arm-uncore.rst` describes the design.

pub mod abstractions;
mod driver;
pub mod engine;

pub use self::{
    abstractions::mmio::Registers,
    driver::platform, //
};
use kernel::prelude::*;

struct Library;

impl kernel::Module for Library {
    fn init(_module: &'static ThisModule) -> Result<Self> {
        Ok(Self)
    }
}

module! {
    type: Library,
    name: "arm_uncore",
    description: "Library for Arm uncore PMU drivers",
    license: "GPL v2",
}
