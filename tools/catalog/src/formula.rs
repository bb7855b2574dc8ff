// SPDX-License-Identifier: GPL-2.0

//! A metric's formula, which can be both written out for perf and worked out.

use std::fmt;

/// An event by its name, with its port if it takes one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    pub event: &'static str,
    pub port: Option<u8>,
}

impl Term {
    pub const fn new(event: &'static str) -> Self {
        Self { event, port: None }
    }

    pub const fn on(event: &'static str, port: u8) -> Self {
        let port = Some(port);
        Self { event, port }
    }
}

/// As perf takes it between the slashes.
impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.event)?;
        self.port.map_or(Ok(()), |port| write!(f, ",source={port}"))
    }
}

/// What a metric's figure is multiplied by, and its unit after that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    pub factor: f64,
    pub unit: &'static str,
}

impl Scale {
    pub const PER_SECOND: Self = Self::new(1.0, "/s");
    pub const PERCENT: Self = Self::new(100.0, "%");
    pub const BANDWIDTH_UNIT: &'static str = "MB/s";

    pub const fn new(factor: f64, unit: &'static str) -> Self {
        Self { factor, unit }
    }

    /// For the rate of events that each move `bytes`.
    pub const fn bandwidth(bytes: u8) -> Self {
        Self::new(bytes as f64 / 1e6, Self::BANDWIDTH_UNIT)
    }
}

/// The count of one event, perhaps less that of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Count<T = Term> {
    pub of: T,
    pub less: Option<T>,
}

impl<T: Copy> Count<T> {
    pub fn difference(of: T, less: T) -> Self {
        let less = Some(less);
        Self { of, less }
    }

    pub fn terms(self) -> impl Iterator<Item = T> {
        [self.of].into_iter().chain(self.less)
    }

    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Count<U> {
        Count {
            of: convert(self.of),
            less: self.less.map(convert),
        }
    }
}

impl From<Term> for Count {
    fn from(of: Term) -> Self {
        Self { of, less: None }
    }
}

/// One sum of counts, divided by a sum of events or by the time.
///
/// Two counters are never read in the same instant, and may take turns. So a difference is kept
/// from going below 0, and a share from going above the whole.
#[derive(Clone, Debug)]
pub struct Formula<T = Term> {
    pub dividend: Vec<Count<T>>,
    /// `None` stands for the seconds that have passed.
    pub divisor: Option<Vec<T>>,
    pub scale: Scale,
}

impl Formula {
    /// The sum of `counts`, per second.
    pub fn rate(counts: &[impl Into<Count> + Copy]) -> Self {
        Self {
            dividend: counts.iter().map(|&count| count.into()).collect(),
            divisor: None,
            scale: Scale::PER_SECOND,
        }
    }

    /// The sum of `part`, as a percentage of the sum of `whole`.
    pub fn share(part: &[impl Into<Count> + Copy], whole: &[Term]) -> Self {
        Self {
            divisor: Some(whole.into()),
            scale: Scale::PERCENT,
            ..Self::rate(part)
        }
    }

    pub fn scaled(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }

    /// The quotient before scaling, for people to read.
    pub fn expression(&self, spell: impl Fn(Term) -> String) -> String {
        self.write(spell, "")
    }

    /// The same in perf's syntax, with the bounds that [`Self::evaluate`] applies.
    pub fn bounded_expression(&self, spell: impl Fn(Term) -> String) -> String {
        // With the constant first, perf's `min` and `max` pass an unknown value on.
        let quotient = self.write(spell, "max(0, ");
        match self.scale {
            Scale::PERCENT => format!("min(1, {quotient})"),
            _ => quotient,
        }
    }

    fn write(&self, spell: impl Fn(Term) -> String, bound: &str) -> String {
        let opening = if bound.is_empty() { "(" } else { bound };
        let count = |count: &Count| match count.less {
            Some(less) => format!("{opening}{} - {})", spell(count.of), spell(less)),
            None => spell(count.of),
        };
        let sum = |addends: Vec<String>| match &addends[..] {
            [addend] => addend.clone(),
            _ => format!("({})", addends.join(" + ")),
        };
        let divisor = match &self.divisor {
            Some(terms) => sum(terms.iter().map(|&term| spell(term)).collect()),
            None => "duration_time".into(),
        };
        let dividend = sum(self.dividend.iter().map(count).collect());
        format!("{dividend} / {divisor}")
    }
}

impl<T: Copy> Formula<T> {
    /// The events that it uses, the divisor's first. Some may come twice.
    pub fn terms(&self) -> impl Iterator<Item = T> + '_ {
        let divisor = self.divisor.iter().flatten().copied();
        divisor.chain(self.dividend.iter().flat_map(|count| count.terms()))
    }

    /// The figure, given each event's rate per second. `None` if one is unknown, or divides by 0.
    pub fn evaluate(&self, rate: impl Fn(T) -> Option<f64>) -> Option<f64> {
        let mut value = 0.0;
        for count in &self.dividend {
            value += match count.less {
                Some(less) => (rate(count.of)? - rate(less)?).max(0.0),
                None => rate(count.of)?,
            };
        }
        // With the division last, a round percentage comes out exactly.
        value *= self.scale.factor;
        if let Some(terms) = &self.divisor {
            let divisor: Option<f64> = terms.iter().map(|&term| rate(term)).sum();
            value /= divisor.filter(|&divisor| divisor > 0.0)?;
        }
        if self.scale == Scale::PERCENT {
            value = value.min(100.0);
        }
        Some(value)
    }
}

/// What a metric is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Block,
    Cpu(u8),
    /// A port on which requests come in, by its `source=`.
    SlavePort(u8),
    /// A port on which requests go on to memory or devices, counted from the first such.
    MasterPort(u8),
}

/// A named formula.
#[derive(Clone, Debug)]
pub struct Metric {
    /// The block's name, and then the scope's: `scu`, `scu_cpu0`, `cci_s3`, `cci_m0`.
    pub group: String,
    pub scope: Scope,
    /// The last part of the name.
    pub quantity: &'static str,
    pub description: &'static str,
    pub formula: Formula,
    /// Whether it is an estimate even when its events are counted exactly.
    pub is_approximate: bool,
}

impl Metric {
    pub fn name(&self) -> String {
        format!("{}_{}", self.group, self.quantity)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HIT: Term = Term::new("hit");
    const MISS: Term = Term::on("miss", 3);

    #[test]
    fn a_share_is_written_and_worked_out_alike() {
        let share = Formula::share(&[HIT], &[HIT, MISS]);
        let text = share.expression(|term| term.to_string());
        assert_eq!(text, "hit / (hit + miss,source=3)");
        let rate = |term| Some(if term == HIT { 1.0 } else { 3.0 });
        assert_eq!(share.evaluate(rate), Some(25.0));
    }

    #[test]
    fn a_share_of_nothing_has_no_value_but_an_idle_rate_is_zero() {
        let idle = |_| Some(0.0);
        assert_eq!(Formula::share(&[HIT], &[MISS]).evaluate(idle), None);
        assert_eq!(Formula::rate(&[HIT]).evaluate(idle), Some(0.0));
    }

    #[test]
    fn a_share_never_leaves_0_to_100() {
        const LOOKUP: Term = Term::new("lookup");
        let skewed = |term| Some(if term == HIT { 1014.0 } else { 1000.0 });
        let hits = Formula::share(&[HIT], &[LOOKUP]);
        let misses = Formula::share(&[Count::difference(LOOKUP, HIT)], &[LOOKUP]);
        assert_eq!(hits.evaluate(skewed), Some(100.0));
        assert_eq!(misses.evaluate(skewed), Some(0.0));
        assert_eq!(
            misses.bounded_expression(|term| term.to_string()),
            "min(1, max(0, lookup - hit) / lookup)"
        );
    }

    #[test]
    fn an_uncounted_event_leaves_no_value() {
        let rate = |term| (term == HIT).then_some(1.0);
        assert_eq!(Formula::rate(&[HIT, MISS]).evaluate(rate), None);
    }
}
