// SPDX-License-Identifier: GPL-2.0

//! Drives a block's counters.

mod commit;
mod overflow;
mod power;
mod reading;

use self::power::Registers;
use super::{
    counter::PerCounter,
    differences::Differences,
    totals::Totals,
    Code,
    Counter,
    CounterSet,
    Hardware,
    Wiring, //
};

/// A block's counters and their totals.
///
/// For exact totals, call [`Self::tick`] every [`Layout::tick_ms`](super::Layout::tick_ms) while
/// [`Self::needs_ticks`]. For wrapping counters it is also enough to call [`Self::interrupt`] for
/// each overflow, and [`Self::catch_up`] before anything else while a tick is overdue.
pub struct Bank<H> {
    hw: H,
    registers: Registers,
    all: CounterSet,
    /// The counters that count for an event. The block runs if there are any.
    live: CounterSet,
    /// The counters that are started: `live` while the block runs, and what was live last while it
    /// does not, so that running the same events again takes one write.
    started: CounterSet,
    /// The counters whose interrupt has a handler.
    heard: CounterSet,
    /// The counters whose flag was already waiting at the last tick.
    waiting: CounterSet,
    /// The counters that the current read of a group has yet to sample.
    unsampled: CounterSet,
    codes: PerCounter<Code>,
    totals: Totals,
    pub(super) differences: Differences,
    /// What is known of the interrupts.
    pub wiring: Wiring,
}

impl<H: Hardware> Bank<H> {
    /// Takes over a block in whatever state it was left.
    pub fn new(hw: H) -> Self {
        let layout = hw.layout();
        let mut bank = Self {
            hw,
            registers: Registers::Unknown,
            all: layout.counters,
            live: CounterSet::EMPTY,
            started: CounterSet::EMPTY,
            heard: CounterSet::EMPTY,
            waiting: CounterSet::EMPTY,
            unsampled: CounterSet::EMPTY,
            codes: PerCounter::filled(Code::NONE),
            totals: Totals::new(layout.overflow),
            differences: Differences::default(),
            wiring: Wiring::default(),
        };

        bank.close();
        bank
    }

    /// Returns the block.
    pub fn hardware(&self) -> &H {
        &self.hw
    }

    /// Prepares for the first event. The interrupts of `heard` are about to get a handler.
    pub fn open(&mut self, heard: CounterSet) {
        self.heard = heard;
        self.restore();
    }

    /// Leaves the block at rest, once no event is left.
    pub fn close(&mut self) {
        self.hw.reset(|_| 0);
        self.heard = CounterSet::EMPTY;
        self.totals.accounted = CounterSet::EMPTY;
        self.registers = Registers::Unknown;
    }

    #[inline(always)]
    fn sample(&mut self, counters: impl Iterator<Item = Counter>) {
        for counter in counters {
            self.totals.sample(&mut self.hw, counter);
        }
    }
}
