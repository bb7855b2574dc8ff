// SPDX-License-Identifier: GPL-2.0

//! Turns a few 32-bit counters into exact 64-bit totals for any number of events.
//!
//! A [`Model`] parses an event's config into a [`Demand`], and the event gets a [`Tally`]. The
//! [`Bank`] finds it counters in a [`Schedule`], makes the [`Hardware`] follow, and keeps a total
//! for each counter. The tally remembers how much of those totals the event has had.
//!
//! Nothing here imports from `kernel`, so the same files are tested on the host.

#![forbid(unsafe_code)]

mod bank;
mod counter;
mod hardware;
mod schedule;
pub mod table;
mod tally;
mod totals;
mod wiring;

pub use self::{
    bank::Bank,
    counter::{
        Code,
        Counter,
        CounterSet, //
    },
    hardware::{
        Boxed,
        Hardware,
        Layout,
        Lines,
        Overflow, //
    },
    schedule::{
        Claim,
        Demand,
        Schedule, //
    },
    table::Model,
    tally::{
        Batch,
        Tally, //
    },
    totals::Losses,
    wiring::{
        Health,
        Line,
        LineSet,
        Response,
        Wiring, //
    }, //
};
