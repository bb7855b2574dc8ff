// SPDX-License-Identifier: GPL-2.0

//! The CPU that the caller is on, while its interrupts are off.

use super::bindings;
use core::{
    marker::PhantomData,
    ptr::NonNull, //
};
use kernel::interrupt::LocalInterruptDisabled;

/// Proves that interrupts are off, tells this CPU from others, and reaches its per-CPU data.
///
/// On 32-bit Arm each of the three would be a call of its own.
///
/// # Invariants
///
/// Interrupts are off during `'a`, and `locking` is the current CPU's flag.
#[derive(Clone, Copy)]
pub struct ThisCpu<'a> {
    locking: NonNull<bool>,
    _irq: PhantomData<&'a LocalInterruptDisabled>,
}

impl ThisCpu<'_> {
    /// The [`Self::key`] of no CPU.
    pub const NO_KEY: usize = 0;

    /// Returns the current CPU.
    ///
    /// # Safety
    ///
    /// Interrupts must be off for as long as the result, or a copy, is in use.
    #[inline]
    pub unsafe fn get() -> Self {
        // SAFETY: The caller has interrupts off. This is called for its assertion.
        #[cfg(CONFIG_PROVE_LOCKING)]
        let _ = unsafe { LocalInterruptDisabled::assume_disabled() };

        // INVARIANT: By the safety requirements.
        Self {
            // SAFETY: Interrupts are off, as per-CPU addressing requires. No variable is at null.
            locking: unsafe { NonNull::new_unchecked(bindings::arm_uncore_this_cpu_locking()) },
            _irq: PhantomData,
        }
    }

    /// Returns a number that belongs to this CPU alone, and never changes.
    #[inline]
    pub fn key(self) -> usize {
        self.locking.addr().get()
    }

    /// Returns whether this CPU is taking, holding or releasing a raw lock of ours.
    #[inline]
    pub(super) fn is_locking(self) -> bool {
        // SAFETY: By the type invariant the flag is valid, and no other CPU uses it.
        unsafe { self.locking.read_volatile() }
    }

    #[inline]
    pub(super) fn set_locking(self, value: bool) {
        // SAFETY: By the type invariant the flag is valid, and no other CPU uses it.
        unsafe { self.locking.write_volatile(value) }
    }
}

impl<'a> From<&'a LocalInterruptDisabled> for ThisCpu<'a> {
    #[inline]
    fn from(_irq: &'a LocalInterruptDisabled) -> Self {
        // SAFETY: Interrupts stay off for `'a`.
        unsafe { Self::get() }
    }
}
