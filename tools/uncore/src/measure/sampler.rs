// SPDX-License-Identifier: GPL-2.0

//! The open events of a plan.

use super::{
    group::{permission_cure, Group},
    plan::Batch,
    Plan, Reading,
};
use crate::{
    pmu::Pmu,
    record::{monotonic, Times},
};
use anyhow::{anyhow, Error, Result};
use catalog::Block;
use std::{
    io::{self, ErrorKind},
    time::Duration,
};

/// Less than the period of the C driver's timer for the L2, and than a lap of any counter.
const UPKEEP: Duration = Duration::from_millis(750);

struct Source<'a> {
    /// The place of its batch in the plan.
    index: usize,
    pmu: &'a Pmu,
    group: Group,
    /// What it had counted when the last group was ready.
    origin: Reading,
}

pub(crate) struct Sampler<'a> {
    sources: Vec<Source<'a>>,
    /// When counting began. All times here are on the monotonic clock.
    pub(crate) start: Duration,
    /// When the C drivers next need [`Self::keep_up`], if any is in use.
    upkeep: Option<Duration>,
}

impl<'a> Sampler<'a> {
    /// Starts the events of one pass or else of all, which the kernel then makes take turns.
    pub(crate) fn start(plan: &Plan<'a>, pass: Option<usize>) -> Result<Self> {
        let opened = monotonic();
        let mut sources = Vec::new();
        for (index, batch) in plan.batches.iter().enumerate() {
            let &Batch { pmu, .. } = batch;
            if pass.is_none_or(|pass| pass == batch.pass) {
                let group = Group::start(pmu, &batch.configs);
                sources.push(Source {
                    index,
                    pmu,
                    group: group.map_err(|error| explain(pmu, error))?,
                    origin: Reading::default(),
                });
            }
        }
        for source in &mut sources {
            source.origin = source.read()?;
        }
        let has_c_driver = sources.iter().any(|source| !source.pmu.is_ours);
        Ok(Self {
            sources,
            start: monotonic(),
            upkeep: has_c_driver.then_some(opened + UPKEEP),
        })
    }

    /// Gives each batch that is being counted its totals since the start.
    pub(crate) fn read(&self, totals: &mut [Reading]) -> Result<Times> {
        for source in &self.sources {
            totals[source.index] = source.read()?.since(&source.origin);
        }
        Ok(Times::now(self.start))
    }

    /// Calls `sleep` until it gives something or it is `due`.
    ///
    /// `sleep` takes a deadline, and gives `None` only once that has passed. It is called at least
    /// once, so that a caller who is always late still gets its news.
    pub(crate) fn wait<T>(
        &mut self,
        due: Option<Duration>,
        mut sleep: impl FnMut(Option<Duration>) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        loop {
            let deadline = due.into_iter().chain(self.upkeep).min();
            let news = sleep(deadline)?;
            if news.is_some() || deadline == due {
                return Ok(news);
            }
            self.upkeep = Some(monotonic() + UPKEEP);
            self.keep_up()?;
        }
    }

    /// Keeps the C drivers' totals right.
    fn keep_up(&self) -> Result<()> {
        for source in self.sources.iter().filter(|source| !source.pmu.is_ours) {
            let result = match source.pmu.part.block {
                // Each second, its timer zeroes the counters by a write that Arm's manual says is
                // ignored, so that old counts are added again. A restart puts that timer off.
                Block::L2c => source.group.restart(),
                // It has no timer, so it loses a lap if the overflow interrupt is wrong.
                _ => source.group.read().map(drop),
            };
            result.map_err(|error| explain(source.pmu, error))?;
        }
        Ok(())
    }
}

impl Source<'_> {
    fn read(&self) -> Result<Reading> {
        self.group.read().map_err(|error| explain(self.pmu, error))
    }
}

fn explain(pmu: &Pmu, error: io::Error) -> Error {
    let name = pmu.name;
    match (error.kind(), pmu.ensure_present()) {
        (ErrorKind::PermissionDenied, _) => {
            anyhow!("no permission to count on {name}. {}", permission_cure())
        }
        (_, Err(gone)) => gone,
        (_, Ok(())) => anyhow!("cannot count on {name}: {error}"),
    }
}
