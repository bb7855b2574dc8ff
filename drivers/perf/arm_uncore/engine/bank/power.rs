// SPDX-License-Identifier: GPL-2.0

//! Carries on after idle states and system sleep, which may wipe the registers.

use super::Bank;
use crate::engine::{
    Boxed,
    Counter,
    CounterSet,
    Health, //
};

/// Counter `n` first overflows after `n + 1` times this many events: soon, yet at any real rate
/// long after the handler of the counter before it.
const PRELOAD_STEP: u32 = 1 << 16;

/// How far the registers can be trusted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Registers {
    /// They hold what was last written.
    Intact,
    /// They may have lost power, which the block's enable will show.
    Suspect,
    /// They need a reset.
    Unknown,
    /// The system is suspending, asleep or resuming. The block is kept from running, and since it
    /// may be wiped at any moment, it is reset at each use.
    Suspended,
}

impl<H: Boxed> Bank<H> {
    /// Prepares for an idle state that may cut the block's power. It goes on counting if not.
    pub fn doze(&mut self) {
        if matches!(self.registers, Registers::Unknown | Registers::Suspended) {
            return;
        }

        if self.live.is_empty() {
            // With the enable clear anyway, a loss of power would not show.
            self.registers = Registers::Unknown;
        } else {
            self.trust_registers();
            // These may be the last samples, so no difference must come out too high.
            self.sample(self.live - self.subtracted);
            self.sample(self.live & self.subtracted);
            self.registers = Registers::Suspect;
        }
    }

    /// Counts on after [`Self::doze`].
    pub fn wake(&mut self) {
        if !self.live.is_empty() && self.registers != Registers::Suspended {
            self.trust_registers();
        }
    }

    /// Stops counting for a system sleep, in which neither ticks nor interrupts can be relied on,
    /// and firmware may do anything.
    pub fn suspend(&mut self) {
        if !self.live.is_empty() {
            self.trust_registers();
            self.hw.set_running(false);
            self.sample(self.live);
        }
        self.registers = Registers::Suspended;
    }

    /// Counts on after [`Self::suspend`].
    pub fn resume(&mut self) {
        self.registers = Registers::Unknown;
        self.wake();
    }

    /// Returns whether nothing counts, and the block may be closed or without power.
    pub(super) fn is_dormant(&self) -> bool {
        self.live.is_empty() && self.registers != Registers::Intact
    }

    /// Comes before every use of the registers: a CPU may get here before [`Self::wake`] has run.
    #[inline]
    pub(super) fn trust_registers(&mut self) {
        if self.registers != Registers::Intact {
            self.recover();
        }
    }

    #[cold]
    fn recover(&mut self) {
        if self.registers == Registers::Suspect && self.hw.is_running() {
            self.registers = Registers::Intact;
        } else {
            self.restore();
        }
    }

    /// Resets the block, and makes the live counters carry on from their totals.
    pub(super) fn restore(&mut self) {
        // An early overflow shows whether a line works, and costs a wrapping counter nothing.
        // In a system sleep, though, a wipe would look like that overflow.
        let may_preload = self.totals.wraps() && self.registers != Registers::Suspended;
        let untested = self
            .heard
            .matching(|c| may_preload && self.wiring.health(c) == Health::Unproven);
        self.hw.reset(&|counter: Counter| {
            let steps = counter.index() as u32 + 1;
            match untested.contains(counter) {
                true => (steps * PRELOAD_STEP).wrapping_neg(),
                false => 0,
            }
        });

        self.totals.rebase(&*self.hw, self.all);
        self.waiting = CounterSet::EMPTY;
        self.started = CounterSet::EMPTY;
        if self.registers != Registers::Suspended {
            self.registers = Registers::Intact;
        }

        self.hw.unmask(self.heard);
        if !self.live.is_empty() {
            self.start(self.live);
            self.run();
        }
    }
}
