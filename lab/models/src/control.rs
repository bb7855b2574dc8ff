// SPDX-License-Identifier: GPL-2.0

//! The control page, through which the guest drives the models. Registers have 32 bits.

/// The size of the page.
pub const SIZE: u64 = 0x1000;

/// Read: the low half of virtual time, in nanoseconds.
pub const CLOCK: u64 = 0x00;
/// Write: ends QEMU with this status.
pub const EXIT: u64 = 0x04;
/// Write: every block loses power. This takes one access, so that the kernel can do it.
pub const POWER_LOSS: u64 = 0x08;
/// Write: runs `op | block << 8` on the subject and the value.
pub const COMMAND: u64 = 0x0c;
/// Write: what a command is about.
pub const SUBJECT: u64 = 0x10;
/// Read: 1 if the last command made no sense.
pub const REFUSED: u64 = 0x14;
/// A command's operand before it runs, and its result afterwards.
pub const VALUE_LOW: u64 = 0x18;
/// The other half of that.
pub const VALUE_HIGH: u64 = 0x1c;
/// Read: under `-icount`, the low half of the number of instructions that all CPUs have run.
pub const INSTRUCTIONS: u64 = 0x20;
/// Write: under `-icount`, so many milliseconds pass in which no CPU runs.
pub const FREEZE: u64 = 0x24;
/// Write: 1 starts the simulated caches, empty. 0 stops them, and their counts stay.
pub const CACHES: u64 = 0x28;
/// Write: makes the count of `flow | unit << 8` the value. See [`crate::caches::Flow`].
pub const FLOW: u64 = 0x2c;
/// Write: sends a word, or a byte, to QEMU's standard output.
pub const SEND: u64 = 0x30;
/// Write: passes on what was sent without waiting for more.
pub const FLUSH: u64 = 0x34;
/// Write: makes the value the nanoseconds of the host's CPU time that the writer's thread has had.
pub const HOST_CPU_TIME: u64 = 0x38;

listed! {
    /// A command.
    Op {
        /// Gives virtual time, in nanoseconds.
        Now,
        /// Clears the block's record, and remembers its state and its wiring.
        Save,
        /// Returns to that.
        Restore,
        /// Gives 1 if a command has changed the chip or its wiring since then.
        Altered,
        /// Offers `value` of event `subject` at once.
        Burst,
        /// Offers `value` of event `subject` each second.
        Rate,
        /// Sets every rate to 0.
        StopTraffic,
        /// Stops all traffic, and forgets its totals.
        ClearTraffic,
        /// Gives the true total of event `subject`.
        Offered,
        /// Gives how many of them no counter was counting.
        Missed,
        /// Gives how many of them software erased unread.
        Erased,
        /// Gives the mask of the counters that are counting event `subject`.
        CountersOn,
        /// Gives statistic number `subject`.
        Stat,
        /// Gives violation number `subject` as `written << 32 | is_write << 31 | rule << 24 | offset`.
        Violation,
        /// Forgets statistics and violations.
        ClearRecord,
        /// Gives setting number `subject` the `value`.
        Set,
        /// Turns switch number `subject` on, or off if `value` is 0.
        Flip,
        /// Gives the register at offset `subject`.
        Peek,
        /// Writes `value` to the register at offset `subject`.
        Poke,
        /// Wipes the PMU's registers.
        LosePower,
        /// Leaves every counter running on event `subject`.
        LeaveRunning,
        /// Has output `subject` drive SPI `value`.
        Route,
        /// Has output `subject` drive nothing.
        Cut,
        /// Holds the line of output `subject` high, or lets it go if `value` is 0.
        Stick,
        /// Has the line of output `subject` rise `value` nanoseconds late.
        Delay,
    }
}
