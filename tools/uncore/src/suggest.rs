// SPDX-License-Identifier: GPL-2.0

//! What the user may have meant.

use crate::{output::commas, pmu::Pmu};
use anyhow::{anyhow, Error};

/// Names less alike than this are no help.
const LEAST_LIKENESS: f64 = 0.8;
const MOST_SUGGESTIONS: usize = 3;

/// The error for a name that `pmus` do not have, with the nearest that they do.
pub(crate) fn unknown(typed: &str, pmus: &[Pmu]) -> Error {
    let mut names = Vec::new();
    for pmu in pmus {
        names.push(pmu.name.to_owned());
        names.extend(pmu.events().into_iter().map(|event| event.name));
        names.extend(pmu.metrics().into_iter().flat_map(|m| [m.name(), m.group]));
    }
    names.sort();
    names.dedup();

    let likeness = |name: &str| strsim::jaro_winkler(&typed.to_lowercase(), &name.to_lowercase());
    names.retain(|name| likeness(name) >= LEAST_LIKENESS);
    names.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
    names.truncate(MOST_SUGGESTIONS);

    let hint = match names.is_empty() {
        true => "`uncore list` shows them all".into(),
        false => format!("did you mean {}?", commas(names)),
    };
    anyhow!("this board has no event or metric `{typed}`; {hint}")
}
