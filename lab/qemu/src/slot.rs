// SPDX-License-Identifier: GPL-2.0

//! One block on a board.

use crate::wire::Wire;
use models::{control::Op, Model, Part, Setting, Stat, Switch};

/// Event codes have at most nine bits.
const EVENTS: usize = 512;

/// A model, its address and its wiring.
#[derive(Clone)]
pub(crate) struct Slot {
    pub(crate) part: Part,
    pub(crate) base: u64,
    pub(crate) size: u64,
    pub(crate) model: Model<EVENTS>,
    pub(crate) wires: [Wire; 8],
    saved: Option<Box<Slot>>,
    altered: bool,
}

impl Slot {
    /// Reads `PART:BASE[:SPI]...`, with the base in hexadecimal and an SPI for each output.
    pub(crate) fn parse(spec: &str) -> Option<Self> {
        let mut fields = spec.split(':');
        let name = fields.next()?;
        let part = *Part::ALL.iter().find(|part| format!("{part:?}") == name)?;
        let base = u64::from_str_radix(fields.next()?, 16).ok()?;
        let mut wires = [Wire::default(); 8];
        for (output, spi) in fields.enumerate() {
            wires.get_mut(output)?.spi = Some(spi.parse().ok()?);
        }
        Some(Self {
            part,
            base,
            size: part.size().into(),
            model: Model::new(part),
            wires,
            saved: None,
            altered: false,
        })
    }

    /// The offset of a physical address, if it is one of this block's.
    pub(crate) fn offset(&self, address: u64) -> Option<u32> {
        let offset = address.checked_sub(self.base)?;
        (offset < self.size).then_some(offset as u32)
    }

    /// Runs a command, or gives `None` if it makes no sense.
    pub(crate) fn run(&mut self, op: Op, subject: u32, value: u64) -> Option<u64> {
        let index = subject as usize;
        let event = (index < EVENTS).then_some(subject);
        let register =
            (subject.is_multiple_of(4) && u64::from(subject) < self.size).then_some(subject);
        let word = u32::try_from(value).ok();
        let model = &mut self.model;
        match op {
            Op::Now => return Some(model.now()),
            Op::Altered => return Some(self.altered.into()),
            Op::Offered => return Some(model.totals(event?).offered),
            Op::Missed => return Some(model.totals(event?).missed),
            Op::Erased => return Some(model.totals(event?).erased),
            Op::CountersOn => return Some(model.counters_on(event?).into()),
            Op::Stat => return Some(model.record().stat(*Stat::ALL.get(index)?)),
            Op::Peek => return Some(model.peek(register?).into()),
            Op::Violation => {
                let violation = model.record().violations().nth(index)?;
                let written = violation.written.map(|v| (u64::from(v) << 32) | (1 << 31));
                let rule = (violation.rule as u64) << 24;
                return Some(written.unwrap_or(0) | rule | u64::from(violation.offset));
            }
            Op::Save => {
                model.clear_record();
                (self.saved, self.altered) = (None, false);
                self.saved = Some(Box::new(self.clone()));
            }
            Op::Restore => {
                let now = model.now();
                let saved = self.saved.take()?;
                *self = (*saved).clone();
                self.saved = Some(saved);
                self.model.advance(now);
            }
            Op::Burst => model.burst(event?, value),
            Op::Rate => model.set_rate(event?, word?),
            Op::StopTraffic => model.stop_traffic(),
            Op::ClearTraffic => model.clear_traffic(),
            Op::ClearRecord => model.clear_record(),
            Op::Set => model.set(*Setting::ALL.get(index)?, word?).then_some(())?,
            Op::Flip => model.flip(*Switch::ALL.get(index)?, value != 0),
            Op::Poke => model.poke(register?, word?),
            Op::LosePower => model.lose_power(),
            Op::LeaveRunning => model.leave_running(event?),
            Op::Route => self.wires.get_mut(index)?.spi = Some(word?),
            Op::Cut => self.wires.get_mut(index)?.spi = None,
            Op::Stick => self.wires.get_mut(index)?.stuck = value != 0,
            Op::Delay => self.wires.get_mut(index)?.delay = value,
        }
        self.altered |= !matches!(
            op,
            Op::Save
                | Op::Restore
                | Op::Burst
                | Op::Rate
                | Op::StopTraffic
                | Op::ClearTraffic
                | Op::ClearRecord
        );
        Some(0)
    }
}
