// SPDX-License-Identifier: GPL-2.0

//! Calls the engine as perf and the interrupt handlers would.

use crate::chip::Chip;
use arm_uncore::engine::{
    Bank,
    Batch,
    CounterSet,
    Hardware,
    Line,
    Lines,
    Model,
    Tally, //
};
use kernel::prelude::*;

/// Whether the devicetree gives the block its interrupts.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Interrupts {
    Listed,
    Absent,
}

pub(crate) struct Event {
    tally: Tally,
    count: u64,
}

impl Batch for &mut Event {
    fn for_each(self, mut f: impl FnMut(&mut Tally) -> u64) {
        self.count += f(&mut self.tally);
    }
}

/// A driver that has been probed, and prepared for its first event.
pub(crate) struct Rig {
    pub(crate) bank: Bank<KBox<dyn Hardware>>,
    chip: Chip,
    events: &'static Model,
}

impl Rig {
    pub(crate) fn new(
        chip: &Chip,
        hw: impl Hardware,
        events: &'static Model,
        interrupts: Interrupts,
    ) -> Result<Self> {
        let layout = hw.layout();
        let heard = match interrupts == Interrupts::Listed && hw.may_interrupt() {
            true => layout.counters,
            false => CounterSet::EMPTY,
        };

        let mut bank = Bank::new(KBox::new(hw, GFP_KERNEL)? as KBox<dyn Hardware>);
        for counter in heard {
            let line = match layout.lines {
                Lines::PerCounter => counter.index(),
                Lines::Shared => 0,
            };
            bank.wiring.list(counter, Line(line as u8));
        }
        bank.open(heard);

        Ok(Self {
            bank,
            chip: chip.clone(),
            events,
        })
    }

    /// Returns a different config for each counter. Each is also the model's code for its event.
    pub(crate) fn full_set(&self) -> impl Iterator<Item = u32> + Clone + use<> {
        let layout = self.bank.hardware().layout();
        let fixed = layout.fixed.map(|code| code.0.into());

        Iterator::chain(fixed.into_iter(), 1..).take(layout.counters.count())
    }

    pub(crate) fn start(&mut self, config: u32) -> Result<Event> {
        let demand = self.events.parse(config.into()).ok_or(EINVAL)?;
        let mut event = Event {
            tally: Tally::new(demand, false),
            count: 0,
        };

        let fits = self.bank.add(&mut event.tally);
        self.bank.commit(&mut event);
        fits.then_some(event).ok_or(EBUSY)
    }

    /// Starts an event on every counter.
    pub(crate) fn fill(&mut self) -> Result<KVec<Event>> {
        let mut events = KVec::new();
        for config in self.full_set() {
            events.push(self.start(config)?, GFP_KERNEL)?;
        }
        Ok(events)
    }

    pub(crate) fn read(&mut self, event: &mut Event) -> u64 {
        event.count += self.bank.read(&mut event.tally);
        event.count
    }

    /// Returns the event's final count.
    pub(crate) fn stop(&mut self, mut event: Event) -> u64 {
        event.count += self.bank.remove(&mut event.tally);
        self.bank.commit(&mut event);
        event.count
    }

    /// Runs the handler of each line that has fired. Fails if that leaves one high.
    pub(crate) fn serve_interrupts(&mut self) -> Result {
        let pulses = self.chip.model().take_pulses();
        let fired = pulses | self.chip.model().outputs();
        for line in (0..8).filter(|line| fired & (1 << line) != 0) {
            self.bank.interrupt(Line(line));
        }

        (self.chip.model().outputs() == 0).then_some(()).ok_or(EIO)
    }
}
