// SPDX-License-Identifier: GPL-2.0

//! What a PMU's driver does.

use super::{
    event::Batch,
    request::Request, //
};
use kernel::prelude::*;

/// A PMU's driver.
///
/// The functions that take [`Self::State`] run under its lock, on any CPU. Tracing code can get
/// there while it holds any other lock, the scheduler's included.
pub trait Operations: Send + Sync + 'static {
    /// What the PMU's lock guards.
    type State: Send;

    /// What the driver keeps for each event, under the same lock.
    type Event: Send;

    /// Accepts or refuses a new event. May sleep.
    fn open(&self, request: &Request<'_>) -> Result<Self::Event>;

    /// Finds room for an event. If there is none, the core makes the events take turns.
    fn add(state: &mut Self::State, event: &mut Self::Event) -> bool;

    /// Gives up an event's room, and returns what [`Self::read`] would.
    fn remove(state: &mut Self::State, event: &mut Self::Event) -> u64;

    /// Ends a run of calls of [`Self::add`] and [`Self::remove`].
    fn commit(state: &mut Self::State, batch: Batch<'_, Self::Event>);

    /// Returns what an event has gained since the last call that said so.
    fn read(state: &mut Self::State, event: &mut Self::Event) -> u64;
}
