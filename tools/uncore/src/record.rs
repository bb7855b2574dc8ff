// SPDX-License-Identifier: GPL-2.0

//! What the JSON and the CSV of `stat` and `top` share. Users store both, so fields are only added.

use crate::measure::{Figure, Gauge};
use anyhow::Result;
use nix::time::ClockId;
use serde::Serialize;
use std::time::{Duration, SystemTime};

/// The end of a measurement.
#[derive(Clone, Copy, Default)]
pub(crate) struct Times {
    /// Since counting began.
    pub(crate) elapsed: Duration,
    pub(crate) unix: Duration,
    pub(crate) monotonic: Duration,
}

impl Times {
    /// `start` is on the monotonic clock.
    pub(crate) fn now(start: Duration) -> Self {
        let monotonic = monotonic();
        Self {
            elapsed: monotonic - start,
            unix: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default(),
            monotonic,
        }
    }
}

/// The clock of other programs' traces, which `Instant` hides.
pub(crate) fn monotonic() -> Duration {
    let now = ClockId::CLOCK_MONOTONIC.now();
    now.expect("every kernel has this clock").into()
}

/// A line of JSON. `figures` serializes as a list.
#[derive(Serialize)]
pub(crate) struct Record<F> {
    time: f64,
    figures: F,
    unix_time: f64,
    monotonic_time: f64,
}

impl<F> Record<F> {
    pub(crate) fn new(times: Times, figures: F) -> Self {
        Self {
            time: times.elapsed.as_secs_f64(),
            figures,
            unix_time: times.unix.as_secs_f64(),
            monotonic_time: times.monotonic.as_secs_f64(),
        }
    }
}

#[derive(Serialize)]
pub(crate) struct NamedFigure<'a> {
    pmu: &'a str,
    name: &'a str,
    value: Option<Number>,
    unit: &'a str,
    estimate: bool,
    coverage: f64,
}

/// A reader with types expects a total to be an integer.
#[derive(Serialize)]
#[serde(untagged)]
enum Number {
    Whole(u64),
    Real(f64),
}

impl<'a> NamedFigure<'a> {
    pub(crate) fn new(gauge: &'a Gauge<'_>, figure: Figure) -> Self {
        let number = |value: f64| match gauge.is_total() {
            true => Number::Whole(value.round() as u64),
            false => Number::Real(value),
        };
        Self {
            pmu: gauge.pmu.name,
            name: &gauge.name,
            value: figure.value.map(number),
            unit: gauge.formula.scale.unit,
            estimate: figure.is_estimate(),
            coverage: figure.coverage,
        }
    }
}

/// Adds the names of the columns of [`csv_row`] to `out`.
pub(crate) fn csv_header<'a>(
    out: &mut Vec<u8>,
    gauges: impl IntoIterator<Item = &'a Gauge<'a>>,
    more: &[String],
) -> Result<()> {
    let mut header = csv::Writer::from_writer(out);
    header.write_field("time")?;
    for gauge in gauges {
        header.write_field(gauge.title())?;
        header.write_field(format!("{} coverage", gauge.name))?;
    }
    let more = more.iter().map(String::as_str);
    header.write_record(["unix_time", "monotonic_time"].into_iter().chain(more))?;
    Ok(header.flush()?)
}

/// Adds a row to `out`. It has only numbers, which need no quotes.
pub(crate) fn csv_row(out: &mut Vec<u8>, times: Times, figures: &[Figure], more: &[Option<f64>]) {
    let mut field = |thousandths: Option<u64>| {
        if let Some(n) = thousandths {
            push_thousandths(out, n);
        }
        out.push(b',');
    };
    let number = |value: f64| (value * 1e3 + 0.5) as u64;
    let time = |time: Duration| {
        let millis = (time.subsec_micros() + 500) / 1000;
        Some(time.as_secs() * 1000 + u64::from(millis))
    };

    field(time(times.elapsed));
    for figure in figures {
        field(figure.value.map(number));
        // Rounding up could pass an estimate off as exact.
        field(Some((figure.coverage * 1e3) as u64));
    }
    field(time(times.unix));
    field(time(times.monotonic));
    more.iter().for_each(|value| field(value.map(number)));
    out.pop();
    out.push(b'\n');
}

/// Moves the point instead of dividing, which most of these CPUs must do in software.
fn push_thousandths(out: &mut Vec<u8>, thousandths: u64) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(thousandths).as_bytes();
    out.extend(b"000".iter().skip(digits.len() - 1));
    out.extend(digits);
    out.insert(out.len() - 3, b'.');
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_in_csv_has_three_decimals() {
        let powers = (0..20).map(|exponent| 10u64.pow(exponent));
        for n in powers.flat_map(|n| [n - 1, n, n + 1]).chain([u64::MAX]) {
            let mut out = b"1,".to_vec();
            push_thousandths(&mut out, n);
            assert_eq!(out, format!("1,{}.{:03}", n / 1000, n % 1000).as_bytes());
        }
    }
}
