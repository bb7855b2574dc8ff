// SPDX-License-Identifier: GPL-2.0

//! Drives a block's counters.

mod counters;
mod events;
mod overflow;
mod power;

use self::power::Registers;
use super::{
    counter::PerCounter,
    totals::Totals,
    Boxed,
    Code,
    CounterSet,
    Hardware,
    Schedule,
    Wiring, //
};

/// A block's counters and their totals.
///
/// For exact totals, call [`Self::tick`] every [`Layout::tick_ms`](super::Layout::tick_ms) while
/// it is open. For wrapping counters it is also enough to call [`Self::interrupt`] for each
/// overflow, and [`Self::catch_up`] before anything else while a tick is overdue.
pub struct Bank<H> {
    hw: H,
    registers: Registers,
    all: CounterSet,
    /// The counters that count for an event. The block runs if there are any.
    live: CounterSet,
    /// The counters that count once the block runs: `live`, or else what was live last.
    started: CounterSet,
    /// The counters whose interrupt has a handler.
    heard: CounterSet,
    /// The counters whose flag was already waiting at the last tick.
    waiting: CounterSet,
    /// The counters that have been given a code since the last commit.
    programmed: CounterSet,
    /// The counters whose flags have been searched for a hidden lap since then.
    inspected: CounterSet,
    /// The counters that differences subtract.
    subtracted: CounterSet,
    /// Whether events are taking turns.
    multiplexing: bool,
    /// How many running events are pinned.
    pinned: u32,
    commits: u64,
    /// How many there had been when an event last did not fit, or else `u64::MAX`.
    refused: u64,
    schedule: Schedule,
    codes: PerCounter<Code>,
    totals: Totals,
    /// What is known of the interrupts.
    pub wiring: Wiring,
}

impl<H: Boxed> Bank<H> {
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
            programmed: CounterSet::EMPTY,
            inspected: CounterSet::EMPTY,
            subtracted: CounterSet::EMPTY,
            multiplexing: false,
            pinned: 0,
            commits: 0,
            refused: u64::MAX,
            schedule: Schedule::new(&layout),
            codes: PerCounter::filled(Code::NONE),
            totals: Totals::new(layout.overflow),
            wiring: Wiring::default(),
        };

        bank.close();
        bank
    }

    /// Returns the block.
    pub fn hardware(&self) -> &dyn Hardware {
        &*self.hw
    }

    /// Prepares for the first event. The interrupts of `heard` have a handler.
    pub fn open(&mut self, heard: CounterSet) {
        self.heard = heard;
        self.restore();
    }

    /// Leaves the block at rest, once no event is left.
    pub fn close(&mut self) {
        self.hw.reset(&|_| 0);
        self.heard = CounterSet::EMPTY;
        self.totals.accounted = CounterSet::EMPTY;
        self.registers = Registers::Unknown;
    }
}
