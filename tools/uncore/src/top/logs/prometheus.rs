// SPDX-License-Identifier: GPL-2.0

//! The latest sample, in Prometheus's text format and its base units.

use crate::{
    measure::Gauge,
    replace::Replacement,
    top::{Sample, View},
};
use anyhow::Result;
use catalog::formula::Scale;
use prometheus::{
    proto::{self, LabelPair, Metric, MetricFamily, MetricType},
    Encoder, TextEncoder,
};
use std::path::{Path, PathBuf};

/// The unit of some gauges, its factor to the base unit, and the name and help of their family.
#[rustfmt::skip]
const FAMILIES: [(&str, f64, &str, &str); 4] = [
    (Scale::PER_SECOND.unit, 1.0, "uncore_events_per_second", "The rate of an event or a metric."),
    (Scale::BANDWIDTH_UNIT, 1e6, "uncore_bytes_per_second", "A bandwidth."),
    (Scale::PERCENT.unit, 0.01, "uncore_share_ratio", "A share, from 0 to 1."),
    ("cycles", 1.0, "uncore_stall_cycles", "The cycles for which a request stalled, on average."),
];

pub(super) struct Textfile<'a> {
    path: PathBuf,
    gauges: &'a [Gauge<'a>],
    /// Those of each gauge.
    labels: Vec<Vec<LabelPair>>,
}

impl<'a> Textfile<'a> {
    pub(super) fn new(path: &Path, gauges: &'a [Gauge<'a>]) -> Result<Self> {
        Replacement::check(path)?;
        let labels = |gauge: &Gauge<'_>| {
            let mut labels = vec![label("pmu", gauge.pmu.name), label("name", &gauge.name)];
            labels.extend(gauge.port_label().map(|port| label("port", &port)));
            labels
        };
        Ok(Self {
            path: path.into(),
            gauges,
            labels: gauges.iter().map(labels).collect(),
        })
    }

    fn families(&self, sample: &Sample) -> Vec<MetricFamily> {
        let rows = || self.gauges.iter().zip(&self.labels).zip(&sample.figures);
        let mut families = Vec::from(FAMILIES.map(|(unit, factor, name, help)| {
            let rows = rows().filter(|((gauge, _), _)| gauge.formula.scale.unit == unit);
            let values = rows.filter_map(|((_, labels), f)| Some((&labels[..], f.value? * factor)));
            family(name, help, values)
        }));
        families.push(family(
            "uncore_coverage_ratio",
            "The part of the interval in which a figure was counted. Below 1, it is an estimate.",
            rows().map(|((_, labels), figure)| (&labels[..], figure.coverage)),
        ));
        families.push(family(
            "uncore_sample_timestamp_seconds",
            "When the interval ended, in Unix time.",
            [(&[][..], sample.times.unix.as_secs_f64())].into_iter(),
        ));
        families.retain(|family| !family.get_metric().is_empty());
        families
    }
}

impl View for Textfile<'_> {
    fn show(&mut self, sample: &Sample) -> Result<bool> {
        // Asking for a large block also makes glibc merge the small ones that the encoder frees,
        // which would otherwise pile up for days.
        let mut text = Vec::with_capacity(4096);
        TextEncoder.encode(&self.families(sample), &mut text)?;
        let mut file = Replacement::create(&self.path)?;
        file.write(&text)?;
        file.commit().map(|()| true)
    }
}

fn label(name: &str, value: &str) -> LabelPair {
    let mut label = LabelPair::default();
    label.set_name(name.into());
    label.set_value(value.into());
    label
}

fn family<'a>(
    name: &str,
    help: &str,
    values: impl Iterator<Item = (&'a [LabelPair], f64)>,
) -> MetricFamily {
    let metric = |(labels, value): (&[LabelPair], f64)| {
        let (mut metric, mut gauge) = (Metric::from_label(labels.into()), proto::Gauge::default());
        gauge.set_value(value);
        metric.set_gauge(gauge);
        metric
    };
    let mut family = MetricFamily::default();
    family.set_name(name.into());
    family.set_help(help.into());
    family.set_field_type(MetricType::GAUGE);
    family.set_metric(values.map(metric).collect());
    family
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_metric_has_a_family() {
        for metric in catalog::PARTS.iter().flat_map(|part| part.metrics()) {
            let unit = metric.formula.scale.unit;
            assert!(FAMILIES.iter().any(|family| family.0 == unit), "{unit}");
        }
    }
}
