// SPDX-License-Identifier: GPL-2.0

//! The things that can happen to a machine.

use super::Machine;

/// What a system sleep does to the registers.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Power {
    Kept,
    Lost,
    /// Firmware has used them.
    Scrambled,
}

/// Groups and counters are numbered modulo however many there are.
#[derive(Clone, Debug)]
pub(crate) enum Step {
    /// So many cycles pass.
    Run(u64),
    /// Time passes until a counter is `short` events from its overflow, where the races are.
    Approach {
        counter: usize,
        short: u64,
    },
    Read(usize),
    Start(usize),
    Stop(usize),
    /// Every group is taken off, and these are tried in order.
    Reschedule(Vec<usize>),
    /// The timer fires early.
    Tick,
    /// Handlers that were late run now.
    Interrupts,
    Doze {
        cycles: u64,
        loses_power: bool,
        woken: bool,
    },
    Suspend(u64, Power),
    Reopen,
}

impl Machine {
    pub(crate) fn step(&mut self, step: &Step) {
        let groups = self.groups();
        match *step {
            Step::Run(cycles) => self.run(cycles),
            Step::Approach { counter, short } => {
                let all = self.kind.layout().counters;
                let busy = all.matching(|counter| self.block.counting(counter).is_some());
                let counter = busy.cycle().nth(counter);
                let wait = counter.and_then(|counter| self.block.until_overflow(counter, short));
                self.run(wait.unwrap_or(0));
            }
            Step::Read(group) => drop(self.read(group % groups)),
            Step::Start(group) => _ = self.change(&[], &[group % groups]),
            Step::Stop(group) => _ = self.change(&[group % groups], &[]),
            Step::Reschedule(ref order) => {
                self.reschedule(&Vec::from_iter(order.iter().map(|group| group % groups)));
            }
            Step::Tick => self.tick(),
            Step::Interrupts => self.serve_interrupts(),
            Step::Doze {
                cycles,
                loses_power,
                woken,
            } => self.doze(cycles, loses_power, woken),
            Step::Suspend(cycles, power) => self.suspend(cycles, power),
            Step::Reopen => self.reopen(),
        }
    }

    /// Takes `steps`, and then stops every event, which checks its total.
    pub(crate) fn play(&mut self, steps: &[Step]) {
        steps.iter().for_each(|step| self.step(step));
        self.reschedule(&[]);
    }
}
