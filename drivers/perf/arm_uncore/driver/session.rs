// SPDX-License-Identifier: GPL-2.0

//! The interrupt lines and the timer, which are held only while events are open.

use super::block::Block;
use crate::{
    abstractions::{
        cpu,
        irq,
        perf, //
    },
    engine::{
        CounterSet,
        Hardware,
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

pub(super) struct Session<H: Hardware> {
    block: Arc<Block<H>>,
    lines: KVec<(Line, irq::Registration)>,
    ticks: Option<ArcHrTimerHandle<Block<H>>>,
}

impl<H: Hardware> Session<H> {
    /// Requests every usable line, starts the timer, both for `owner`, and readies the block.
    pub(super) fn new(block: Arc<Block<H>>, owner: CpuId) -> Result<Self> {
        let (wiring, allowed) =
            block.with(|state| (state.bank.wiring, state.bank.hardware().may_interrupt()))?;
        let mut this = Self {
            block,
            lines: KVec::new(),
            ticks: None,
        };

        for line in this.block.listed.lines() {
            if allowed && !wiring.has_given_up(line) {
                match this.request(line) {
                    Ok(held) => this.lines.push((line, held), GFP_KERNEL)?,
                    // That is no fault of the line's.
                    Err(ENOMEM) => return Err(ENOMEM),
                    Err(error) => give_up(&this.block, line, error),
                }
            }
        }
        this.move_lines(owner);

        let heard = |heard, &(line, _): &_| heard | wiring.on(line);
        let heard = this.lines.iter().fold(CounterSet::EMPTY, heard);
        this.block.with(|state| {
            this.block.expect_tick(state);
            state.bank.open(heard);
        })?;

        this.start_timer(owner, Instant::now() + this.block.period());
        Ok(this)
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

    /// Sends the lines to `cpu`, and lets go of those that will not move.
    fn move_lines(&mut self, cpu: CpuId) {
        self.lines.retain(|(line, held)| {
            // Behind a combiner, a line takes other devices' lines with it. The handler is right on
            // any CPU, so such a line stays where it is.
            let stays = !self
                .block
                .listed
                .specifier(*line)
                .is_some_and(|it| it.is_on_gic());

            stays
                || held
                    .set_cpu(cpu)
                    .inspect_err(|&error| give_up(&self.block, *line, error))
                    .is_ok()
        });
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

impl<H: Hardware> perf::Session for Session<H> {
    fn relocate(&mut self, owner: CpuId) {
        self.move_lines(owner);
        self.ticks = None;
        self.start_timer(owner, self.block.timer.expires());
    }
}

impl<H: Hardware> Drop for Session<H> {
    fn drop(&mut self) {
        self.lines.clear();
        self.ticks = None;
        let _ = self.block.with_report(|state| state.bank.close());
    }
}

fn give_up<H: Hardware>(block: &Block<H>, line: Line, error: Error) {
    let _ = block.with(|state| state.bank.wiring.give_up(line));
    block.listed.blame(
        block.lease.device(),
        line,
        fmt!("cannot use "),
        format_args!(": {error:?}"),
    );
}
