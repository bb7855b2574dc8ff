// SPDX-License-Identifier: GPL-2.0

//! Starts and stops counters, as a schedule asks.

use super::{
    power::Registers,
    Bank, //
};
use crate::engine::{
    CounterSet,
    Hardware,
    Schedule, //
};

impl<H: Hardware> Bank<H> {
    /// Makes the hardware follow `schedule`, and samples each counter whose users have changed.
    ///
    /// A counter that keeps its code is not disturbed. If there is none, the shared enable stops
    /// and starts all the others at the same instant.
    #[inline]
    pub fn commit(&mut self, schedule: &mut Schedule) {
        self.trust_registers();

        // The first two cases are `rearrange` cut down to the start and stop of a lone group.
        let wanted = schedule.wanted();
        if wanted.is_empty() {
            schedule.settle();
            self.halt();
        } else if self.live.is_empty() && self.is_set_up_for(schedule) {
            schedule.settle();
            self.live = wanted;
            self.hw.set_running(true);
        } else {
            self.rearrange(schedule);
        }
    }

    /// Returns whether the shared enable is all that `schedule` needs written.
    ///
    /// It never is in a system sleep, where each use begins with a reset.
    #[inline(always)]
    fn is_set_up_for(&self, schedule: &Schedule) -> bool {
        self.started == schedule.wanted() && schedule.reassigned().is_empty()
    }

    /// Goes from any live counters to others.
    #[inline(never)]
    fn rearrange(&mut self, schedule: &mut Schedule) {
        let mut recoded = CounterSet::EMPTY;
        for counter in schedule.take_reassigned().rev() {
            let code = schedule.code(counter);
            if core::mem::replace(&mut self.codes[counter], code) != code {
                recoded |= counter;
            }
        }

        let (wanted, touched) = (schedule.wanted(), schedule.settle());
        let staying = (self.live & wanted) - recoded;
        let changing = self.started - (staying - touched);
        if staying.is_empty() {
            self.halt();
            self.stop(self.started - wanted);
        } else {
            // The counters that stay come first, at a start as at a stop. So a difference between
            // one of them and another has both count for as long, and the skews cancel.
            self.sample(staying & touched);
            self.stop(self.live - staying);
            self.sample(self.live - staying);
        }

        self.find_hidden_laps(changing);

        self.live = wanted;
        self.start(recoded | (self.live - self.started));
        if staying.is_empty() {
            self.run();
        }
    }

    /// Stops every counter at the same instant.
    #[inline(always)]
    fn halt(&mut self) {
        let live = core::mem::take(&mut self.live);

        if !live.is_empty() {
            self.hw.set_running(false);
            self.sample(live.rev());
        }
    }

    #[inline(always)]
    pub(super) fn run(&mut self) {
        if self.registers != Registers::Suspended {
            self.hw.set_running(true);
        }
    }

    pub(super) fn start(&mut self, counters: CounterSet) {
        for counter in counters {
            match self.started.contains(counter) {
                true => self.hw.switch(counter, self.codes[counter]),
                false => self.hw.start(counter, self.codes[counter]),
            }
        }
        self.started |= counters;
    }

    fn stop(&mut self, counters: CounterSet) {
        self.started -= counters;
        for counter in counters {
            self.hw.stop(counter);
        }
    }
}
