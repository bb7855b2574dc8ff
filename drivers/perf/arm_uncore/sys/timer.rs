// SPDX-License-Identifier: GPL-2.0

//! A periodic timer that can be started from any context, and that stops itself.

use super::bindings;
use core::ptr;
use kernel::{
    container_of,
    cpu::CpuId,
    interrupt::LocalInterruptDisabled,
    prelude::*,
    sync::Arc,
    time::{
        Delta,
        Jiffies, //
    },
    types::Opaque, //
};

const MODE: bindings::hrtimer_mode = bindings::hrtimer_mode_HRTIMER_MODE_REL_PINNED_HARD;

/// When a [`Timer`] is to tick again.
pub enum Next {
    /// Not until it is started.
    Never,
    /// One period after this tick was due, even if that is past. This spares a read of the clock.
    AfterPeriod,
    /// The same, but skipping any ticks that are past.
    SkippingMissed,
}

/// When a tick was to come, on the monotonic clock.
#[derive(Clone, Copy)]
pub struct Due(bindings::ktime_t);

impl Due {
    /// Returns how late the tick is. This reads the clock, which can be an uncached access.
    pub fn lateness(self) -> Delta {
        Delta::from_nanos(now().wrapping_sub(self.0))
    }
}

#[inline]
fn now() -> bindings::ktime_t {
    // SAFETY: This only reads the clock.
    unsafe { bindings::ktime_get() }
}

/// What a [`Timer`] calls.
pub trait Handler: Send + Sync + 'static {
    /// Runs in the timer's interrupt.
    fn tick(&self, irq: &LocalInterruptDisabled, due: Due) -> Next;
}

/// A timer that stays on the CPU that started it.
///
/// # Invariants
///
/// `timer` is set up to call [`Self::expire`].
#[pin_data(PinnedDrop)]
pub struct Timer<T: Handler> {
    #[pin]
    timer: Opaque<bindings::hrtimer>,
    period: Delta,
    handler: Arc<T>,
}

// SAFETY: An `hrtimer` can be cancelled from any thread.
unsafe impl<T: Handler> Send for Timer<T> {}

// SAFETY: The `hrtimer` functions do their own locking.
unsafe impl<T: Handler> Sync for Timer<T> {}

impl<T: Handler> Timer<T> {
    /// Creates a stopped timer.
    pub fn new(period: Delta, handler: Arc<T>) -> impl PinInit<Self> {
        pin_init!(Self {
            // SAFETY: `slot` is valid for writes, and stays where it is.
            timer <- Opaque::ffi_init(|slot| unsafe {
                let clock = bindings::CLOCK_MONOTONIC as bindings::clockid_t;
                bindings::hrtimer_setup(slot, Some(Self::expire), clock, MODE)
            }),
            period,
            handler,
        })
    }

    /// Makes the first tick come on this CPU, one period from now.
    ///
    /// The timer must be stopped, or its handler must have decided not to run again.
    pub fn start(&self) {
        self.expire_in(self.period);
    }

    /// Stops the timer and waits for a tick in progress. Returns whether it was running.
    pub fn stop(&self) -> bool {
        // SAFETY: By the type invariant the timer is set up.
        unsafe { bindings::hrtimer_cancel(self.timer.get()) != 0 }
    }

    /// Moves a running timer to `cpu`, where it ticks at once. Interrupts must be on.
    pub fn move_to(&self, cpu: CpuId) {
        /// # Safety
        ///
        /// `timer` must point to a `Timer<T>`.
        unsafe extern "C" fn expire_now<T: Handler>(timer: *mut c_void) {
            // SAFETY: `move_to` passes its `self`, and waits for us.
            unsafe { &*timer.cast::<Timer<T>>() }.expire_in(Delta::ZERO);
        }

        if self.stop() {
            let this = ptr::from_ref(self).cast_mut().cast();
            // SAFETY: `this` is what `expire_now` expects, and outlives the call, which waits.
            unsafe {
                bindings::smp_call_function_single(cpu.into(), Some(expire_now::<T>), this, true)
            };
        }
    }

    fn expire_in(&self, delay: Delta) {
        // SAFETY: By the type invariant the timer is set up, and `drop` cancels it.
        unsafe { bindings::hrtimer_start_range_ns(self.timer.get(), delay.as_nanos(), 0, MODE) };
    }

    /// # Safety
    ///
    /// `timer` must be the field of a `Self`, and interrupts must be off.
    unsafe extern "C" fn expire(timer: *mut bindings::hrtimer) -> bindings::hrtimer_restart {
        // SAFETY: `timer` is the field of a `Self`, whose `drop` waits for us.
        let this = unsafe { &*container_of!(Opaque::cast_from(timer), Self, timer) };
        // SAFETY: A hard timer expires with interrupts off.
        let irq = unsafe { LocalInterruptDisabled::assume_disabled() };
        // SAFETY: The timer is valid. `move_to` waits for us before it changes it, and `start` is
        // not to be called until the handler has decided against more ticks.
        let due = unsafe { (&raw const (*timer).node.expires).read_volatile() };

        let after = match this.handler.tick(irq, Due(due)) {
            Next::Never => return bindings::hrtimer_restart::HRTIMER_NORESTART,
            Next::AfterPeriod => due,
            Next::SkippingMissed => now(),
        };

        // SAFETY: The timer is set up, this is its callback, and nothing starts it meanwhile.
        unsafe { bindings::hrtimer_forward(timer, after, this.period.as_nanos()) };
        bindings::hrtimer_restart::HRTIMER_RESTART
    }
}

#[pinned_drop]
impl<T: Handler> PinnedDrop for Timer<T> {
    fn drop(self: Pin<&mut Self>) {
        self.stop();
    }
}

/// A point in time, in jiffies, which cost one load to check.
#[derive(Clone, Copy)]
pub struct Deadline(Jiffies);

impl Deadline {
    /// Returns the time `delay` from now.
    #[inline]
    pub fn after(delay: Jiffies) -> Self {
        Self(Self::now().wrapping_add(delay))
    }

    /// Returns whether that time has come.
    #[inline]
    pub fn has_passed(self) -> bool {
        Self::now().wrapping_sub(self.0) as isize >= 0
    }

    #[inline]
    fn now() -> Jiffies {
        // SAFETY: `jiffies` is always valid, and a volatile read is how the kernel reads it.
        unsafe { (&raw const bindings::jiffies).read_volatile() }
    }
}
