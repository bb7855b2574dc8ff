// SPDX-License-Identifier: GPL-2.0

//! How a block's interrupts are wired, and how the devicetree lists them.

use crate::engine::{Counter, Layout, Line, Lines};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Board {
    /// Every line is as listed.
    Right,
    /// None is listed.
    Absent,
    /// They are listed, and never fire.
    Dead,
    /// Each counter drives the line listed so many places on.
    Permuted(usize),
    /// One line is listed for every counter, and serves them all.
    Shared,
    /// As `Right`, but the first line is always high.
    Stuck,
}

impl Board {
    /// The line that the devicetree gives to `counter`.
    pub(crate) fn listed(self, layout: &Layout, counter: Counter) -> Option<Line> {
        match (self, layout.lines) {
            (Self::Absent, _) => None,
            (Self::Shared, _) | (_, Lines::Shared) => Some(Line(0)),
            _ => Some(Line(counter.index() as u8)),
        }
    }

    /// The line that `counter` drives.
    pub(crate) fn wired(self, layout: &Layout, counter: Counter) -> Option<Line> {
        match self {
            Self::Dead => None,
            Self::Permuted(places) => {
                let other = layout.counters.cycle().nth(counter.index() + places)?;
                self.listed(layout, other)
            }
            _ => self.listed(layout, counter),
        }
    }
}
