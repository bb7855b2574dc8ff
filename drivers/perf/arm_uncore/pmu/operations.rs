// SPDX-License-Identifier: GPL-2.0

//! Answers perf's requests.

use super::{
    lines::Held,
    Block, //
};
use crate::{
    engine::{
        Claim,
        Demand,
        Hardware,
        Model,
        Schedule,
        Tally, //
    },
    perf::{
        self,
        Event,
        Request, //
    },
    sys::{
        ratelimit,
        raw_lock::Attached,
        timer::Timer, //
    }, //
};
use kernel::{
    cpu::CpuId,
    interrupt::{
        local_interrupt_disable,
        LocalInterruptDisabled, //
    },
    prelude::*,
    sync::{
        aref::ARef,
        Arc, //
    },
    task::Task,
    time::Delta, //
};

/// What is kept for each open event.
pub(crate) struct Counting {
    demand: Demand,
    tally: Attached<Tally>,
    origin: Origin,
}

/// Who opened an event, and for which CPU.
struct Origin {
    thread: ARef<Task>,
    cpu: CpuId,
    /// Whether that CPU was the one in `cpumask`, which can change.
    was_owner: bool,
}

impl Counting {
    /// Returns whether both are part of one request for a list of CPUs. perf would add them up, and
    /// each has the whole system's count.
    fn is_copy_of(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.origin, &other.origin);

        self.demand == other.demand
            && *ours.thread == *theirs.thread
            && ours.cpu != theirs.cpu
            && !(ours.was_owner && theirs.was_owner)
    }
}

/// The perf driver of a [`Block`].
#[pin_data]
pub(crate) struct Uncore<H: Hardware + Send + 'static> {
    block: Arc<Block<H>>,
    model: &'static Model,
    /// The name in `/proc/interrupts`.
    name: &'static CStr,
    #[pin]
    timer: Timer<Block<H>>,
}

impl<H: Hardware + Send + 'static> Uncore<H> {
    pub(crate) fn new(
        block: Arc<Block<H>>,
        model: &'static Model,
        name: &'static CStr,
    ) -> impl PinInit<Self> {
        pin_init!(Self {
            timer <- Timer::new(Delta::from_millis(block.layout.tick_ms().into()), block.clone()),
            block,
            model,
            name,
        })
    }
}

impl<H: Hardware + Send + 'static> perf::Operations for Uncore<H> {
    type Data = Counting;
    type Session = Held<H>;
    type Schedule = Schedule;
    type Claim = Claim;

    fn open(&self, request: &Request<'_, Self>) -> Result<Counting> {
        let new = Counting {
            demand: self.model.parse(request.config).ok_or(EINVAL)?,
            tally: self.block.state.attach(Tally::default()),
            origin: Origin {
                thread: ARef::from(&**current!()),
                cpu: request.cpu,
                was_owner: request.cpu == request.owner,
            },
        };

        let mut trial = Schedule::new(&self.block.layout);
        for member in Iterator::chain(request.group(), [&new]) {
            Self::add(&mut trial, member).ok_or(EINVAL)?;
        }

        if request.all_open().any(|other| new.is_copy_of(other)) {
            if ratelimit::allows() {
                dev_warn!(
                    self.block.device,
                    "config {:#x} is already counted for another CPU; use -a, not a list of CPUs\n",
                    request.config
                );
            }
            return Err(EINVAL);
        }

        Ok(new)
    }

    fn begin(&self, owner: CpuId) -> Result<Held<H>> {
        Held::new(&self.block, self.name, owner)
    }

    fn relocate(&self, lines: &mut Held<H>, owner: CpuId) {
        lines.move_to(owner);
        self.timer.move_to(owner);
    }

    fn end(&self, lines: Held<H>) {
        drop(lines);
        self.timer.stop();

        let irq = local_interrupt_disable();
        let mut state = self.block.state.lock(&irq);
        state.ticking = false;
        state.bank.close();
        self.block.report(state);
    }

    #[inline(always)]
    fn add(schedule: &mut Schedule, counting: &Counting) -> Option<Claim> {
        schedule.claim(counting.demand)
    }

    #[inline]
    fn remove(schedule: &mut Schedule, claim: Claim) {
        schedule.release(claim);
    }

    #[inline]
    fn commit<'a>(
        &self,
        irq: &LocalInterruptDisabled,
        schedule: &mut Schedule,
        changed: impl Iterator<Item = (&'a Event<Self>, Option<Claim>)>,
    ) {
        let block = &*self.block;
        let mut state = block.lock(irq);
        state.bank.commit(schedule);

        for (event, claim) in changed {
            if let Some((state, tally)) = state.with(&event.data().tally) {
                tally.follow(&state.bank, claim, |gain| event.add_count(gain));
            }
        }

        if !state.ticking && state.bank.needs_ticks() {
            block.expect_tick(&mut state);
            drop(state);
            self.timer.start();
        }
    }

    #[inline]
    fn read(&self, irq: &LocalInterruptDisabled, event: &Event<Self>) {
        let Some(mut state) = self.block.lock_to_read(irq) else {
            return;
        };

        if let Some((state, tally)) = state.with(&event.data().tally) {
            event.add_count(tally.read(&mut state.bank));
        }
    }

    #[inline]
    fn read_group<'a>(
        &self,
        irq: &LocalInterruptDisabled,
        events: impl Iterator<Item = &'a Event<Self>> + Clone,
    ) {
        let Some(mut state) = self.block.lock_to_read(irq) else {
            return;
        };

        let claims = events
            .clone()
            .filter_map(|event| state.with(&event.data().tally)?.1.claim())
            .collect();
        state.bank.refresh(claims);

        events.for_each(|event| {
            if let Some((state, tally)) = state.with(&event.data().tally) {
                event.add_count(tally.collect(&state.bank));
            }
        });
    }
}
