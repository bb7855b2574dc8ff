// SPDX-License-Identifier: GPL-2.0

//! A raw spinlock that tracing code can try to take from anywhere.

use super::bindings;
use core::{
    cell::UnsafeCell,
    marker::PhantomData,
    ops::{
        Deref,
        DerefMut, //
    },
    ptr, //
};
use kernel::{
    interrupt::LocalInterruptDisabled,
    prelude::*,
    types::Opaque, //
};

/// A lock that spins on `PREEMPT_RT` too, and is held with interrupts off.
///
/// A BPF program can run from a probe or an NMI while its CPU holds the lock. Such callers use
/// [`Self::lock_unless_nested`]. They may hold any other lock, so take none while holding this one.
#[pin_data]
pub struct RawLock<T> {
    #[pin]
    lock: Opaque<bindings::raw_spinlock_t>,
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
            data: UnsafeCell::new(data),
        })
    }

    /// Takes the lock.
    #[inline]
    pub fn lock<'a>(&'a self, irq: &'a LocalInterruptDisabled) -> Guard<'a, T> {
        self.acquire(Locking::this_cpu(irq))
    }

    /// Takes the lock, unless the caller has interrupted this CPU's use of any [`RawLock`].
    #[inline]
    pub fn lock_unless_nested<'a>(
        &'a self,
        irq: &'a LocalInterruptDisabled,
    ) -> Option<Guard<'a, T>> {
        let locking = Locking::this_cpu(irq);
        (!locking.get()).then(|| self.acquire(locking))
    }

    /// Puts `value` under this lock too, though it is stored elsewhere.
    pub fn attach<U>(&self, value: U) -> Attached<U> {
        Attached {
            lock: self.lock.get(),
            value: UnsafeCell::new(value),
        }
    }

    #[inline]
    fn acquire<'a>(&'a self, locking: Locking<'a>) -> Guard<'a, T> {
        locking.set(true);
        // SAFETY: `new` initialised the lock.
        unsafe { bindings::arm_uncore_raw_spin_lock(self.lock.get()) };

        // INVARIANT: The lock was just taken.
        Guard {
            lock: self,
            locking,
        }
    }
}

/// A flag that a CPU keeps set from before it takes a [`RawLock`] until after it has released it.
///
/// # Invariants
///
/// The pointer is to the flag of the current CPU, which cannot change while interrupts are off.
struct Locking<'a>(*mut bool, PhantomData<&'a LocalInterruptDisabled>);

impl<'a> Locking<'a> {
    #[inline]
    fn this_cpu(_irq: &'a LocalInterruptDisabled) -> Self {
        // SAFETY: Interrupts are off, as per-CPU addressing requires.
        let flag = unsafe { bindings::arm_uncore_this_cpu_locking() };

        // INVARIANT: They stay off for `'a`.
        Self(flag, PhantomData)
    }

    #[inline]
    fn get(&self) -> bool {
        // SAFETY: By the type invariant the flag is valid, and no other CPU uses it.
        unsafe { self.0.read_volatile() }
    }

    #[inline]
    fn set(&self, value: bool) {
        // SAFETY: By the type invariant the flag is valid, and no other CPU uses it.
        unsafe { self.0.write_volatile(value) }
    }
}

/// Holds a [`RawLock`].
///
/// # Invariants
///
/// `lock` is held by this CPU.
pub struct Guard<'a, T> {
    lock: &'a RawLock<T>,
    locking: Locking<'a>,
}

impl<T> Guard<'_, T> {
    /// Returns the lock's data and `attached`'s, or `None` if that belongs to another lock.
    #[inline]
    pub fn with<'b, U>(&'b mut self, attached: &'b Attached<U>) -> Option<(&'b mut T, &'b mut U)> {
        if !ptr::eq(attached.lock, self.lock.lock.get()) {
            return None;
        }

        // SAFETY: The value is reached only through the guard of the lock at this address. There is
        // one such guard, and it stays borrowed for as long as the value does.
        let value = unsafe { &mut *attached.value.get() };
        Some((self, value))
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
        self.locking.set(false);
    }
}

/// A value that is guarded by a [`RawLock`] stored elsewhere.
///
/// Unlike [`LockedBy`](kernel::sync::LockedBy), it can be borrowed together with the lock's data.
pub struct Attached<T> {
    /// Only ever compared.
    lock: *const bindings::raw_spinlock_t,
    value: UnsafeCell<T>,
}

// SAFETY: The pointer is never dereferenced, so only `T` matters.
unsafe impl<T: Send> Send for Attached<T> {}

// SAFETY: The lock gives the value to one CPU at a time.
unsafe impl<T: Send> Sync for Attached<T> {}
