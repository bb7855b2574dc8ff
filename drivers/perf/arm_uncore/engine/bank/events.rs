// SPDX-License-Identifier: GPL-2.0

//! Adds, removes and reads events.
//!
//! The two counters of a difference cannot be sampled at the same instant. If what is subtracted
//! comes last, the result is at most the truth, and if it comes first, at least. So an event starts
//! from an upper bound and advances to lower bounds: it can lag by that skew, but never lead.

use super::Bank;
use crate::engine::{
    Batch,
    Boxed,
    Claim,
    Counter,
    CounterSet,
    Tally, //
};

impl<H: Boxed> Bank<H> {
    /// Gives counters to an event that has none, or has just been removed. Returns whether it fits.
    ///
    /// If nothing is counting, the event starts at the next [`Self::commit`] or refusal, and
    /// otherwise now.
    #[inline]
    pub fn add(&mut self, tally: &mut Tally) -> bool {
        let Some(claim) = self.schedule.claim(&tally.demand) else {
            self.refuse(tally);
            return false;
        };

        self.multiplexing = false;
        self.trust_registers();
        self.prepare(claim.plus);
        if let Some(minus) = claim.minus {
            self.prepare(minus);
            self.subtracted = (self.subtracted | minus) - claim.plus;
        }

        tally.leaving = false;
        match tally.claim.replace(claim) {
            Some(old) if old.counters == claim.counters && self.is_undisturbed(claim) => {
                return true
            }
            None if tally.pinned => self.pinned += 1,
            _ => {}
        }

        self.find_hidden_laps(claim.counters & self.live);
        let minus = claim.minus.map_or(0, |minus| self.total(minus));
        tally.mark = self.total(claim.plus).wrapping_sub(minus);
        tally.since = self.commits;
        true
    }

    /// perf gives up at the first event that does not fit, and lets it have a turn later.
    #[cold]
    fn refuse(&mut self, tally: &Tally) {
        self.multiplexing = !tally.pinned;
        self.refused = self.commits;

        // It walks past all the rest before the commit, on the time of those that did fit.
        if self.multiplexing && self.live.is_empty() {
            self.trust_registers();
            self.follow(self.schedule.wanted);
        }
    }

    /// Takes away the counters of an event that was added, and returns what it has gained.
    ///
    /// They count on until the commit, since perf removes every event in order to add one. Then
    /// the event has missed nothing if it is back, and ends with the rest of its group if not.
    #[inline]
    pub fn remove(&mut self, tally: &mut Tally) -> u64 {
        let Some(claim) = tally.claim else { return 0 };

        self.schedule.release(claim);
        tally.leaving = true;
        if tally.since == self.commits {
            // The rest of its group did not fit.
            self.forget(tally, 0)
        } else if self.multiplexing && !tally.pinned {
            self.end_turn(tally, claim)
        } else {
            self.trust_registers();
            self.gain(tally, claim)
        }
    }

    /// perf changes turns without locking users out. One who resets the event as soon as it is
    /// removed must not get earlier counts afterwards, so this is its last gain.
    fn end_turn(&mut self, tally: &mut Tally, claim: Claim) -> u64 {
        // Every other turn ends too, and stopping them together takes the fewest accesses. But
        // after a refusal, perf removes only the group that did not fit.
        self.trust_registers();
        if self.pinned == 0 && self.refused != self.commits {
            self.halt();
        }
        self.find_hidden_laps(claim.counters);

        let gain = self.gain(tally, claim);
        self.forget(tally, gain)
    }

    /// Ends a run of calls of [`Self::add`] and [`Self::remove`].
    #[inline]
    pub fn commit(&mut self, removed: impl Batch) {
        let wanted = self.schedule.wanted;

        self.trust_registers();
        if wanted.is_empty() {
            self.halt();
        }

        removed.for_each(
            #[inline(always)]
            |tally| self.leave(tally),
        );

        self.follow(wanted);
        self.schedule.committed = wanted;
        self.commits = self.commits.wrapping_add(1);
        (self.programmed, self.inspected) = (CounterSet::EMPTY, CounterSet::EMPTY);
    }

    /// Returns the last gain of an event that was removed, unless it is back.
    #[inline(always)]
    fn leave(&mut self, tally: &mut Tally) -> u64 {
        let Some(claim) = tally.claim.filter(|_| tally.leaving) else {
            return 0;
        };
        let mut gain = 0;

        if self.is_undisturbed(claim) {
            self.find_hidden_laps(claim.counters & self.live);
            gain = self.gain(tally, claim);
        }
        self.forget(tally, gain)
    }

    /// Returns what an event has gained since the last call that said so.
    #[inline(always)]
    pub fn read(&mut self, tally: &mut Tally) -> u64 {
        match tally.claim {
            // Another CPU can ask while the counters of a removed event already count for another.
            Some(claim) if !tally.leaving || self.is_undisturbed(claim) => {
                self.trust_registers();
                self.gain(tally, claim)
            }
            _ => 0,
        }
    }

    #[inline(always)]
    fn gain(&mut self, tally: &mut Tally, claim: Claim) -> u64 {
        match claim.minus {
            None => tally.advance(self.total(claim.plus)),
            Some(minus) => self.subtract(tally, claim.plus, minus),
        }
    }

    fn subtract(&mut self, tally: &mut Tally, plus: Counter, minus: Counter) -> u64 {
        let (total, subtracted) = (self.total(plus), self.total(minus));
        let at_least = total.wrapping_sub(subtracted);
        if !tally.is_past(at_least) {
            return tally.advance(at_least);
        }

        // A later read makes up for skew. It must not also pay for events that were lost.
        let at_most = self.total(plus).wrapping_sub(subtracted);
        if tally.is_past(at_most) {
            tally.mark = at_most;
        }
        0
    }

    /// Returns whether the counters of `claim` have counted the same codes since the last commit.
    #[inline]
    fn is_undisturbed(&self, claim: Claim) -> bool {
        (claim.counters & self.programmed).is_empty()
    }

    /// Parts an event from its counters, and passes on its `last_gain`.
    #[inline]
    fn forget(&mut self, tally: &mut Tally, last_gain: u64) -> u64 {
        tally.claim = None;
        if tally.pinned {
            self.pinned -= 1;
        }
        last_gain
    }
}
