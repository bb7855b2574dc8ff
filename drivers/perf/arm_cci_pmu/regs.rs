// SPDX-License-Identifier: GPL-2.0

//! The CCI's PMU registers: `PMCR`, and a block for each counter. Each is mapped by itself.

use kernel::io::register;

/// The bytes in one mapping.
pub(crate) const SIZE: usize = 0x10;

/// Where `PMCR` is in the CCI node's `reg`.
pub(crate) const CONTROL_OFFSET: usize = 0x100;

/// The distance between counter blocks.
pub(crate) const CCI400_STRIDE: usize = 0x1000;
pub(crate) const CCI5XX_STRIDE: usize = 0x10000;

/// The value of `EVENT_SELECT` with which a CCI-5xx counter runs and counts nothing.
pub(crate) const CCI5XX_NO_EVENT: u32 = 0x11f;

register! {
    /// Bits 5:3 are always written as 0. They would slow, export or pause the cycle count.
    pub(crate) PMCR(u32) @ 0x0 {
        /// The number of counters, less the cycle counter. Read-only.
        15:11 event_counters;
        /// Lets all the counters run.
        0:0 enable => bool;
    }
}

register! {
    /// The source and the event, laid out as in the config. The cycle counter has none.
    pub(crate) EVENT_SELECT(u32) @ 0x0 {
        8:0 code;
    }

    pub(crate) COUNT(u32) @ 0x4 {
        31:0 value;
    }

    pub(crate) COUNTER_CONTROL(u32) @ 0x8 {
        0:0 enable => bool;
    }

    /// Writing 1 clears the flag.
    pub(crate) OVERFLOW(u32) @ 0xc {
        0:0 flag => bool;
    }
}
