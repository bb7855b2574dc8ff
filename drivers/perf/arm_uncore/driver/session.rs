// SPDX-License-Identifier: GPL-2.0

//! The timer, which runs while events are open, and the interrupt lines.
//!
//! A line may be wrong, so none is requested before somebody counts. It is kept from then on, as a
//! request costs more than all the rest of an open.

use super::block::{
    Block,
    State, //
};
use crate::{
    abstractions::{
        cpu,
        irq,
        perf, //
    },
    engine::{
        Counter,
        CounterSet,
        Line,
        Wiring, //
    }, //
};
use kernel::{
    cpu::CpuId,
    prelude::*,
    sync::Arc,
    time::{
        hrtimer::{
            ArcHrTimerHandle,
            HrTimerPointer, //
        },
        Instant,
        Monotonic, //
    }, //
};

pub(super) struct Session {
    block: Arc<Block>,
    /// In the order of the block's list.
    lines: [Option<irq::Registration>; Counter::MAX],
    ticks: Option<ArcHrTimerHandle<Block>>,
}

impl Session {
    pub(super) fn new(block: Arc<Block>) -> Self {
        Self {
            block,
            lines: Default::default(),
            ticks: None,
        }
    }

    /// Holds every usable line and no other.
    fn hold_lines(&mut self, owner: CpuId) -> Result {
        let block = &self.block;
        let (given_up, allowed) = block
            .with(|State { bank, .. }| (bank.wiring.given_up(), bank.hardware().may_interrupt()))?;

        for (line, held) in block.listed.lines().zip(&mut self.lines) {
            if !allowed || given_up.has(line) {
                *held = None;
            } else if held.is_none() {
                *held = acquire(block, line, owner)?;
            }
        }
        Ok(())
    }

    /// Returns the counters that the held lines serve.
    fn heard(&self, wiring: &Wiring) -> CounterSet {
        let lines = self.block.listed.lines().zip(&self.lines);

        lines
            .filter(|(_, held)| held.is_some())
            .fold(CounterSet::EMPTY, |heard, (line, _)| {
                heard | wiring.on(line)
            })
    }

    /// The timer is pinned, so that an idle owner cannot pass it to the CPU that is being measured.
    fn start_timer(&mut self, cpu: CpuId, due: Instant<Monotonic>) {
        let mut start = || self.ticks = Some(self.block.clone().start(due));

        // Totals need the timer, on whichever CPU.
        if cpu::run_on(cpu, &mut start).is_err() {
            start();
        }
    }
}

impl perf::Session for Session {
    fn begin(&mut self, owner: CpuId) -> Result {
        self.hold_lines(owner)?;

        self.block.with(|state| {
            self.block.expect_tick(state);
            state.bank.open(self.heard(&state.bank.wiring));
        })?;
        self.start_timer(owner, Instant::now() + self.block.period());
        Ok(())
    }

    fn end(&mut self) {
        self.ticks = None;
        let _ = self.block.with_report(|state| state.bank.close());
    }

    fn relocate(&mut self, owner: CpuId) {
        for (line, held) in self.block.listed.lines().zip(&mut self.lines) {
            held.take_if(|held| !send(&self.block, line, held, owner));
        }

        if self.ticks.take().is_some() {
            self.start_timer(owner, self.block.timer.expires());
        }
    }
}

/// Requests `line` for `owner`, or else gives it up.
#[cold]
fn acquire(block: &Arc<Block>, line: Line, owner: CpuId) -> Result<Option<irq::Registration>> {
    match request(block, line) {
        Ok(held) => Ok(Some(held).filter(|held| send(block, line, held, owner))),
        // That is no fault of the line's.
        Err(ENOMEM) => Err(ENOMEM),
        Err(error) => {
            give_up(block, line, error);
            Ok(None)
        }
    }
}

fn request(block: &Arc<Block>, line: Line) -> Result<irq::Registration> {
    let specifier = block.listed.specifier(line);
    if !specifier.is_some_and(|it| it.is_well_formed()) {
        return Err(EINVAL);
    }

    let served = block.clone();
    let handler = KBox::new(move || served.interrupt(line), GFP_KERNEL)?;
    irq::Registration::new(block.lease.clone(), line.0.into(), block.name, handler)
}

/// Sends a line to `cpu`. Returns whether it is worth keeping.
fn send(block: &Block, line: Line, held: &irq::Registration, cpu: CpuId) -> bool {
    // Behind a combiner, a line takes other devices' lines with it. The handler is right on any
    // CPU, so such a line stays where it is.
    let stays = !block
        .listed
        .specifier(line)
        .is_some_and(|it| it.is_on_gic());

    stays
        || held
            .set_cpu(cpu)
            .inspect_err(|&error| give_up(block, line, error))
            .is_ok()
}

fn give_up(block: &Block, line: Line, error: Error) {
    let _ = block.with(|state| state.bank.wiring.give_up(line));
    block.listed.blame(
        block.lease.device(),
        line,
        fmt!("cannot use "),
        format_args!(": {error:?}"),
    );
}
