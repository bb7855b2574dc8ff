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
    /// The reading of `claim` up to which everything has been handed out.
    mark: u64,
}

impl Tally {
    /// Returns the counters followed, if the event is running.
    #[inline]
    pub fn claim(&self) -> Option<Claim> {
        self.claim
    }

    /// Returns what the event has gained since the last call, as far as `bank` has sampled.
    #[inline]
    pub fn collect<H: Hardware>(&mut self, bank: &Bank<H>) -> u64 {
        self.collect_up_to(bank.reading(self.claim))
    }

    /// Like [`Self::collect`], but samples the event's counters first.
    #[inline(always)]
    pub fn read<H: Hardware>(&mut self, bank: &mut Bank<H>) -> u64 {
        match self.claim {
            Some(claim) => self.collect_up_to(bank.read(claim)),
            None => 0,
        }
    }

    /// Like [`Self::collect`], then follows `claim`. Call it straight after [`Bank::commit`].
    #[inline]
    pub fn follow<H: Hardware>(&mut self, bank: &Bank<H>, claim: Option<Claim>) -> u64 {
        let reading = bank.reading(self.claim);
        let gain = self.collect_up_to(reading);
        let dip = self.mark.wrapping_sub(reading);

        self.claim = claim;
        self.mark = bank.reading(claim).wrapping_add(dip);
        gain
    }

    #[inline]
    fn collect_up_to(&mut self, reading: u64) -> u64 {
        let gain = reading.wrapping_sub(self.mark);
        if (gain as i64) < 0 {
            return 0;
        }

        self.mark = reading;
        gain
    }
}
