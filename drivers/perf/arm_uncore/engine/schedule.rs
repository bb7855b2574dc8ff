// SPDX-License-Identifier: GPL-2.0

//! Gives counters to events. Touches no hardware, so it also tries out groups.

use super::{
    counter::{
        PerCounter,
        Users, //
    },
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

impl Claim {
    /// Combines the totals of its counters, asking for what is subtracted last.
    #[inline(always)]
    pub(super) fn value(self, mut total: impl FnMut(Counter) -> u64) -> u64 {
        let plus = total(self.plus);

        self.minus
            .map_or(plus, |minus| plus.wrapping_sub(total(minus)))
    }
}

/// Which counter is to count what.
///
/// Events that need the same code share its counter. Changes reach the hardware together, in
/// [`Bank::commit`](super::Bank::commit).
#[derive(Clone)]
pub struct Schedule {
    /// A code outlives its last user, so an event that comes back finds its counter programmed.
    codes: PerCounter<Code>,
    users: Users,
    /// The counters that take any code.
    general: CounterSet,
    /// The counters that had users at the last commit.
    committed: CounterSet,
    /// The counters that have gained or lost a user since.
    touched: CounterSet,
    /// The counters that have been given a code since they were last programmed.
    reassigned: CounterSet,
    /// What `codes` was before this batch first took a counter that is still running.
    displaced: Option<PerCounter<Code>>,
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
            users: Users::default(),
            general,
            committed: CounterSet::EMPTY,
            touched: CounterSet::EMPTY,
            reassigned: layout.counters - general,
            displaced: None,
        }
    }

    /// Finds counters for `demand`, or returns `None` if too few are free.
    #[inline(always)]
    pub fn claim(&mut self, demand: &Demand) -> Option<Claim> {
        let plus = self.acquire(demand.plus)?;
        let minus = match demand.minus {
            None => None,
            Some(code) => Some(self.acquire_minus(plus, code)?),
        };

        Some(Claim { plus, minus })
    }

    /// Gives up what [`Self::claim`] returned.
    #[inline]
    pub fn release(&mut self, claim: Claim) {
        match claim.minus {
            None => self.give_back(claim.plus),
            Some(minus) => self.release_difference(claim.plus, minus),
        }
    }

    /// Returns the counters that have users.
    #[inline]
    pub(super) fn wanted(&self) -> CounterSet {
        self.users.counters()
    }

    /// Returns the wanted counters that may have a new code.
    #[inline]
    pub(super) fn reassigned(&self) -> CounterSet {
        self.reassigned & self.wanted()
    }

    /// Like [`Self::reassigned`], for a caller that programs them.
    #[inline]
    pub(super) fn take_reassigned(&mut self) -> CounterSet {
        let reassigned = self.reassigned();

        self.reassigned -= reassigned;
        reassigned
    }

    /// Ends a batch of changes. Returns the counters that gained or lost a user in it.
    #[inline]
    pub(super) fn settle(&mut self) -> CounterSet {
        self.committed = self.wanted();
        self.displaced = None;
        core::mem::take(&mut self.touched)
    }

    #[inline]
    pub(super) fn code(&self, counter: Counter) -> Code {
        self.codes[counter]
    }

    #[cold]
    fn acquire_minus(&mut self, plus: Counter, code: Code) -> Option<Counter> {
        let minus = self.acquire(code);

        if minus.is_none() {
            self.give_back(plus);
        }
        minus
    }

    #[cold]
    fn release_difference(&mut self, plus: Counter, minus: Counter) {
        self.give_back(plus);
        self.give_back(minus);
    }

    #[inline(always)]
    fn acquire(&mut self, code: Code) -> Option<Counter> {
        let counter = match self.codes.find(code) {
            Some(counter) => counter,
            None => self.reassign(code)?,
        };

        self.users.add(counter);
        self.touched |= counter;
        Some(counter)
    }

    fn reassign(&mut self, code: Code) -> Option<Counter> {
        // To start one event, perf takes all the others off and puts them back. A counter that is
        // still running is therefore the last choice: its event is likely to return.
        let free = self.general - self.wanted();
        let counter = (free - self.committed).first().or(free.first())?;

        if self.committed.contains(counter) {
            self.displaced.get_or_insert(self.codes);
        }
        self.codes[counter] = code;
        self.reassigned |= counter;
        Some(counter)
    }

    #[inline]
    fn give_back(&mut self, counter: Counter) {
        self.touched |= counter;
        if self.users.remove(counter) && self.displaced.is_some() {
            self.put_back();
        }
    }

    /// Gives the free counters their old codes again, so that a group which turns out not to fit
    /// does not make running events change counters.
    #[cold]
    fn put_back(&mut self) {
        let Some(old) = self.displaced else { return };

        for counter in self.general - self.wanted() {
            let mut busy = self.wanted();
            let moved = busy.any(|busy| self.codes[busy] == old[counter]);
            self.codes[counter] = if moved { Code::NONE } else { old[counter] };
        }
    }
}
