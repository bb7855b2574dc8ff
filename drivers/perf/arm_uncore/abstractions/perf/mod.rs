// SPDX-License-Identifier: GPL-2.0

//! A safe `struct pmu`, for counters that belong to the whole system and to no CPU.
//!
//! Such a PMU has one owner CPU, on which all its events run. It cannot sample or follow a task.
//! This module enforces that, publishes `cpumask`, and moves everything when the owner goes
//! offline. A driver implements [`Operations`], and keeps a [`Registration`].
//!
//! C header: [`include/linux/perf_event.h`](srctree/include/linux/perf_event.h)

mod copies;
mod event;
mod operations;
mod owner;
mod pmu;
mod registration;
mod request;
mod workarounds;

pub use self::{
    event::Batch,
    operations::Operations,
    owner::Session,
    registration::{
        name_is_taken,
        Registration,
        Setup, //
    },
    request::Request, //
};
