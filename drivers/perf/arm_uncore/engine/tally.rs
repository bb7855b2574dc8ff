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
    /// The reading of `claim` up to which everything has been handed out. With no claim, the dip.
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
        self.claim
            .map_or(0, |claim| self.collect_up_to(claim, bank.reading(claim)))
    }

    /// Like [`Self::collect`], but samples the event's counters first.
    #[inline(always)]
    pub fn read<H: Hardware>(&mut self, bank: &mut Bank<H>) -> u64 {
        match self.claim {
            // One counter needs no set to be sampled from.
            Some(claim @ Claim { plus, minus: None }) => self.collect_up_to(claim, bank.read(plus)),
            _ => self.read_any(bank),
        }
    }

    #[inline(never)]
    fn read_any<H: Hardware>(&mut self, bank: &mut Bank<H>) -> u64 {
        bank.refresh(self.claim.into_iter().collect());
        self.collect(bank)
    }

    /// Follows `claim` from now on. Call it straight after [`Bank::commit`].
    ///
    /// If the event was running, `gained` gets what [`Self::collect`] would have returned.
    #[inline]
    pub fn follow<H: Hardware>(
        &mut self,
        bank: &Bank<H>,
        claim: Option<Claim>,
        gained: impl FnOnce(u64),
    ) {
        if let Some(old) = self.claim {
            let reading = bank.reading(old);
            let gain = self.collect_up_to(old, reading);

            self.mark = self.mark.wrapping_sub(reading);
            gained(gain);
        }

        self.claim = claim;
        if let Some(new) = claim {
            self.mark = self.mark.wrapping_add(bank.reading(new));
        }
    }

    #[inline]
    fn collect_up_to(&mut self, claim: Claim, reading: u64) -> u64 {
        let gain = reading.wrapping_sub(self.mark);
        if claim.minus.is_some() && (gain as i64) < 0 {
            return 0;
        }

        self.mark = reading;
        gain
    }
}
