// SPDX-License-Identifier: GPL-2.0

//! Reads the events of a group one after another, and samples each of their counters once.

use super::{
    schedule::Claims,
    Bank,
    CounterSet,
    Hardware,
    Tally, //
};

/// An event of the group that is being read.
pub trait Member {
    /// Returns the event's tally.
    fn tally(&mut self) -> &mut Tally;

    /// Returns the tally of every event in the group.
    fn group(&self) -> impl Iterator<Item = &Tally>;
}

/// How far a read of a group has come.
///
/// Usually a counter is sampled when its first event comes up. That could be too early for a
/// difference further on. So while any difference runs, the first event samples for them all.
#[derive(Default)]
pub struct GroupRead {
    /// The counters that are still to be sampled as they come up.
    on_demand: CounterSet,
    /// What was last sampled for a whole group.
    ahead: Claims,
}

impl GroupRead {
    /// Begins a read. Make no other use of `bank` until it is over.
    #[inline]
    pub fn begin<H: Hardware>(bank: &mut Bank<H>) -> Self {
        bank.trust_registers();

        Self {
            on_demand: match bank.differences {
                0 => bank.live(),
                _ => CounterSet::EMPTY,
            },
            ahead: Claims::default(),
        }
    }

    /// Returns what `member` has gained since it was last read. It may be of another group.
    #[inline(always)]
    pub fn read<H: Hardware>(&mut self, bank: &mut Bank<H>, mut member: impl Member) -> u64 {
        match member.tally().claim() {
            Some(claim) if self.on_demand.contains(claim.plus) => {
                self.on_demand -= claim.plus;
                member.tally().advance(bank.read_trusted(claim.plus))
            }
            _ => self.read_any(bank, member),
        }
    }

    #[cold]
    fn read_any<H: Hardware>(&mut self, bank: &mut Bank<H>, mut member: impl Member) -> u64 {
        let own = Claims::from_iter(member.tally().claim());

        if bank.differences != 0 && !self.ahead.covers(own) {
            self.ahead = member.group().filter_map(Tally::claim).collect();
            bank.refresh(self.ahead);
        }
        member.tally().collect(bank)
    }
}
