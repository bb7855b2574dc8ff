// SPDX-License-Identifier: GPL-2.0

//! The parts of the lab, each built on first use.

pub(crate) mod debian;
pub(crate) mod debian13;
pub(crate) mod devicetree;
pub(crate) mod initramfs;
pub(crate) mod kernel;
mod modules;
mod perf;
mod programs;
mod qemu;
