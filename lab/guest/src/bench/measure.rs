// SPDX-License-Identifier: GPL-2.0

//! The events that a case opens, and how their cost is taken.

use super::{report, Figure};
use crate::guest::{device, event::Group, fact, sleep_ms, Attr, Event, Pmu};

/// Events a second on each counter, unless a case says otherwise.
pub(super) const RATE: u64 = 100_000_000;

/// How many events are open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Load {
    One,
    /// One group, on every general counter.
    Group,
    /// Separate events, this many times more than there are counters.
    Times(usize),
}

impl Load {
    pub(super) const ALL: [Self; 4] = [Self::One, Self::Group, Self::Times(10), Self::Times(100)];

    /// The events go round the block's codes, so a large load repeats some.
    pub(super) fn configs(self, pmu: Pmu) -> Vec<u64> {
        let count = match self {
            Self::One => 1,
            Self::Group => pmu.counters(),
            Self::Times(times) => times * pmu.counters(),
        };
        pmu.events().into_iter().cycle().take(count).collect()
    }

    /// The events on `pmu`, whose traffic it starts.
    pub(super) fn attrs(self, pmu: Pmu) -> Vec<Attr> {
        let (attr, configs) = (pmu.attr(0), self.configs(pmu));
        pmu.model.clear_traffic();
        // The model has room for only so many kinds of traffic.
        for &config in configs.iter().take(pmu.counters()) {
            pmu.model.set_rate(config, RATE);
        }
        configs
            .into_iter()
            .map(|config| Attr { config, ..attr })
            .collect()
    }

    /// Opens `attrs`, disabled.
    pub(super) fn open(self, attrs: &[Attr]) -> Events {
        let attrs = attrs.iter().copied();
        match self {
            Self::Group => Events::Group(Group::open(attrs).unwrap()),
            _ => Events::Separate(attrs.map(|attr| attr.disabled().open().unwrap()).collect()),
        }
    }

    /// How often to try. A call is short enough that some tries meet no interrupt.
    fn tries(self) -> usize {
        match self {
            Self::One | Self::Group => 200,
            Self::Times(times) => 200 / times,
        }
    }
}

pub(super) enum Events {
    Group(Group),
    Separate(Vec<Event>),
}

impl Events {
    fn leaders(&self) -> &[Event] {
        match self {
            Self::Group(group) => std::slice::from_ref(&group.leader),
            Self::Separate(events) => events,
        }
    }

    pub(super) fn enable(&self) {
        self.leaders().iter().for_each(Event::enable);
    }

    pub(super) fn enabled(self) -> Self {
        self.enable();
        self
    }

    pub(super) fn disable(&self) {
        self.leaders().iter().for_each(Event::disable);
    }

    /// One `read` of each leader, which allocates nothing.
    pub(super) fn read(&self) {
        match self {
            Self::Group(group) => _ = group.leader.times(),
            Self::Separate(events) => events.iter().for_each(|event| _ = event.count()),
        }
    }

    /// One `read` of the last event by itself, even if it is in a group.
    pub(super) fn read_last(&self) {
        let events = match self {
            Self::Group(group) => &group.members,
            Self::Separate(events) => events,
        };
        events.last().unwrap().count();
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Cost {
    pub(super) instructions: u64,
    pub(super) accesses: u64,
}

impl Cost {
    /// What every CPU does while `work` runs.
    pub(super) fn of(pmu: Pmu, work: impl FnOnce()) -> Self {
        let before = pmu.model.accesses();
        let instructions = device::instructions(work).into();
        Self {
            instructions,
            accesses: pmu.model.accesses() - before,
        }
    }

    pub(super) fn of_sleep(pmu: Pmu, ms: u64) -> Self {
        Self::of(pmu, || sleep_ms(ms))
    }

    /// The least of a few sleeps, which leaves out the kernel's occasional housekeeping.
    pub(super) fn of_calmest_sleep(pmu: Pmu, ms: u64) -> Self {
        Self::least_of((0..4).map(|_| Self::of_sleep(pmu, ms)))
    }

    /// The least of several tries, which leaves out the interrupts that fall into some.
    pub(super) fn least(pmu: Pmu, load: Load, mut work: impl FnMut()) -> Self {
        Self::least_of((0..load.tries()).map(|_| Self::of(pmu, &mut work)))
    }

    fn least_of(tries: impl Iterator<Item = Self>) -> Self {
        let least = |a: Self, b: Self| Self {
            instructions: a.instructions.min(b.instructions),
            accesses: a.accesses.min(b.accesses),
        };
        tries.reduce(least).unwrap()
    }

    pub(super) fn above(self, base: Self) -> Self {
        Self {
            instructions: self.instructions.saturating_sub(base.instructions),
            ..self
        }
    }

    /// The share of each of `count` like things, to the nearest.
    pub(super) fn per(self, count: u64) -> Self {
        Self {
            instructions: (self.instructions + count / 2) / count,
            accesses: (self.accesses + count / 2) / count,
        }
    }

    pub(super) fn report(self, path: &str, events: usize, floor: Option<Self>) {
        fact(Figure {
            floor: floor.map(|floor| floor.instructions),
            ..Figure::new(path, events, "instructions", self.instructions)
        });
        report(path, events, "accesses", self.accesses);
    }
}

/// As many software events that count nothing, on the same CPU.
pub(super) fn dummies(attrs: &[Attr]) -> Vec<Attr> {
    attrs
        .iter()
        .map(|attr| Attr::dummy().on_cpu(attr.cpu))
        .collect()
}
