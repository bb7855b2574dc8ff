// SPDX-License-Identifier: GPL-2.0

//! What the user asked to see.

use crate::{
    pmu::{parse_port, Pmu},
    suggest,
};
use anyhow::{bail, Result};
use catalog::formula::{Formula, Term};

/// A figure to show: a metric, or the rate of an event.
pub(super) struct Gauge<'a> {
    pub(super) pmu: &'a Pmu,
    pub(super) name: String,
    pub(super) formula: Formula,
}

/// The gauges for `names`, each once, PMU by PMU. No names stand for every metric.
pub(super) fn select<'a>(pmus: &'a [Pmu], names: &[String]) -> Result<Vec<Gauge<'a>>> {
    if names.is_empty() {
        return Ok(pmus
            .iter()
            .flat_map(|pmu| metrics(pmu, &pmu.name))
            .collect());
    }

    let mut gauges: Vec<Gauge<'_>> = Vec::new();
    for name in names {
        let mut found: Vec<_> = pmus.iter().flat_map(|pmu| metrics(pmu, name)).collect();
        if found.is_empty() {
            found.push(event(pmus, name)?);
        }
        found.retain(|new| gauges.iter().all(|gauge| gauge.name != new.name));
        gauges.extend(found);
    }
    gauges.sort_by_key(|gauge| pmus.iter().position(|pmu| pmu.kind == gauge.pmu.kind));
    Ok(gauges)
}

fn metrics<'a>(pmu: &'a Pmu, name: &str) -> Vec<Gauge<'a>> {
    let metrics = pmu.metrics().into_iter();
    let wanted = metrics.filter(|metric| {
        let names = [
            &pmu.name,
            pmu.part.block.name(),
            &metric.group,
            &metric.name(),
        ];
        names.iter().any(|known| known.eq_ignore_ascii_case(name))
    });
    let gauge = |metric: catalog::formula::Metric| Gauge {
        pmu,
        name: metric.name(),
        formula: metric.formula,
    };
    wanted.map(gauge).collect()
}

/// Takes `event` or `event,source=N`, bare or between the slashes of `pmu/.../`.
fn event<'a>(pmus: &'a [Pmu], typed: &str) -> Result<Gauge<'a>> {
    let qualified = typed
        .strip_suffix('/')
        .and_then(|text| text.split_once('/'));
    let (owner, terms) = qualified.unwrap_or(("", typed));
    let (name, source) = match terms.split_once(",source=") {
        Some((name, source)) => (name, Some(source)),
        None => (terms, None),
    };

    let owns = |pmu: &&Pmu| ["", &pmu.name, pmu.part.block.name()].contains(&owner);
    if !pmus.iter().any(|pmu| owns(&pmu)) {
        return Err(suggest::unknown(owner, pmus));
    }
    let mut offers = pmus.iter().filter(owns).flat_map(|pmu| {
        let events = pmu.events().into_iter();
        events.map(move |event| (pmu, event))
    });
    let Some((pmu, event)) = offers.find(|(_, event)| event.name.eq_ignore_ascii_case(name)) else {
        return Err(suggest::unknown(name, pmus));
    };

    let term = match (&event.ports, source.map(parse_port)) {
        (None, None) => event.term,
        (None, Some(_)) => bail!("{name} takes no source="),
        (Some(ports), Some(Some(port))) if ports.contains(&port) => Term::on(event.row.name, port),
        (Some(ports), _) => bail!(
            "{name} needs a port from {} to {}, as in {name},source={}",
            ports.start(),
            ports.end(),
            pmu.likely_port(ports)
        ),
    };
    Ok(Gauge {
        pmu,
        name: if source.is_some() {
            term.to_string()
        } else {
            event.name
        },
        formula: Formula::rate(&[term]),
    })
}
