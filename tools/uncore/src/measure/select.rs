// SPDX-License-Identifier: GPL-2.0

//! The gauges that a user's names stand for.

use super::{
    names::{self, number, Name},
    Gauge,
};
use crate::{
    output::commas,
    pmu::{Offered, Pmu},
    suggest,
};
use anyhow::{anyhow, bail, ensure, Context, Result};
use catalog::formula::{Metric, Scope, Term};
use glob::{MatchOptions, Pattern};
use std::ops::RangeInclusive;

/// The gauges for `lists` of names, each once, PMU by PMU.
///
/// The name of a whole block stands for those of its metrics that `of_block` accepts.
pub(crate) fn select<'a>(
    pmus: &'a [Pmu],
    lists: &[impl AsRef<str>],
    of_block: fn(&Metric) -> bool,
) -> Result<Vec<Gauge<'a>>> {
    let mut gauges: Vec<Gauge<'_>> = Vec::new();
    for list in lists {
        for name in names::parse(list.as_ref())? {
            for new in find(pmus, &name, of_block)? {
                if gauges.iter().all(|gauge| gauge.name != new.name) {
                    gauges.push(new);
                }
            }
        }
    }
    gauges.sort_by_key(|gauge| pmus.iter().position(|pmu| pmu.kind == gauge.pmu.kind));
    Ok(gauges)
}

fn find<'a>(
    pmus: &'a [Pmu],
    name: &Name<'_>,
    of_block: fn(&Metric) -> bool,
) -> Result<Vec<Gauge<'a>>> {
    let owners = pmus.iter();
    let owners: Vec<_> = owners
        .filter(|pmu| name.pmu.is_none_or(|owner| pmu.is_called(owner)))
        .collect();
    if let (Some(owner), []) = (name.pmu, &owners[..]) {
        return Err(suggest::unknown(owner, pmus));
    }
    let Some(word) = name.word else {
        return raw(&owners, name);
    };
    if let Some((key, _)) = name.terms.iter().find(|(key, _)| *key != "source") {
        bail!("{word} takes no {key}=");
    }

    let pattern = Pattern::new(word).map_err(|_| suggest::unknown(word, pmus))?;
    let options = MatchOptions {
        case_sensitive: false,
        ..MatchOptions::new()
    };
    let matches = |known: &str| pattern.matches_with(known, options);
    let (mut gauges, mut refusal) = (Vec::new(), None);
    for pmu in owners {
        let mut metrics = pmu.metrics();
        metrics.retain(|metric| match pmu.is_called(word) {
            true => of_block(metric),
            false => is_named(pmu, metric, matches),
        });
        if name.terms.is_empty() {
            gauges.extend(metrics.into_iter().map(|m| Gauge::of_metric(pmu, m)));
        } else if !metrics.is_empty() {
            refusal = Some(anyhow!("{word} takes no source="));
        }

        let is_wanted = |event: &Offered| {
            let cluster = event.term.port.and(event.name.split('_').next());
            matches(&event.name) || cluster.is_some_and(matches)
        };
        for event in pmu.events().into_iter().filter(is_wanted) {
            match on_ports(pmu, event, name.term("source")) {
                Ok(found) => gauges.extend(found),
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
    }
    // A pattern may match some events that have ports and some that do not.
    match gauges.is_empty() {
        true => Err(refusal.unwrap_or_else(|| suggest::unknown(word, pmus))),
        false => Ok(gauges),
    }
}

/// Whether the name of `metric`, of its group or of its port `matches`.
fn is_named(pmu: &Pmu, metric: &Metric, matches: impl Fn(&str) -> bool) -> bool {
    let port = match metric.scope {
        Scope::SlavePort(port) => pmu.ports.names.get(&port),
        _ => None,
    };
    matches(&metric.name()) || matches(&metric.group) || port.is_some_and(|port| matches(port))
}

/// `event` on each port that `source` gives, where `?` stands for all.
fn on_ports<'a>(pmu: &'a Pmu, event: Offered, source: Option<&str>) -> Result<Vec<Gauge<'a>>> {
    let name = event.name;
    let Some(ports) = event.ports else {
        ensure!(source.is_none(), "{name} takes no source=");
        return Ok(Vec::from_iter(Gauge::of_event(pmu, name, event.term)));
    };

    let all = u64::from(*ports.start())..=u64::from(*ports.end());
    let wanted = match source {
        Some("?") => Some(all.clone()),
        source => source.and_then(|source| names::ports(source).ok()),
    };
    let is_valid =
        |w: &RangeInclusive<u64>| !w.is_empty() && all.contains(w.start()) && all.contains(w.end());
    let wanted = wanted.filter(is_valid).with_context(|| {
        let (first, last, likely) = (all.start(), all.end(), pmu.likely_port(&ports));
        format!("{name} needs a port from {first} to {last}, as in {name},source={likely}")
    })?;
    let terms = wanted.map(|port| Term::on(event.row.name, port as u8));
    Ok(Vec::from_iter(terms.filter_map(|term| {
        Gauge::of_event(pmu, term.to_string(), term)
    })))
}

/// The events that a raw encoding stands for, under their own names.
fn raw<'a>(pmus: &[&'a Pmu], name: &Name<'_>) -> Result<Vec<Gauge<'a>>> {
    let terms = name.terms.iter();
    let typed = Vec::from_iter(terms.map(|(key, value)| format!("{key}={value}"))).join(",");
    let mut found = Vec::new();
    for &pmu in pmus {
        let terms = decode(pmu, name)?.into_iter();
        let gauges = terms.filter_map(|term| Gauge::of_event(pmu, term.to_string(), term));
        found.push(Vec::from_iter(gauges));
    }
    found.retain(|gauges| !gauges.is_empty());

    let choices = found.iter().map(|g| format!("{}/{typed}/", g[0].pmu.name));
    ensure!(
        found.len() < 2,
        "more than one PMU has `{typed}`; write one of {}",
        commas(choices)
    );
    let unknown = || format!("this board has no event `{typed}`; `uncore list` shows them all");
    found.pop().with_context(unknown)
}

/// The events of `pmu` that have the terms of `name`. There are none if any is wrong for it.
fn decode(pmu: &Pmu, name: &Name<'_>) -> Result<Vec<Term>> {
    let model = pmu.part.model;
    let mut configs = vec![0];
    for &(key, value) in &name.terms {
        // These are the drivers' `format/`, which mainline's L2 driver lacks.
        let mut fields = [model.event].into_iter().chain(model.qualifier);
        let (low, most) = match fields.find(|field| field.name == key) {
            Some(field) => (field.low, (2 << (field.high - field.low)) - 1),
            None if key == "config" => (0, u64::MAX),
            None => return Ok(Vec::new()),
        };
        let values = match (key, value) {
            ("source", "?") => 0..=most,
            ("source", _) => names::ports(value)?,
            _ => number(value)?..=number(value)?,
        };
        if *values.end() > most {
            return Ok(Vec::new());
        }
        let with = |config: u64| values.clone().map(move |value| config | value << low);
        configs = configs.into_iter().flat_map(with).collect();
    }

    let mut terms: Vec<_> = configs.into_iter().map(|c| pmu.part.decode(c)).collect();
    if name.term("source") == Some("?") {
        // Slave and master ports share codes. As in `events/`, `?` is for one event.
        let first = terms.iter().flatten().next().map(|term| term.event);
        terms.retain(|term| term.is_some_and(|term| Some(term.event) == first));
    }
    Ok(Option::from_iter(terms).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;
    use catalog::PARTS;

    /// The names of the gauges, or the complaint.
    fn selected(parts: &[&str], list: &str) -> String {
        let pmus: Vec<_> = parts.iter().map(|part| Pmu::example(part)).collect();
        match select(&pmus, &[list], |_| true) {
            Ok(gauges) => Vec::from_iter(gauges.iter().map(|gauge| &*gauge.name)).join(" "),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn lists_patterns_clusters_and_raw_encodings_are_accepted() {
        for (list, names) in [
            ("drreq,drhit", "drreq drhit"),
            ("{l2c_310/drreq/,l2c/DRHIT/},co", "drreq drhit co"),
            ("dr*,drreq", "drhit drreq"),
            (
                "l2c_*_bandwidth",
                "l2c_eviction_bandwidth l2c_fill_bandwidth",
            ),
            ("config=0x3,config=2,co,event=0x4", "drreq drhit co dwhit"),
            ("l2c_310/event=0x3,minus=0x2/", "llc-load-misses"),
        ] {
            assert_eq!(selected(&["pl310"], list), names);
        }
        assert_eq!(selected(&["pl310"], "l2c_*"), selected(&["pl310"], "l2c"));

        let on_3_and_4 = "si_rrq_hs_any,source=3 si_rrq_hs_any,source=4";
        for (list, names) in [
            (
                "cluster1",
                "cluster1_reads cluster1_snoop_hits cluster1_writes",
            ),
            (
                "si_rrq_hs_any,source=3,si_rrq_hs_any,source=0x4",
                on_3_and_4,
            ),
            ("source=3,event=0,source=4,event=0", on_3_and_4),
            ("CCI_400/source=3..4,event=0x0/", on_3_and_4),
            ("cci/source=3,si_rrq_hs_any/", "si_rrq_hs_any,source=3"),
            ("config=0xff,cci/source=7,event=0x1f/", "cycles"),
        ] {
            assert_eq!(selected(&["cci400_r0"], list), names);
        }
    }

    #[test]
    fn every_encoding_that_list_prints_is_accepted_for_its_own_event() {
        for part in &PARTS {
            let pmus = [Pmu::example(part.model.identifier)];
            for (encoding, event) in part.model.events() {
                let mut text = part.model.terms(encoding, event.code).to_string();
                let mut terms = vec![Term::new(event.name)];
                if let Some(ports) = catalog::ports(encoding) {
                    text = text.replace('?', &format!("{}..{}", ports.start(), ports.end()));
                    terms = ports.map(|port| Term::on(event.name, port)).collect();
                }
                let configs = |count: catalog::formula::Count| count.map(|term| part.config(term));
                let gauges = select(&pmus, &[&text], |_| true).unwrap();
                let found = gauges.iter().map(|g| configs(g.formula.dividend[0]));
                let expected = terms.iter().map(|&term| configs(part.count(term).unwrap()));
                assert!(found.eq(expected), "{}: {text}", part.title);
            }
        }
    }

    #[test]
    fn a_bad_name_is_explained() {
        for (list, complaint) in [
            (
                "event=0x3",
                "write one of scu/event=0x3/, l2c_220/event=0x3/",
            ),
            ("l2c/event=0xa/", "no event `event=0xa`"),
            ("l2c/event=0x23/", "no event `event=0x23`"),
            ("event=three", "`three` is no number"),
            ("l2c/drreq/u", "has a modifier"),
            ("l2c/drreq", "closing slash"),
            ("l2c/drreq,drhit/", "more than one event"),
            ("drreq,period=1", "takes no period="),
            ("l2c_reads,source=1", "takes no source="),
            ("drreq,dreq", "did you mean drreq"),
            ("z*", "no event or metric `z*`"),
            ("[", "no event or metric `[`"),
            (",", "names nothing"),
        ] {
            let found = selected(&["arm11mp_scu", "l220"], list);
            assert!(found.contains(complaint), "{list}: {found}");
        }
    }
}
