// SPDX-License-Identifier: GPL-2.0

//! A block's counters behind their lock, for the timer, the interrupts and perf to share.

use super::lines::Listed;
use crate::{
    engine::{
        Bank,
        Hardware,
        Layout,
        Overflow, //
    },
    sys::{
        power,
        ratelimit,
        raw_lock::{
            Guard,
            RawLock, //
        },
        timer::{
            self,
            Deadline,
            Due,
            Next, //
        }, //
    }, //
};
use kernel::{
    interrupt::{
        local_interrupt_disable,
        LocalInterruptDisabled, //
    },
    platform,
    prelude::*,
    sync::{
        aref::ARef,
        Arc, //
    },
    time::{
        msecs_to_jiffies,
        Delta,
        Jiffies, //
    }, //
};

/// How late a tick must be to count as overdue: well within the slack.
const GRACE_MS: u32 = Layout::TICK_SLACK_MS / 2;

/// What the lock guards.
pub(crate) struct State<H> {
    pub(super) bank: Bank<H>,
    /// Whether a tick is on its way.
    pub(super) ticking: bool,
    /// When that tick counts as overdue.
    overdue: Deadline,
}

/// One block of counters.
///
/// Messages are printed outside the lock, and never from perf's callbacks, which may hold the
/// scheduler's locks.
pub(crate) struct Block<H> {
    pub(crate) state: Arc<RawLock<State<H>>>,
    pub(super) device: ARef<platform::Device>,
    pub(super) layout: Layout,
    pub(super) listed: Listed,
    /// How long after it is set up a tick is overdue.
    grace: Jiffies,
}

impl<H: Hardware> Block<H> {
    /// Takes over `hardware`, and puts it at rest.
    pub(crate) fn new(device: &platform::Device, hardware: H) -> Result<Arc<Self>> {
        let layout = hardware.layout();
        let mut bank = Bank::new(hardware);
        let listed = Listed::new(device, &mut bank)?;

        let state = State {
            bank,
            ticking: false,
            overdue: Deadline::after(0),
        };
        let block = Self {
            state: Arc::pin_init(RawLock::new(state), GFP_KERNEL)?,
            device: device.into(),
            layout,
            listed,
            grace: msecs_to_jiffies(layout.tick_ms() + GRACE_MS),
        };

        Ok(Arc::new(block, GFP_KERNEL)?)
    }

    /// Stops counting until [`Self::resume`].
    pub(crate) fn suspend(&self) {
        self.lock(&local_interrupt_disable()).bank.suspend();
    }

    /// Counts on from the totals, whatever has become of the registers.
    pub(crate) fn resume(&self) {
        self.with_bank(Bank::resume);
    }

    /// Calls `f` under the lock, from a thread.
    pub(super) fn with_bank<R>(&self, f: impl FnOnce(&mut Bank<H>) -> R) -> R {
        let irq = local_interrupt_disable();
        let mut state = self.state.lock(&irq);

        f(&mut state.bank)
    }

    /// Takes the lock in order to sample.
    #[inline]
    pub(super) fn lock<'a>(&'a self, irq: &'a LocalInterruptDisabled) -> Guard<'a, State<H>> {
        let mut state = self.state.lock(irq);

        state.catch_up();
        state
    }

    /// Returns when a tick that is set up now will be overdue.
    #[inline]
    pub(super) fn next_overdue(&self) -> Deadline {
        Deadline::after(self.grace)
    }

    /// Releases the lock, and tells the user what the engine has found.
    #[inline]
    pub(super) fn report(&self, state: Guard<'_, State<H>>) {
        if state.bank.has_news() {
            self.print_news(state);
        }
    }

    #[cold]
    fn print_news(&self, mut state: Guard<'_, State<H>>) {
        let losses = state.bank.take_losses();
        let missed = state.bank.wiring.take_missed();
        let wiring = state.bank.wiring;
        drop(state);

        for counter in missed {
            if let Some(line) = wiring.line(counter) {
                dev_warn!(
                    self.device,
                    "counter {}: {} does not fire; check the devicetree. Counts stay right\n",
                    counter.index(),
                    self.listed.describe(line)
                );
            }
        }

        if losses.never_wraps {
            dev_warn!(
                self.device,
                "counters stop at their maximum instead of wrapping; zeroing them from now on\n"
            );
        }

        for counter in losses.saturated.filter(|_| ratelimit::allows()) {
            dev_warn!(
                self.device,
                "counter {} saturated, and events were lost\n",
                counter.index()
            );
        }
    }
}

impl<H: Hardware> State<H> {
    /// Records that a tick is on its way.
    #[inline]
    pub(super) fn expect_tick(&mut self, overdue: Deadline) {
        self.ticking = true;
        self.overdue = overdue;
    }

    /// Comes before any sample but a tick's.
    #[inline]
    pub(super) fn catch_up(&mut self) {
        if self.overdue.has_passed() {
            self.bank.catch_up();
        }
    }
}

impl<H: Hardware + Send + 'static> timer::Handler for Block<H> {
    fn tick(&self, irq: &LocalInterruptDisabled, due: Due) -> Next {
        // This comes first, so that a long jump in jiffies is seen by this tick or by what follows.
        let next_overdue = self.next_overdue();
        // After a freeze, jiffies may not show yet that this tick is late. That could hide a lap,
        // so for counters that wrap it is worth a read of the clock. That can wait for the
        // timekeeper, so it must not be under the lock.
        let late = self.layout.overflow == Overflow::Wraps
            && due.lateness() >= Delta::from_millis(GRACE_MS.into());

        let mut state = self.state.lock(irq);
        let overdue = late || state.overdue.has_passed();
        if overdue {
            state.bank.catch_up();
        }
        state.bank.tick();

        // Stopping here, and not with the last event, spares each enable and disable the timer.
        if !state.bank.needs_ticks() {
            state.ticking = false;
            self.report(state);
            return Next::Never;
        }

        // A tick that came at once, to make up for a missed one, would blame a working line.
        let next = match overdue || state.bank.awaits_interrupt() {
            true => Next::SkippingMissed,
            false => Next::AfterPeriod,
        };
        state.expect_tick(next_overdue);
        self.report(state);
        next
    }
}

impl<H: Hardware + Send + 'static> power::Handler for Block<H> {
    fn doze(&self, irq: &LocalInterruptDisabled) {
        self.lock(irq).bank.doze();
    }

    fn wake(&self, irq: &LocalInterruptDisabled) {
        self.state.lock(irq).bank.wake();
    }
}
