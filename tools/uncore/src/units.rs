// SPDX-License-Identifier: GPL-2.0

//! Figures as people read them.

use crate::measure::Figure;
use catalog::formula::Scale;

/// A value to about three digits, and the prefix that its unit then needs.
pub(crate) fn rounded(mut value: f64, scale: Scale) -> (String, &'static str) {
    let mut prefix = "";
    for larger in ["k", "M", "G"] {
        if scale == Scale::PER_SECOND && value >= 999.95 {
            (value, prefix) = (value / 1000.0, larger);
        }
    }
    let decimals = if (0.005..0.995).contains(&value) {
        2
    } else {
        1
    };
    (format!("{value:.decimals$}"), prefix)
}

/// The same for a figure, with `~` before an estimate and `-` for no value.
pub(crate) fn marked(figure: Figure, scale: Scale) -> (String, &'static str) {
    let Some(value) = figure.value else {
        return ("-".into(), "");
    };
    let (number, prefix) = rounded(value, scale);
    (format!("{}{number}", mark(figure)), prefix)
}

pub(crate) fn mark(figure: Figure) -> &'static str {
    if figure.is_estimate() {
        "~"
    } else {
        ""
    }
}

/// A whole number, with commas between the thousands.
pub(crate) fn grouped(value: f64) -> String {
    let digits = format!("{value:.0}");
    let groups = digits.as_bytes().rchunks(3).rev();
    Vec::from_iter(groups.map(String::from_utf8_lossy)).join(",")
}
