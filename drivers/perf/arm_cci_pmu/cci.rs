// SPDX-License-Identifier: GPL-2.0

//! Operates the CCI's counters.

use super::{
    events::{
        self,
        ClusterEvents, //
    },
    regs::*, //
};
use arm_uncore::{
    engine::{
        table::Port,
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
    io::Io,
    prelude::*, //
};

/// Assumed, and above any CCI that we know of.
const FASTEST_MHZ: u32 = 1000;

/// The ways in which CCIs differ.
pub(crate) struct Variant {
    pub(crate) model: &'static Model,
    pub(crate) cluster_events: &'static ClusterEvents,
    pub(crate) last_slave: Port,
    stride: usize,
    event_counters: usize,
    /// The code of the cycle counter, which comes first if there is one.
    cycles: Option<Code>,
    /// Whether a counter drops writes unless it is running, because its clock is gated.
    gates_clocks: bool,
}

pub(crate) static CCI400_R0: Variant = Variant {
    model: &events::CCI400_R0,
    cluster_events: &events::CCI400_CLUSTER,
    last_slave: events::CCI400_LAST_SLAVE,
    stride: CCI400_STRIDE,
    event_counters: 4,
    cycles: Some(Code(events::CYCLES_CODE)),
    gates_clocks: false,
};

pub(crate) static CCI400_R1: Variant = Variant {
    model: &events::CCI400_R1,
    ..CCI400_R0
};

pub(crate) static CCI500: Variant = Variant {
    model: &events::CCI500,
    cluster_events: &events::CCI5XX_CLUSTER,
    last_slave: events::CCI5XX_LAST_SLAVE,
    stride: CCI5XX_STRIDE,
    event_counters: 8,
    cycles: None,
    gates_clocks: true,
};

pub(crate) static CCI550: Variant = Variant {
    model: &events::CCI550,
    ..CCI500
};

pub(crate) struct Cci<R> {
    variant: &'static Variant,
    control: R,
    counters: CounterSet,
    /// The last block stands in for those that do not exist, which spares each access a check.
    blocks: KBox<[R; Counter::MAX]>,
}

impl<R: Registers<SIZE>> Cci<R> {
    /// `control` starts at `PMCR`. `map` gives the block at an offset from the first.
    pub(crate) fn new(
        variant: &'static Variant,
        control: R,
        map: impl Fn(usize) -> Result<R>,
    ) -> Result<Self> {
        let reported = control.io().read(PMCR).event_counters().get() as usize;
        let counters = reported.min(variant.event_counters) + usize::from(variant.cycles.is_some());
        let last = counters.checked_sub(1).ok_or(ENODEV)?;
        let blocks = pin_init::init_array_from_fn(|index| map(index.min(last) * variant.stride));

        Ok(Self {
            variant,
            control,
            counters: CounterSet::lowest(counters),
            blocks: KBox::init(blocks, GFP_KERNEL)?,
        })
    }

    fn block(&self, counter: Counter) -> &R {
        &self.blocks[counter.index()]
    }

    fn select(&self, counter: Counter, code: u32) {
        self.block(counter).io().write_reg(EVENT_SELECT::from(code));
    }

    fn enable(&self, counter: Counter, enable: bool) {
        let control = COUNTER_CONTROL::zeroed().with_enable(enable);
        self.block(counter).io().write_reg(control);
    }

    fn write(&self, counter: Counter, value: u32) {
        self.block(counter).io().write_reg(COUNT::from(value));
    }
}

impl<R: Registers<SIZE>> Hardware for Cci<R> {
    fn layout(&self) -> Layout {
        Layout {
            counters: self.counters,
            fixed: self.variant.cycles,
            overflow: Overflow::Wraps,
            lines: Lines::PerCounter,
            fastest_mhz: FASTEST_MHZ,
        }
    }

    fn reset(&mut self, preload: &dyn Fn(Counter) -> u32) {
        self.counters.for_each(|counter| self.stop(counter));

        if self.variant.gates_clocks {
            self.set_running(true);
            for counter in self.counters {
                self.select(counter, CCI5XX_NO_EVENT);
                self.enable(counter, true);
                self.write(counter, preload(counter));
                self.enable(counter, false);
            }
        } else {
            self.counters
                .for_each(|counter| self.write(counter, preload(counter)));
        }

        self.set_running(false);
        self.acknowledge(self.counters);
    }

    fn set_running(&mut self, running: bool) {
        self.control
            .io()
            .write_reg(PMCR::zeroed().with_enable(running));
    }

    fn is_running(&self) -> bool {
        self.control.io().read(PMCR).enable()
    }

    fn start(&mut self, counter: Counter, code: Code) {
        self.switch(counter, code);
        self.enable(counter, true);
    }

    fn switch(&mut self, counter: Counter, code: Code) {
        if Some(code) != self.variant.cycles {
            self.select(counter, code.0.into());
        }
    }

    fn stop(&mut self, counter: Counter) {
        self.enable(counter, false);
    }

    fn read(&self, counter: Counter) -> u32 {
        self.block(counter).io().read(COUNT).into()
    }

    fn take(&mut self, counter: Counter) -> u32 {
        let value = self.read(counter);
        self.write(counter, 0);
        value
    }

    fn overflowed(&self, counters: CounterSet) -> CounterSet {
        counters.matching(|counter| self.block(counter).io().read(OVERFLOW).flag())
    }

    fn acknowledge(&mut self, counters: CounterSet) {
        for counter in counters {
            self.block(counter)
                .io()
                .write_reg(OVERFLOW::zeroed().with_flag(true));
        }
    }
}
