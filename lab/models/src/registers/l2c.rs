// SPDX-License-Identifier: GPL-2.0

//! The L220 and L2C-310 cache controllers.

use super::{
    block::{bit, Block, Core},
    Part, Rule, Setting, Switch,
};

const CACHE_ID: u32 = 0x000;
const CONTROL: u32 = 0x100;
const AUX: u32 = 0x104;
const COUNTER_CONTROL: u32 = 0x200;
const CONFIG_1: u32 = 0x204;
const CONFIG_0: u32 = 0x208;
const VALUE_1: u32 = 0x20c;
const VALUE_0: u32 = 0x210;
const MASK: u32 = 0x214;
const MASKED_STATUS: u32 = 0x218;
const RAW_STATUS: u32 = 0x21c;
const CLEAR: u32 = 0x220;
const FIRST_MAINTENANCE: u32 = 0x730;
const LAST_MAINTENANCE: u32 = 0x7fc;
const DEBUG: u32 = 0xf40;

const AUX_EVENT_BUS: usize = 20;
const AUX_NON_SECURE_INTERRUPTS: usize = 27;

const ECNTR: u32 = 1;
const ERRORS: u32 = 0x1fe;

const ON_INCREMENT: u32 = 1;
const ON_OVERFLOW: u32 = 2;

const R1P0: u32 = 2;
const R3P0: u32 = 5;
const R3P3: u32 = 9;

/// Its one output is the OR of the counter and error interrupts.
#[derive(Clone)]
pub(super) struct L2c {
    id: u32,
    control: u32,
    aux: u32,
    spniden: bool,
    monitor: Monitor,
}

#[derive(Clone, Default)]
struct Monitor {
    enabled: bool,
    configs: [u32; 2],
    /// Whether a counter has interrupted since it saturated.
    announced: [bool; 2],
    mask: u32,
    status: u32,
}

impl L2c {
    pub(super) fn new(part: Part) -> Self {
        let (id, aux) = match part {
            // As the RealView EB's old board file left it.
            Part::L220 => (0x4100_0081, 0x0079_0fff),
            // An r3p2 of 512 KiB, whose firmware has opened the interrupt registers.
            _ => (0x4100_00c8, 0x0a06_0000),
        };
        Self {
            id,
            control: 0,
            aux,
            spniden: true,
            monitor: Monitor::default(),
        }
    }

    fn is_l220(&self) -> bool {
        (self.id >> 6) & 0xf == 2
    }

    fn release(&self) -> u32 {
        self.id & 0x3f
    }

    fn source(&self, counter: usize) -> u32 {
        self.monitor.configs[counter] >> 2
    }

    fn aborts(&self, core: &mut Core, offset: u32) -> bool {
        let guarded = match offset {
            MASK | CLEAR => true,
            MASKED_STATUS | RAW_STATUS => core.is(Switch::L2StatusIsSecure),
            _ => false,
        };
        let open = core.effects.secure || bit(self.aux, AUX_NON_SECURE_INTERRUPTS);
        core.breaks(Rule::Aborted, guarded && !open)
    }

    fn reset(&mut self, core: &mut Core, counter: usize, value: u32) {
        core.reset(counter, value);
        self.monitor.announced[counter] = false;
    }

    /// The number of events that make a counter raise ECNTR.
    fn until_interrupt(&self, core: &Core, counter: usize) -> Option<u64> {
        let armed = !self.monitor.announced[counter] || core.is(Switch::L2InterruptRepeats);
        let until_loss = core.counters[counter].until_overflow();
        match self.monitor.configs[counter] & 3 {
            ON_INCREMENT => Some(1),
            ON_OVERFLOW if armed && core.is(Switch::L2InterruptsOneLate) => Some(until_loss),
            ON_OVERFLOW if armed => Some((until_loss - 1).max(1)),
            _ => None,
        }
    }
}

impl Block for L2c {
    fn read(&mut self, core: &mut Core, offset: u32) -> u32 {
        if self.aborts(core, offset) {
            return 0;
        }
        match offset {
            CACHE_ID => return self.id,
            CONTROL => return self.control,
            AUX => return self.aux,
            COUNTER_CONTROL => return self.monitor.enabled.into(),
            CONFIG_0 | CONFIG_1 => return self.monitor.configs[usize::from(offset == CONFIG_1)],
            VALUE_0 | VALUE_1 => return core.sample(usize::from(offset == VALUE_1)),
            MASK => return self.monitor.mask,
            MASKED_STATUS => return self.monitor.status & self.monitor.mask,
            RAW_STATUS => return self.monitor.status,
            DEBUG if !self.is_l220() && self.release() == R3P3 => {
                return u32::from(self.spniden) << 2
            }
            DEBUG => core.forbid(Rule::Aborted),
            CLEAR => {}
            // Maintenance is over at once.
            FIRST_MAINTENANCE..=LAST_MAINTENANCE => core.effects.maintenance = true,
            _ => core.forbid(Rule::OutsidePmu),
        }
        0
    }

    fn write(&mut self, core: &mut Core, offset: u32, value: u32, _lanes: u32) {
        if self.aborts(core, offset) {
            return;
        }
        match offset {
            COUNTER_CONTROL => {
                core.breaks(Rule::ReservedBits, value > 7);
                self.monitor.enabled = bit(value, 0);
                for counter in (0..2).filter(|counter| bit(value, 1 + counter)) {
                    self.reset(core, counter, 0);
                }
            }
            CONFIG_0 | CONFIG_1 => {
                core.breaks(Rule::ReservedBits, value > 0x3f);
                self.monitor.configs[usize::from(offset == CONFIG_1)] = value & 0x3f;
            }
            VALUE_0 | VALUE_1 => {
                let counter = usize::from(offset == VALUE_1);
                if !core.breaks(Rule::LiveWrite, self.source(counter) != 0)
                    || core.is(Switch::L2TakesLiveWrites)
                {
                    self.reset(core, counter, value);
                }
            }
            MASK => {
                let changed = value ^ self.monitor.mask;
                core.breaks(Rule::ErrorInterrupts, changed & ERRORS != 0);
                self.monitor.mask = value & (ERRORS | ECNTR);
            }
            CLEAR => {
                core.breaks(Rule::ErrorInterrupts, value & ERRORS != 0);
                self.monitor.status &= !value;
            }
            CACHE_ID | MASKED_STATUS | RAW_STATUS => core.forbid(Rule::ReadOnly),
            // Errata workarounds write the debug register around maintenance.
            FIRST_MAINTENANCE..=LAST_MAINTENANCE | DEBUG => core.effects.maintenance = true,
            _ => {
                // The kernel makes these writes as it boots.
                core.forbid(Rule::OutsidePmu);
                match offset {
                    CONTROL => self.control = value & 1,
                    AUX if self.control == 0 => self.aux = value,
                    _ => {}
                }
            }
        }
    }

    fn set(&mut self, setting: Setting, value: u32) -> bool {
        match setting {
            Setting::CacheId => self.id = value,
            Setting::Aux => self.aux = value,
            Setting::Spniden => self.spniden = value != 0,
            Setting::Errors => {
                self.monitor.status = (self.monitor.status & ECNTR) | (value & ERRORS);
            }
            Setting::Counters | Setting::Niden => return false,
        }
        true
    }

    fn counting(&self, core: &Core, counter: usize) -> Option<u32> {
        let needs_bus = self.is_l220() || core.is(Switch::L2c310NeedsEventBus);
        let sees_events = self.spniden && (bit(self.aux, AUX_EVENT_BUS) || !needs_bus);
        if counter >= 2 || !self.monitor.enabled || !sees_events {
            return None;
        }
        let extended_from = if core.is(Switch::L2c310EventsCameWithR3) {
            R3P0
        } else {
            R1P0
        };
        let extended = !self.is_l220() && self.release() >= extended_from;
        let like = if extended { Part::L2c310 } else { Part::L220 };
        Some(self.source(counter)).filter(|&source| like.has_event(source))
    }

    fn count(&mut self, core: &mut Core, counter: usize, events: u64) {
        let until_interrupt = self.until_interrupt(core, counter);
        core.counters[counter].add_saturating(events);
        if until_interrupt.is_some_and(|needed| events >= needed) {
            self.monitor.status |= ECNTR;
            self.monitor.announced[counter] = core.counters[counter].value == u32::MAX;
        }
    }

    fn quiet_for(&self, core: &Core, counter: usize) -> Option<u64> {
        let armed = self.monitor.mask & !self.monitor.status & ECNTR != 0;
        self.until_interrupt(core, counter).filter(|_| armed)
    }

    fn outputs(&self, _core: &Core) -> u32 {
        (self.monitor.status & self.monitor.mask != 0).into()
    }

    fn lose_power(&mut self) {
        self.monitor = Monitor::default();
    }

    fn leave_running(&mut self, event: u32) {
        self.monitor.enabled = true;
        self.monitor.configs = [((event & 0xf) << 2) | ON_INCREMENT; 2];
        self.monitor.status |= ECNTR;
        self.monitor.mask |= ECNTR;
    }
}
