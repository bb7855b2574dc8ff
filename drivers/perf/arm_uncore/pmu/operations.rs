// SPDX-License-Identifier: GPL-2.0

//! Answers perf's requests.

use super::{
    block::State,
    lines::Held,
    origins::{
        Admitted,
        Origins, //
    },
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
        Request, //
    },
    sys::{
        ratelimit,
        this_cpu::ThisCpu,
        timer::Timer, //
    }, //
};
use kernel::{
    cpu::CpuId,
    interrupt::local_interrupt_disable,
    prelude::*,
    sync::Arc,
    time::Delta, //
};

/// What is kept for each open event.
pub(crate) struct Counting {
    demand: Demand,
    _admitted: Admitted,
}

/// The perf driver of a [`Block`].
#[pin_data]
pub(crate) struct Uncore<H: Hardware + Send + 'static> {
    block: Arc<Block<H>>,
    model: &'static Model,
    /// The name in `/proc/interrupts`.
    name: &'static CStr,
    origins: Origins,
    #[pin]
    timer: Timer<Block<H>>,
}

impl<H: Hardware + Send + 'static> Uncore<H> {
    pub(crate) fn new(
        block: Arc<Block<H>>,
        model: &'static Model,
        name: &'static CStr,
    ) -> impl PinInit<Self, Error> {
        try_pin_init!(Self {
            timer <- Timer::new(Delta::from_millis(block.layout.tick_ms().into()), block.clone()),
            block,
            model,
            name,
            origins: Origins::new()?,
        })
    }
}

impl<H: Hardware + Send + 'static> perf::Operations for Uncore<H> {
    type Data = Counting;
    type Session = Held<H>;
    type Schedule = Schedule;
    type Claim = Claim;
    type State = State<H>;
    type Progress = Tally;

    fn open(&self, request: &Request<'_, Self>) -> Result<Counting> {
        let demand = self.model.parse(request.config).ok_or(EINVAL)?;

        let mut trial = Schedule::new(&self.block.layout);
        for member in Iterator::chain(request.group().map(|member| &member.demand), [&demand]) {
            trial.claim(member).ok_or(EINVAL)?;
        }

        let admitted = self
            .origins
            .admit(request.config, request.cpu, request.owner)?;
        let Some(_admitted) = admitted else {
            if ratelimit::allows() {
                dev_warn!(
                    self.block.device,
                    "config {:#x} is already counted for another CPU; use -a, not a list of CPUs\n",
                    request.config
                );
            }
            return Err(EINVAL);
        };

        Ok(Counting { demand, _admitted })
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
        schedule.claim(&counting.demand)
    }

    #[inline]
    fn remove(schedule: &mut Schedule, claim: Claim) {
        schedule.release(claim);
    }

    #[inline(always)]
    fn is_ready(state: &State<H>) -> bool {
        state.ticking
    }

    #[cold]
    fn get_ready(&self, cpu: ThisCpu<'_>) {
        let overdue = self.block.next_overdue();

        self.block.state.lock(cpu).expect_tick(overdue);
        self.timer.start();
    }

    #[inline(always)]
    fn commit(state: &mut State<H>, schedule: &mut Schedule) {
        state.catch_up();
        state.bank.commit(schedule);
    }

    #[inline(always)]
    fn stop(state: &mut State<H>, tally: &mut Tally) -> Option<u64> {
        tally.stop(&mut state.bank)
    }

    #[inline(always)]
    fn start(state: &mut State<H>, tally: &mut Tally, claim: Claim) {
        tally.start(&mut state.bank, claim);
    }

    #[inline(always)]
    fn read(state: &mut State<H>, tally: &mut Tally) -> u64 {
        state.catch_up();
        tally.read(&mut state.bank)
    }

    #[inline(always)]
    fn begin_group(state: &mut State<H>) {
        state.catch_up();
        state.bank.begin_group();
    }

    #[inline(always)]
    fn read_member(state: &mut State<H>, tally: &mut Tally) -> u64 {
        tally.read_in_group(&mut state.bank)
    }
}
