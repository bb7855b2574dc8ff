// SPDX-License-Identifier: GPL-2.0

//! The order in which running differences need their counters sampled.
//!
//! What is subtracted goes last. The skew then makes a difference too low, which the next read puts
//! right. One that was too high could not be taken back.

use super::{
    counter::{
        PerCounter,
        Users, //
    },
    Counter,
    CounterSet, //
};

#[derive(Default)]
pub(super) struct Differences {
    running: u32,
    /// For each counter, those that it is subtracted from.
    minuends: PerCounter<Users>,
}

impl Differences {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.running == 0
    }

    #[inline]
    pub(super) fn add(&mut self, plus: Counter, minus: Counter) {
        self.running = self.running.wrapping_add(1);
        self.minuends[minus].add(plus);
    }

    #[inline]
    pub(super) fn remove(&mut self, plus: Counter, minus: Counter) {
        self.running = self.running.wrapping_sub(1);
        self.minuends[minus].remove(plus);
    }

    /// Returns which of `pending` to sample next. If they are subtracted in a circle, any will do.
    #[inline]
    pub(super) fn next(&self, pending: CounterSet) -> Option<Counter> {
        let is_free = |&counter: &Counter| (self.minuends[counter].counters() & pending).is_empty();

        pending.into_iter().find(is_free).or(pending.first())
    }
}
