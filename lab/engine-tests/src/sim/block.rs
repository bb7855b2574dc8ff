// SPDX-License-Identifier: GPL-2.0

//! Counters that behave as [`Hardware`] describes, and that hold the engine to its side of it.

use super::{offered, oracle::Span, ROUND};
use crate::engine::{Bank, Code, Counter, CounterSet, Hardware, Layout, Lines, Overflow};
use std::{
    collections::BTreeMap,
    mem,
    sync::{Arc, Mutex, MutexGuard},
};

/// The events that take a counter all the way round.
pub(crate) const LAP: u64 = 1 << 32;

/// The code of the fixed counter.
pub(crate) const CYCLES: u16 = 0xff;

/// What firmware leaves the counters counting. No event asks for it.
const LEFTOVER: u16 = 0xee;

/// A kind of block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// So many wrapping counters, like the SCU and the CCI-5xx.
    Wrapping(usize),
    /// A fixed counter and four others, like the CCI-400.
    Fixed,
    /// Two saturating counters with one flag, like the L2.
    Saturating,
    /// Four counters that are said to wrap, but stay at their maximum.
    Sticking,
}

impl Kind {
    pub(crate) fn layout(self) -> Layout {
        let wrapping = |count| Layout {
            counters: CounterSet::lowest(count),
            fixed: None,
            overflow: Overflow::Wraps,
            lines: Lines::PerCounter,
            fastest_mhz: 1000,
        };
        match self {
            Self::Wrapping(count) => wrapping(count),
            Self::Sticking => wrapping(4),
            Self::Fixed => Layout {
                fixed: Some(Code(CYCLES)),
                ..wrapping(5)
            },
            Self::Saturating => Layout {
                overflow: Overflow::Saturates,
                lines: Lines::Shared,
                fastest_mhz: 1704,
                ..wrapping(2)
            },
        }
    }

    /// The cycles in `ms` milliseconds.
    pub(crate) fn cycles(self, ms: u32) -> u64 {
        u64::from(ms) * u64::from(self.layout().fastest_mhz) * 1000
    }

    /// Whether `codes` can all be counted at once.
    pub(crate) fn fits(self, codes: impl IntoIterator<Item = u16>) -> bool {
        let mut codes: Vec<_> = codes.into_iter().collect();
        codes.extend(self.layout().fixed.map(|code| code.0));
        codes.sort_unstable();
        codes.dedup();
        codes.len() <= self.layout().counters.count()
    }

    fn wraps(self) -> bool {
        matches!(self, Self::Wrapping(_) | Self::Fixed)
    }
}

#[derive(Default)]
struct Registers {
    running: bool,
    codes: [Option<u16>; Counter::MAX],
    values: [u32; Counter::MAX],
    flags: CounterSet,
    unmasked: CounterSet,
    /// The counters that have lost events at their maximum, and have not been read since.
    stuck: CounterSet,
}

#[derive(Default)]
struct State {
    registers: Registers,
    now: u64,
    /// The cycles before each access, in turn.
    gaps: Vec<u64>,
    accesses: usize,
    samples: Vec<Counter>,
    span_start: u64,
    dropped: BTreeMap<u16, u64>,
    saturated: CounterSet,
}

/// A handle on a block. The engine has one, and the machine another.
#[derive(Clone)]
pub(crate) struct Block {
    kind: Kind,
    state: Arc<Mutex<State>>,
}

impl Block {
    /// A block as an earlier kernel might leave it, with `gaps` of traffic between accesses.
    pub(crate) fn new(kind: Kind, gaps: Vec<u64>) -> Self {
        let state = Arc::new(Mutex::new(State {
            gaps,
            ..State::default()
        }));
        let block = Self { kind, state };
        block.scramble();
        block
    }

    /// An engine that drives this block.
    pub(crate) fn bank(&self) -> Bank<Box<dyn Hardware>> {
        Bank::new(Box::new(self.clone()))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.try_lock().expect("one user at a time")
    }

    pub(crate) fn now(&self) -> u64 {
        self.state().now
    }

    pub(crate) fn accesses(&self) -> usize {
        self.state().accesses
    }

    /// The counters read since the last call, in order.
    pub(crate) fn take_samples(&self) -> Vec<Counter> {
        mem::take(&mut self.state().samples)
    }

    /// The counters that have ever lost events at their maximum, but for those that were about
    /// to be zeroed or to lose power, where nothing could tell.
    pub(crate) fn saturated(&self) -> CounterSet {
        let state = self.state();
        state.saturated | state.registers.stuck
    }

    /// The code that `counter` is counting at present.
    pub(crate) fn counting(&self, counter: Counter) -> Option<u16> {
        let registers = &self.state().registers;
        registers.codes[counter.index()].filter(|_| registers.running)
    }

    pub(crate) fn value(&self, counter: Counter) -> u32 {
        self.state().registers.values[counter.index()]
    }

    /// The counters whose interrupt output is high.
    pub(crate) fn outputs(&self) -> CounterSet {
        let registers = &self.state().registers;
        registers.flags & registers.unmasked
    }

    /// The cycles until `counter` is `short` events from its overflow, if it is on its way there.
    pub(super) fn until_overflow(&self, counter: Counter, short: u64) -> Option<u64> {
        let (code, now) = (self.counting(counter)?, self.now());
        let events = (LAP - u64::from(self.value(counter))).checked_sub(short)?;
        let rounds = events.saturating_sub(1) / offered(code, ROUND);
        (rounds * ROUND..).find(|wait| offered(code, now + wait) - offered(code, now) == events)
    }

    /// The time since the last call.
    pub(super) fn take_span(&self) -> Span {
        let state = &mut *self.state();
        Span {
            from: mem::replace(&mut state.span_start, state.now),
            to: state.now,
            dropped: mem::take(&mut state.dropped),
        }
    }

    pub(super) fn lose_power(&self) {
        self.state().registers = Registers::default();
    }

    /// Leaves every counter running, close to its maximum, with an interrupt pending.
    pub(super) fn scramble(&self) {
        let all = self.layout().counters;
        let state = &mut *self.state();
        state.registers = Registers {
            running: true,
            codes: [Some(LEFTOVER); Counter::MAX],
            values: [u32::MAX - 5; Counter::MAX],
            flags: all,
            unmasked: all,
            stuck: CounterSet::EMPTY,
        };
    }

    /// Lets traffic flow.
    pub(crate) fn pass(&self, cycles: u64) {
        if cycles == 0 {
            return;
        }
        let all = self.layout().counters;
        let state = &mut *self.state();
        let (from, registers) = (state.now, &mut state.registers);
        state.now += cycles;

        for counter in all {
            let Some(code) = registers.codes[counter.index()].filter(|_| registers.running) else {
                continue;
            };
            let value = &mut registers.values[counter.index()];
            let sum = u64::from(*value) + offered(code, state.now) - offered(code, from);
            *value = sum as u32;
            if sum < LAP {
                continue;
            }
            registers.flags |= self.flag_of(counter.into());
            if !self.kind.wraps() {
                *value = u32::MAX;
                *state.dropped.entry(code).or_default() += sum - (LAP - 1);
                if code != LEFTOVER {
                    registers.stuck |= counter;
                }
            }
        }
    }

    /// The counters that have a flag in common with `counters`.
    fn flag_of(&self, counters: CounterSet) -> CounterSet {
        match self.kind {
            Kind::Saturating if !counters.is_empty() => self.layout().counters,
            _ => counters,
        }
    }

    /// Makes one register access, after the traffic that comes before it.
    fn access<T>(&self, act: impl FnOnce(&mut Registers) -> T) -> T {
        let gap = {
            let state = &mut *self.state();
            state.accesses += 1;
            state.gaps[state.accesses % state.gaps.len()]
        };
        self.pass(gap);
        act(&mut self.state().registers)
    }

    fn select(&self, counter: Counter, code: Option<Code>) -> Option<u16> {
        let layout = self.layout();
        assert!(layout.counters.contains(counter), "no such counter");
        if layout.fixed.is_some() && code.is_some() {
            assert_eq!(counter == Counter::FIRST, code == layout.fixed);
        }
        self.access(|r| mem::replace(&mut r.codes[counter.index()], code.map(|code| code.0)))
    }
}

impl Hardware for Block {
    fn layout(&self) -> Layout {
        self.kind.layout()
    }

    fn reset(&mut self, preload: &dyn Fn(Counter) -> u32) {
        self.access(|registers| {
            *registers = Registers::default();
            for counter in self.layout().counters {
                registers.values[counter.index()] = preload(counter);
                assert!(self.kind != Kind::Saturating || preload(counter) == 0);
            }
        });
    }

    fn set_running(&mut self, running: bool) {
        let was = self.access(|registers| mem::replace(&mut registers.running, running));
        assert_ne!(was, running, "the enable was written for no change");
    }

    fn is_running(&self) -> bool {
        self.access(|registers| registers.running)
    }

    fn start(&mut self, counter: Counter, code: Code) {
        assert_eq!(self.select(counter, Some(code)), None, "started twice");
    }

    fn switch(&mut self, counter: Counter, code: Code) {
        assert_eq!(self.counting(counter), None, "switched while running");
        assert_ne!(self.select(counter, Some(code)), None, "was not started");
    }

    fn stop(&mut self, counter: Counter) {
        assert_ne!(self.select(counter, None), None, "stopped twice");
    }

    fn read(&self, counter: Counter) -> u32 {
        let value = self.access(|registers| registers.values[counter.index()]);
        let state = &mut *self.state();
        state.samples.push(counter);
        state.saturated |= state.registers.stuck & counter;
        value
    }

    fn take(&mut self, counter: Counter) -> u32 {
        assert!(!self.kind.wraps(), "a wrapping counter was zeroed");
        let value = self.read(counter);
        let erased = self.access(|r| mem::take(&mut r.values[counter.index()])) - value;
        self.state().registers.stuck -= counter;
        if let Some(code) = self.counting(counter) {
            *self.state().dropped.entry(code).or_default() += u64::from(erased);
        }
        value
    }

    fn overflowed(&self, counters: CounterSet) -> CounterSet {
        self.access(|registers| registers.flags & counters)
    }

    fn acknowledge(&mut self, counters: CounterSet) {
        self.access(|registers| registers.flags -= self.flag_of(counters));
    }

    fn unmask(&mut self, counters: CounterSet) {
        self.access(|registers| registers.unmasked = counters);
    }
}
