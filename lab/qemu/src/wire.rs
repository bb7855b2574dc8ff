// SPDX-License-Identifier: GPL-2.0

//! The way from an interrupt output to the GIC.

/// The line of one output.
#[derive(Clone, Copy, Default)]
pub(crate) struct Wire {
    pub(crate) spi: Option<u32>,
    pub(crate) stuck: bool,
    /// How many nanoseconds after the output the line rises.
    pub(crate) delay: u64,
    /// Since when the output has been high.
    rose: Option<u64>,
}

impl Wire {
    /// Follows the output, and gives the line's level.
    pub(crate) fn drive(&mut self, output: bool, now: u64) -> bool {
        self.rose = output.then(|| self.rose.unwrap_or(now));
        self.stuck || (output && self.deadline(now).is_none())
    }

    /// When the line will rise, if it is lagging.
    pub(crate) fn deadline(&self, now: u64) -> Option<u64> {
        Some(self.rose?.saturating_add(self.delay)).filter(|&due| due > now)
    }
}
