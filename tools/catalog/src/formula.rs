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

    pub const fn new(factor: f64, unit: &'static str) -> Self {
        Self { factor, unit }
    }
}

/// One sum of events, divided by another or by the time.
#[derive(Clone, Debug)]
pub struct Formula {
    pub dividend: Vec<Term>,
    /// `None` stands for the seconds that have passed.
    pub divisor: Option<Vec<Term>>,
    pub scale: Scale,
}

impl Formula {
    /// The sum of `events`, per second.
    pub fn rate(events: &[Term]) -> Self {
        Self {
            dividend: events.into(),
            divisor: None,
            scale: Scale::PER_SECOND,
        }
    }

    /// The sum of `part`, as a percentage of the sum of `whole`.
    pub fn share(part: &[Term], whole: &[Term]) -> Self {
        Self {
            dividend: part.into(),
            divisor: Some(whole.into()),
            scale: Scale::PERCENT,
        }
    }

    pub fn scaled(self, scale: Scale) -> Self {
        Self { scale, ..self }
    }

    /// The events that it needs, each once.
    pub fn terms(&self) -> Vec<Term> {
        let mut terms = self.divisor.clone().unwrap_or_default();
        for term in &self.dividend {
            if !terms.contains(term) {
                terms.push(*term);
            }
        }
        terms
    }

    /// The figure, given each event's rate per second. `None` if one is unknown, or divides by 0.
    pub fn evaluate(&self, rate: impl Fn(Term) -> Option<f64>) -> Option<f64> {
        let sum = |terms: &[Term]| terms.iter().map(|&term| rate(term)).sum::<Option<f64>>();
        let divisor = self.divisor.as_deref().map_or(Some(1.0), sum)?;
        let dividend = sum(&self.dividend)?;
        (divisor > 0.0).then(|| dividend / divisor * self.scale.factor)
    }

    /// The quotient in perf's syntax, before scaling, with each event as `spell` writes it.
    pub fn expression(&self, spell: impl Fn(Term) -> String) -> String {
        let sum = |terms: &[Term]| match terms {
            &[term] => spell(term),
            _ => {
                let terms: Vec<_> = terms.iter().map(|&term| spell(term)).collect();
                format!("({})", terms.join(" + "))
            }
        };
        let divisor = self.divisor.as_deref().map_or("duration_time".into(), sum);
        format!("{} / {divisor}", sum(&self.dividend))
    }
}

/// What a metric is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Block,
    Cpu(u8),
    SlavePort(u8),
}

/// A named formula.
#[derive(Clone, Debug)]
pub struct Metric {
    /// The block's name, and then the scope's: `scu`, `scu_cpu0`, `cci_s3`.
    pub group: String,
    pub scope: Scope,
    /// The last part of the name.
    pub quantity: String,
    pub description: &'static str,
    pub formula: Formula,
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
    fn an_uncounted_event_leaves_no_value() {
        let rate = |term| (term == HIT).then_some(1.0);
        assert_eq!(Formula::rate(&[HIT, MISS]).evaluate(rate), None);
    }
}
