// SPDX-License-Identifier: GPL-2.0

//! The callbacks that start and stop events.
//!
//! The core calls `add` and `del` only on the event's CPU, between `pmu_disable` and `pmu_enable`,
//! and keeps interrupts off from the first to the last. That makes a batch.

use super::{
    event::Event,
    registration::Pmu,
    Operations, //
};
use crate::sys::{
    bindings,
    this_cpu::ThisCpu, //
};
use core::{
    mem,
    ptr::NonNull, //
};
use kernel::prelude::*;

/// The schedule, and the events whose place in it has changed since the last commit.
///
/// # Invariants
///
/// `first` starts a list, linked by `next_in_batch` and ended by [`Self::END`], of valid events of
/// the PMU that holds the batch. That field is `None` in all its other events.
pub(super) struct Batch<T: Operations> {
    schedule: T::Schedule,
    first: NonNull<Event<T>>,
}

impl<T: Operations> Batch<T> {
    const END: NonNull<Event<T>> = NonNull::dangling();

    pub(super) fn new(schedule: T::Schedule) -> Self {
        // INVARIANT: The list is empty.
        Self {
            schedule,
            first: Self::END,
        }
    }

    /// # Safety
    ///
    /// `event` must be of this batch's PMU, and stay valid until the batch ends.
    #[inline]
    unsafe fn include(&mut self, event: &Event<T>) {
        // INVARIANT: By the safety requirements.
        if event.next_in_batch.get().is_none() {
            event.next_in_batch.set(Some(self.first));
            self.first = event.into();
        }
    }
}

impl<T: Operations> Pmu<T> {
    /// # Safety
    ///
    /// The caller must be the owner CPU, in one of the callbacks of a batch. They do not nest.
    #[inline]
    #[expect(clippy::mut_from_ref)]
    unsafe fn batch(&self) -> &mut Batch<T> {
        // SAFETY: There is one owner, and by the invariant of `Owner` it is handed over with a
        // barrier, outside any batch.
        unsafe { &mut *self.batch.get() }
    }

    /// A batch needs no opening, and the core itself removes the members of a group that failed.
    pub(super) extern "C" fn do_nothing(_pmu: *mut bindings::pmu) {}

    /// # Safety
    ///
    /// Only the core may call this, as `pmu::pmu_enable`.
    pub(super) unsafe extern "C" fn end_batch(pmu: *mut bindings::pmu) {
        // SAFETY: The core passes the PMU whose callback it calls, with interrupts off.
        let (this, cpu) = unsafe { (Self::from_raw(pmu), ThisCpu::get()) };
        if !this.owner.is_here(cpu) {
            return;
        }

        // SAFETY: This CPU is the owner.
        let batch = unsafe { this.batch() };
        let mut next = mem::replace(&mut batch.first, Batch::END);
        if next == Batch::END {
            return;
        }

        let mut state = this.state.lock(cpu);
        while !T::is_ready(&state) {
            drop(state);
            this.driver.get_ready(cpu);
            state = this.state.lock(cpu);
        }
        T::commit(&mut state, &mut batch.schedule);

        while next != Batch::END {
            // SAFETY: By the invariant of `Batch` the event is valid.
            let event = unsafe { next.as_ref() };
            // SAFETY: By the same invariant it belongs to the PMU whose lock is held.
            let progress = unsafe { &mut *event.progress.get() };

            if let Some(gain) = T::stop(&mut state, progress) {
                event.add_count(gain);
            }
            if let Some(claim) = event.claim.get() {
                T::start(&mut state, progress, claim);
            }
            // SAFETY: By the same invariant the link is set.
            next = unsafe { event.next_in_batch.take().unwrap_unchecked() };
        }
    }

    /// # Safety
    ///
    /// Only the core may call this, as `pmu::add`.
    pub(super) unsafe extern "C" fn add(event: *mut bindings::perf_event, _flags: c_int) -> c_int {
        // SAFETY: The core passes a valid event.
        let cpu = unsafe { (*event).cpu } as u32;
        // SAFETY: The core passes a valid event of the PMU whose callback it calls.
        let (this, event) = unsafe { (Self::from_raw((*event).pmu), Event::<T>::from_raw(event)) };
        // SAFETY: We run on the event's CPU, with interrupts off.
        if !unsafe { this.owner.is_here_by_number(cpu) } {
            return EAGAIN.to_errno();
        }

        // SAFETY: This CPU is the owner.
        let batch = unsafe { this.batch() };
        let Some(claim) = T::add(&mut batch.schedule, &event.data) else {
            return EAGAIN.to_errno();
        };

        event.claim.set(Some(claim));
        // SAFETY: The event is ours. The batch holds the lock of its context, which its removal
        // needs.
        unsafe { batch.include(event) };
        0
    }

    /// # Safety
    ///
    /// Only the core may call this, as `pmu::del`.
    pub(super) unsafe extern "C" fn del(event: *mut bindings::perf_event, _flags: c_int) {
        // SAFETY: The core passes a valid event of the PMU whose callback it calls.
        let (this, event) = unsafe { (Self::from_raw((*event).pmu), Event::<T>::from_raw(event)) };
        // SAFETY: `add` accepted the event on this CPU, which by the invariant of `Owner` is still
        // the owner.
        let batch = unsafe { this.batch() };

        if let Some(claim) = event.claim.take() {
            // SAFETY: The event is ours. Whoever removes it in order to destroy it waits for the
            // batch to end.
            unsafe { batch.include(event) };
            T::remove(&mut batch.schedule, claim);
        }
    }

    /// The core pauses an event only to throttle the sampling of its group's software leader. A
    /// count is better left whole.
    pub(super) extern "C" fn ignore(_event: *mut bindings::perf_event, _flags: c_int) {}
}
