// SPDX-License-Identifier: GPL-2.0

//! Operates the cache controller's counters.

use super::{
    events,
    regs::*, //
};
use arm_uncore::{
    engine::{
        Code,
        Counter,
        CounterSet,
        Hardware,
        Layout,
        Lines,
        Model,
        Overflow, //
    },
    Registers, //
};
use kernel::{
    io::{
        register::Array,
        Io, //
    },
    num::Bounded,
    prelude::*, //
};

/// The fastest Exynos4412.
const FASTEST_MHZ: u32 = 1704;

const COUNTERS: CounterSet = CounterSet::lowest(2);

pub(crate) struct L2c<R> {
    registers: R,
    /// `COUNTER_CONTROL`, as last written but for the bits that zero.
    control: COUNTER_CONTROL,
    /// Whether the counters' interrupt is unmasked.
    unmasked: bool,
}

impl<R: Registers<SIZE>> L2c<R> {
    pub(crate) fn new(registers: R) -> Self {
        Self {
            registers,
            control: COUNTER_CONTROL::zeroed(),
            unmasked: false,
        }
    }

    /// Goes by the cache ID, as the C driver does, since devicetrees name the wrong part at times.
    pub(crate) fn model(&self) -> Option<&'static Model> {
        let id = self.id();

        match (id.part().get(), id.release().get()) {
            (PART_L220, _) => Some(&events::L220),
            (PART_L310, RELEASE_L310_R0P0) => Some(&events::L310_R0P0),
            (PART_L310, _) => Some(&events::L310),
            _ => None,
        }
    }

    pub(crate) fn id(&self) -> CACHE_ID {
        self.registers.io().read(CACHE_ID)
    }

    pub(crate) fn cache_control(&self) -> CONTROL {
        self.registers.io().read(CONTROL)
    }

    pub(crate) fn aux(&self) -> AUX_CONTROL {
        self.registers.io().read(AUX_CONTROL)
    }

    fn configure(&self, counter: Counter, config: COUNTER_CONFIG) {
        self.registers
            .io()
            .write(COUNTER_CONFIG::at(slot(counter)), config);
    }

    fn write_mask(&self) {
        let mask = INTERRUPT_MASK::zeroed().with_counters(self.unmasked);
        self.registers.io().write_reg(mask);
    }

    fn clear_flag(&self) {
        let flag = INTERRUPT_CLEAR::zeroed().with_counters(true);
        self.registers.io().write_reg(flag);
    }

    /// Returns the control value that zeroes `counters`, which is allowed while they count.
    fn zeroing(&self, counters: CounterSet) -> COUNTER_CONTROL {
        self.control.with_zero(Bounded::from_expr(u32::from(
            counters.bits() & COUNTERS.bits(),
        )))
    }
}

impl<R: Registers<SIZE>> Hardware for L2c<R> {
    fn layout(&self) -> Layout {
        Layout {
            counters: COUNTERS,
            fixed: None,
            overflow: Overflow::Saturates,
            lines: Lines::Shared,
            fastest_mhz: FASTEST_MHZ,
        }
    }

    fn reset(&mut self, _preload: &dyn Fn(Counter) -> u32) {
        self.control = COUNTER_CONTROL::zeroed();
        COUNTERS.for_each(|counter| self.stop(counter));
        self.registers.io().write_reg(self.zeroing(COUNTERS));

        self.unmasked = false;
        if self.may_interrupt() {
            self.write_mask();
            self.clear_flag();
        }
    }

    fn set_running(&mut self, running: bool) {
        self.control = COUNTER_CONTROL::zeroed().with_enable(running);
        self.registers.io().write_reg(self.control);
    }

    fn is_running(&self) -> bool {
        self.registers.io().read(COUNTER_CONTROL).enable()
    }

    fn start(&mut self, counter: Counter, code: Code) {
        let source = Bounded::try_new(code.0.into()).unwrap_or_default();
        let config = COUNTER_CONFIG::zeroed().with_source(source);

        // A flag that we cannot clear would hold up a line that may be someone else's.
        match self.unmasked {
            true => self.configure(counter, config.with_const_interrupt::<ON_OVERFLOW>()),
            false => self.configure(counter, config),
        }
    }

    fn stop(&mut self, counter: Counter) {
        self.configure(counter, COUNTER_CONFIG::zeroed());
    }

    fn read(&self, counter: Counter) -> u32 {
        self.registers
            .io()
            .read(COUNTER_VALUE::at(slot(counter)))
            .into()
    }

    fn take(&mut self, counter: Counter) -> u32 {
        let zeroing = self.zeroing(counter.into());
        let value = self.read(counter);

        self.registers.io().write_reg(zeroing);
        value
    }

    fn overflowed(&self, counters: CounterSet) -> CounterSet {
        match self.may_interrupt() && self.registers.io().read(RAW_INTERRUPT_STATUS).counters() {
            true => counters,
            false => CounterSet::EMPTY,
        }
    }

    fn acknowledge(&mut self, _counters: CounterSet) {
        if self.may_interrupt() {
            self.clear_flag();
        }
    }

    /// An unmasked error source means that other code owns the registers, and perhaps the line.
    fn may_interrupt(&self) -> bool {
        self.aux().nonsecure_interrupts() && self.registers.io().read(INTERRUPT_MASK).errors() == 0
    }

    fn unmask(&mut self, counters: CounterSet) {
        let allowed = self.may_interrupt();

        self.unmasked = allowed && !counters.is_empty();
        if allowed {
            self.write_mask();
        }
    }

    fn flag(&self, index: usize) -> Option<(&'static str, bool)> {
        Some(match index {
            0 => ("cache_enabled", self.cache_control().enable()),
            1 => ("aux_event_bus", self.aux().event_bus()),
            2 => (
                "aux_nonsecure_interrupts",
                self.aux().nonsecure_interrupts(),
            ),
            _ => return None,
        })
    }
}
