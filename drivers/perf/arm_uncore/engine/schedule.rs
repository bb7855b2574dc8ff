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
}

/// The counters of any number of [`Claim`]s.
#[derive(Clone, Copy, Default)]
pub struct Claims {
    pub(super) plus: CounterSet,
    pub(super) minus: CounterSet,
}

impl FromIterator<Claim> for Claims {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Claim>>(claims: I) -> Self {
        claims.into_iter().fold(Self::default(), |all, claim| Self {
            plus: all.plus | claim.plus,
            minus: claim.minus.map_or(all.minus, |minus| all.minus | minus),
        })
    }
}

#[derive(Clone, Copy, Default)]
struct Slot {
    /// Outlives its last user, so that an event that comes back finds its counter programmed.
    code: Option<Code>,
    users: u32,
}

/// Which counter is to count what.
///
/// Events that need the same code share its counter. Changes reach the hardware together, in
/// [`Bank::commit`](super::Bank::commit).
#[derive(Clone)]
pub struct Schedule {
    slots: PerCounter<Slot>,
    all: CounterSet,
    /// The counters that take any code.
    general: CounterSet,
    /// The counters that have users.
    busy: CounterSet,
    /// What `busy` was at the last commit.
    committed: CounterSet,
    /// The counters that have gained or lost a user since.
    touched: CounterSet,
}

impl Schedule {
    /// Creates an empty schedule.
    pub fn new(layout: &Layout) -> Self {
        let mut slots = PerCounter::<Slot>::default();
        let mut general = layout.counters;

        if layout.fixed.is_some() {
            slots[Counter::FIRST].code = layout.fixed;
            general -= Counter::FIRST;
        }

        Self {
            slots,
            all: layout.counters,
            general,
            busy: CounterSet::EMPTY,
            committed: CounterSet::EMPTY,
            touched: CounterSet::EMPTY,
        }
    }

    /// Finds counters for `demand`, or returns `None` if too few are free.
    #[inline]
    pub fn claim(&mut self, demand: Demand) -> Option<Claim> {
        let plus = self.acquire(demand.plus)?;
        let Some(code) = demand.minus else {
            return Some(Claim { plus, minus: None });
        };

        let minus = self.acquire(code);
        if minus.is_none() {
            self.give_back(plus);
            return None;
        }

        Some(Claim { plus, minus })
    }

    /// Gives up what [`Self::claim`] returned.
    #[inline]
    pub fn release(&mut self, claim: Claim) {
        self.give_back(claim.plus);
        if let Some(minus) = claim.minus {
            self.give_back(minus);
        }
    }

    /// Ends a batch of changes. Returns the busy counters, and those that the batch touched.
    #[inline]
    pub(super) fn commit(&mut self) -> (CounterSet, CounterSet) {
        self.committed = self.busy;
        (self.busy, core::mem::take(&mut self.touched))
    }

    #[inline]
    pub(super) fn code(&self, counter: Counter) -> Option<Code> {
        self.slots[counter].code
    }

    #[inline]
    fn acquire(&mut self, code: Code) -> Option<Counter> {
        let mut all = self.all;
        let counter = match all.find(|&counter| self.code(counter) == Some(code)) {
            Some(counter) => counter,
            None => self.reassign(code)?,
        };

        let slot = &mut self.slots[counter];
        slot.users = slot.users.wrapping_add(1);
        self.busy |= counter;
        self.touched |= counter;
        Some(counter)
    }

    fn reassign(&mut self, code: Code) -> Option<Counter> {
        // To start one event, perf takes all the others off and puts them back. A counter that is
        // still running is therefore the last choice: its event is likely to return.
        let free = self.general - self.busy;
        let counter = (free - self.committed).first().or(free.first())?;

        self.slots[counter].code = Some(code);
        Some(counter)
    }

    #[inline]
    fn give_back(&mut self, counter: Counter) {
        let slot = &mut self.slots[counter];
        slot.users = slot.users.wrapping_sub(1);
        if slot.users == 0 {
            self.busy -= counter;
        }
        self.touched |= counter;
    }
}
