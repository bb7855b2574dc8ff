// SPDX-License-Identifier: GPL-2.0

//! An event's share of the counters' totals.

use super::{
    Bank,
    Claim,
    Counter,
    Hardware, //
};

/// Follows the counters that an event has claimed, and hands out what they have gained.
///
/// A difference of two counters can dip, as they are not read at the same instant. The dip is
/// carried until later gains cover it, so the count never goes backwards and the sum stays true.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    claim: Option<Claim>,
    /// The reading of `claim` up to which everything has been handed out. For a difference that is
    /// not running, the dip.
    mark: u64,
}

impl Tally {
    /// Follows `claim` from now on. Call it straight after [`Bank::commit`] and [`Self::stop`].
    #[inline(always)]
    pub fn start<H: Hardware>(&mut self, bank: &mut Bank<H>, claim: Claim) {
        self.claim = Some(claim);
        match claim.minus {
            None => self.mark = bank.reading(claim),
            Some(minus) => self.start_difference(bank, claim, minus),
        }
    }

    /// Returns the last gain of an event that was running. Call it straight after [`Bank::commit`].
    #[inline(always)]
    pub fn stop<H: Hardware>(&mut self, bank: &mut Bank<H>) -> Option<u64> {
        let claim = self.claim?;
        let gain = match claim.minus {
            None => bank.reading(claim).wrapping_sub(self.mark),
            Some(minus) => self.stop_difference(bank, claim, minus),
        };

        self.claim = None;
        Some(gain)
    }

    /// Samples the event's counters, and returns what it has gained since the last time.
    #[inline(always)]
    pub fn read<H: Hardware>(&mut self, bank: &mut Bank<H>) -> u64 {
        match self.claim {
            Some(claim @ Claim { minus: None, .. }) => self.advance(bank.read(claim)),
            _ => self.read_any(bank),
        }
    }

    /// Like [`Self::read`], after [`Bank::begin_group`].
    #[inline(always)]
    pub fn read_in_group<H: Hardware>(&mut self, bank: &mut Bank<H>) -> u64 {
        match self.claim.and_then(|claim| bank.read_unsampled(claim.plus)) {
            // While a difference runs, no counter is left unsampled.
            Some(total) => self.advance(total),
            None => self.collect(bank),
        }
    }

    #[cold]
    #[inline(never)]
    fn start_difference<H: Hardware>(&mut self, bank: &mut Bank<H>, claim: Claim, minus: Counter) {
        bank.differences.add(claim.plus, minus);
        self.mark = self.mark.wrapping_add(bank.reading(claim));
    }

    #[cold]
    #[inline(never)]
    fn stop_difference<H: Hardware>(
        &mut self,
        bank: &mut Bank<H>,
        claim: Claim,
        minus: Counter,
    ) -> u64 {
        let reading = bank.reading(claim);
        let gain = self.advance_unless_dipped(reading);

        bank.differences.remove(claim.plus, minus);
        self.mark = self.mark.wrapping_sub(reading);
        gain
    }

    #[cold]
    fn read_any<H: Hardware>(&mut self, bank: &mut Bank<H>) -> u64 {
        self.claim
            .map_or(0, |claim| self.advance_unless_dipped(bank.read(claim)))
    }

    #[cold]
    fn collect<H: Hardware>(&mut self, bank: &Bank<H>) -> u64 {
        self.claim
            .map_or(0, |claim| self.advance_unless_dipped(bank.reading(claim)))
    }

    #[inline(always)]
    fn advance(&mut self, reading: u64) -> u64 {
        reading.wrapping_sub(core::mem::replace(&mut self.mark, reading))
    }

    #[inline(always)]
    fn advance_unless_dipped(&mut self, reading: u64) -> u64 {
        match (reading.wrapping_sub(self.mark) as i64) < 0 {
            true => 0,
            false => self.advance(reading),
        }
    }
}
