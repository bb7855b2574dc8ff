// SPDX-License-Identifier: GPL-2.0

//! One thread's events, and what each must have counted.

use crate::{
    guest::{Attr, Event, Pmu},
    tests::{clients::ring::Ring, faults::random::Random},
};
use libc::{EINVAL, ENODEV};
use std::collections::BTreeMap;

/// How often each kind of operation was done.
#[derive(Debug, Default)]
pub(super) struct Tally(pub(super) BTreeMap<&'static str, u64>);

impl Tally {
    pub(super) fn add(&mut self, kind: &'static str, times: u64) {
        *self.0.entry(kind).or_default() += times;
    }
}

/// What a thread may open.
#[derive(Clone)]
pub(super) struct Menu {
    pub(super) pmu: Pmu,
    pub(super) attr: Attr,
    pub(super) configs: Vec<u64>,
    /// Whether the thread may have a config open only once.
    pub(super) distinct: bool,
    pub(super) group_size: usize,
}

/// Stands for the config of a leader that samples its group, and whose own count is not checked.
const CLOCK: u64 = u64::MAX;

struct Entry {
    _ring: Option<Ring>,
    event: Event,
    config: u64,
    enabled: bool,
    expected: u64,
}

/// One thread's groups, each with its leader first.
pub(super) struct Ledger {
    groups: Vec<Vec<Entry>>,
    random: Random,
    pub(super) tally: Tally,
}

impl Ledger {
    const GROUPS: usize = 3;

    pub(super) fn new(random: Random) -> Self {
        Self {
            groups: Vec::new(),
            random,
            tally: Tally::default(),
        }
    }

    /// Does one operation, most often a change. `rarity` makes changes that many times rarer.
    ///
    /// `moving` says that the owner may change meanwhile.
    pub(super) fn step(&mut self, menu: &Menu, rarity: usize, moving: bool) {
        let place = self.random.below(Self::GROUPS);
        let Some(group) = self.groups.get_mut(place) else {
            return match self.random.one_in(4) {
                true => self.open_sampled(menu, moving),
                false => self.open(menu, None, moving),
            };
        };
        let member = self.random.below(group.len());
        match self.random.below(11 * rarity) {
            0 => self.close(place, member),
            // The core would put a software leader's group back in its first state.
            1 | 2 if group.len() < menu.group_size && group[0].config != CLOCK => {
                self.open(menu, Some(place), moving)
            }
            3..=5 => {
                group[member].event.enable();
                group[member].enabled = true;
                self.tally.add("enable", 1);
            }
            6 | 7 => {
                group[member].event.disable();
                group[member].enabled = false;
                self.tally.add("disable", 1);
            }
            8 => {
                group[member].event.reset();
                group[member].expected = 0;
                self.tally.add("reset", 1);
            }
            _ => self.check(place, member),
        }
    }

    /// Opens a group of a clock, which samples often enough to be throttled, and one event.
    fn open_sampled(&mut self, menu: &Menu, moving: bool) {
        let clock = Attr::cpu_clock().sampling(2_000_000);
        let event = match clock.on_cpu(menu.pmu.owner() as i32).lead() {
            Err(ENODEV) if moving => return self.tally.add("open during a move", 1),
            result => result.unwrap(),
        };
        let place = self.groups.len();
        self.groups.push(vec![Entry {
            _ring: Some(Ring::new(&event, 4)),
            event,
            config: CLOCK,
            enabled: true,
            expected: 0,
        }]);

        self.open(menu, Some(place), moving);
        match self.groups[place].len() {
            1 => _ = self.groups.pop(),
            _ => self.tally.add("sampling leader", 1),
        }
    }

    fn open(&mut self, menu: &Menu, place: Option<usize>, moving: bool) {
        let config = self.random.pick(&menu.configs);
        let enabled = !self.random.one_in(3);
        if let Some((place, member)) = self.find(config).filter(|_| menu.distinct) {
            return self.check(place, member);
        }
        let attr = Attr {
            config,
            ..menu.attr
        };
        let attr = if enabled { attr } else { attr.disabled() };
        let event = match place {
            Some(place) => attr.join(&self.groups[place][0].event),
            None => attr.lead(),
        };
        let entry = match event {
            Ok(event) => Entry {
                _ring: None,
                event,
                config,
                enabled,
                expected: 0,
            },
            // perf itself refuses a CPU that is going, and a member on another CPU than its leader.
            Err(ENODEV | EINVAL) if moving => return self.tally.add("open during a move", 1),
            Err(errno) => panic!("{attr:?}: errno {errno}"),
        };
        match place {
            Some(place) => self.groups[place].push(entry),
            None => self.groups.push(vec![entry]),
        }
        self.tally.add(place.map_or("open", |_| "group"), 1);
    }

    /// Closes a member, or a leader after all its members.
    fn close(&mut self, place: usize, member: usize) {
        if member == 0 {
            for member in (1..self.groups[place].len()).rev() {
                self.close(place, member);
            }
        }
        self.check(place, member);
        self.groups[place].remove(member);
        self.groups.retain(|group| !group.is_empty());
        self.tally.add("close", 1);
    }

    pub(super) fn close_all(&mut self) {
        while !self.groups.is_empty() {
            self.close(0, 0);
        }
    }

    /// Reads a member, or a leader with its whole group.
    fn check(&mut self, place: usize, member: usize) {
        let group = &self.groups[place];
        let (entries, mut counts) = match member {
            0 => (&group[..], group[0].event.counts()),
            _ => (&group[member..=member], vec![group[member].event.count()]),
        };
        if entries[0].config == CLOCK {
            counts[0] = 0;
        }
        let expected: Vec<_> = entries.iter().map(|entry| entry.expected).collect();
        let states = || Vec::from_iter(group.iter().map(|entry| (entry.config, entry.enabled)));
        assert_eq!(counts, expected, "member {member} of {:x?}", states());
        self.tally.add("read", 1);
    }

    /// Reads every group.
    pub(super) fn check_all(&mut self) {
        (0..self.groups.len()).for_each(|place| self.check(place, 0));
    }

    fn find(&self, config: u64) -> Option<(usize, usize)> {
        self.groups.iter().enumerate().find_map(|(place, group)| {
            Some((
                place,
                group.iter().position(|entry| entry.config == config)?,
            ))
        })
    }

    /// Credits the enabled events of `config` with `count`, and says whether there are any.
    pub(super) fn credit(&mut self, config: u64, count: u64) -> bool {
        let groups = self.groups.iter_mut().filter(|group| group[0].enabled);
        let entries = groups.flatten().filter(|e| e.enabled && e.config == config);
        entries.map(|entry| entry.expected += count).count() != 0
    }
}
