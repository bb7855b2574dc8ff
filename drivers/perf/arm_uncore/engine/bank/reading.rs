// SPDX-License-Identifier: GPL-2.0

//! Samples counters for reads of one event, or of a group.

use super::{
    power::Registers,
    Bank, //
};
use crate::engine::{
    Claim,
    Counter,
    Hardware, //
};

impl<H: Hardware> Bank<H> {
    /// Samples the counters of `claim`, what is subtracted last, and returns its value.
    #[inline(always)]
    pub(in crate::engine) fn read(&mut self, claim: Claim) -> u64 {
        self.trust_registers();

        claim.value(|counter| self.totals.sample(&mut self.hw, counter))
    }

    /// Begins a read of a group, which samples no counter twice. Until it is over, use the bank
    /// only for [`Tally::read_in_group`](crate::engine::Tally::read_in_group).
    ///
    /// A counter is sampled when its first event comes up. That could be too early for a difference
    /// further on, so while one runs, all are sampled now.
    #[inline]
    pub fn begin_group(&mut self) {
        self.unsampled = self.live;
        if self.registers != Registers::Intact || !self.differences.is_empty() {
            self.sample_ahead();
        }
    }

    /// Returns the total of `counter`, if it was left for this read of a group to sample.
    #[inline(always)]
    pub(in crate::engine) fn read_unsampled(&mut self, counter: Counter) -> Option<u64> {
        self.unsampled.contains(counter).then(|| {
            self.unsampled -= counter;
            self.totals.sample(&mut self.hw, counter)
        })
    }

    /// Returns the value of `claim` at the last sample. Only changes in it have a meaning.
    #[inline]
    pub(in crate::engine) fn reading(&self, claim: Claim) -> u64 {
        claim.value(|counter| self.totals.get(counter))
    }

    #[cold]
    fn sample_ahead(&mut self) {
        // A software event can outlive its group, and bring a read to a block that is closed.
        if !self.live.is_empty() {
            self.trust_registers();
        }

        while let Some(counter) = self.differences.next(self.unsampled) {
            self.read_unsampled(counter);
        }
    }
}
