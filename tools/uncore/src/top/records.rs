// SPDX-License-Identifier: GPL-2.0

//! A line for each sample, for other programs.

use super::{gauge::Gauge, sampler::Sample, View};
use crate::output::print;
use anyhow::Result;
use serde::Serialize;
use std::mem;

pub(super) struct Json<'a>(pub(super) &'a [Gauge<'a>]);

#[derive(Serialize)]
struct Record<'a> {
    time: f64,
    figures: Vec<NamedFigure<'a>>,
}

#[derive(Serialize)]
struct NamedFigure<'a> {
    pmu: &'a str,
    name: &'a str,
    value: Option<f64>,
    unit: &'a str,
    estimate: bool,
    coverage: f64,
}

impl View for Json<'_> {
    fn show(&mut self, sample: &Sample) -> Result<bool> {
        let figures = self
            .0
            .iter()
            .zip(&sample.figures)
            .map(|(gauge, figure)| NamedFigure {
                pmu: &gauge.pmu.name,
                name: &gauge.name,
                value: figure.value,
                unit: gauge.formula.scale.unit,
                estimate: figure.is_estimate(),
                coverage: figure.coverage,
            });
        let record = Record {
            time: sample.time.as_secs_f64(),
            figures: figures.collect(),
        };
        print(serde_json::to_string(&record)? + "\n")
    }
}

pub(super) struct Csv<'a> {
    gauges: &'a [Gauge<'a>],
    needs_header: bool,
}

impl<'a> Csv<'a> {
    pub(super) fn new(gauges: &'a [Gauge<'a>]) -> Self {
        let needs_header = true;
        Self {
            gauges,
            needs_header,
        }
    }
}

impl View for Csv<'_> {
    fn show(&mut self, sample: &Sample) -> Result<bool> {
        let mut lines = csv::Writer::from_writer(Vec::new());
        if mem::take(&mut self.needs_header) {
            lines.write_field("time")?;
            lines.write_record(self.gauges.iter().flat_map(|gauge| {
                let (name, unit) = (&gauge.name, gauge.formula.scale.unit);
                [format!("{name} [{unit}]"), format!("{name} coverage")]
            }))?;
        }
        let number = |number: f64| format!("{number:.3}");
        lines.write_field(number(sample.time.as_secs_f64()))?;
        lines.write_record(sample.figures.iter().flat_map(|figure| {
            // Rounding up could pass an estimate off as exact.
            let coverage = (figure.coverage * 1e3).floor() / 1e3;
            [
                figure.value.map(number).unwrap_or_default(),
                number(coverage),
            ]
        }))?;
        print(lines.into_inner()?)
    }
}
