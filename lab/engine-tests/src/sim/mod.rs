// SPDX-License-Identifier: GPL-2.0

//! A machine for the engine to run on, and an oracle that checks every count.
//!
//! Time is in cycles of the block's fastest rate, and traffic is a function of time alone. The true
//! counts therefore owe nothing to the engine or to the counters.

mod block;
mod board;
mod machine;
mod oracle;
pub(crate) mod scenario;
mod step;

pub(crate) use self::{
    block::{Block, Kind, CYCLES, LAP},
    board::Board,
    machine::{Machine, Setup},
    oracle::{offered, Spec, ROUND},
    step::{Power, Step},
};
