// SPDX-License-Identifier: GPL-2.0

//! An event's share of the counters' totals.

use super::{
    Bank,
    Claim,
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
    /// Returns the counters followed, if the event is running.
    #[inline]
    pub fn claim(&self) -> Option<Claim> {
        self.claim
    }

    /// Follows `claim` from now on. Call it straight after [`Bank::commit`] and [`Self::stop`].
    #[inline(always)]
    pub fn start<H: Hardware>(&mut self, bank: &mut Bank<H>, claim: Claim) {
        self.claim = Some(claim);
        self.mark = match claim.minus {
            None => bank.reading(claim),
            Some(_) => {
                bank.differences = bank.differences.wrapping_add(1);
                bank.reading(claim).wrapping_add(self.mark)
            }
        };
    }

    /// Returns the last gain of an event that was running. Call it straight after [`Bank::commit`].
    #[inline(always)]
    pub fn stop<H: Hardware>(&mut self, bank: &mut Bank<H>) -> Option<u64> {
        let claim = self.claim?;
        let gain = match claim.minus {
            None => bank.reading(claim).wrapping_sub(self.mark),
            Some(_) => {
                let gain = self.collect(bank);
                bank.differences = bank.differences.wrapping_sub(1);
                self.mark = self.mark.wrapping_sub(bank.reading(claim));
                gain
            }
        };

        self.claim = None;
        Some(gain)
    }

    /// Samples the event's counters, and returns what it has gained since the last time.
    #[inline(always)]
    pub fn read<H: Hardware>(&mut self, bank: &mut Bank<H>) -> u64 {
        match self.claim {
            // One counter needs no set to be sampled from.
            Some(Claim { plus, minus: None }) => self.advance(bank.read(plus)),
            _ => self.read_any(bank),
        }
    }

    /// Like [`Self::read`], as far as `bank` has sampled.
    #[inline(always)]
    pub(super) fn collect<H: Hardware>(&mut self, bank: &Bank<H>) -> u64 {
        let Some(claim) = self.claim else { return 0 };
        let reading = bank.reading(claim);

        match (reading.wrapping_sub(self.mark) as i64) < 0 {
            true => 0,
            false => self.advance(reading),
        }
    }

    #[cold]
    fn read_any<H: Hardware>(&mut self, bank: &mut Bank<H>) -> u64 {
        bank.refresh(self.claim.into_iter().collect());
        self.collect(bank)
    }

    /// Hands out everything up to `reading`, which is no dip.
    #[inline(always)]
    pub(super) fn advance(&mut self, reading: u64) -> u64 {
        reading.wrapping_sub(core::mem::replace(&mut self.mark, reading))
    }
}
