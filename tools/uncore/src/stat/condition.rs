// SPDX-License-Identifier: GPL-2.0

//! The conditions of `--fail-if`.

use super::{baseline::Baseline, results::Line};
use crate::{
    measure::{select, Gauge},
    pmu::Pmu,
    units,
};
use anyhow::{bail, ensure, Context, Result};

type Comparison = fn(&f64, &f64) -> bool;

/// Each comes before any that is a part of it. A lone `=` belongs to `source=`.
const COMPARISONS: [(&str, Comparison); 6] = [
    (">=", f64::ge),
    ("<=", f64::le),
    ("==", f64::eq),
    ("!=", f64::ne),
    (">", f64::gt),
    ("<", f64::lt),
];

pub(super) struct Condition {
    text: String,
    holds: Comparison,
    /// Each figure that the name stands for, and what it is compared with.
    limits: Vec<(String, f64)>,
}

impl Condition {
    pub(super) fn new(text: &str, pmus: &[Pmu], baseline: Option<&Baseline>) -> Result<Self> {
        let condition = Self::parse(text, pmus, baseline);
        condition.with_context(|| format!("--fail-if '{text}'"))
    }

    fn parse(text: &str, pmus: &[Pmu], baseline: Option<&Baseline>) -> Result<Self> {
        let mut splits = COMPARISONS.iter();
        let Some(((name, bound), holds)) =
            splits.find_map(|&(sign, holds)| Some((text.split_once(sign)?, holds)))
        else {
            bail!("write a name, a comparison and a number, as in 'l2c_read_miss_rate > 5'");
        };

        let bound = bound.replace(' ', "");
        let gauges = select(pmus, &[name], |_| true)?.into_iter();
        let limits = gauges.map(Gauge::totalled).map(|gauge| {
            let limit = limit(&bound, &gauge, baseline)?;
            Ok((gauge.name, limit))
        });
        Ok(Self {
            text: text.into(),
            holds,
            limits: limits.collect::<Result<_>>()?,
        })
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &String> {
        self.limits.iter().map(|(name, _)| name)
    }

    /// Why the measurement fails, if it does.
    pub(super) fn failure(&self, lines: &[Line<'_>]) -> Option<String> {
        self.limits.iter().find_map(|(name, limit)| {
            let line = lines.iter().find(|line| line.gauge.name == *name)?;
            let state = match line.figure.value {
                None => "has no value".into(),
                Some(value) if (self.holds)(&value, limit) => {
                    let (mark, unit) = (units::mark(line.figure), line.gauge.formula.scale.unit);
                    format!("is {mark}{} {unit}", (value * 1e6).round() / 1e6)
                }
                Some(_) => return None,
            };
            Some(format!("--fail-if '{}': {name} {state}", self.text))
        })
    }
}

/// Takes `5`, `5%` if that is the gauge's unit, `baseline`, `baseline+5` or `baseline-5%`.
fn limit(bound: &str, gauge: &Gauge<'_>, baseline: Option<&Baseline>) -> Result<f64> {
    let unit = gauge.formula.scale.unit;
    let number = |text: &str| {
        let number = text.strip_suffix(unit).unwrap_or(text).parse().ok();
        let number = number.filter(|number: &f64| number.is_finite());
        number.with_context(|| format!("`{text}` is no number of {unit}"))
    };
    let Some(margin) = bound.strip_prefix("baseline") else {
        return number(bound);
    };

    let before = baseline
        .context("that needs --baseline")?
        .figure(&gauge.name);
    let before = before.and_then(|figure| figure.value);
    let before = before.with_context(|| format!("the baseline has no {}", gauge.name))?;
    if margin.is_empty() {
        return Ok(before);
    }
    ensure!(
        margin.starts_with(['+', '-']),
        "+ or - must follow `baseline`"
    );
    Ok(match margin.strip_suffix('%') {
        Some(percent) => before + before * number(percent)? / 100.0,
        None => before + number(margin)?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{measure::Figure, stat::baseline::tests::stored};

    /// Whether `text` fails when each of its figures is `value`.
    fn fails(text: &str, value: Option<f64>) -> Result<bool> {
        let pmus = [Pmu::example("pl310"), Pmu::example("cci400_r0")];
        let condition = Condition::new(text, &pmus, Some(&stored()))?;
        let gauges = select(&pmus, &Vec::from_iter(condition.names()), |_| true)?;
        let lines = gauges.iter().map(|gauge| Line {
            gauge,
            figure: Figure {
                value,
                ..Figure::default()
            },
            spread: None,
            baseline: None,
        });
        Ok(condition.failure(&Vec::from_iter(lines)).is_some())
    }

    #[test]
    fn a_condition_fails_on_its_side_of_the_limit_and_on_a_missing_figure() -> Result<()> {
        for (text, passing, failing) in [
            ("l2c_read_miss_rate > 5", 5.0, 5.001),
            ("L2C_read_miss_rate>=5%", 4.999, 5.0),
            ("cci_s*_read_bandwidth < 1e3 MB/s", 1000.0, 999.0),
            ("si_rrq_hs_any,source=3<=0", 1.0, 0.0),
            ("l2c/config=0x3/ == 0", 1.0, 0.0),
            ("drreq != baseline", 1000.0, 999.0),
            ("drreq > baseline + 10%", 1100.0, 1101.0),
            ("l2c_read_miss_rate > baseline + 10%", 11.0, 11.1),
            ("l2c_read_miss_rate < baseline - 2", 8.0, 7.9),
        ] {
            assert!(!fails(text, Some(passing))?, "{text}");
            assert!(fails(text, Some(failing))? && fails(text, None)?, "{text}");
        }
        Ok(())
    }

    #[test]
    fn a_condition_that_could_never_be_judged_is_refused() {
        for (text, complaint) in [
            ("drreq", "write a name"),
            ("drreq = 5", "write a name"),
            ("> 5", "names nothing"),
            ("dreq > 5", "did you mean"),
            ("drreq > nan", "no number"),
            ("drreq > 5%", "no number of requests"),
            ("l2c_read_miss_rate > 5,5", "no number"),
            ("co > baseline", "the baseline has no co"),
            ("drreq > baseline 5", "must follow"),
        ] {
            let error = format!("{:#}", fails(text, None).unwrap_err());
            assert!(error.contains(complaint), "{error}");
        }
    }
}
