// SPDX-License-Identifier: GPL-2.0

//! Calls the engine as the perf core, a timer and interrupt handlers would, and checks each count.

use super::{oracle::Truth, Block, Board, Kind, Power, Spec};
use crate::engine::{Bank, Claim, Counter, CounterSet, Line, Response, Schedule, Tally};
use std::{collections::BTreeMap, iter::Cycle, vec::IntoIter};

/// All that stays the same during a run.
#[derive(Clone, Debug)]
pub(crate) struct Setup {
    pub(crate) kind: Kind,
    pub(crate) board: Board,
    pub(crate) groups: Vec<Vec<Spec>>,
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
            gaps: vec![0],
            tick_delays: vec![0],
            latencies: vec![0],
        }
    }
}

struct Event {
    group: usize,
    spec: Spec,
    /// What it has in the batch of changes under way.
    claim: Option<Claim>,
    /// What it had at the last commit.
    committed: Option<Claim>,
    tally: Tally,
    count: u64,
    truth: Truth,
}

impl Event {
    /// Returns the new count.
    fn add(&mut self, gain: u64) -> u64 {
        assert!((gain as i64) >= 0, "{:?} went backwards", self.spec);
        self.count += gain;

        let (spec, count, allowed) = (self.spec, self.count as i64, self.truth.allowed());
        assert!(
            allowed.contains(&count),
            "{spec:?} reads {count}, and should be in {allowed:?}"
        );
        self.count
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
    pub(crate) bank: Bank<Block>,
    board: Board,
    schedule: Schedule,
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
        let mut bank = Bank::new(block.clone());
        for counter in layout.counters {
            if let Some(line) = setup.board.listed(&layout, counter) {
                bank.wiring.list(counter, line);
            }
        }

        let members = setup.groups.iter().enumerate().flat_map(|(group, specs)| {
            specs.iter().map(move |&spec| Event {
                group,
                spec,
                claim: None,
                committed: None,
                tally: Tally::default(),
                count: 0,
                truth: Truth::new(spec),
            })
        });
        let mut machine = Self {
            kind: setup.kind,
            block,
            bank,
            board: setup.board,
            schedule: Schedule::new(&layout),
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

    /// What the events of the running groups count.
    pub(crate) fn running(&self) -> Vec<Spec> {
        let running = self.events.iter().filter(|event| event.claim.is_some());
        running.map(|event| event.spec).collect()
    }

    /// Takes the groups `off` the counters and tries to put those of `on` there, in one batch.
    pub(crate) fn change(&mut self, off: &[usize], on: &[usize]) {
        self.catch_up();
        off.iter().for_each(|&group| self.release(group));
        for &group in on {
            let mut members = self.events.iter_mut().filter(|event| event.group == group);
            let fits = members.all(|event| {
                event.claim = event
                    .claim
                    .or_else(|| self.schedule.claim(&event.spec.demand()));
                event.claim.is_some()
            });
            if !fits {
                self.release(group);
            }
        }

        self.bank.commit(&mut self.schedule);
        self.account_for_call();
        for event in &mut self.events {
            if event.claim != event.committed {
                event.committed = event.claim;
                let gain = event.tally.stop(&mut self.bank);
                if let Some(claim) = event.claim {
                    event.tally.start(&mut self.bank, claim);
                }
                event.add(gain.unwrap_or(0));
            }
        }
        if self.tick_due.is_none() {
            self.arm_timer();
        }
    }

    /// Takes every group off, and puts back as many of `order` as fit.
    pub(crate) fn reschedule(&mut self, order: &[usize]) {
        self.change(&Vec::from_iter(0..self.groups()), order);
    }

    /// Reads a group, and returns its counts.
    pub(crate) fn read(&mut self, group: usize) -> Vec<u64> {
        self.read_events(&self.members(group))
    }

    /// Reads a group, and in the midst of that the leader of `other`, as a BPF program might.
    pub(crate) fn read_interrupted(&mut self, group: usize, other: usize, after: usize) {
        let mut events = self.members(group);
        events.insert(after % (events.len() + 1), self.members(other)[0]);
        self.read_events(&events);
    }

    fn members(&self, group: usize) -> Vec<usize> {
        Vec::from_iter((0..self.events.len()).filter(|&n| self.events[n].group == group))
    }

    /// Returns the counts in the order in which the events were opened, each once.
    fn read_events(&mut self, events: &[usize]) -> Vec<u64> {
        let mut gains = BTreeMap::from_iter(events.iter().map(|&n| (n, 0)));
        if events.iter().any(|&n| self.events[n].claim.is_some()) {
            self.catch_up();
            if let &[only] = events {
                gains.insert(only, self.events[only].tally.read(&mut self.bank));
            } else {
                self.bank.begin_group();
                for &n in events {
                    *gains.entry(n).or_default() +=
                        self.events[n].tally.read_in_group(&mut self.bank);
                }
            }
            self.account_for_call();
        }

        let add = |(n, gain): (usize, _)| self.events[n].add(gain);
        gains.into_iter().map(add).collect()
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
    }

    fn release(&mut self, group: usize) {
        for event in self.events.iter_mut().filter(|event| event.group == group) {
            if let Some(claim) = event.claim.take() {
                self.schedule.release(claim);
            }
        }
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
        if self.bank.needs_ticks() {
            let period = self.kind.layout().tick_ms();
            let wait = self.tick_delays.next().map(|delay| period + delay);
            self.tick_due = wait.map(|ms| self.block.now() + self.kind.cycles(ms));
        }
    }

    /// Without a timer, a tick is overdue for good.
    fn catch_up(&mut self) {
        if self.tick_delays.clone().next().is_none() {
            self.bank.catch_up();
        }
    }

    /// Whatever the engine is called for, it must bring a dark block back.
    fn account_for_call(&mut self) {
        match std::mem::take(&mut self.dark) {
            true => self.account(Counting::Partly),
            false => self.account(Counting::Throughout),
        }
    }

    /// Tells the oracle of the time since the last call.
    fn account(&mut self, counting: Counting) {
        let span = self.block.take_span();
        for event in &mut self.events {
            match (event.committed, event.claim, counting) {
                (None, None, _) | (_, _, Counting::Not) => {}
                (old, new, Counting::Throughout) if old == new => event.truth.throughout(&span),
                _ => event.truth.partly(&span),
            }
        }
    }
}
