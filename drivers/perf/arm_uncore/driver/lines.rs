// SPDX-License-Identifier: GPL-2.0

//! The interrupt lines that the devicetree lists. Any of them may be wrong, and none is needed.

use crate::{
    abstractions::of,
    engine::{
        Layout,
        Line,
        Lines,
        Wiring, //
    }, //
};
use kernel::{
    device::Device,
    fmt,
    prelude::*, //
};

/// The distinct lines of a block's counters.
#[derive(Default)]
pub(super) struct Listed(KVec<(Line, of::Interrupt)>);

impl Listed {
    /// Reads the list, and tells `wiring` which counter has which line.
    pub(super) fn new(device: &Device, layout: &Layout, wiring: &mut Wiring) -> Result<Self> {
        let mut listed = Self::default();
        let node = of::Node::of_device(device).ok_or(ENODEV)?;

        for (counter, interrupt) in layout.counters.zip(node.interrupts()) {
            let line = listed.find_or_add(Line(counter.index() as u8), interrupt)?;
            wiring.list(counter, line);

            if layout.lines == Lines::Shared {
                layout.counters.for_each(|other| wiring.list(other, line));
                break;
            }
        }

        // Even mapping another device's line can break that device, by changing its trigger.
        for (line, interrupt) in &listed.0 {
            let rival = of::Node::find(|other| {
                *other != node
                    && other.is_enabled()
                    && other.interrupts().any(|its| its.is_same_line(interrupt))
            });

            if let Some(rival) = rival {
                wiring.give_up(*line);
                listed.blame(
                    device,
                    *line,
                    fmt!(""),
                    fmt!(" belongs to {}", rival.name()),
                );
            }
        }

        Ok(listed)
    }

    pub(super) fn lines(&self) -> impl Iterator<Item = Line> + '_ {
        self.0.iter().map(|(line, _)| *line)
    }

    pub(super) fn specifier(&self, line: Line) -> Option<&of::Interrupt> {
        let (_, interrupt) = self.0.iter().find(|(listed, _)| *listed == line)?;
        Some(interrupt)
    }

    /// Logs a fault of `line`, whose name goes between `before` and `after`.
    pub(super) fn blame(
        &self,
        device: &Device,
        line: Line,
        before: fmt::Arguments<'_>,
        after: fmt::Arguments<'_>,
    ) {
        if let Some(specifier) = self.specifier(line) {
            dev_warn!(
                device,
                "{before}interrupt {} {specifier}{after}; check the devicetree. \
                 Counts stay right\n",
                line.0
            );
        }
    }

    fn find_or_add(&mut self, line: Line, interrupt: of::Interrupt) -> Result<Line> {
        if let Some((known, _)) = self.0.iter().find(|(_, its)| its.is_same_line(&interrupt)) {
            return Ok(*known);
        }

        self.0.push((line, interrupt), GFP_KERNEL)?;
        Ok(line)
    }
}
