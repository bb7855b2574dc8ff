// SPDX-License-Identifier: GPL-2.0

//! Keeps up with overflows, from the timer and from interrupts.

use super::Bank;
use crate::engine::{
    Boxed,
    CounterSet,
    Line,
    Losses,
    Response, //
};

impl<H: Boxed> Bank<H> {
    /// Samples every counter before it can run out of range, and looks for missed interrupts.
    pub fn tick(&mut self) {
        if self.is_dormant() {
            return;
        }

        self.trust_registers();
        self.totals.sweep(&mut *self.hw, self.all, self.live);

        let overdue = self.waiting & self.totals.accounted;
        if !overdue.is_empty() {
            for counter in self.hw.overflowed(overdue) & self.heard {
                self.wiring.miss(counter);
            }
            self.acknowledge(overdue);
        }
        self.waiting = self.totals.accounted;
    }

    /// Counts any overflow that is still waiting for its handler.
    ///
    /// Once a tick is overdue, a sample alone cannot tell a whole lap from none.
    #[cold]
    pub fn catch_up(&mut self) {
        if !self.is_dormant() {
            self.trust_registers();
            // Sampling first makes a wrap that comes after the flags are read show in the value.
            self.sample(self.live);
            self.fold(self.started);
        }
    }

    /// Counts any lap of `counters`, which are changing hands.
    ///
    /// After a freeze, perf can rotate its events before anything shows that a tick is overdue. A
    /// lap that was found later would go to the wrong event.
    #[inline]
    pub(super) fn find_hidden_laps(&mut self, counters: CounterSet) {
        if !counters.is_empty() && self.totals.wraps() {
            self.fold(counters - self.totals.accounted - self.inspected);
            self.inspected |= counters;
        }
    }

    /// Handles an interrupt on `line`.
    pub fn interrupt(&mut self, line: Line) -> Response {
        self.trust_registers();

        // The flags alone decide what is counted. The line only says which to read first.
        // Saturating counters may share a flag, so they are all looked at.
        let proven = match self.totals.wraps() {
            true => self.wiring.proven_on(line, self.all),
            false => CounterSet::EMPTY,
        };
        let mut served = self.fold(proven);

        if served.is_empty() {
            let flagged = self.fold(self.all - proven);

            // A flag that the counters share does not say whose it is, but their values did.
            let culprit = self.wiring.attribute(line, flagged & self.totals.accounted);
            served = culprit.map_or(flagged, CounterSet::from);
        }

        if !served.is_empty() {
            self.acknowledge(served);
        }
        self.wiring.fired(line, !served.is_empty())
    }

    /// Returns how often a counter has saturated.
    pub fn saturations(&self) -> u32 {
        self.totals.saturations
    }

    /// Returns what has been lost since the last call.
    pub fn take_losses(&mut self) -> Losses {
        core::mem::take(&mut self.totals.losses)
    }

    /// Counts the overflows among `counters`, and returns the flags that are set.
    fn fold(&mut self, counters: CounterSet) -> CounterSet {
        if counters.is_empty() {
            return counters;
        }

        let flagged = self.hw.overflowed(counters);
        // A counter that stopped with a lap unseen has no next sample before its next event starts.
        let stopped = flagged - self.totals.accounted - self.live;

        self.totals.fold(&mut *self.hw, flagged);
        if self.totals.wraps() {
            self.sample(stopped);
        }
        flagged
    }

    fn acknowledge(&mut self, counters: CounterSet) {
        self.hw.acknowledge(counters);
        self.totals.accounted -= counters;
        self.waiting -= counters;
    }
}
