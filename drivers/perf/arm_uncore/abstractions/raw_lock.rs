// SPDX-License-Identifier: GPL-2.0

//! A raw spinlock that tracing code can ask for from anywhere.

use super::bindings;
use core::cell::UnsafeCell;
use kernel::{
    interrupt::LocalInterruptDisabled,
    prelude::*,
    types::Opaque, //
};

/// A lock that spins on `PREEMPT_RT` too, and is held with interrupts off.
///
/// A tracepoint, a probe or an NMI can read an event while its CPU holds the lock. So a CPU that is
/// inside any `RawLock` is refused every one, and no two of them can deadlock.
#[pin_data]
pub struct RawLock<T> {
    #[pin]
    lock: Opaque<bindings::raw_spinlock_t>,
    data: UnsafeCell<T>,
}

// SAFETY: A `raw_spinlock_t` belongs to no thread, so only `T` matters.
unsafe impl<T: Send> Send for RawLock<T> {}

// SAFETY: `with` gives the data to one caller at a time.
unsafe impl<T: Send> Sync for RawLock<T> {}

impl<T> RawLock<T> {
    /// Creates a lock around `data`.
    pub fn new(data: T) -> impl PinInit<Self> {
        pin_init!(Self {
            // SAFETY: `slot` is valid for writes, and stays where it is.
            lock <- Opaque::ffi_init(|slot| unsafe {
                bindings::arm_uncore_raw_spin_lock_init(slot)
            }),
            data: UnsafeCell::new(data),
        })
    }

    /// Calls `f` under the lock. Returns `None` if this CPU is already inside a `RawLock`.
    #[inline(always)]
    pub fn with<R>(&self, _irq: &LocalInterruptDisabled, f: impl FnOnce(&mut T) -> R) -> Option<R> {
        // SAFETY: `_irq` shows that interrupts are off.
        unsafe { self.with_unchecked(f) }
    }

    /// [`Self::with`], for the callbacks of C code.
    ///
    /// # Safety
    ///
    /// Interrupts must be off.
    #[inline(always)]
    pub(crate) unsafe fn with_unchecked<R>(&self, f: impl FnOnce(&mut T) -> R) -> Option<R> {
        // SAFETY: Interrupts are off until we return, so we stay on this CPU.
        let inside = unsafe { bindings::arm_uncore_this_cpu_inside_lock() };

        // SAFETY: The flag is valid, and only this CPU uses it. Whatever interrupts us between the
        // two accesses finishes first, and leaves the flag as it found it.
        unsafe {
            if inside.read_volatile() {
                return None;
            }
            inside.write_volatile(true);
        }

        // SAFETY: `new` initialised the lock.
        unsafe { bindings::arm_uncore_raw_spin_lock(self.lock.get()) };
        // SAFETY: The lock keeps other CPUs from the data, and the flag this one.
        let result = f(unsafe { &mut *self.data.get() });
        // SAFETY: We took the lock above.
        unsafe { bindings::arm_uncore_raw_spin_unlock(self.lock.get()) };

        // SAFETY: The flag is valid, and only this CPU uses it.
        unsafe { inside.write_volatile(false) };
        Some(result)
    }
}
