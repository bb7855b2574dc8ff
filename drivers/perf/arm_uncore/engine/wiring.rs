// SPDX-License-Identifier: GPL-2.0

//! Learns which interrupt lines work. No total depends on the answer.

use super::{
    counter::PerCounter,
    Counter,
    CounterSet, //
};

/// An interrupt line, named by its first place in the devicetree's list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line(pub u8);

impl Line {
    /// A block uses at most one line for each counter.
    fn index(self) -> usize {
        usize::from(self.0) % Counter::MAX
    }
}

/// A set of lines.
#[derive(Clone, Copy, Default)]
pub struct LineSet(u8);

impl LineSet {
    /// Returns whether the set has `line`.
    pub fn has(self, line: Line) -> bool {
        self.0 & (1 << line.index()) != 0
    }
}

/// What is known of a counter's interrupt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Health {
    /// There is none to use.
    #[default]
    Absent,
    /// It has been neither seen to fire nor missed.
    Unproven,
    /// A line fired while this counter's flag was the only one set.
    Working,
    /// Its flag outlived two ticks, or its line had to be given up.
    NotWorking,
}

/// The answer to an interrupt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Response {
    /// A counter had overflowed.
    Handled,
    /// None had.
    Spurious,
    /// None had for so many interrupts in a row that the line must be given up.
    Stuck,
}

#[derive(Clone, Copy, Default)]
struct Wire {
    health: Health,
    /// The line that was seen to work, or else the one listed.
    line: Option<Line>,
}

/// The state of every counter's interrupt.
#[derive(Clone, Copy, Default)]
pub struct Wiring {
    wires: PerCounter<Wire>,
    /// For each line, the interrupts in a row that found no flag.
    spurious: [u8; Counter::MAX],
    given_up: LineSet,
    /// The counters whose interrupt has ever been missed.
    missed: CounterSet,
    /// Those of them that the user has not been told of.
    unreported: CounterSet,
}

impl Wiring {
    /// A slow acknowledgment can make a sound line fire once more, but never this often.
    const SPURIOUS_LIMIT: u8 = 100;

    /// Records that the devicetree gives `line` to `counter`.
    pub fn list(&mut self, counter: Counter, line: Line) {
        self.wires[counter] = Wire {
            health: Health::Unproven,
            line: Some(line),
        };
    }

    /// Records that `line` is not used from now on.
    pub fn give_up(&mut self, line: Line) {
        self.given_up.0 |= 1 << line.index();
        for counter in self.on(line) {
            self.wires[counter].health = Health::NotWorking;
        }
    }

    /// Returns the lines that are no longer to be used.
    pub fn given_up(&self) -> LineSet {
        self.given_up
    }

    /// Returns what is known of the interrupt of `counter`.
    pub fn health(&self, counter: Counter) -> Health {
        self.wires[counter].health
    }

    /// Returns the line that was seen to work for `counter`, or else the one listed.
    pub fn line(&self, counter: Counter) -> Option<Line> {
        self.wires[counter].line
    }

    /// Returns the counters whose [`Self::line`] is `line`.
    pub fn on(&self, line: Line) -> CounterSet {
        self.wires.matching(|wire| wire.line == Some(line))
    }

    /// Returns the counters whose interrupt has been missed for the first time since the last call.
    pub fn take_missed(&mut self) -> CounterSet {
        core::mem::take(&mut self.unreported)
    }

    /// Returns the counters that `line` is known to serve.
    pub(super) fn proven_on(&self, line: Line, among: CounterSet) -> CounterSet {
        among.matching(|counter| {
            self.health(counter) == Health::Working && self.line(counter) == Some(line)
        })
    }

    /// Learns from `line` firing with the flags `flagged`, and returns the one to clear.
    ///
    /// Clearing no more than one keeps the evidence on the rest: either their own lines fire, or
    /// this one does again, or their flags outlive the ticks.
    pub(super) fn attribute(&mut self, line: Line, flagged: CounterSet) -> Option<Counter> {
        let counter = (flagged & self.on(line)).first().or(flagged.first())?;

        if flagged == counter.into() {
            self.wires[counter] = Wire {
                health: Health::Working,
                line: Some(line),
            };
        }

        Some(counter)
    }

    /// Records that `line` fired, and whether for a reason.
    pub(super) fn fired(&mut self, line: Line, overflowed: bool) -> Response {
        let run = &mut self.spurious[line.index()];
        if overflowed {
            *run = 0;
            return Response::Handled;
        }

        *run = run.saturating_add(1);
        if *run < Self::SPURIOUS_LIMIT {
            return Response::Spurious;
        }

        self.give_up(line);
        Response::Stuck
    }

    /// Records that the flag of `counter` has outlived two ticks.
    pub(super) fn miss(&mut self, counter: Counter) {
        if matches!(self.health(counter), Health::Unproven | Health::Working) {
            self.wires[counter].health = Health::NotWorking;
            self.unreported |= CounterSet::from(counter) - self.missed;
            self.missed |= counter;
        }
    }
}
