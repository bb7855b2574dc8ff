// SPDX-License-Identifier: GPL-2.0

//! A block's counters behind their lock, for perf, the timer and the interrupts to share.

use super::lines::Listed;
use crate::{
    abstractions::{
        irq::Verdict,
        jiffies::Deadline,
        lease::Lease,
        power,
        ratelimit,
        raw_lock::RawLock, //
    },
    engine::{
        self,
        CounterSet,
        Hardware,
        Layout,
        Line,
        Losses,
        Model,
        Response, //
    }, //
};
use kernel::{
    device::{
        Bound,
        Device, //
    },
    impl_has_hr_timer,
    interrupt::local_interrupt_disable,
    prelude::*,
    sync::{
        Arc,
        ArcBorrow, //
    },
    time::{
        hrtimer::{
            AbsolutePinnedHardMode,
            HrTimer,
            HrTimerCallback,
            HrTimerCallbackContext,
            HrTimerRestart, //
        },
        Delta,
        Instant,
        Monotonic, //
    }, //
};

/// How late a tick must be to count as overdue: well within the slack.
const GRACE_MS: u32 = Layout::TICK_SLACK_MS / 2;

type Bank = engine::Bank<KBox<dyn Hardware>>;

/// What the lock guards.
pub(super) struct State {
    pub(super) bank: Bank,
    /// When the next tick counts as overdue.
    overdue: Deadline,
}

impl State {
    /// Returns the bank, ready to be sampled.
    #[inline(always)]
    pub(super) fn caught_up(&mut self) -> &mut Bank {
        if self.overdue.has_passed() {
            self.bank.catch_up();
        }
        &mut self.bank
    }
}

/// One block of counters.
///
/// The clock is read and messages are printed outside the lock, since tracing code may take that
/// while it holds any other.
#[pin_data]
pub(super) struct Block {
    pub(super) state: Arc<RawLock<State>>,
    #[pin]
    pub(super) timer: HrTimer<Self>,
    pub(super) lease: Arc<Lease>,
    /// The driver's name, for `/proc/interrupts`.
    pub(super) name: &'static CStr,
    pub(super) model: &'static Model,
    pub(super) layout: Layout,
    /// Kept, since most of these CPUs divide in software.
    tick_ms: u32,
    pub(super) listed: Listed,
}

impl Block {
    /// Takes over `hardware`, and puts it at rest.
    pub(super) fn new(
        device: &Device<Bound>,
        name: &'static CStr,
        hardware: KBox<dyn Hardware>,
        model: &'static Model,
    ) -> Result<Arc<Self>> {
        let (layout, may_interrupt) = (hardware.layout(), hardware.may_interrupt());
        let mut bank = Bank::new(hardware);
        let listed = match may_interrupt {
            true => Listed::new(device, &layout, &mut bank.wiring)?,
            false => Listed::default(),
        };
        let overdue = Deadline::after(0);

        let block = try_pin_init!(Self {
            state: Arc::pin_init(RawLock::new(State { bank, overdue }), GFP_KERNEL)?,
            timer <- HrTimer::new(),
            lease: Arc::new(Lease::new(device)?, GFP_KERNEL)?,
            name,
            model,
            layout,
            tick_ms: layout.tick_ms(),
            listed,
        });
        Arc::pin_init(block, GFP_KERNEL)
    }

    /// Calls `f` under the lock. That fails only for a caller that is inside one already.
    pub(super) fn with<R>(&self, f: impl FnOnce(&mut State) -> R) -> Result<R> {
        self.state
            .with(&local_interrupt_disable(), f)
            .ok_or(EDEADLK)
    }

    /// Like [`Self::with`], and then tells the user what the engine has found.
    pub(super) fn with_report<R>(&self, f: impl FnOnce(&mut State) -> R) -> Result<R> {
        let (result, losses, missed) = self.with(|state| {
            let result = f(state);
            (
                result,
                state.bank.take_losses(),
                state.bank.wiring.take_missed(),
            )
        })?;

        if losses != Losses::default() || !missed.is_empty() {
            self.report(losses, missed);
        }
        Ok(result)
    }

    #[cold]
    fn report(&self, losses: Losses, missed: CounterSet) {
        let device = self.lease.device();

        for counter in missed {
            if let Ok(Some(line)) = self.with(|state| state.bank.wiring.line(counter)) {
                let number = counter.index();
                self.listed.blame(
                    device,
                    line,
                    fmt!("counter {number}: "),
                    fmt!(" does not fire"),
                );
            }
        }
        if losses.never_wraps {
            dev_warn!(
                device,
                "counters stop at their maximum instead of wrapping; zeroing them from now on\n"
            );
        }
        for counter in losses.saturated.filter(|_| ratelimit::allows()) {
            dev_warn!(
                device,
                "counter {} saturated, and events were lost\n",
                counter.index()
            );
        }
    }

    /// Returns the time from one tick to the next.
    pub(super) fn period(&self) -> Delta {
        Delta::from_millis(self.tick_ms.into())
    }

    /// Records that a tick is due in one period.
    pub(super) fn expect_tick(&self, state: &mut State) {
        state.overdue = Deadline::after(self.tick_ms + GRACE_MS);
    }

    pub(super) fn interrupt(&self, line: Line) -> Verdict {
        match self.with_report(|state| state.bank.interrupt(line)) {
            Ok(Response::Handled) => Verdict::Handled,
            Ok(Response::Spurious) | Err(_) => Verdict::NotOurs,
            Ok(Response::Stuck) => {
                let device = self.lease.device();
                self.listed.blame(
                    device,
                    line,
                    fmt!(""),
                    fmt!(" keeps firing with no overflow"),
                );
                Verdict::Release
            }
        }
    }
}

impl_has_hr_timer! {
    impl HasHrTimer<Self> for Block {
        mode: AbsolutePinnedHardMode<Monotonic>,
        field: self.timer,
    }
}

impl HrTimerCallback for Block {
    type Pointer<'a> = Arc<Self>;

    fn run(
        this: ArcBorrow<'_, Self>,
        mut timer: HrTimerCallbackContext<'_, Self>,
    ) -> HrTimerRestart {
        // After a freeze, jiffies may not show yet that this tick is late. The clock does.
        let now = Instant::now();
        let late = now - this.timer.expires() >= Delta::from_millis(GRACE_MS.into());

        let _ = this.with_report(|state| {
            if late || state.overdue.has_passed() {
                state.bank.catch_up();
            }
            this.expect_tick(state);
            state.bank.tick();
        });

        // This skips missed ticks. One that came at once would blame a working line.
        timer.forward(now, this.period());
        HrTimerRestart::Restart
    }
}

impl power::Handler for Block {
    fn doze(&self) {
        let _ = self.with(|state| state.caught_up().doze());
    }

    fn wake(&self) {
        let _ = self.with(|state| state.bank.wake());
    }
}
