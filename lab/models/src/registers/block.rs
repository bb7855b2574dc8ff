// SPDX-License-Identifier: GPL-2.0

//! What the three kinds of block have in common.

use super::{Rule, Setting, Switch};

pub(super) const MAX_COUNTERS: usize = 8;

pub(super) fn bit(value: u32, bit: usize) -> bool {
    value & (1 << bit) != 0
}

/// A 32-bit count.
#[derive(Clone, Copy, Default)]
pub(super) struct Counter {
    pub(super) value: u32,
    /// The event that it counted last.
    pub(super) event: u32,
    /// How many of those software has not yet seen.
    pub(super) unread: u64,
}

impl Counter {
    /// The number of events that take it past its maximum.
    pub(super) fn until_overflow(&self) -> u64 {
        (1 << 32) - u64::from(self.value)
    }

    /// Counts modulo 2^32, and says whether it overflowed.
    pub(super) fn add_wrapping(&mut self, events: u64) -> bool {
        let overflowed = events >= self.until_overflow();
        self.value = self.value.wrapping_add(events as u32);
        overflowed
    }

    /// Counts up to the maximum, and says whether events were lost.
    pub(super) fn add_saturating(&mut self, events: u64) -> bool {
        let overflowed = self.add_wrapping(events);
        if overflowed {
            self.value = u32::MAX;
        }
        overflowed
    }
}

/// The state that every block has.
#[derive(Clone, Default)]
pub(super) struct Core {
    pub(super) counters: [Counter; MAX_COUNTERS],
    pub(super) switches: u32,
    /// The outputs that have pulsed.
    pub(super) pulses: u32,
    /// What the current access did.
    pub(super) effects: Effects,
}

impl Core {
    pub(super) fn is(&self, switch: Switch) -> bool {
        bit(self.switches, switch as usize)
    }

    pub(super) fn sample(&mut self, counter: usize) -> u32 {
        self.effects.sampled = Some(counter);
        self.counters[counter].value
    }

    pub(super) fn reset(&mut self, counter: usize, value: u32) {
        self.effects.reset |= 1 << counter;
        self.counters[counter].value = value;
    }

    /// Notes that the current access breaks `rule` if `broken`, which it returns.
    pub(super) fn breaks(&mut self, rule: Rule, broken: bool) -> bool {
        if broken {
            self.effects.broke = Some(rule);
        }
        broken
    }

    /// Notes that the current access breaks `rule`.
    pub(super) fn forbid(&mut self, rule: Rule) {
        self.effects.broke = Some(rule);
    }
}

/// What an access did, for the record.
#[derive(Clone, Copy, Default)]
pub(super) struct Effects {
    /// Firmware made it, so that nothing is refused.
    pub(super) secure: bool,
    pub(super) sampled: Option<usize>,
    /// The counters that it wrote or zeroed.
    pub(super) reset: u32,
    pub(super) maintenance: bool,
    pub(super) broke: Option<Rule>,
}

/// The registers of one kind of block. Offsets are multiples of four.
pub(super) trait Block {
    fn read(&mut self, core: &mut Core, offset: u32) -> u32;

    /// Writes the bits of `value` that are in `lanes`. The others are 0.
    fn write(&mut self, core: &mut Core, offset: u32, value: u32, lanes: u32);

    /// Says whether the block has such a setting, and can take that value.
    fn set(&mut self, setting: Setting, value: u32) -> bool;

    /// The event that a counter is counting at present.
    fn counting(&self, core: &Core, counter: usize) -> Option<u32>;

    /// Gives a counter one or more of its events.
    fn count(&mut self, core: &mut Core, counter: usize, events: u64);

    /// A number of events, at least 1, before which a counter does not raise an output.
    fn quiet_for(&self, core: &Core, counter: usize) -> Option<u64>;

    /// The level of each interrupt output.
    fn outputs(&self, core: &Core) -> u32;

    /// Returns the PMU's registers, the counts aside, to their reset values.
    fn lose_power(&mut self);

    /// Has every counter count `event`, with its overflow pending and all else unhelpful.
    fn leave_running(&mut self, event: u32);
}
