// SPDX-License-Identifier: GPL-2.0

//! Turns counts into the gauges' figures.

use super::gauge::Gauge;
use crate::{
    group::{permission_cure, Group, Reading},
    pmu::Pmu,
};
use anyhow::{bail, Context, Result};
use catalog::{formula::Term, Block};
use std::{
    cmp::Reverse,
    io::ErrorKind,
    mem,
    time::{Duration, Instant},
};

/// A gauge, over one interval.
#[derive(Clone, Copy)]
pub(super) struct Figure {
    /// `None` if its events never had a counter, or if it is a share of nothing.
    pub(super) value: Option<f64>,
    /// The part of the interval, from 0 to 1, in which its events were counted.
    pub(super) coverage: f64,
}

impl Figure {
    pub(super) fn is_estimate(self) -> bool {
        self.coverage < 1.0
    }
}

/// One interval.
pub(super) struct Sample {
    /// From the start of counting to the end of the interval.
    pub(super) time: Duration,
    /// One for each gauge.
    pub(super) figures: Vec<Figure>,
}

/// A group of events, and what it counted in the last interval.
struct Source<'a> {
    pmu: &'a Pmu,
    terms: Vec<Term>,
    group: Group,
    total: Reading,
    /// Per second of counting, for each term. Empty if the group never ran.
    rates: Vec<f64>,
    coverage: f64,
}

impl Source<'_> {
    fn has(&self, pmu: &Pmu, terms: &[Term]) -> bool {
        self.pmu.kind == pmu.kind && terms.iter().all(|term| self.terms.contains(term))
    }

    fn update(&mut self) -> Result<()> {
        let reading = self.group.read();
        let reading = reading.with_context(|| format!("cannot read {}", self.pmu.name))?;
        let (old, new) = (mem::replace(&mut self.total, reading), &self.total);
        let since = |old: u64, new: u64| new.saturating_sub(old) as f64;

        let running_ns = since(old.running_ns, new.running_ns);
        self.coverage = running_ns / since(old.enabled_ns, new.enabled_ns).max(1.0);
        let counts = old
            .counts
            .iter()
            .zip(&new.counts)
            .filter(|_| running_ns > 0.0);
        self.rates = counts
            .map(|(&old, &new)| since(old, new) * 1e9 / running_ns)
            .collect();
        Ok(())
    }

    fn rate(&self, term: Term) -> Option<f64> {
        let place = self.terms.iter().position(|&known| known == term)?;
        self.rates.get(place).copied()
    }
}

/// The open events behind some gauges.
pub(super) struct Sampler<'a> {
    gauges: &'a [Gauge<'a>],
    sources: Vec<Source<'a>>,
    start: Instant,
}

impl<'a> Sampler<'a> {
    /// Starts a group for each gauge that no other's group covers. The kernel multiplexes them.
    pub(super) fn start(gauges: &'a [Gauge<'a>]) -> Result<Self> {
        let mut sampler = Self {
            gauges,
            sources: Vec::new(),
            start: Instant::now(),
        };
        let mut needs: Vec<_> = gauges.iter().map(|g| (g.pmu, g.formula.terms())).collect();
        needs.sort_by_key(|(_, terms)| Reverse(terms.len()));
        for (pmu, terms) in needs {
            sampler.count(pmu, &terms)?;
        }
        // The first interval begins once every group is there.
        sampler.update()?;
        sampler.start = Instant::now();
        Ok(sampler)
    }

    fn source(&self, pmu: &Pmu, terms: &[Term]) -> Option<&Source<'a>> {
        self.sources.iter().find(|source| source.has(pmu, terms))
    }

    fn count(&mut self, pmu: &'a Pmu, terms: &[Term]) -> Result<()> {
        if self.source(pmu, terms).is_some() {
            return Ok(());
        }
        // When a group does not fit, the C driver adds 2^31 to the members that it had accepted.
        if !pmu.is_ours && pmu.part.block == Block::Cci && terms.len() > 1 {
            return self.count_apart(pmu, terms);
        }
        let configs: Option<Vec<_>> = terms.iter().map(|&term| pmu.part.config(term)).collect();
        let name = &pmu.name;
        match Group::start(pmu, &configs.context("the catalog lacks an event")?) {
            Ok(group) => self.sources.push(Source {
                pmu,
                terms: terms.into(),
                group,
                total: Reading::default(),
                rates: Vec::new(),
                coverage: 0.0,
            }),
            // The chip has too few counters for the group, so its events must take turns.
            Err(error) if error.kind() == ErrorKind::InvalidInput && terms.len() > 1 => {
                self.count_apart(pmu, terms)?;
            }
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                bail!("no permission to count on {name}. {}", permission_cure())
            }
            Err(error) => {
                pmu.ensure_present()?;
                bail!("cannot count {name}/{}/: {error}", terms[0])
            }
        }
        Ok(())
    }

    fn count_apart(&mut self, pmu: &'a Pmu, terms: &[Term]) -> Result<()> {
        terms.chunks(1).try_for_each(|term| self.count(pmu, term))
    }

    fn update(&mut self) -> Result<()> {
        for sources in self.sources.chunk_by_mut(|a, b| a.pmu.kind == b.pmu.kind) {
            let result = sources.iter_mut().try_for_each(Source::update);
            // This comes first, as the better explanation.
            sources[0].pmu.ensure_present().and(result)?;
        }
        Ok(())
    }

    /// Ends an interval, and begins the next.
    pub(super) fn sample(&mut self) -> Result<Sample> {
        self.update()?;
        Ok(Sample {
            time: self.start.elapsed(),
            figures: self.gauges.iter().map(|gauge| self.figure(gauge)).collect(),
        })
    }

    fn figure(&self, gauge: &Gauge<'_>) -> Figure {
        let terms = gauge.formula.terms();
        // A ratio is sound only if both its sides were counted at the same time.
        let together = self.source(gauge.pmu, &terms);
        let source = |term| together.or_else(|| self.source(gauge.pmu, &[term]));
        let coverages = terms
            .iter()
            .filter_map(|&term| Some(source(term)?.coverage));
        Figure {
            value: gauge.formula.evaluate(|term| source(term)?.rate(term)),
            coverage: coverages.fold(1.0, f64::min),
        }
    }
}
