// SPDX-License-Identifier: GPL-2.0

//! What the engine needs from a driver.

use super::{
    Code,
    Counter,
    CounterSet, //
};
use core::ops::DerefMut;

/// What a counter does after `u32::MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    /// It goes on from zero.
    Wraps,
    /// It stays there, and later events are lost.
    Saturates,
}

/// How a devicetree lists a block's overflow interrupts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lines {
    /// Interrupt `n` belongs to counter `n`.
    PerCounter,
    /// The first interrupt serves every counter.
    Shared,
}

/// The ways in which blocks differ.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The counters that exist.
    pub counters: CounterSet,
    /// If set, counter 0 counts this code and no other.
    pub fixed: Option<Code>,
    /// What the counters do at their maximum.
    pub overflow: Overflow,
    /// How their interrupts are listed.
    pub lines: Lines,
    /// Millions of events a second that no part of this kind exceeds.
    pub fastest_mhz: u32,
}

impl Layout {
    /// How late a tick may be with no harm to any total.
    pub const TICK_SLACK_MS: u32 = 500;

    /// Returns the longest time between ticks in which no counter can go all the way round.
    pub const fn tick_ms(&self) -> u32 {
        u32::MAX / (self.fastest_mhz * 1000) - Self::TICK_SLACK_MS
    }
}

/// The registers of a block of 32-bit counters.
///
/// A counter counts while it is started and the block is running. The engine remembers both, and
/// calls only for a change. Every call is made with interrupts off, and must not sleep.
pub trait Hardware: Send + 'static {
    /// Describes the block.
    fn layout(&self) -> Layout;

    /// Brings the block from any state to rest: not running, every counter stopped, no overflow
    /// pending, interrupts masked.
    ///
    /// A wrapping counter gets the value `preload(counter)`, and a saturating one zero.
    fn reset(&mut self, preload: &dyn Fn(Counter) -> u32);

    /// Sets the enable that all counters share.
    fn set_running(&mut self, running: bool);

    /// Reads that enable back. A block that lost power reads `false`.
    fn is_running(&self) -> bool;

    /// Makes a stopped counter count `code`, keeping its value.
    fn start(&mut self, counter: Counter, code: Code);

    /// Makes a started counter count `code` instead. The block is not running.
    fn switch(&mut self, counter: Counter, code: Code) {
        self.start(counter, code);
    }

    /// Stops a counter, keeping its value.
    fn stop(&mut self, counter: Counter);

    /// Reads a counter.
    fn read(&self, counter: Counter) -> u32;

    /// Reads a counter and zeroes it. Events between the two are lost, so do nothing else there.
    fn take(&mut self, counter: Counter) -> u32;

    /// Returns those of `counters` whose overflow flag is set. A shared flag stands for them all.
    fn overflowed(&self, counters: CounterSet) -> CounterSet;

    /// Clears the overflow flags of `counters`.
    fn acknowledge(&mut self, counters: CounterSet);

    /// Returns whether the driver may use the block's interrupts at present.
    fn may_interrupt(&self) -> bool {
        true
    }

    /// Unmasks the interrupts of `counters` and masks the rest, if the block has a mask.
    fn unmask(&mut self, _counters: CounterSet) {}

    /// Returns the name and value of bit number `index` of those that help to explain a count. Each
    /// is a file in `health/`.
    fn flag(&self, _index: usize) -> Option<(&'static str, bool)> {
        None
    }
}

/// Any box of [`Hardware`]. The engine does not know the block's type, so it is compiled only once.
pub trait Boxed: DerefMut<Target = dyn Hardware> {}

impl<T: DerefMut<Target = dyn Hardware>> Boxed for T {}
