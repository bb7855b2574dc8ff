// SPDX-License-Identifier: GPL-2.0

//! The way from the simulated caches to the register models.

use crate::{host::RunningCpu, plugin, slot::Slot};
use models::caches::{clock_event, Caches, Counts, Flow};

/// The caches do not time, but a block's clock ticks whatever the CPUs do.
const CLOCK_HZ: u32 = 400_000_000;

/// The models get their events before each access to a register, and at least this often. So an
/// overflow's interrupt is at most this late.
const PERIOD_NS: u64 = 1_000_000;

#[derive(Default)]
pub(crate) struct Feed {
    running: bool,
    /// What the models have been told of.
    delivered: Counts,
}

impl Feed {
    pub(crate) fn start(&mut self, slots: &[Slot], cpu: RunningCpu) {
        if let Some(slot) = slots.first() {
            plugin::follow(Caches::new(slot.part), cpu);
            (self.running, self.delivered) = (true, Counts::default());
        }
    }

    pub(crate) fn stop(&mut self, slots: &mut [Slot]) {
        if self.running {
            plugin::rest();
            set_clocks(slots, 0);
            self.running = false;
        }
    }

    /// Offers the models what the caches have done since the last call.
    pub(crate) fn deliver(&mut self, slots: &mut [Slot]) {
        let Some(counts) = self.running.then(plugin::counts).flatten() else {
            return;
        };
        // Each time, since the guest may have cleared the traffic.
        set_clocks(slots, CLOCK_HZ);
        for (unit, (now, before)) in counts.iter().zip(&self.delivered).enumerate() {
            for &flow in Flow::ALL {
                let gain = now[flow as usize] - before[flow as usize];
                for slot in slots.iter_mut().filter(|_| gain > 0) {
                    flow.events(slot.part, unit, |event| slot.model.burst(event, gain));
                }
            }
        }
        self.delivered = counts;
    }

    pub(crate) fn count(&self, unit: u32, flow: u32) -> Option<u64> {
        Some(*self.delivered.get(unit as usize)?.get(flow as usize)?)
    }

    /// When the next delivery is due.
    pub(crate) fn deadline(&self, now: u64) -> Option<u64> {
        self.running.then(|| (now + 1).next_multiple_of(PERIOD_NS))
    }
}

fn set_clocks(slots: &mut [Slot], hz: u32) {
    for slot in slots {
        if let Some(event) = clock_event(slot.part) {
            slot.model.set_rate(event, hz);
        }
    }
}
