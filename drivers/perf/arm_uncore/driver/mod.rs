// SPDX-License-Identifier: GPL-2.0

//! Makes one block a platform driver: joins the engine to perf, a timer, interrupts and sysfs.

#![forbid(unsafe_code)]

mod block;
mod files;
mod lines;
mod operations;
pub mod platform;
mod session;
