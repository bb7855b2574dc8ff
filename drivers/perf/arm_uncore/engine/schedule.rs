// SPDX-License-Identifier: GPL-2.0

//! Gives counters to events. Touches no hardware, so it also tries out groups.

use super::{
    counter::PerCounter,
    Code,
    Counter,
    CounterSet,
    Layout, //
};

/// What an event needs counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Demand {
    plus: Code,
    minus: Option<Code>,
}

impl Demand {
    /// The count of `code`.
    pub const fn single(code: Code) -> Self {
        Self {
            plus: code,
            minus: None,
        }
    }

    /// The count of `plus` less that of `minus`.
    pub const fn difference(plus: Code, minus: Code) -> Self {
        Self {
            plus,
            minus: Some(minus),
        }
    }
}

/// The counters that serve a [`Demand`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Claim {
    pub(super) plus: Counter,
    pub(super) minus: Option<Counter>,
    /// Both of them.
    pub(super) counters: CounterSet,
}

/// Which counter is to count what. Events that need the same code share its counter.
pub struct Schedule {
    /// A code outlives its last user, so an event that comes back finds its counter programmed.
    pub(super) codes: PerCounter<Code>,
    users: PerCounter<u32>,
    /// The counters that have users.
    pub(super) wanted: CounterSet,
    /// The counters that had users at the last commit.
    pub(super) committed: CounterSet,
    /// The counters that take any code.
    general: CounterSet,
}

impl Schedule {
    /// Creates an empty schedule.
    pub fn new(layout: &Layout) -> Self {
        let mut codes = PerCounter::filled(Code::NONE);
        let mut general = layout.counters;

        if let Some(code) = layout.fixed {
            codes[Counter::FIRST] = code;
            general -= Counter::FIRST;
        }

        Self {
            codes,
            users: PerCounter::default(),
            wanted: CounterSet::EMPTY,
            committed: CounterSet::EMPTY,
            general,
        }
    }

    /// Finds counters for `demand`, or returns `None` if too few are free.
    #[inline(always)]
    pub fn claim(&mut self, demand: &Demand) -> Option<Claim> {
        let plus = self.acquire(demand.plus)?;
        let mut claim = Claim {
            plus,
            minus: None,
            counters: plus.into(),
        };

        if let Some(code) = demand.minus {
            let Some(minus) = self.acquire(code) else {
                self.release(claim);
                return None;
            };
            claim.minus = Some(minus);
            claim.counters |= minus;
        }
        Some(claim)
    }

    /// Gives up what [`Self::claim`] returned.
    #[inline]
    pub fn release(&mut self, claim: Claim) {
        self.vacate(claim.plus);
        if let Some(minus) = claim.minus {
            self.vacate(minus);
        }
    }

    #[inline(always)]
    fn vacate(&mut self, counter: Counter) {
        self.users[counter] = self.users[counter].wrapping_sub(1);
        if self.users[counter] == 0 {
            self.wanted -= counter;
        }
    }

    #[inline(always)]
    fn acquire(&mut self, code: Code) -> Option<Counter> {
        let counter = self.codes.find(code).or_else(|| self.reassign(code))?;

        self.users[counter] = self.users[counter].wrapping_add(1);
        self.wanted |= counter;
        Some(counter)
    }

    fn reassign(&mut self, code: Code) -> Option<Counter> {
        // To start one event, perf takes all the others off and puts them back. A counter that was
        // in use is therefore the last choice: its event is likely to return.
        let free = self.general - self.wanted;
        let counter = (free - self.committed).first().or(free.first())?;

        self.codes[counter] = code;
        Some(counter)
    }
}
