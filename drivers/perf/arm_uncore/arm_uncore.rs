// SPDX-License-Identifier: GPL-2.0

//! The library behind the drivers for Arm's uncore counters.
//!
//! A driver is a register map, an event table and the short methods of [`engine::Hardware`] and
//! [`platform::Driver`]. Everything else is here, once.
//!
//! `Documentation/driver-api/arm-uncore.rst` describes the design.

pub mod engine;
pub mod perf;
pub mod platform;
mod pmu;
pub mod sys;

pub use self::{
    pmu::Flag,
    sys::mmio::Registers, //
};
use kernel::prelude::*;
use perf::Library;

module! {
    type: Library,
    name: "arm_uncore",
    description: "Library for Arm uncore PMU drivers",
    license: "GPL v2",
}
