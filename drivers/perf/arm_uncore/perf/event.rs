// SPDX-License-Identifier: GPL-2.0

//! An open event, and the batch of events that the core is starting or stopping.

use super::Operations;
use crate::sys::bindings;
use core::{
    cell::Cell,
    iter,
    ptr::NonNull, //
};
use kernel::interrupt::LocalInterruptDisabled;

/// An open event.
///
/// # Invariants
///
/// `raw` is a valid event that outlives this value. The cells are used only through a [`Batch`].
pub struct Event<T: Operations> {
    raw: NonNull<bindings::perf_event>,
    data: T::Data,
    claim: Cell<Option<T::Claim>>,
    in_batch: Cell<bool>,
    next_in_batch: Cell<Option<NonNull<Self>>>,
}

// SAFETY: An event belongs to no thread, and `T::Data` and `T::Claim` are `Send`.
unsafe impl<T: Operations> Send for Event<T> {}

impl<T: Operations> Event<T> {
    /// Returns the driver's data.
    #[inline]
    pub fn data(&self) -> &T::Data {
        &self.data
    }

    /// Adds to the count that the user reads.
    #[inline]
    pub fn add_count(&self, count: u64) {
        // SAFETY: By the type invariant the event is valid. On Arm the addition is atomic across
        // CPUs, as `local64_t` is the generic one.
        unsafe { bindings::arm_uncore_perf_event_add_count(self.raw.as_ptr(), count) };
    }

    /// # Safety
    ///
    /// `raw` must be valid, and outlive the result.
    pub(super) unsafe fn new(raw: NonNull<bindings::perf_event>, data: T::Data) -> Self {
        // INVARIANT: By the safety requirements.
        Self {
            raw,
            data,
            claim: Cell::new(None),
            in_batch: Cell::new(false),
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
}

/// The schedule, and the events whose place in it has changed since the last commit.
///
/// # Invariants
///
/// `first` starts a list, linked by `next_in_batch`, of valid events that have `in_batch` set.
pub(super) struct Batch<T: Operations> {
    schedule: T::Schedule,
    first: Option<NonNull<Event<T>>>,
}

impl<T: Operations> Batch<T> {
    pub(super) fn new(schedule: T::Schedule) -> Self {
        // INVARIANT: The list is empty.
        Self {
            schedule,
            first: None,
        }
    }

    /// Returns whether there was room for `event`.
    ///
    /// # Safety
    ///
    /// `event` must be used with no other batch, and stay valid until the next [`Self::commit`].
    #[inline]
    pub(super) unsafe fn add(&mut self, event: &Event<T>) -> bool {
        let Some(claim) = T::add(&mut self.schedule, &event.data) else {
            return false;
        };

        event.claim.set(Some(claim));
        self.include(event);
        true
    }

    /// # Safety
    ///
    /// As for [`Self::add`].
    #[inline]
    pub(super) unsafe fn remove(&mut self, event: &Event<T>) {
        if let Some(claim) = event.claim.take() {
            T::remove(&mut self.schedule, claim);
            self.include(event);
        }
    }

    /// Has the driver carry out the changes, if there are any.
    #[inline]
    pub(super) fn commit(&mut self, driver: &T, irq: &LocalInterruptDisabled) {
        let mut next = self.first.take();
        if next.is_none() {
            return;
        }

        let mut changed = iter::from_fn(|| {
            // SAFETY: By the type invariant the events on the list are valid.
            let event = unsafe { next?.as_ref() };

            next = event.next_in_batch.get();
            event.in_batch.set(false);
            Some((event, event.claim.get()))
        });
        driver.commit(irq, &mut self.schedule, &mut changed);

        // An event that the driver skipped must still leave the batch.
        changed.for_each(drop);
    }

    #[inline]
    fn include(&mut self, event: &Event<T>) {
        // INVARIANT: The callers' requirements keep the event valid while it is on the list.
        if !event.in_batch.replace(true) {
            event.next_in_batch.set(self.first.replace(event.into()));
        }
    }
}
