// SPDX-License-Identifier: GPL-2.0

//! The cache controller's counter and interrupt registers, and three that are only read.

use arm_uncore::engine::Counter;
use kernel::io::register;

/// The bytes up to the end of the interrupt registers.
pub(crate) const SIZE: usize = 0x224;

pub(crate) const PART_L220: u32 = 2;
pub(crate) const PART_L310: u32 = 3;
pub(crate) const RELEASE_L310_R0P0: u32 = 0;

/// The value of `COUNTER_CONFIG`'s `interrupt` that raises the flag at an overflow.
pub(crate) const ON_OVERFLOW: u32 = 2;

/// Returns the index of `counter` in a register array, where counter 1 comes before counter 0.
#[inline(always)]
pub(crate) fn slot(counter: Counter) -> usize {
    !counter.index() & 1
}

register! {
    pub(crate) CACHE_ID(u32) @ 0x000 {
        9:6 part;
        5:0 release;
    }

    pub(crate) CONTROL(u32) @ 0x100 {
        /// Turns the cache on.
        0:0 enable => bool;
    }

    pub(crate) AUX_CONTROL(u32) @ 0x104 {
        /// Opens the interrupt mask and clear registers to non-secure code.
        27:27 nonsecure_interrupts => bool;
        /// Enables the event monitor bus.
        20:20 event_bus => bool;
    }

    pub(crate) COUNTER_CONTROL(u32) @ 0x200 {
        /// Writing 1 zeroes a counter: the low bit counter 0, the high bit counter 1.
        2:1 zero;
        /// Lets both counters run.
        0:0 enable => bool;
    }

    pub(crate) COUNTER_CONFIG(u32)[2] @ 0x204 {
        /// The event's code. 0 is off.
        5:2 source;
        /// When to raise the flag.
        1:0 interrupt;
    }

    /// May be written only while the counter's source is 0. This driver never writes it.
    pub(crate) COUNTER_VALUE(u32)[2] @ 0x20c {
        31:0 value;
    }

    /// A set bit enables an interrupt.
    pub(crate) INTERRUPT_MASK(u32) @ 0x214 {
        8:1 errors;
        0:0 counters => bool;
    }

    pub(crate) RAW_INTERRUPT_STATUS(u32) @ 0x21c {
        0:0 counters => bool;
    }

    /// Writing 1 clears a flag.
    pub(crate) INTERRUPT_CLEAR(u32) @ 0x220 {
        0:0 counters => bool;
    }
}
