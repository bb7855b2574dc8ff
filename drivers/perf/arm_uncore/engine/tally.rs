// SPDX-License-Identifier: GPL-2.0

//! An event's share of the counters' totals.

use super::{
    Claim,
    Demand, //
};

/// What the [`Bank`](super::Bank) keeps for one event.
pub struct Tally {
    pub(super) demand: Demand,
    /// Whether the event is exempt from taking turns.
    pub(super) pinned: bool,
    pub(super) claim: Option<Claim>,
    /// Whether it has been removed, and keeps `claim` only until the commit.
    pub(super) leaving: bool,
    /// How many commits there had been when it got `claim`.
    pub(super) since: u64,
    /// The value of `claim` up to which everything has been handed out.
    pub(super) mark: u64,
}

impl Tally {
    /// Creates the tally of an event that is not counting.
    pub fn new(demand: Demand, pinned: bool) -> Self {
        Self {
            demand,
            pinned,
            claim: None,
            leaving: false,
            since: 0,
            mark: 0,
        }
    }

    /// Returns whether `value` is below the mark. Totals wrap, so only their distance tells.
    #[inline]
    pub(super) fn is_past(&self, value: u64) -> bool {
        (value.wrapping_sub(self.mark) as i64) < 0
    }

    /// Hands out everything up to `value`.
    #[inline]
    pub(super) fn advance(&mut self, value: u64) -> u64 {
        value.wrapping_sub(core::mem::replace(&mut self.mark, value))
    }
}

/// The events that have been removed since the last commit.
pub trait Batch {
    /// Calls `f` for each event, and adds what it returns to that event's count.
    fn for_each(self, f: impl FnMut(&mut Tally) -> u64);
}
