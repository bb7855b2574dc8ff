// SPDX-License-Identifier: GPL-2.0

//! The results, for other programs.

use super::{
    baseline::{Board, VERSION},
    results::{Line, Results, Spread},
};
use crate::record::{csv_header, csv_row, NamedFigure, Record};
use anyhow::Result;
use serde::Serialize;

#[derive(Serialize)]
struct Json<'a> {
    version: u64,
    #[serde(flatten)]
    board: &'a Board,
    command: &'a [String],
    status: i32,
    repeats: usize,
    passes: usize,
    #[serde(flatten)]
    record: Record<Vec<JsonFigure<'a>>>,
}

#[derive(Serialize)]
struct JsonFigure<'a> {
    #[serde(flatten)]
    figure: NamedFigure<'a>,
    #[serde(flatten)]
    spread: Option<Spread>,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    change: Option<f64>,
}

pub(super) fn json(results: &Results<'_>, board: &Board) -> Result<Vec<u8>> {
    let figures = results.lines.iter().map(|line| JsonFigure {
        figure: NamedFigure::new(line.gauge, line.figure),
        spread: line.spread,
        baseline: line.baseline.and_then(|figure| figure.value),
        change: line.change(),
    });
    let mut text = serde_json::to_vec(&Json {
        version: VERSION,
        board,
        command: &results.command,
        status: results.ending.status(),
        repeats: results.repeats,
        passes: results.passes,
        record: Record::new(results.times, figures.collect()),
    })?;
    text.push(b'\n');
    Ok(text)
}

/// The columns of `top`, and then any spreads and baselines.
pub(super) fn csv(results: &Results<'_>) -> Result<Vec<u8>> {
    let lines = &results.lines;
    let (mut titles, mut values) = (Vec::new(), Vec::new());
    let mut add = |title: &str, value: fn(&Line<'_>) -> Option<f64>| {
        titles.extend(
            lines
                .iter()
                .map(|line| format!("{} {title}", line.gauge.name)),
        );
        values.extend(lines.iter().map(value));
    };
    if results.repeats > 1 {
        add("stddev", |line| Some(line.spread?.stddev));
    }
    if lines.iter().any(|line| line.baseline.is_some()) {
        add("baseline", |line| line.baseline?.value);
    }

    let mut text = Vec::new();
    csv_header(&mut text, lines.iter().map(|line| line.gauge), &titles)?;
    let figures: Vec<_> = lines.iter().map(|line| line.figure).collect();
    csv_row(&mut text, results.times, &figures, &values);
    Ok(text)
}
