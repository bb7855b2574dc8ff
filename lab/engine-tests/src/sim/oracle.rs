// SPDX-License-Identifier: GPL-2.0

//! The traffic, and what an event may report of it.

use crate::engine::{Code, Demand};
use std::{collections::BTreeMap, ops::RangeInclusive};

/// The traffic repeats after this many cycles.
pub(crate) const ROUND: u64 = 16;

/// How often `code` has occurred by the time `now`.
///
/// Code 1 occurs in every cycle, and each code up to 15 in one fewer of each round. Higher codes
/// are as fast as code 1. A slower code's events are a subset of a faster one's, as hits are of
/// lookups.
pub(crate) fn offered(code: u16, now: u64) -> u64 {
    let busy = match code {
        1..=15 => ROUND + 1 - u64::from(code),
        _ => ROUND,
    };
    now / ROUND * busy + (now % ROUND).min(busy)
}

/// What an event counts: a code, less another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spec(pub(crate) u16, pub(crate) Option<u16>);

impl Spec {
    pub(crate) fn demand(self) -> Demand {
        match self {
            Self(code, None) => Demand::single(Code(code)),
            Self(plus, Some(minus)) => Demand::difference(Code(plus), Code(minus)),
        }
    }

    pub(crate) fn codes(self) -> impl Iterator<Item = u16> {
        [self.0].into_iter().chain(self.1)
    }
}

/// A stretch of time.
pub(super) struct Span {
    pub(super) from: u64,
    pub(super) to: u64,
    /// For each code, the events that the hardware itself dropped: at a counter's maximum, or
    /// between reading and zeroing it.
    pub(super) dropped: BTreeMap<u16, u64>,
}

impl Span {
    fn offered(&self, code: Option<u16>) -> i64 {
        code.map_or(0, |c| offered(c, self.to) - offered(c, self.from)) as i64
    }

    fn dropped(&self, code: Option<u16>) -> i64 {
        code.and_then(|c| self.dropped.get(&c)).map_or(0, |&n| n) as i64
    }
}

/// The least and the most that an event's count may be. They part only by the traffic during the
/// event's own starts and stops.
#[derive(Clone, Copy, Debug)]
pub(super) struct Truth {
    spec: Spec,
    least: i64,
    most: i64,
    /// How far a difference that was read in the last span may lag, until its next read.
    lag: i64,
}

impl Truth {
    pub(super) fn new(spec: Spec) -> Self {
        Self {
            spec,
            least: 0,
            most: 0,
            lag: 0,
        }
    }

    /// The event must count all of `span`.
    pub(super) fn throughout(&mut self, span: &Span) {
        let (plus, minus) = (Some(self.spec.0), self.spec.1);
        let gain = span.offered(plus) - span.offered(minus);

        self.least += gain - span.dropped(plus);
        self.most += match minus {
            None => gain - span.dropped(plus),
            Some(_) => gain + span.dropped(minus),
        };
        self.lag = span.offered(plus) - span.dropped(plus);
    }

    /// The event starts or stops at some point in `span`.
    pub(super) fn partly(&mut self, span: &Span) {
        self.least -= span.offered(self.spec.1);
        self.most += span.offered(Some(self.spec.0));
        self.lag = 0;
    }

    /// The same, in a way that lets a difference lose by skew but never gain.
    pub(super) fn in_order(&mut self, span: &Span) {
        self.partly(span);
        self.most -= span.offered(self.spec.1) - span.dropped(self.spec.1);
    }

    /// The counts that a sample in the last span may give.
    pub(super) fn allowed(&self) -> RangeInclusive<i64> {
        self.least - self.lag..=self.most
    }
}
