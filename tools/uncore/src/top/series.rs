// SPDX-License-Identifier: GPL-2.0

//! A figure through time.

use crate::measure::Figure;
use catalog::formula::Scale;
use std::{collections::VecDeque, env};

/// More samples than any terminal has columns for.
const HISTORY: usize = 1000;

const BLOCK_BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const ASCII_BARS: [char; 9] = [' ', '_', '.', '-', '=', '+', '*', '#', '#'];

#[derive(Clone, Copy)]
pub(super) enum Statistic {
    Now,
    Average,
    Peak,
}

impl Statistic {
    pub(super) const ALL: [Self; 3] = [Self::Now, Self::Average, Self::Peak];

    pub(super) fn next(self) -> Self {
        Self::ALL[(self as usize + 1) % Self::ALL.len()]
    }

    pub(super) fn name(self) -> &'static str {
        ["now", "average", "peak"][self as usize]
    }
}

#[derive(Clone, Default)]
pub(super) struct Series {
    /// One for each [`Statistic`].
    figures: [Figure; 3],
    /// The newest is last.
    history: VecDeque<f32>,
}

impl Series {
    /// The average comes from the counts, since a mean of ratios is not their ratio.
    pub(super) fn record(&mut self, now: Figure, average: Figure) {
        let peak = self.get(Statistic::Peak);
        self.figures = [
            now,
            average,
            if now.value > peak.value { now } else { peak },
        ];
        if self.history.len() == HISTORY {
            self.history.pop_front();
        }
        self.history.push_back(now.value.unwrap_or(0.0) as f32);
    }

    pub(super) fn get(&self, statistic: Statistic) -> Figure {
        self.figures[statistic as usize]
    }

    /// A bar for each of the last `width` samples.
    pub(super) fn graph(&self, scale: Scale, width: usize, bars: &[char; 9]) -> String {
        let shown = self
            .history
            .range(self.history.len().saturating_sub(width)..);
        let full = match scale {
            Scale::PERCENT => 100.0,
            _ => shown.clone().copied().fold(f32::MIN_POSITIVE, f32::max),
        };
        // Anything above zero leaves a mark.
        let level = |value: f32| ((value / full * 8.0).round() as usize).max((value > 0.0).into());
        shown.map(|&value| bars[level(value)]).collect()
    }
}

/// Block characters, if the locale promises that they will show.
pub(super) fn bars() -> &'static [char; 9] {
    let mut settings = ["LC_ALL", "LC_CTYPE", "LANG"]
        .into_iter()
        .flat_map(env::var);
    let locale = settings.find(|value| !value.is_empty()).unwrap_or_default();
    match locale.to_lowercase().replace('-', "").contains("utf8") {
        true => &BLOCK_BARS,
        false => &ASCII_BARS,
    }
}
