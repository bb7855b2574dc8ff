// SPDX-License-Identifier: GPL-2.0

//! The CCI-400, CCI-500 and CCI-550.
//!
//! Counters are numbered as their outputs are: the event counters, then the CCI-400's cycle
//! counter. Traffic calls an event `source << 5 | code`, and the clock 0xff.

use super::{
    block::{bit, Block, Core, MAX_COUNTERS},
    Part, Rule, Setting, Switch,
};

const SECURE_ACCESS: u32 = 0x008;
const PMCR: u32 = 0x100;
const FIRST_ID: u32 = 0xfd0;
const LAST_ID: u32 = 0xffc;

const SELECT: u32 = 0x0;
const COUNT: u32 = 0x4;
const ENABLE: u32 = 0x8;
const OVERFLOW: u32 = 0xc;

const CEN: usize = 0;
const RST: usize = 1;
const CCR: usize = 2;
const CCD: usize = 3;
const DP: usize = 5;
/// CEN, CCD, EX and DP.
const PMCR_STORED: u32 = 0x39;

const CYCLE_COUNTER: usize = 4;
const CYCLES: u32 = 0xff;

#[derive(Clone)]
pub(super) struct Cci {
    part: Part,
    event_counters: u32,
    niden: bool,
    spniden: bool,
    monitor: Monitor,
}

#[derive(Clone, Default)]
struct Monitor {
    pmcr: u32,
    selects: [u32; MAX_COUNTERS],
    enables: u32,
    flags: u32,
    /// Clocks since the divided cycle counter last ticked.
    prescaler: u64,
}

impl Cci {
    pub(super) fn new(part: Part) -> Self {
        Self {
            part,
            event_counters: Self::most_counters(part),
            niden: true,
            spniden: true,
            monitor: Monitor::default(),
        }
    }

    fn most_counters(part: Part) -> u32 {
        if part.is_cci400() {
            4
        } else {
            8
        }
    }

    fn counts_cycles(&self, counter: usize) -> bool {
        self.part.is_cci400() && counter == CYCLE_COUNTER
    }

    fn exists(&self, counter: usize) -> bool {
        counter < self.event_counters as usize || self.counts_cycles(counter)
    }

    fn clocked(&self, counter: usize) -> bool {
        bit(self.monitor.pmcr, CEN) && bit(self.monitor.enables, counter)
    }

    /// The counter and the register of its block at `offset`. Anything else breaks a rule.
    fn decode(&self, core: &mut Core, offset: u32) -> Option<(usize, u32)> {
        let (counter, register) = match (self.part.is_cci400(), offset) {
            (true, 0x9004..=0x9fff) => (CYCLE_COUNTER, offset & 0xfff),
            (true, 0xa000..=0xdfff) => ((offset >> 12) as usize - 0xa, offset & 0xfff),
            (false, 0x1_0000..=0x8_ffff) => ((offset >> 16) as usize - 1, offset & 0xffff),
            (_, SECURE_ACCESS | FIRST_ID..=LAST_ID) => {
                core.forbid(Rule::Aborted);
                return None;
            }
            _ => {
                core.forbid(Rule::OutsidePmu);
                return None;
            }
        };
        let wrong = core.breaks(Rule::OutsidePmu, register > OVERFLOW)
            || core.breaks(Rule::AbsentCounter, !self.exists(counter));
        (!wrong).then_some((counter, register))
    }

    /// Whether an event is counted for secure traffic even while SPNIDEN is low.
    fn ignores_spniden(&self, event: u32) -> bool {
        matches!(
            (self.part, event >> 5, event & 0x1f),
            (Part::Cci400R0, 0..=4, 0x09 | 0x0b | 0x13)
                | (Part::Cci400R0, 5..=7, 0x15..=0x1a)
                | (Part::Cci400R1, 5..=7, 0x02 | 0x09..=0x10)
        )
    }

    /// The outputs that some counters drive.
    fn outputs_of(&self, core: &Core, counters: u32) -> u32 {
        if self.part.is_cci400() && core.is(Switch::CciCyclesOnFirstOutput) {
            ((counters & 0xf) << 1) | (counters >> CYCLE_COUNTER)
        } else {
            counters
        }
    }

    fn write_pmcr(&mut self, core: &mut Core, value: u32) {
        self.monitor.pmcr = value & PMCR_STORED;
        for counter in (0..MAX_COUNTERS).filter(|&counter| self.exists(counter)) {
            let reset = if self.counts_cycles(counter) {
                CCR
            } else {
                RST
            };
            if bit(value, reset) {
                core.reset(counter, 0);
            }
        }
    }
}

impl Block for Cci {
    fn read(&mut self, core: &mut Core, offset: u32) -> u32 {
        if offset == PMCR {
            return (self.event_counters << 11) | self.monitor.pmcr;
        }
        match self.decode(core, offset) {
            Some((counter, SELECT)) => self.monitor.selects[counter],
            Some((counter, COUNT)) => core.sample(counter),
            Some((counter, ENABLE)) => bit(self.monitor.enables, counter).into(),
            Some((counter, _)) => bit(self.monitor.flags, counter).into(),
            None => 0,
        }
    }

    fn write(&mut self, core: &mut Core, offset: u32, value: u32, _lanes: u32) {
        if offset == PMCR {
            return self.write_pmcr(core, value);
        }
        let Some((counter, register)) = self.decode(core, offset) else {
            return;
        };
        let writable = match register {
            SELECT if self.part.is_cci400() => 0xff,
            SELECT => 0x1ff,
            COUNT => u32::MAX,
            _ => 1,
        };
        core.breaks(Rule::ReservedBits, value & !writable != 0);
        let value = value & writable;
        match register {
            SELECT => self.monitor.selects[counter] = value,
            COUNT if self.part.is_cci400() || self.clocked(counter) => core.reset(counter, value),
            COUNT => core.forbid(Rule::DroppedWrite),
            ENABLE => {
                self.monitor.enables &= !(1 << counter);
                self.monitor.enables |= value << counter;
            }
            _ => self.monitor.flags &= !(value << counter),
        }
    }

    fn set(&mut self, setting: Setting, value: u32) -> bool {
        match setting {
            Setting::Counters if value <= Self::most_counters(self.part) => {
                self.event_counters = value;
            }
            Setting::Niden => self.niden = value != 0,
            Setting::Spniden => self.spniden = value != 0,
            _ => return false,
        }
        true
    }

    fn counting(&self, _core: &Core, counter: usize) -> Option<u32> {
        if !self.exists(counter) || !self.clocked(counter) {
            return None;
        }
        if self.counts_cycles(counter) {
            return (self.niden || !bit(self.monitor.pmcr, DP)).then_some(CYCLES);
        }
        let event = self.monitor.selects[counter];
        let visible = self.niden && (self.spniden || self.ignores_spniden(event));
        (visible && self.part.has_event(event)).then_some(event)
    }

    fn count(&mut self, core: &mut Core, counter: usize, mut events: u64) {
        if self.counts_cycles(counter) && bit(self.monitor.pmcr, CCD) {
            let clocks = self.monitor.prescaler + events;
            (events, self.monitor.prescaler) = (clocks >> 6, clocks & 63);
        }
        if core.counters[counter].add_wrapping(events) {
            self.monitor.flags |= 1 << counter;
            if core.is(Switch::CciLinesPulse) {
                core.pulses |= self.outputs_of(core, 1 << counter);
            }
        }
    }

    fn quiet_for(&self, core: &Core, counter: usize) -> Option<u64> {
        let mut events = core.counters[counter].until_overflow();
        if self.counts_cycles(counter) && bit(self.monitor.pmcr, CCD) {
            events = (events << 6) - self.monitor.prescaler;
        }
        (!bit(self.monitor.flags, counter)).then_some(events)
    }

    fn outputs(&self, core: &Core) -> u32 {
        if core.is(Switch::CciLinesPulse) {
            return 0;
        }
        self.outputs_of(core, self.monitor.flags)
    }

    fn lose_power(&mut self) {
        self.monitor = Monitor::default();
    }

    fn leave_running(&mut self, event: u32) {
        let all = (0..MAX_COUNTERS)
            .filter(|&counter| self.exists(counter))
            .fold(0, |all, counter| all | (1 << counter));
        self.monitor = Monitor {
            pmcr: PMCR_STORED,
            selects: [event; MAX_COUNTERS],
            enables: all,
            flags: all,
            prescaler: 0,
        };
    }
}
