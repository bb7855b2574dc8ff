// SPDX-License-Identifier: GPL-2.0

//! The timer, which runs while events are open, and the interrupt lines.
//!
//! A line may be wrong, so none is requested before somebody counts. It is kept from then on, as a
//! request costs more than all the rest of an open.

use super::block::Block;
use crate::{
    abstractions::{
        cpu,
        irq,
        perf, //
    },
    engine::{
        CounterSet,
        Line, //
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
    lines: KVec<(Line, irq::Registration)>,
    ticks: Option<ArcHrTimerHandle<Block>>,
}

impl Session {
    pub(super) fn new(block: Arc<Block>) -> Self {
        Self {
            block,
            lines: KVec::new(),
            ticks: None,
        }
    }

    /// Holds every usable line and no other. Returns the counters that they serve.
    fn hold_lines(&mut self, owner: CpuId) -> Result<CounterSet> {
        let block = self.block.clone();
        let (wiring, allowed) =
            block.with(|state| (state.bank.wiring, state.bank.hardware().may_interrupt()))?;
        let is_usable = |line: &Line| allowed && !wiring.has_given_up(*line);

        self.lines.retain(|(line, _)| is_usable(line));
        for line in block.listed.lines().filter(is_usable) {
            if self.lines.iter().any(|(held, _)| *held == line) {
                continue;
            }
            match self.request(line) {
                Ok(held) if send(&block, line, &held, owner) => {
                    self.lines.push((line, held), GFP_KERNEL)?
                }
                Ok(_) => {}
                // That is no fault of the line's.
                Err(ENOMEM) => return Err(ENOMEM),
                Err(error) => give_up(&block, line, error),
            }
        }

        let heard = |heard, &(line, _): &_| heard | wiring.on(line);
        Ok(self.lines.iter().fold(CounterSet::EMPTY, heard))
    }

    fn request(&self, line: Line) -> Result<irq::Registration> {
        let Block {
            listed,
            lease,
            name,
            ..
        } = &*self.block;
        if !listed.specifier(line).is_some_and(|it| it.is_well_formed()) {
            return Err(EINVAL);
        }

        let block = self.block.clone();
        let handler = KBox::new(move || block.interrupt(line), GFP_KERNEL)?;
        irq::Registration::new(lease.clone(), line.0.into(), name, handler)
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
        let heard = self.hold_lines(owner)?;

        self.block.with(|state| {
            self.block.expect_tick(state);
            state.bank.open(heard);
        })?;
        self.start_timer(owner, Instant::now() + self.block.period());
        Ok(())
    }

    fn end(&mut self) {
        self.ticks = None;
        let _ = self.block.with_report(|state| state.bank.close());
    }

    fn relocate(&mut self, owner: CpuId) {
        self.lines
            .retain(|(line, held)| send(&self.block, *line, held, owner));

        if self.ticks.take().is_some() {
            self.start_timer(owner, self.block.timer.expires());
        }
    }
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
