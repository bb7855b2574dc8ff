// SPDX-License-Identifier: GPL-2.0

//! `uncore list`.

use crate::{
    output::{self, paragraph},
    pmu::{Offered, Pmu},
    suggest,
};
use anyhow::Result;
use catalog::{
    formula::{Metric, Term},
    unit_name,
};
use serde::Serialize;
use std::collections::BTreeMap;

const INDENT: usize = 6;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Show only what has this in its name, its description or its PMU's name
    pattern: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Listing {
    pmu: &'static str,
    part: &'static str,
    #[serde(skip)]
    heading: String,
    cpu_ports: BTreeMap<u8, String>,
    port_names: BTreeMap<u8, &'static str>,
    events: Vec<ListedEvent>,
    metrics: Vec<ListedMetric>,
}

#[derive(Serialize)]
struct ListedEvent {
    name: String,
    description: &'static str,
    unit: &'static str,
    encoding: String,
    /// The values that `source=` may take.
    ports: Option<Vec<u8>>,
    /// What to give to `perf stat -a -e`.
    perf: String,
    /// The raw config of `perf`.
    config: Option<u64>,
}

#[derive(Serialize)]
struct ListedMetric {
    name: String,
    description: &'static str,
    unit: &'static str,
    formula: String,
    scale: f64,
}

/// `None` if the driver does not offer it to perf.
fn event(pmu: &Pmu, event: Offered) -> Option<ListedEvent> {
    let encoding = pmu.read(&format!("events/{}", event.name))?;
    let example = event.ports.as_ref().map(|ports| pmu.likely_port(ports));
    let source = example.map(|port| format!(",source={port}"));
    let port = example.or(event.term.port);
    Some(ListedEvent {
        perf: format!("{}/{}{}/", pmu.name, event.name, source.unwrap_or_default()),
        config: pmu.part.config(Term { port, ..event.term }),
        name: event.name,
        description: event.row.description,
        unit: unit_name(event.row.unit),
        encoding,
        ports: event.ports.map(Vec::from_iter),
    })
}

fn metric(metric: &Metric) -> ListedMetric {
    ListedMetric {
        name: metric.name(),
        description: metric.description,
        unit: metric.formula.scale.unit,
        formula: metric.formula.expression(|term| term.to_string()),
        scale: metric.formula.scale.factor,
    }
}

fn listing(pmu: &Pmu, pattern: &str) -> Option<Listing> {
    let matches = |name: &str, description: &str| {
        let texts = [pmu.name, name, description];
        texts
            .iter()
            .any(|text| text.to_lowercase().contains(pattern))
    };
    let events = pmu.events().into_iter().filter_map(|e| event(pmu, e));
    let events: Vec<_> = events.filter(|e| matches(&e.name, e.description)).collect();
    let mut metrics: Vec<_> = pmu.metrics().iter().map(metric).collect();
    metrics.retain(|m| matches(&m.name, m.description));

    (!events.is_empty() || !metrics.is_empty()).then(|| Listing {
        pmu: pmu.name,
        part: pmu.part.title,
        heading: pmu.heading(),
        cpu_ports: pmu.ports.cpu_lists(),
        port_names: pmu.ports.names.clone(),
        events,
        metrics,
    })
}

fn describe(listing: &Listing) -> String {
    let mut text = format!("{}\n", listing.heading);
    if !listing.events.is_empty() {
        text += "\nEvents, for perf stat -a -e:\n";
    }
    for event in &listing.events {
        let (unit, mut encoding) = (event.unit, event.encoding.clone());
        if let Some([first, .., last]) = event.ports.as_deref() {
            encoding = encoding.replace('?', &format!("{first}..{last}"));
        }
        text += &format!("  {}\n", event.perf);
        let details = format!("{} [{unit}; {encoding}]", event.description);
        text += &paragraph("", INDENT, &details);
    }
    if !listing.metrics.is_empty() {
        text += "\nMetrics, for uncore and perf stat -a -M:\n";
    }
    for metric in &listing.metrics {
        text += &format!("  {}\n", metric.name);
        let details = format!("{} [{}]", metric.description, metric.unit);
        text += &paragraph("", INDENT, &details);
    }
    text
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let pmus = Pmu::required()?;
    let typed = options.pattern.as_deref().unwrap_or_default();
    let pattern = typed.to_lowercase();
    let listings: Vec<_> = pmus
        .iter()
        .filter_map(|pmu| listing(pmu, &pattern))
        .collect();
    if listings.is_empty() {
        return Err(suggest::unknown(typed, &pmus));
    }
    output::report(&listings, options.json, |listings| {
        Vec::from_iter(listings.iter().map(describe)).join("\n")
    })
}
