// SPDX-License-Identifier: GPL-2.0

//! Calls the engine as the perf core, a timer and interrupt handlers would, and checks each count.

use super::{oracle::Truth, Block, Board, Kind, Power, Spec};
use crate::engine::{Bank, Batch, Counter, CounterSet, Hardware, Line, Response, Tally};
use std::{iter::Cycle, mem, vec::IntoIter};

/// All that stays the same during a run.
#[derive(Clone, Debug)]
pub(crate) struct Setup {
    pub(crate) kind: Kind,
    pub(crate) board: Board,
    pub(crate) groups: Vec<Vec<Spec>>,
    /// The groups that never take turns.
    pub(crate) pinned: Vec<usize>,
    /// The cycles before each register access, in turn.
    pub(crate) gaps: Vec<u64>,
    /// How many milliseconds late each tick is, in turn. With none, the timer never fires.
    pub(crate) tick_delays: Vec<u32>,
    /// How many cycles late each handler is, in turn.
    pub(crate) latencies: Vec<u64>,
}

impl Setup {
    /// A group for each of `codes`, with everything on time and no traffic between accesses.
    pub(crate) fn singles(kind: Kind, board: Board, codes: impl IntoIterator<Item = u16>) -> Self {
        Self {
            kind,
            board,
            groups: codes.into_iter().map(|c| vec![Spec(c, None)]).collect(),
            pinned: vec![],
            gaps: vec![0],
            tick_delays: vec![0],
            latencies: vec![0],
        }
    }
}

struct Event {
    group: usize,
    spec: Spec,
    pinned: bool,
    /// Whether perf has it on the counters.
    active: bool,
    /// Whether it is in the batch of changes under way.
    changed: bool,
    tally: Tally,
    count: u64,
    truth: Truth,
}

impl Event {
    fn add(&mut self, gain: u64) {
        assert!((gain as i64) >= 0, "{:?} went backwards", self.spec);
        self.count += gain;
    }

    /// Returns the count, which must be up to date.
    fn check(&self) -> u64 {
        let (spec, count, allowed) = (self.spec, self.count as i64, self.truth.allowed());
        assert!(
            allowed.contains(&count),
            "{spec:?} reads {count}, and should be in {allowed:?}"
        );
        self.count
    }
}

struct Changed<'a>(&'a mut [Event]);

impl Batch for Changed<'_> {
    fn for_each(self, mut f: impl FnMut(&mut Tally) -> u64) {
        for event in self.0.iter_mut().filter(|event| event.changed) {
            let gain = f(&mut event.tally);
            event.add(gain);
        }
    }
}

/// What the running events must make of a stretch of time.
#[derive(Clone, Copy, PartialEq)]
enum Counting {
    Throughout,
    Partly,
    Not,
}

pub(crate) struct Machine {
    pub(crate) kind: Kind,
    pub(crate) block: Block,
    pub(crate) bank: Bank<Box<dyn Hardware>>,
    board: Board,
    /// Whether the last event that perf tried was left to wait for its turn.
    multiplexing: bool,
    events: Vec<Event>,
    /// The block has lost power, and the engine has not run since.
    dark: bool,
    tick_delays: Cycle<IntoIter<u32>>,
    tick_due: Option<u64>,
    latencies: Cycle<IntoIter<u64>>,
    handler_due: Option<u64>,
    given_up: Vec<Line>,
}

impl Machine {
    /// Probes the block and opens every group, disabled.
    pub(crate) fn new(setup: Setup) -> Self {
        let (layout, block) = (setup.kind.layout(), Block::new(setup.kind, setup.gaps));
        let mut bank = block.bank();
        for counter in layout.counters {
            if let Some(line) = setup.board.listed(&layout, counter) {
                bank.wiring.list(counter, line);
            }
        }

        let members = setup.groups.iter().enumerate().flat_map(|(group, specs)| {
            let pinned = setup.pinned.contains(&group);
            specs.iter().map(move |&spec| Event {
                group,
                spec,
                pinned,
                active: false,
                changed: false,
                tally: Tally::new(spec.demand(), pinned),
                count: 0,
                truth: Truth::new(spec),
            })
        });
        let mut machine = Self {
            kind: setup.kind,
            block,
            bank,
            board: setup.board,
            multiplexing: false,
            events: members.collect(),
            dark: false,
            tick_delays: setup.tick_delays.into_iter().cycle(),
            tick_due: None,
            latencies: setup.latencies.into_iter().cycle(),
            handler_due: None,
            given_up: Vec::new(),
        };
        machine.open();
        machine
    }

    pub(crate) fn groups(&self) -> usize {
        self.events.last().map_or(0, |event| event.group + 1)
    }

    /// Makes the events of `from` members of `to`, as if they had been disabled until now.
    pub(crate) fn join(&mut self, from: usize, to: usize) {
        let members = self.events.iter_mut().filter(|event| event.group == from);
        members.for_each(|event| event.group = to);
    }

    /// What the events of the running groups count.
    pub(crate) fn running(&self) -> Vec<Spec> {
        let running = self.events.iter().filter(|event| event.active);
        running.map(|event| event.spec).collect()
    }

    /// Takes the groups `off` the counters and tries to put those of `on` there, in one batch.
    /// Returns whether they all fitted.
    pub(crate) fn change(&mut self, off: &[usize], on: &[usize]) -> bool {
        let before = Vec::from_iter(self.events.iter().map(|event| event.active));
        let (mut paused, mut refused, rotates) = (false, false, self.multiplexing);
        self.catch_up();

        off.iter()
            .for_each(|&group| paused |= self.remove(group, &before));
        for &group in on {
            if !self.add(group) {
                refused = true;
                self.remove(group, &before);
            }
        }
        self.bank.commit(Changed(&mut self.events));

        // An event that is put back must miss nothing, unless the counters are too few.
        let after = Vec::from_iter(self.events.iter().map(|event| event.active));
        let running = |states: &[bool]| {
            let events = self.events.iter().zip(states).filter(|(_, &active)| active);
            Vec::from_iter(events.flat_map(|(event, _)| event.spec.codes()))
        };
        let crowded = refused
            || !self
                .kind
                .fits(running(&before).into_iter().chain(running(&after)));

        let (span, dark) = (self.block.take_span(), mem::take(&mut self.dark));
        for ((event, was), is) in self.events.iter_mut().zip(before).zip(after) {
            let makes_way = mem::take(&mut event.changed) && (crowded || rotates && !event.pinned);
            match (was, is) {
                (false, false) => continue,
                (true, true) if !(dark || paused || makes_way) => event.truth.throughout(&span),
                _ => event.truth.in_order(&span),
            }
            if was && !is {
                event.check();
            }
        }
        !refused
    }

    fn add(&mut self, group: usize) -> bool {
        let waiting = |event: &&mut Event| event.group == group && !event.active;
        self.events.iter_mut().filter(waiting).all(|event| {
            (event.active, event.changed) = (self.bank.add(&mut event.tally), true);
            self.multiplexing = !event.active && !event.pinned;
            event.active
        })
    }

    /// Returns whether that may have stopped the block. `before` says which events were running.
    fn remove(&mut self, group: usize, before: &[bool]) -> bool {
        let mut running = self.events.iter().zip(before).filter(|(_, &was)| was);
        let may_pause = self.multiplexing && running.all(|(event, _)| !event.pinned);

        let mut paused = false;
        for event in self
            .events
            .iter_mut()
            .filter(|e| e.group == group && e.active)
        {
            let gain = self.bank.remove(&mut event.tally);
            event.add(gain);
            (event.active, event.changed, paused) = (false, true, may_pause);
        }
        paused
    }

    /// Takes every group off, and puts back as many of `order` as fit.
    pub(crate) fn reschedule(&mut self, order: &[usize]) -> bool {
        self.change(&Vec::from_iter(0..self.groups()), order)
    }

    /// Reads a group, and returns its counts.
    pub(crate) fn read(&mut self, group: usize) -> Vec<u64> {
        let members = (0..self.events.len()).filter(|&n| self.events[n].group == group);
        let members = Vec::from_iter(members);
        let read = |n: usize| {
            if self.events[n].active {
                self.catch_up();
                let gain = self.bank.read(&mut self.events[n].tally);
                self.events[n].add(gain);
                self.account_for_call();
            }
            self.events[n].check()
        };
        members.into_iter().map(read).collect()
    }

    /// Takes the running groups off, as at a change of turns, and returns their counts just then.
    pub(crate) fn remove_all(&mut self) -> Vec<u64> {
        let before = Vec::from_iter(self.events.iter().map(|event| event.active));
        (0..self.groups()).for_each(|group| _ = self.remove(group, &before));
        self.account(Counting::Partly);
        self.events.iter().map(|event| event.count).collect()
    }

    /// Lets `cycles` pass, with the ticks and interrupts that fall due.
    pub(crate) fn run(&mut self, cycles: u64) {
        let end = self.block.now() + cycles;
        for turn in 0.. {
            if self.block.now() >= end {
                return;
            }
            assert!(turn < 1000, "interrupts never stop");
            self.idle(end - self.block.now());
            let is_due = |due: Option<u64>| due.is_some_and(|due| due <= self.block.now());
            match (is_due(self.handler_due), is_due(self.tick_due)) {
                (_, true) => self.tick(),
                (true, _) => self.serve_interrupts(),
                _ => {}
            }
        }
    }

    /// Fires the timer now, if it is armed.
    pub(crate) fn tick(&mut self) {
        if self.tick_due.take().is_some() {
            self.bank.tick();
            self.account_for_call();
            self.arm_timer();
        }
    }

    /// Runs handlers until no overflow holds a line high.
    pub(crate) fn serve_interrupts(&mut self) {
        self.handler_due = None;
        // A few at a time, so that other things happen before the line is given up.
        for _ in 0..20 {
            if self.board == Board::Stuck && self.given_up.is_empty() {
                self.interrupt(Line(0));
            }
        }
        for _ in 0..100 {
            let Some(line) = self.raised() else { return };
            self.interrupt(line);
        }
        panic!("the handler leaves a line high");
    }

    /// Runs the handler of `line` once.
    pub(crate) fn interrupt(&mut self, line: Line) -> Response {
        let response = self.bank.interrupt(line);
        self.account_for_call();
        if response == Response::Stuck {
            assert_eq!((self.board, line), (Board::Stuck, Line(0)));
            self.given_up.push(line);
        }
        response
    }

    /// Idles for up to `cycles`. Unless `woken`, the next to use the block finds out what it missed.
    pub(crate) fn doze(&mut self, cycles: u64, loses_power: bool, woken: bool) {
        self.catch_up();
        self.bank.doze();
        if loses_power {
            self.account(Counting::Partly);
            self.block.lose_power();
            self.dark = true;
        } else {
            self.account_for_call();
        }

        self.idle(cycles);
        if woken {
            self.bank.wake();
            self.account_for_call();
        }
    }

    /// Sleeps for `cycles`, while the kernel's clock stands still.
    pub(crate) fn suspend(&mut self, cycles: u64, power: Power) {
        self.catch_up();
        self.bank.suspend();
        // On its way down, the last CPU announces deep idle too.
        self.bank.doze();
        self.account(Counting::Partly);

        match power {
            Power::Kept => {}
            Power::Lost => self.block.lose_power(),
            Power::Scrambled => self.block.scramble(),
        }
        self.block.pass(cycles);
        self.account(Counting::Not);
        self.tick_due = self.tick_due.map(|due| due + cycles);

        self.dark = true;
        // A CPU is back, and a tick may come, before the devices are resumed.
        self.bank.wake();
        self.bank.tick();
        self.bank.resume();
        self.account_for_call();
    }

    /// Closes the last event, and opens the first again.
    pub(crate) fn reopen(&mut self) {
        self.reschedule(&[]);
        self.bank.close();
        assert_eq!(self.block.outputs(), CounterSet::EMPTY);
        self.open();
    }

    fn open(&mut self) {
        let layout = self.kind.layout();
        self.bank.open(layout.counters.matching(|counter| {
            let line = self.board.listed(&layout, counter);
            line.is_some_and(|line| !self.given_up.contains(&line))
        }));
        self.account_for_call();
        self.arm_timer();
    }

    /// Lets up to `cycles` pass without the engine, stopping short for anything that needs it.
    fn idle(&mut self, cycles: u64) {
        let now = self.block.now();
        if self.handler_due.is_none() && self.raised().is_some() {
            self.handler_due = self.latencies.next().map(|latency| now + latency);
        }

        let dues = [self.tick_due, self.handler_due].into_iter().flatten();
        let unflagged = self.kind.layout().counters - self.block.outputs();
        let overflows = unflagged
            .filter(|&counter| self.line_of(counter).is_some())
            .filter_map(|counter| self.block.until_overflow(counter, 0));
        let waits = dues.map(|due| due.saturating_sub(now)).chain(overflows);

        self.block.pass(waits.fold(cycles, u64::min));
        self.account(match self.dark {
            true => Counting::Not,
            false => Counting::Throughout,
        });
    }

    /// The line that `counter` drives, if it has a handler.
    fn line_of(&self, counter: Counter) -> Option<Line> {
        let line = self.board.wired(&self.kind.layout(), counter);
        line.filter(|line| !self.given_up.contains(line))
    }

    fn raised(&self) -> Option<Line> {
        self.block.outputs().find_map(|c| self.line_of(c))
    }

    fn arm_timer(&mut self) {
        let period = self.kind.layout().tick_ms();
        let wait = self.tick_delays.next().map(|delay| period + delay);
        self.tick_due = wait.map(|ms| self.block.now() + self.kind.cycles(ms));
    }

    /// Without a timer, a tick is overdue for good.
    fn catch_up(&mut self) {
        if self.tick_delays.clone().next().is_none() {
            self.bank.catch_up();
        }
    }

    /// Whatever the engine is called for, it must bring a dark block back.
    fn account_for_call(&mut self) {
        match mem::take(&mut self.dark) {
            true => self.account(Counting::Partly),
            false => self.account(Counting::Throughout),
        }
    }

    /// Tells the oracle of the time since the last call.
    fn account(&mut self, counting: Counting) {
        let span = self.block.take_span();
        for event in self.events.iter_mut().filter(|event| event.active) {
            match counting {
                Counting::Throughout => event.truth.throughout(&span),
                Counting::Partly => event.truth.partly(&span),
                Counting::Not => {}
            }
        }
    }
}
