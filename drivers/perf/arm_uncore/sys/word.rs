// SPDX-License-Identifier: GPL-2.0

//! A machine word with `READ_ONCE()` and `WRITE_ONCE()`.

use core::cell::UnsafeCell;

/// Like an [`Atomic`](kernel::sync::atomic::Atomic) that has only relaxed loads and stores, but
/// inline. On 32-bit Arm each of the `kernel` crate's is a call.
pub struct Word(UnsafeCell<usize>);

// SAFETY: Every access is volatile and to an aligned word, which the kernel's memory model makes
// atomic.
unsafe impl Sync for Word {}

impl Word {
    /// Creates a word that holds `value`.
    pub const fn new(value: usize) -> Self {
        Self(UnsafeCell::new(value))
    }

    /// Reads the word, with no ordering.
    #[inline]
    pub fn get(&self) -> usize {
        // SAFETY: The pointer is valid and aligned, and a racing access is volatile too.
        unsafe { self.0.get().read_volatile() }
    }

    /// Writes the word, with no ordering.
    #[inline]
    pub fn set(&self, value: usize) {
        // SAFETY: The pointer is valid and aligned, and a racing access is volatile too.
        unsafe { self.0.get().write_volatile(value) }
    }
}
