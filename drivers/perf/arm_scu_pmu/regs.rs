// SPDX-License-Identifier: GPL-2.0

//! The SCU's monitor registers. The ones below 0x10 belong to the SMP boot code.

use kernel::io::register;

/// The bytes up to the end of the last counter.
pub(crate) const SIZE: usize = 0x3c;

register! {
    /// How the chip was built. Read-only.
    pub(crate) CONFIG(u32) @ 0x04 {
        /// The number of CPUs, less one.
        1:0 last_cpu;
    }

    /// Monitor control. It mixes plain and write-1-to-clear bits, so never write back a read.
    pub(crate) PMCR(u32) @ 0x10 {
        /// An overflow flag for each counter. Writing 1 clears it.
        23:16 overflowed;
        /// An interrupt enable for each counter.
        15:8 interrupts;
        /// Lets all the counters run.
        0:0 enable => bool;
    }

    /// The event codes of four counters, the lowest counter's in the lowest byte. 0 is off.
    pub(crate) EVENT_SELECT(u32)[2] @ 0x14 {
        31:0 codes;
    }

    /// The counters.
    pub(crate) COUNT(u32)[8] @ 0x1c {
        31:0 value;
    }
}
