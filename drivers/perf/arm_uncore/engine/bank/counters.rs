// SPDX-License-Identifier: GPL-2.0

//! Starts, stops and samples counters, and writes only what differs from the hardware's state.

use super::{
    power::Registers,
    Bank, //
};
use crate::engine::{
    Boxed,
    Counter,
    CounterSet, //
};

impl<H: Boxed> Bank<H> {
    /// Makes `counter` count its code in the schedule: at once, or else when the block runs.
    #[inline(always)]
    pub(super) fn prepare(&mut self, counter: Counter) {
        if !self.started.contains(counter) || self.codes[counter] != self.schedule.codes[counter] {
            self.program(counter);
        }
    }

    fn program(&mut self, counter: Counter) {
        let runs = !self.live.is_empty();

        self.stop(self.live & counter);
        self.find_hidden_laps(self.started & counter);
        self.codes[counter] = self.schedule.codes[counter];
        self.programmed |= counter;
        self.start(counter.into());
        if runs {
            self.live |= counter;
        }
    }

    /// Makes `wanted`, if any, the counters that count. If none did, they start together.
    #[inline]
    pub(super) fn follow(&mut self, wanted: CounterSet) {
        let runs = !self.live.is_empty();
        if wanted.is_empty() {
            return;
        }

        if self.started != wanted {
            self.stop(self.started - wanted);
            // The registers may have been reset since `prepare`.
            self.start(wanted - self.started);
        }
        self.live = wanted;
        if !runs {
            self.run();
        }
    }

    /// Stops every counter at the same instant. They stay started, so one write runs them again.
    #[inline]
    pub(super) fn halt(&mut self) {
        let live = core::mem::take(&mut self.live);

        if !live.is_empty() {
            self.hw.set_running(false);
            self.sample(live);
        }
    }

    #[inline]
    pub(super) fn run(&mut self) {
        if self.registers != Registers::Suspended {
            self.hw.set_running(true);
        }
    }

    pub(super) fn start(&mut self, counters: CounterSet) {
        for counter in counters {
            match self.started.contains(counter) {
                true => self.hw.switch(counter, self.codes[counter]),
                false => self.hw.start(counter, self.codes[counter]),
            }
        }
        self.started |= counters;
    }

    fn stop(&mut self, counters: CounterSet) {
        counters.for_each(|counter| self.hw.stop(counter));
        self.sample(self.live & counters);
        self.started -= counters;
        self.live -= counters;
        self.find_hidden_laps(counters);
    }

    #[inline]
    pub(super) fn sample(&mut self, counters: CounterSet) {
        for counter in counters {
            self.totals.sample(&mut *self.hw, counter);
        }
    }

    /// Returns the total of `counter`. One that is not live was sampled when it stopped.
    #[inline(always)]
    pub(super) fn total(&mut self, counter: Counter) -> u64 {
        match self.live.contains(counter) {
            true => self.totals.sample(&mut *self.hw, counter),
            false => self.totals.get(counter),
        }
    }
}
