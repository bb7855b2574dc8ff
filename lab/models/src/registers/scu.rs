// SPDX-License-Identifier: GPL-2.0

//! The ARM11 MPCore's Snoop Control Unit.

use super::{
    block::{bit, Block, Core},
    Part, Rule, Setting, Switch,
};

const CONTROL: u32 = 0x00;
const CONFIG: u32 = 0x04;
const MONITOR_CONTROL: u32 = 0x10;
const SELECT_LOW: u32 = 0x14;
const SELECT_HIGH: u32 = 0x18;
const MN0: u32 = 0x1c;
const MN7: u32 = 0x38;

const CYCLES: u32 = 0x1f;

#[derive(Clone)]
pub(super) struct Scu {
    control: u32,
    cpus: u32,
    monitor: Monitor,
}

#[derive(Clone, Default)]
struct Monitor {
    enabled: bool,
    reset_written: bool,
    interrupts: u8,
    flags: u8,
    events: [u8; 8],
}

impl Scu {
    pub(super) fn new() -> Self {
        Self {
            control: 0x1ffe,
            cpus: 4,
            monitor: Monitor::default(),
        }
    }

    /// One bit for each counter that exists.
    fn present(&self) -> u8 {
        u8::MAX >> (8 - 2 * self.cpus)
    }

    /// Whether a counter's registers hold a value. Using those of an absent one is a mistake.
    fn holds(&self, core: &mut Core, counter: usize) -> bool {
        !core.breaks(Rule::AbsentCounter, !bit(self.present().into(), counter))
            || core.is(Switch::ScuAbsentCountersHoldValues)
    }

    fn write_monitor_control(&mut self, core: &mut Core, value: u32, lanes: u32) {
        core.breaks(Rule::ReservedBits, value & 0xff00_00fc != 0);
        let [control, interrupts, flags, _] = value.to_le_bytes();
        if bit(lanes, 0) {
            self.monitor.enabled = control & 1 != 0;
            self.monitor.reset_written = control & 2 != 0;
        }
        if control & 2 != 0 {
            (0..2 * self.cpus as usize).for_each(|counter| core.reset(counter, 0));
            if core.is(Switch::ScuResetClearsFlags) {
                self.monitor.flags = 0;
            }
        }
        if bit(lanes, 8) {
            self.monitor.interrupts = interrupts & self.present();
        }
        self.monitor.flags &= !flags;
    }
}

impl Block for Scu {
    fn read(&mut self, core: &mut Core, offset: u32) -> u32 {
        let monitor = &self.monitor;
        match offset {
            // Every CPU is coherent, and has 32 KiB of tags.
            CONFIG => {
                let cpus = self.cpus;
                (0x55 >> (8 - 2 * cpus) << 8) | (0xf >> (4 - cpus) << 4) | (cpus - 1)
            }
            MONITOR_CONTROL => {
                let reset = monitor.reset_written && core.is(Switch::ScuResetReadsBack);
                let control = u8::from(monitor.enabled) | (u8::from(reset) << 1);
                u32::from_le_bytes([control, monitor.interrupts, monitor.flags, 0])
            }
            SELECT_LOW | SELECT_HIGH => {
                let first = (offset - SELECT_LOW) as usize;
                u32::from_le_bytes(core::array::from_fn(|lane| monitor.events[first + lane]))
            }
            MN0..=MN7 => {
                let counter = (offset - MN0) as usize / 4;
                if self.holds(core, counter) {
                    core.sample(counter)
                } else {
                    0
                }
            }
            _ => {
                core.forbid(Rule::OutsidePmu);
                if offset == CONTROL {
                    self.control
                } else {
                    0
                }
            }
        }
    }

    fn write(&mut self, core: &mut Core, offset: u32, value: u32, lanes: u32) {
        match offset {
            CONFIG => core.forbid(Rule::ReadOnly),
            MONITOR_CONTROL => self.write_monitor_control(core, value, lanes),
            SELECT_LOW | SELECT_HIGH => {
                for (lane, event) in value.to_le_bytes().into_iter().enumerate() {
                    let counter = (offset - SELECT_LOW) as usize + lane;
                    if bit(lanes, 8 * lane) && (event == 0 || self.holds(core, counter)) {
                        self.monitor.events[counter] = event;
                    }
                }
            }
            MN0..=MN7 => {
                let counter = (offset - MN0) as usize / 4;
                if self.holds(core, counter) {
                    core.reset(counter, (core.counters[counter].value & !lanes) | value);
                }
            }
            _ => {
                core.forbid(Rule::OutsidePmu);
                if offset == CONTROL {
                    self.control = (self.control & !lanes) | value;
                }
            }
        }
    }

    fn set(&mut self, setting: Setting, value: u32) -> bool {
        let valid = setting == Setting::Counters && matches!(value, 2 | 4 | 6 | 8);
        if valid {
            self.cpus = value / 2;
        }
        valid
    }

    fn counting(&self, core: &Core, counter: usize) -> Option<u32> {
        if !self.monitor.enabled || !bit(self.present().into(), counter) {
            return None;
        }
        match self.monitor.events[counter].into() {
            0 => None,
            event if Part::Scu.has_event(event) => Some(event),
            _ => core.is(Switch::ScuUnassignedCodesCount).then_some(CYCLES),
        }
    }

    fn count(&mut self, core: &mut Core, counter: usize, events: u64) {
        let overflowed = if core.is(Switch::ScuSaturates) {
            core.counters[counter].add_saturating(events)
        } else {
            core.counters[counter].add_wrapping(events)
        };
        let interrupts = bit(self.monitor.interrupts.into(), counter);
        if overflowed && (interrupts || !core.is(Switch::ScuFlagNeedsInterrupt)) {
            if interrupts && core.is(Switch::ScuLinesPulse) {
                core.pulses |= 1 << counter;
            }
            self.monitor.flags |= 1 << counter;
        }
    }

    fn quiet_for(&self, core: &Core, counter: usize) -> Option<u64> {
        let armed = self.monitor.interrupts & !self.monitor.flags;
        bit(armed.into(), counter).then(|| core.counters[counter].until_overflow())
    }

    fn outputs(&self, core: &Core) -> u32 {
        if core.is(Switch::ScuLinesPulse) {
            return 0;
        }
        (self.monitor.flags & self.monitor.interrupts).into()
    }

    fn lose_power(&mut self) {
        self.monitor = Monitor::default();
    }

    fn leave_running(&mut self, event: u32) {
        let present = self.present();
        self.monitor = Monitor {
            enabled: true,
            reset_written: false,
            interrupts: present,
            flags: present,
            events: core::array::from_fn(|n| event as u8 * u8::from(bit(present.into(), n))),
        };
    }
}
