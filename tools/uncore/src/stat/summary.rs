// SPDX-License-Identifier: GPL-2.0

//! The results, for people.

use super::{
    child::Ending,
    results::{Line, Results, Spread},
};
use crate::{
    measure::{Figure, Gauge},
    output::{one_line, paragraph},
    units,
};
use std::array;

/// A name, a number, a unit, the spread, the baseline's number and unit, and the change.
type Cells = [String; 7];

pub(super) fn describe(results: &Results<'_>) -> String {
    let rows: Vec<_> = results.lines.iter().map(cells).collect();
    let widths: [usize; 7] =
        array::from_fn(|n| rows.iter().map(|row| row[n].len()).fold(0, usize::max));

    let mut text = format!("\n{}\n", title(results));
    let mut last_pmu = None;
    for (line, row) in results.lines.iter().zip(&rows) {
        let pmu = line.gauge.pmu;
        if last_pmu.replace(pmu.kind) != Some(pmu.kind) {
            text += &format!("\n{}\n", pmu.heading());
        }
        let mut cells = String::new();
        for (column, (cell, width)) in row.iter().zip(widths).enumerate() {
            cells += &match column {
                _ if width == 0 => continue,
                0 | 3 => format!("  {cell:width$}"),
                2 | 5 => format!(" {cell:width$}"),
                _ => format!("  {cell:>width$}"),
            };
        }
        text += &format!("{}\n", cells.trim_end());
    }

    let notes = notes(results);
    if !notes.is_empty() {
        text += "\n";
    }
    text + &notes
}

fn title(results: &Results<'_>) -> String {
    let seconds = results.times.elapsed.as_secs_f64();
    let command = one_line(&results.command.join(" "));
    let mut text = format!("{command}: {seconds:.3} s");
    if results.repeats > 1 {
        let spread = relative(results.time_spread, Some(seconds));
        text += &format!(" {spread}, the mean of {} repeats", results.repeats);
    }
    if results.passes > 1 {
        text += &format!(", in {} passes", results.passes);
    }
    if results.ending != Ending::SUCCESS {
        text += &format!("\nEnded by {}.", results.ending);
    }
    text
}

fn cells(line: &Line<'_>) -> Cells {
    let [number, unit] = reading(line.gauge, line.figure);
    let [before, unit_before] = match line.baseline.map(|figure| reading(line.gauge, figure)) {
        Some([number, unit]) => [format!("was {number}"), unit],
        None => Default::default(),
    };
    [
        line.gauge.name.clone(),
        number,
        unit,
        relative(line.spread, line.figure.value),
        before,
        unit_before,
        line.change()
            .map_or(String::new(), |change| format!("{change:+.1}%")),
    ]
}

/// A number and its unit.
fn reading(gauge: &Gauge<'_>, figure: Figure) -> [String; 2] {
    let scale = gauge.formula.scale;
    let (number, prefix) = match figure.value.filter(|_| gauge.is_total()) {
        Some(total) => (units::mark(figure).to_owned() + &units::grouped(total), ""),
        None => units::marked(figure, scale),
    };
    [number, format!("{prefix}{}", scale.unit)]
}

/// The standard deviation, in percent of the mean.
fn relative(spread: Option<Spread>, mean: Option<f64>) -> String {
    spread.zip(mean).map_or(String::new(), |(spread, mean)| {
        format!(
            "+-{:.1}%",
            spread.stddev / mean.max(f64::MIN_POSITIVE) * 100.0
        )
    })
}

/// What the marks in the table mean, and how to be rid of them.
fn notes(results: &Results<'_>) -> String {
    let any = |test: fn(Figure) -> bool| results.lines.iter().any(|line| test(line.figure));
    let cure = match results.passes_needed {
        Some(passes @ 2..) => format!(
            "To count them exactly, name fewer, or add --passes, which runs the command {passes} \
             times."
        ),
        _ if results.ending != Ending::SUCCESS => "The command did not finish its runs.".into(),
        _ => "Another program is using the counters.".into(),
    };

    let mut text = String::new();
    if any(|figure| figure.coverage < 1.0) {
        let missed = match any(|figure| figure.coverage == 0.0) {
            true => " Those with - got no turn.",
            false => "",
        };
        let note = format!("Estimates: the events took turns at the counters.{missed} {cure}");
        text += &paragraph("~", 2, &note);
    }
    if any(|figure| figure.is_approximate) {
        let note = "A CCI-400's MB/s are always estimates, at 64 bytes a request.";
        text += &paragraph("~", 2, note);
    }
    if any(|figure| figure.value.is_none() && figure.coverage > 0.0) {
        text += &paragraph(
            "-",
            2,
            "A ratio has no value if nothing was counted to divide by.",
        );
    }
    text
}
