// SPDX-License-Identifier: GPL-2.0

//! What is measured, and what comes of it.

use crate::pmu::Pmu;
use catalog::{
    engine::table::Unit,
    formula::{Formula, Metric, Scale, Scope, Term},
    unit_name,
};

/// Something to measure: a metric, or an event.
pub(crate) struct Gauge<'a> {
    pub(crate) pmu: &'a Pmu,
    pub(crate) name: String,
    pub(crate) formula: Formula,
    pub(super) kind: Kind,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Metric {
        scope: Scope,
        quantity: &'static str,
        is_approximate: bool,
    },
    Rate(Unit),
    Total,
}

impl<'a> Gauge<'a> {
    pub(crate) fn of_metric(pmu: &'a Pmu, metric: Metric) -> Self {
        Self {
            pmu,
            name: metric.name(),
            formula: metric.formula,
            kind: Kind::Metric {
                scope: metric.scope,
                quantity: metric.quantity,
                is_approximate: metric.is_approximate,
            },
        }
    }

    /// The rate of an event, if the part has it.
    pub(super) fn of_event(pmu: &'a Pmu, name: String, term: Term) -> Option<Self> {
        pmu.part.config(term)?;
        Some(Self {
            pmu,
            name,
            formula: Formula::rate(&[pmu.part.count(term)?]),
            kind: Kind::Rate(pmu.part.event(term.event)?.1.unit),
        })
    }

    /// Makes an event give its total, in place of its rate.
    pub(crate) fn totalled(mut self) -> Self {
        if let Kind::Rate(unit) = self.kind {
            self.formula.scale = Scale::new(1.0, unit_name(unit));
            self.kind = Kind::Total;
        }
        self
    }

    pub(crate) fn is_total(&self) -> bool {
        matches!(self.kind, Kind::Total)
    }

    /// The scope and the quantity of a metric.
    pub(crate) fn subject(&self) -> Option<(Scope, &'static str)> {
        match self.kind {
            Kind::Metric {
                scope, quantity, ..
            } => Some((scope, quantity)),
            _ => None,
        }
    }

    /// What is on the CCI's port that it is about, if that is known.
    pub(crate) fn port_label(&self) -> Option<String> {
        let port = self.formula.terms().find_map(|term| term.port)?;
        self.pmu.ports.label(port)
    }

    /// Its name and its unit.
    pub(crate) fn title(&self) -> String {
        format!("{} [{}]", self.name, self.formula.scale.unit)
    }
}

/// A gauge, over some time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Figure {
    /// `None` if its events never had a counter, or if it is a share of nothing.
    pub(crate) value: Option<f64>,
    /// The part of the time, from 0 to 1, in which its events were counted.
    pub(crate) coverage: f64,
    /// Whether the formula itself only estimates.
    pub(crate) is_approximate: bool,
}

impl Figure {
    pub(crate) fn is_estimate(self) -> bool {
        self.is_approximate || self.coverage < 1.0
    }
}
