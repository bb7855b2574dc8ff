// SPDX-License-Identifier: GPL-2.0

//! An open event.

use super::Operations;
use crate::sys::bindings;
use core::{
    cell::{
        Cell,
        UnsafeCell, //
    },
    ptr::NonNull, //
};

/// An open event.
///
/// # Invariants
///
/// `raw` is a valid event that outlives this value. `progress` is used only under the lock of that
/// event's PMU, `place` only under the mutex of its [`Open`](super::opening::Open), and the other
/// cells only by its [`Batch`](super::batch::Batch).
pub(super) struct Event<T: Operations> {
    raw: NonNull<bindings::perf_event>,
    pub(super) data: T::Data,
    /// Its index among the open events.
    pub(super) place: Cell<usize>,
    pub(super) progress: UnsafeCell<T::Progress>,
    pub(super) claim: Cell<Option<T::Claim>>,
    pub(super) next_in_batch: Cell<Option<NonNull<Self>>>,
}

// SAFETY: An event belongs to no thread, and what the driver keeps in it is `Send`.
unsafe impl<T: Operations> Send for Event<T> {}

impl<T: Operations> Event<T> {
    /// # Safety
    ///
    /// `raw` must be valid, and outlive the result.
    pub(super) unsafe fn new(raw: NonNull<bindings::perf_event>, data: T::Data) -> Self {
        // INVARIANT: By the safety requirements.
        Self {
            raw,
            data,
            place: Cell::new(0),
            progress: UnsafeCell::default(),
            claim: Cell::new(None),
            next_in_batch: Cell::new(None),
        }
    }

    /// # Safety
    ///
    /// `raw` must have been opened by a PMU of `T`, and not be destroyed during `'a`.
    #[inline]
    pub(super) unsafe fn from_raw<'a>(raw: *mut bindings::perf_event) -> &'a Self {
        // SAFETY: Opening stored a pointer to a `Self` here, which lives until it is destroyed.
        unsafe { &*(*raw).pmu_private.cast() }
    }

    pub(super) fn as_raw(&self) -> *mut bindings::perf_event {
        self.raw.as_ptr()
    }

    /// Adds to the count that the user reads.
    #[inline]
    pub(super) fn add_count(&self, count: u64) {
        // SAFETY: By the type invariant the event is valid. On Arm the addition is atomic across
        // CPUs, as `local64_t` is the generic one.
        unsafe { bindings::arm_uncore_perf_event_add_count(self.raw.as_ptr(), count) };
    }
}
