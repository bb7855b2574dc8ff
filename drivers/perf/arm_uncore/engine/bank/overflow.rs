// SPDX-License-Identifier: GPL-2.0

//! Keeps up with overflows, from the timer and from interrupts.

use super::{
    power::Registers,
    Bank, //
};
use crate::engine::{
    CounterSet,
    Hardware,
    Line,
    Losses,
    Response, //
};

impl<H: Hardware> Bank<H> {
    /// Returns whether [`Self::tick`] has work.
    #[inline]
    pub fn needs_ticks(&self) -> bool {
        !(self.live | self.totals.accounted).is_empty()
    }

    /// Returns whether a tick that came at once would take a waiting flag for a missed interrupt.
    #[inline]
    pub fn awaits_interrupt(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Samples every counter before it can run out of range, and looks for missed interrupts.
    pub fn tick(&mut self) {
        self.trust_registers();
        self.totals.sweep(&mut self.hw, self.all, self.live);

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
        // With nothing live, the block may be closed or without power.
        if !self.live.is_empty() || self.registers == Registers::Intact {
            self.trust_registers();
            // Sampling first makes a wrap that comes after the flags are read show in the value.
            self.sample(self.live);
            self.fold(self.started);
        }
    }

    /// Makes exact the totals of `counters`, which have just been sampled and are changing hands.
    ///
    /// After a freeze, perf can rotate its events before anything shows that a tick is overdue. A
    /// lap that was found later would go to the wrong event.
    #[inline]
    pub(super) fn find_hidden_laps(&mut self, counters: CounterSet) {
        if self.totals.wraps() {
            let lapped = self.fold(counters - self.totals.accounted);
            self.sample(lapped & self.live);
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

    /// Returns whether [`Self::take_losses`] or the wiring has anything to tell.
    #[inline]
    pub fn has_news(&self) -> bool {
        self.totals.losses != Losses::default() || self.wiring.has_missed()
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

        self.totals.fold(&mut self.hw, flagged);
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
