// SPDX-License-Identifier: GPL-2.0

//! Safe wrappers for what the `kernel` crate lacks. None of them knows of perf.

pub(crate) mod bindings;
pub mod cpu;
pub mod driver;
pub mod hotplug;
pub mod irq;
pub mod mmio;
pub(crate) mod mutex;
pub mod of;
pub mod power;
pub mod ratelimit;
pub mod raw_lock;
pub mod sysfs;
pub mod this_cpu;
pub mod timer;
pub mod word;
