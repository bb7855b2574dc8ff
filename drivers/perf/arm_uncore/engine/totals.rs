// SPDX-License-Identifier: GPL-2.0

//! Extends 32-bit counters to 64 bits.
//!
//! A wrapping counter runs free, so it loses nothing. Its wrap shows twice, as a sample below the
//! last one and as a flag, and is counted by whichever comes first. A saturating counter is zeroed
//! at every tick.

use super::{
    counter::PerCounter,
    Counter,
    CounterSet,
    Hardware,
    Overflow, //
};

/// Lost events that the user has not been told of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Losses {
    /// The counters that were found stuck at their maximum.
    pub saturated: CounterSet,
    /// Counters that were meant to wrap turned out to saturate, and are now treated so.
    pub never_wraps: bool,
}

#[derive(Clone, Copy, Default)]
struct Total {
    /// The total for a register value of zero. Only a wrap or a write moves it.
    base: u64,
    /// The register's value at the last sample.
    register: u32,
}

impl Total {
    #[inline(always)]
    fn events(&self) -> u64 {
        self.base.wrapping_add(self.register.into())
    }

    /// The register has counted up to `value`.
    #[inline]
    fn advance(&mut self, value: u32) {
        if value < self.register {
            self.base = self.base.wrapping_add(1 << u32::BITS);
        }
        self.register = value;
    }

    /// The register has been set to `value`.
    #[inline]
    fn rebase(&mut self, value: u32) {
        self.base = self.events().wrapping_sub(value.into());
        self.register = value;
    }
}

pub(super) struct Totals {
    totals: PerCounter<Total>,
    overflow: Overflow,
    /// No source confirms that the SCU wraps, so the first overflow is checked.
    seen_to_wrap: bool,
    /// The counters whose overflow is in their total, and whose flag is still to be cleared.
    pub(super) accounted: CounterSet,
    pub(super) saturations: u32,
    pub(super) losses: Losses,
}

impl Totals {
    pub(super) fn new(overflow: Overflow) -> Self {
        Self {
            totals: PerCounter::default(),
            overflow,
            seen_to_wrap: false,
            accounted: CounterSet::EMPTY,
            saturations: 0,
            losses: Losses::default(),
        }
    }

    #[inline]
    pub(super) fn get(&self, counter: Counter) -> u64 {
        self.totals[counter].events()
    }

    pub(super) fn wraps(&self) -> bool {
        self.overflow == Overflow::Wraps
    }

    /// Carries on from the values that a reset has left in `counters`.
    pub(super) fn rebase(&mut self, hw: &dyn Hardware, counters: CounterSet) {
        self.accounted = CounterSet::EMPTY;
        for counter in counters {
            self.totals[counter].rebase(hw.read(counter));
        }
    }

    /// Returns a total, which is up to date unless its counter has gone all the way round.
    #[inline(always)]
    pub(super) fn sample(&mut self, hw: &mut dyn Hardware, counter: Counter) -> u64 {
        let value = hw.read(counter);

        // One comparison finds both a wrap and a counter at its maximum.
        if value.wrapping_add(1) <= self.totals[counter].register {
            return self.sample_near_overflow(hw, counter, value);
        }
        self.totals[counter].register = value;
        self.get(counter)
    }

    /// Samples the `live` counters, and gives every counter its whole range to run in.
    pub(super) fn sweep(&mut self, hw: &mut dyn Hardware, all: CounterSet, live: CounterSet) {
        if self.wraps() {
            for counter in live {
                self.sample(hw, counter);
            }
        }

        // Not `else`: a sample may have found that they do not wrap after all.
        if !self.wraps() {
            for counter in all {
                if live.contains(counter) || self.totals[counter].register != 0 {
                    self.drain(hw, counter);
                }
            }
        }
    }

    /// Counts the overflows that `flagged` report, unless a sample already has.
    pub(super) fn fold(&mut self, hw: &mut dyn Hardware, flagged: CounterSet) {
        for counter in flagged - self.accounted {
            if self.wraps() && !self.seen_to_wrap {
                self.check_wrap(hw, counter);
            }

            if self.wraps() {
                // The counter has reached zero. How far it is past that, the next sample tells.
                self.totals[counter].advance(u32::MAX);
                self.totals[counter].advance(0);
                self.accounted |= counter;
            } else {
                self.drain(hw, counter);
            }
        }
    }

    #[cold]
    fn sample_near_overflow(&mut self, hw: &mut dyn Hardware, counter: Counter, value: u32) -> u64 {
        self.totals[counter].advance(value);

        if value != u32::MAX {
            self.accounted |= counter;
        } else if !self.wraps() {
            self.drain(hw, counter);
        } else if !self.seen_to_wrap {
            let flagged = hw.overflowed(counter.into());
            self.fold(hw, flagged);
        }
        self.get(counter)
    }

    fn check_wrap(&mut self, hw: &dyn Hardware, overflowed: Counter) {
        if hw.read(overflowed) == u32::MAX {
            self.overflow = Overflow::Saturates;
            self.losses.never_wraps = true;
        } else {
            self.seen_to_wrap = true;
        }
    }

    fn drain(&mut self, hw: &mut dyn Hardware, counter: Counter) {
        let value = hw.take(counter);
        self.totals[counter].advance(value);
        self.totals[counter].rebase(0);

        if value == u32::MAX {
            self.record_saturation(counter);
        }
    }

    #[cold]
    #[inline(never)]
    fn record_saturation(&mut self, counter: Counter) {
        self.accounted |= counter;
        self.losses.saturated |= counter;
        self.saturations = self.saturations.saturating_add(1);
    }
}
