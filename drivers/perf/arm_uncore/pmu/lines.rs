// SPDX-License-Identifier: GPL-2.0

//! A block's interrupt lines. Any of them may be wrong, and none is needed.

use super::Block;
use crate::{
    engine::{
        Bank,
        CounterSet,
        Hardware,
        Line,
        Lines,
        Response, //
    },
    sys::{
        irq::{
            self,
            Verdict, //
        },
        of, //
    }, //
};
use kernel::{
    cpu::CpuId,
    fmt,
    interrupt::LocalInterruptDisabled,
    platform,
    prelude::*,
    sync::Arc, //
};

/// The distinct lines that the devicetree lists for a block's counters.
pub(super) struct Listed(KVec<(Line, of::Interrupt)>);

impl Listed {
    /// Reads the list, and tells `bank` which counter has which line.
    pub(super) fn new<H: Hardware>(device: &platform::Device, bank: &mut Bank<H>) -> Result<Self> {
        let mut listed = Self(KVec::new());
        let node = of::Node::of_device(device.as_ref()).ok_or(ENODEV)?;
        let layout = bank.hardware().layout();
        if !bank.hardware().may_interrupt() {
            return Ok(listed);
        }

        for (counter, interrupt) in layout.counters.zip(node.interrupts()) {
            let line = listed.find_or_add(Line(counter.index() as u8), interrupt)?;
            bank.wiring.list(counter, line);

            if layout.lines == Lines::Shared {
                layout
                    .counters
                    .for_each(|other| bank.wiring.list(other, line));
                break;
            }
        }

        // Even mapping another device's line can break that device, by changing its trigger.
        for (line, interrupt) in &listed.0 {
            let rival = of::Node::find(|other| {
                *other != node
                    && other.is_enabled()
                    && other.interrupts().any(|its| its.is_same_line(interrupt))
            });

            if let Some(rival) = rival {
                bank.wiring.give_up(*line);
                dev_warn!(
                    device,
                    "{} belongs to {}; check the devicetree. Counts stay right\n",
                    listed.describe(*line),
                    rival.name()
                );
            }
        }

        Ok(listed)
    }

    pub(super) fn specifier(&self, line: Line) -> Option<&of::Interrupt> {
        let (_, interrupt) = self.0.iter().find(|(listed, _)| *listed == line)?;
        Some(interrupt)
    }

    /// Names `line` for a message.
    pub(super) fn describe(&self, line: Line) -> impl fmt::Display + '_ {
        Description(line, self.specifier(line))
    }

    fn find_or_add(&mut self, line: Line, interrupt: of::Interrupt) -> Result<Line> {
        if let Some((known, _)) = self.0.iter().find(|(_, its)| its.is_same_line(&interrupt)) {
            return Ok(*known);
        }

        self.0.push((line, interrupt), GFP_KERNEL)?;
        Ok(line)
    }
}

struct Description<'a>(Line, Option<&'a of::Interrupt>);

impl fmt::Display for Description<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(Line(index), specifier) = self;

        write!(f, "interrupt {index}")?;
        specifier.map_or(Ok(()), |specifier| f.write_fmt(fmt!(" {specifier}")))
    }
}

struct Handler<H> {
    block: Arc<Block<H>>,
    line: Line,
}

impl<H: Hardware + Send + 'static> irq::Handler for Handler<H> {
    fn interrupt(&self, irq: &LocalInterruptDisabled) -> Verdict {
        let mut state = self.block.state.lock(irq);
        let response = state.bank.interrupt(self.line);
        self.block.report(state);

        match response {
            Response::Handled => Verdict::Handled,
            Response::Spurious => Verdict::NotOurs,
            Response::Stuck => {
                dev_warn!(
                    self.block.device,
                    "{} keeps firing with no overflow; check the devicetree. Counts stay right\n",
                    self.block.listed.describe(self.line)
                );
                Verdict::Release
            }
        }
    }
}

type Requested<H> = irq::Registration<Handler<H>>;

/// The lines that are held while events are open.
pub(crate) struct Held<H: Hardware + Send + 'static>(KVec<Pin<KBox<Requested<H>>>>);

impl<H: Hardware + Send + 'static> Held<H> {
    /// Requests every usable line for `cpu`, and readies the block.
    pub(super) fn new(block: &Arc<Block<H>>, name: &'static CStr, cpu: CpuId) -> Result<Self> {
        let mut held = Self(KVec::with_capacity(block.listed.0.len(), GFP_KERNEL)?);
        let (wiring, allowed) =
            block.with_bank(|bank| (bank.wiring, bank.hardware().may_interrupt()));

        for &(line, ref interrupt) in &block.listed.0 {
            if !allowed || wiring.has_given_up(line) {
                continue;
            }

            let handler = Handler {
                block: block.clone(),
                line,
            };
            let request = match interrupt.is_well_formed() {
                true => KBox::pin_init(
                    Requested::new(&block.device, line.0.into(), name, handler),
                    GFP_KERNEL,
                ),
                false => Err(EINVAL),
            };

            match request {
                Ok(requested) => held.0.push(requested, GFP_KERNEL)?,
                Err(error) => give_up(block, line, error),
            }
        }
        held.move_to(cpu);

        let heard = held.0.iter().fold(CounterSet::EMPTY, |heard, requested| {
            heard | wiring.on(requested.handler().line)
        });
        block.with_bank(|bank| bank.open(heard));

        held.0.iter().for_each(|requested| requested.enable());
        Ok(held)
    }

    /// Sends the lines to `cpu`, and lets go of those that will not move.
    pub(super) fn move_to(&mut self, cpu: CpuId) {
        self.0.retain(|requested| {
            let Handler { block, line } = requested.handler();

            // Behind a combiner, a line takes other devices' lines with it. The handler is right on
            // any CPU, so such a line stays where it is.
            if !block
                .listed
                .specifier(*line)
                .is_some_and(of::Interrupt::is_on_gic)
            {
                return true;
            }

            requested
                .set_cpu(cpu)
                .inspect_err(|&error| give_up(block, *line, error))
                .is_ok()
        });
    }
}

fn give_up<H: Hardware>(block: &Block<H>, line: Line, error: Error) {
    block.with_bank(|bank| bank.wiring.give_up(line));
    dev_warn!(
        block.device,
        "cannot use {}: {:?}; check the devicetree. Counts stay right\n",
        block.listed.describe(line),
        error
    );
}
