// SPDX-License-Identifier: GPL-2.0

//! Runs the command as often as was asked, and no more.

use super::{
    child::{Ending, Runner},
    Options,
};
use crate::{
    measure::{Figure, Plan, Sampler},
    record::Times,
};
use anyhow::Result;
use std::{
    fs::File,
    io::{self, IsTerminal, Seek, SeekFrom, Write},
    os::fd::AsFd,
};

/// One measurement of every gauge. With `--passes` it takes several runs.
pub(super) struct Round {
    pub(super) figures: Vec<Figure>,
    /// One for each run.
    pub(super) runs: Vec<Times>,
}

/// Stops at the first run that fails, and gives its ending. There is always a round.
pub(super) fn measure(options: &Options, plan: &Plan<'_>) -> Result<(Vec<Round>, Ending)> {
    let passes = if options.passes { plan.passes() } else { 1 };
    let all_runs = passes.saturating_mul(options.repeat.get());
    let mut runner = Runner::new(&options.command)?;
    let (progress, mut input) = (Progress::new(all_runs), Input::mark());

    let (mut rounds, mut ending) = (Vec::new(), Ending::SUCCESS);
    while rounds.len() < options.repeat.get() && ending == Ending::SUCCESS {
        let (mut totals, mut runs) = (plan.blank(), Vec::new());
        while runs.len() < passes && ending == Ending::SUCCESS {
            let run = rounds.len() * passes + runs.len() + 1;
            progress.show(run);
            if let Some(input) = &mut input {
                input.rewind()?;
            }

            let mut sampler = Sampler::start(plan, options.passes.then_some(runs.len()))?;
            ending = runner.run(&mut sampler)?;
            runs.push(sampler.read(&mut totals)?);

            if run < all_runs && ending == Ending::SUCCESS {
                ending = runner.interruption().unwrap_or(ending);
            }
        }
        // A round that was cut short would spoil the mean of whole ones.
        if ending != Ending::SUCCESS && !rounds.is_empty() {
            break;
        }
        let figures = plan.figures(&totals).collect();
        rounds.push(Round { figures, runs });
    }
    runner.finish()?;
    Ok((rounds, ending))
}

/// Standard input, if it is a file that each run can read from the same place.
struct Input(File, u64);

impl Input {
    fn mark() -> Option<Self> {
        let mut file = File::from(io::stdin().as_fd().try_clone_to_owned().ok()?);
        let position = file.stream_position().ok()?;
        Some(Self(file, position))
    }

    fn rewind(&mut self) -> io::Result<u64> {
        self.0.seek(SeekFrom::Start(self.1))
    }
}

/// A line on the terminal that counts the runs, and is wiped at the end.
struct Progress {
    /// `None` if there is to be no line.
    all_runs: Option<usize>,
}

impl Progress {
    fn new(all_runs: usize) -> Self {
        let is_shown = all_runs > 1 && io::stderr().is_terminal();
        Self {
            all_runs: is_shown.then_some(all_runs),
        }
    }

    fn show(&self, run: usize) {
        if let Some(all_runs) = self.all_runs {
            Self::replace_line(&format!("uncore: run {run} of {all_runs} "));
        }
    }

    fn replace_line(text: &str) {
        // The measurement can do without it.
        let _ = io::stderr().write_all(format!("\r\x1b[K{text}").as_bytes());
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.all_runs.is_some() {
            Self::replace_line("");
        }
    }
}
