// SPDX-License-Identifier: GPL-2.0

//! Safe wrappers for what the `kernel` crate lacks, and the library's only `unsafe` code.
//!
//! None of them knows of the engine or of a driver, so each could move to `rust/kernel/`.

mod bindings;
pub mod cpu;
pub mod driver;
pub mod hotplug;
pub mod irq;
pub mod jiffies;
pub mod lease;
pub mod mmio;
pub mod of;
pub mod perf;
pub mod power;
pub mod ratelimit;
pub mod raw_lock;
pub mod sysfs;
