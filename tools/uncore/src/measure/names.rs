// SPDX-License-Identifier: GPL-2.0

//! The syntax of names, which is perf's: `name`, `name,source=3`, `event=0x3` and `pmu/.../`.

use anyhow::{bail, Context, Result};
use std::ops::RangeInclusive;

/// One item of a list.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Name<'a> {
    pub(super) pmu: Option<&'a str>,
    /// A name or a pattern. A raw encoding has none.
    pub(super) word: Option<&'a str>,
    /// Each `key=value`.
    pub(super) terms: Vec<(&'a str, &'a str)>,
}

impl<'a> Name<'a> {
    pub(super) fn term(&self, key: &str) -> Option<&'a str> {
        let term = self.terms.iter().find(|(known, _)| *known == key);
        term.map(|&(_, value)| value)
    }

    /// Whether `key=` goes on with this item, rather than starting the next.
    fn takes(&self, key: &str) -> bool {
        let has_event = self.word.is_some() || self.term("config").is_some();
        self.term(key).is_none() && !(has_event && matches!(key, "event" | "config"))
    }
}

/// Splits a list at the commas that are between its items.
pub(super) fn parse(list: &str) -> Result<Vec<Name<'_>>> {
    let mut names: Vec<Name<'_>> = Vec::new();
    let (mut in_slashes, mut is_open) = (false, false);
    // A group's braces ask for nothing that is not done anyway.
    let pieces = list.split(',').map(|p| p.trim_matches([' ', '{', '}']));
    for mut piece in pieces.filter(|piece| !piece.is_empty()) {
        if let (false, Some((pmu, rest))) = (in_slashes, piece.split_once('/')) {
            names.push(Name {
                pmu: Some(pmu),
                ..Name::default()
            });
            (in_slashes, piece) = (true, rest);
        }
        let (piece, modifiers) = match piece.split_once('/') {
            Some((piece, modifiers)) => (piece, Some(modifiers)),
            None => (piece, None),
        };
        let term = piece.split_once('=');
        let goes_on = |last: &Name<'_>| term.is_some_and(|(key, _)| is_open && last.takes(key));
        if !in_slashes && !names.last().is_some_and(goes_on) {
            names.push(Name::default());
        }

        let name = names.last_mut().expect("one has been pushed");
        match term {
            Some((key, value)) if name.term(key).is_none() => name.terms.push((key, value)),
            None if name.word.is_none() => name.word = Some(piece),
            _ => bail!("`{list}` has more than one event between a pair of slashes"),
        }
        match modifiers {
            None => is_open = true,
            Some("") => (in_slashes, is_open) = (false, false),
            Some(_) => bail!("`{list}` has a modifier, but these counters see everything"),
        }
    }
    if in_slashes {
        bail!("`{list}` lacks its closing slash");
    } else if names.is_empty() {
        bail!("`{list}` names nothing");
    }
    Ok(names)
}

/// A number in decimal or hexadecimal.
pub(super) fn number(text: &str) -> Result<u64> {
    let number = match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => text.parse(),
    };
    number
        .ok()
        .with_context(|| format!("`{text}` is no number"))
}

/// The value of `source=`: a port, or a range such as `0..4`.
pub(super) fn ports(text: &str) -> Result<RangeInclusive<u64>> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    Ok(number(first)?..=number(last)?)
}
