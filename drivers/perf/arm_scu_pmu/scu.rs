// SPDX-License-Identifier: GPL-2.0

//! Operates the SCU's counters.

use super::regs::*;
use arm_uncore::{
    engine::{
        Code,
        Counter,
        CounterSet,
        Hardware,
        Layout,
        Lines,
        Overflow, //
    },
    Registers, //
};
use kernel::{
    io::{
        register::Array,
        Io, //
    },
    prelude::*, //
};

/// Assumed, and above any ARM11 MPCore that we know of.
const FASTEST_MHZ: u32 = 1000;

const COUNTERS_PER_CPU: usize = 2;
const CODES_PER_WORD: usize = 4;

pub(crate) struct Scu<R> {
    registers: R,
    counters: CounterSet,
    /// The plain bits of `PMCR`, as last written.
    control: PMCR,
    /// `EVENT_SELECT`, as last written.
    codes: [[u8; CODES_PER_WORD]; 2],
}

impl<R: Registers<SIZE>> Scu<R> {
    pub(crate) fn new(registers: R) -> Self {
        let cpus = registers.io().read(CONFIG).last_cpu().get() as usize + 1;

        Self {
            registers,
            counters: CounterSet::lowest(cpus * COUNTERS_PER_CPU),
            control: PMCR::zeroed(),
            codes: Default::default(),
        }
    }

    fn set_control(&mut self, control: PMCR) {
        self.control = control;
        self.registers.io().write_reg(control);
    }

    fn select(&mut self, counter: Counter, code: u8) {
        let word = counter.index() / CODES_PER_WORD;
        self.codes[word][counter.index() % CODES_PER_WORD] = code;

        let codes = u32::from_le_bytes(self.codes[word]);
        self.registers
            .io()
            .write(EVENT_SELECT::at(word), codes.into());
    }

    fn write(&self, counter: Counter, value: u32) {
        self.registers
            .io()
            .write(COUNT::at(counter.index()), value.into());
    }
}

impl<R: Registers<SIZE>> Hardware for Scu<R> {
    fn layout(&self) -> Layout {
        Layout {
            counters: self.counters,
            fixed: None,
            overflow: Overflow::Wraps,
            lines: Lines::PerCounter,
            fastest_mhz: FASTEST_MHZ,
        }
    }

    fn reset(&mut self, preload: &dyn Fn(Counter) -> u32) {
        self.set_control(PMCR::zeroed());
        self.codes = Default::default();

        for counter in self.counters {
            self.stop(counter);
            self.write(counter, preload(counter));
        }
        self.acknowledge(self.counters);
    }

    fn set_running(&mut self, running: bool) {
        self.set_control(self.control.with_enable(running));
    }

    fn is_running(&self) -> bool {
        self.registers.io().read(PMCR).enable()
    }

    fn start(&mut self, counter: Counter, code: Code) {
        self.select(counter, code.0 as u8);
    }

    fn stop(&mut self, counter: Counter) {
        self.select(counter, 0);
    }

    fn read(&self, counter: Counter) -> u32 {
        self.registers.io().read(COUNT::at(counter.index())).into()
    }

    fn take(&mut self, counter: Counter) -> u32 {
        let value = self.read(counter);
        self.write(counter, 0);
        value
    }

    fn overflowed(&self, counters: CounterSet) -> CounterSet {
        counters & CounterSet::from_bits(self.registers.io().read(PMCR).overflowed().into())
    }

    fn acknowledge(&mut self, counters: CounterSet) {
        self.registers
            .io()
            .write_reg(self.control.with_overflowed(counters.bits()));
    }

    fn unmask(&mut self, counters: CounterSet) {
        self.set_control(self.control.with_interrupts(counters.bits()));
    }
}
