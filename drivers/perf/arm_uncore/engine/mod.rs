// SPDX-License-Identifier: GPL-2.0

//! Turns a few 32-bit counters into exact 64-bit totals for any number of events.
//!
//! A [`Model`] parses an event's config into a [`Demand`]. The [`Schedule`] gives the demand a
//! [`Claim`] on counters. The [`Bank`] makes the [`Hardware`] follow the schedule, and keeps a
//! total for each counter. The event's [`Tally`] takes its share of those totals.
//!
//! Nothing here imports from `kernel`, so the same files are tested on the host.

#![forbid(unsafe_code)]

mod bank;
mod counter;
mod differences;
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
    tally::Tally,
    totals::Losses,
    wiring::{
        Health,
        Line,
        Response,
        Wiring, //
    }, //
};
