// SPDX-License-Identifier: GPL-2.0

//! From a user's names to figures, for both `stat` and `top`.
//!
//! Names select gauges, a plan puts the gauges' events in groups, and a sampler reads those.

mod gauge;
pub(crate) mod group;
mod names;
mod packing;
mod plan;
mod sampler;
mod select;

pub(crate) use self::{
    gauge::{Figure, Gauge},
    group::Reading,
    plan::Plan,
    sampler::Sampler,
    select::select,
};
