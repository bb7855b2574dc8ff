// SPDX-License-Identifier: GPL-2.0

//! Joins the engine to the kernel: perf's requests, the timer, the interrupts and sysfs.

#![forbid(unsafe_code)]

mod block;
mod files;
mod lines;
mod operations;
mod origins;

pub use self::files::Flag;
pub(crate) use self::{
    block::Block,
    files::add_files,
    operations::Uncore, //
};
