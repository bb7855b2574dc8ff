// SPDX-License-Identifier: GPL-2.0

//! What the rounds come to.

use super::{baseline::Baseline, child::Ending, runs::Round, Options};
use crate::{
    measure::{Figure, Gauge, Plan},
    record::Times,
};
use serde::Serialize;
use std::time::Duration;

pub(super) struct Results<'a> {
    pub(super) command: Vec<String>,
    pub(super) ending: Ending,
    /// The end of the last run, with the mean time of a run as `elapsed`.
    pub(super) times: Times,
    pub(super) time_spread: Option<Spread>,
    pub(super) repeats: usize,
    /// The runs in each repeat.
    pub(super) passes: usize,
    /// The runs that `--passes` would take, if it was not given.
    pub(super) passes_needed: Option<usize>,
    pub(super) lines: Vec<Line<'a>>,
}

pub(super) struct Line<'a> {
    pub(super) gauge: &'a Gauge<'a>,
    /// The mean of the values that there are, with the least coverage.
    pub(super) figure: Figure,
    pub(super) spread: Option<Spread>,
    pub(super) baseline: Option<Figure>,
}

/// How two values or more differ.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(super) struct Spread {
    /// The sample's standard deviation.
    pub(super) stddev: f64,
    min: f64,
    max: f64,
}

impl<'a> Results<'a> {
    pub(super) fn new(
        options: &Options,
        plan: &Plan<'a>,
        rounds: &[Round],
        ending: Ending,
        baseline: Option<&Baseline>,
    ) -> Self {
        let line = |(index, gauge): (usize, &'a Gauge<'a>)| {
            let figures = rounds.iter().map(|round| round.figures[index]);
            let (value, spread) = summarize(figures.clone().filter_map(|figure| figure.value));
            Line {
                gauge,
                figure: Figure {
                    value,
                    coverage: figures.map(|figure| figure.coverage).fold(1.0, f64::min),
                    ..rounds[0].figures[index]
                },
                spread,
                baseline: baseline.and_then(|baseline| baseline.figure(&gauge.name)),
            }
        };
        let runs = rounds.iter().flat_map(|round| &round.runs);
        let (seconds, time_spread) = summarize(runs.clone().map(|run| run.elapsed.as_secs_f64()));
        let words = options.command.iter();
        Self {
            command: words.map(|word| word.to_string_lossy().into()).collect(),
            ending,
            times: Times {
                elapsed: Duration::from_secs_f64(seconds.unwrap_or_default()),
                ..runs.copied().next_back().unwrap_or_default()
            },
            time_spread,
            repeats: rounds.len(),
            passes: rounds[0].runs.len(),
            passes_needed: (!options.passes).then(|| plan.passes()),
            lines: plan.gauges.iter().enumerate().map(line).collect(),
        }
    }
}

impl Line<'_> {
    /// In percent of the baseline, unless that is 0.
    pub(super) fn change(&self) -> Option<f64> {
        let before = self.baseline?.value.filter(|&before| before > 0.0)?;
        Some((self.figure.value? - before) / before * 100.0)
    }
}

/// The mean and the spread.
fn summarize(values: impl Iterator<Item = f64> + Clone) -> (Option<f64>, Option<Spread>) {
    let count = values.clone().count();
    let mean = values.clone().sum::<f64>() / count as f64;
    let squares: f64 = values.clone().map(|value| (value - mean).powi(2)).sum();
    let spread = (count > 1).then(|| Spread {
        stddev: (squares / (count - 1) as f64).sqrt(),
        min: values.clone().fold(f64::INFINITY, f64::min),
        max: values.fold(0.0, f64::max),
    });
    ((count > 0).then_some(mean), spread)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mean_needs_one_value_and_a_spread_two() {
        let spread = Spread {
            stddev: 2.0,
            min: 3.0,
            max: 7.0,
        };
        assert_eq!(
            summarize([3.0, 7.0, 5.0].into_iter()),
            (Some(5.0), Some(spread))
        );
        assert_eq!(summarize([3.0].into_iter()), (Some(3.0), None));
        assert_eq!(summarize([].into_iter()), (None, None));
    }
}
