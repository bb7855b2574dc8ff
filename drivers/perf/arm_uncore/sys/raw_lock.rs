// SPDX-License-Identifier: GPL-2.0

//! A raw spinlock that tracing code can try to take from anywhere.

use super::{
    bindings,
    this_cpu::ThisCpu,
    word::Word, //
};
use core::{
    cell::UnsafeCell,
    mem,
    ops::{
        Deref,
        DerefMut, //
    },
    sync::atomic::{
        compiler_fence,
        Ordering::SeqCst, //
    }, //
};
use kernel::{
    prelude::*,
    types::Opaque, //
};

/// A lock that spins on `PREEMPT_RT` too, and is held with interrupts off.
///
/// A BPF program can run from a probe or an NMI while its CPU holds the lock. Such callers use
/// [`Self::lock_unless_nested`]. They may hold any other lock, so take none while holding this one.
///
/// To hold it from one callback to another, [`Guard::park`] it.
///
/// # Invariants
///
/// If `parked_by` is a CPU's key, that CPU holds the lock, and no [`Guard`] or [`Visit`] exists.
#[pin_data]
pub struct RawLock<T> {
    #[pin]
    lock: Opaque<bindings::raw_spinlock_t>,
    parked_by: Word,
    data: UnsafeCell<T>,
}

// SAFETY: A `raw_spinlock_t` belongs to no thread, so only `T` matters.
unsafe impl<T: Send> Send for RawLock<T> {}

// SAFETY: The lock gives the data to one CPU at a time.
unsafe impl<T: Send> Sync for RawLock<T> {}

impl<T> RawLock<T> {
    /// Creates a lock around `data`.
    pub fn new(data: T) -> impl PinInit<Self> {
        pin_init!(Self {
            // SAFETY: `slot` is valid for writes, and stays where it is.
            lock <- Opaque::ffi_init(|slot| unsafe {
                bindings::arm_uncore_raw_spin_lock_init(slot)
            }),
            parked_by: Word::new(ThisCpu::NO_KEY),
            data: UnsafeCell::new(data),
        })
    }

    /// Takes the lock.
    #[inline]
    pub fn lock<'a>(&'a self, cpu: impl Into<ThisCpu<'a>>) -> Guard<'a, T> {
        let cpu = cpu.into();

        cpu.set_locking(true);
        // SAFETY: `new` initialised the lock.
        unsafe { bindings::arm_uncore_raw_spin_lock(self.lock.get()) };

        // INVARIANT: The lock was just taken.
        Guard { lock: self, cpu }
    }

    /// Takes the lock, unless the caller has interrupted this CPU's use of any [`RawLock`].
    #[inline]
    pub fn lock_unless_nested<'a>(&'a self, cpu: ThisCpu<'a>) -> Option<Guard<'a, T>> {
        (!cpu.is_locking()).then(|| self.lock(cpu))
    }

    /// Returns whether the lock is parked. The answer is stable only if this CPU has parked it.
    #[inline]
    pub fn is_parked(&self) -> bool {
        self.parked_by.get() != ThisCpu::NO_KEY
    }

    /// Gives the data, if this CPU has parked the lock. It is parked again afterwards.
    #[inline]
    pub fn visit_parked<'a>(&'a self, cpu: ThisCpu<'a>) -> Option<Visit<'a, T>> {
        self.unpark(cpu)
            .map(|guard| Visit(mem::ManuallyDrop::new(guard)))
    }

    /// Releases the lock, if this CPU has parked it.
    #[inline]
    pub fn release_parked(&self, cpu: ThisCpu<'_>) {
        drop(self.unpark(cpu));
    }

    #[inline]
    fn unpark<'a>(&'a self, cpu: ThisCpu<'a>) -> Option<Guard<'a, T>> {
        if self.parked_by.get() != cpu.key() {
            return None;
        }

        // Only a reader can interrupt us. It visits, and leaves the lock parked as it found it.
        self.parked_by.set(ThisCpu::NO_KEY);
        compiler_fence(SeqCst);

        // INVARIANT: This CPU holds the lock.
        Some(Guard { lock: self, cpu })
    }

    #[inline]
    fn park(&self, cpu: ThisCpu<'_>) {
        compiler_fence(SeqCst);
        self.parked_by.set(cpu.key());
    }
}

/// Holds a [`RawLock`].
///
/// # Invariants
///
/// `lock` is held by this CPU.
pub struct Guard<'a, T> {
    lock: &'a RawLock<T>,
    cpu: ThisCpu<'a>,
}

impl<T> Guard<'_, T> {
    /// Keeps the lock held by this CPU, for a later call to use and release.
    ///
    /// Interrupts should stay off until then.
    #[inline]
    pub fn park(self) {
        // INVARIANT: This CPU holds the lock, and the guard goes away.
        self.lock.park(self.cpu);
        mem::forget(self);
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: By the type invariant the lock is held.
        unsafe { &*self.lock.data.get() }
    }
}

impl<T> DerefMut for Guard<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: By the type invariant the lock is held.
        unsafe { &mut *self.lock.data.get() }
    }
}

impl<T> Drop for Guard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: By the type invariant the lock is held.
        unsafe { bindings::arm_uncore_raw_spin_unlock(self.lock.lock.get()) };
        self.cpu.set_locking(false);
    }
}

/// Uses a parked [`RawLock`].
pub struct Visit<'a, T>(mem::ManuallyDrop<Guard<'a, T>>);

impl<T> Deref for Visit<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Visit<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T> Drop for Visit<'_, T> {
    #[inline]
    fn drop(&mut self) {
        // INVARIANT: This CPU holds the lock, and the guard is never used again.
        self.0.lock.park(self.0.cpu);
    }
}
