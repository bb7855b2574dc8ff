// SPDX-License-Identifier: GPL-2.0

//! An open event, and the list of those that await a commit.

use super::copies::Origin;
use crate::abstractions::bindings;
use core::{
    iter,
    ptr::NonNull, //
};
use kernel::ffi::c_int;

/// What `perf_event::pmu_private` points to.
///
/// # Invariants
///
/// `raw` is a valid event that outlives this value.
pub(super) struct Event<T> {
    raw: *mut bindings::perf_event,
    pub(super) data: T,
    pub(super) origin: Origin,
    /// Whether it is between `stop` and `start`. It keeps its counter, and discards its gains.
    pub(super) stopped: bool,
    queued: bool,
    next: Option<NonNull<Self>>,
}

impl<T> Event<T> {
    /// # Safety
    ///
    /// `raw` must be valid, and outlive the result.
    pub(super) unsafe fn new(raw: *mut bindings::perf_event, data: T, origin: Origin) -> Self {
        // INVARIANT: By the safety requirements.
        Self {
            raw,
            data,
            origin,
            stopped: false,
            queued: false,
            next: None,
        }
    }

    /// Adds what `gain` returns to the count that the user reads.
    #[inline(always)]
    pub(super) fn update(&mut self, gain: impl FnOnce(&mut T) -> u64) {
        let gain = gain(&mut self.data);

        if !self.stopped {
            // SAFETY: By the type invariant the event is valid. On Arm the addition is atomic
            // across CPUs, as `local64_t` is the generic one.
            unsafe { bindings::arm_uncore_perf_event_add_count(self.raw, gain) };
        }
    }
}

/// The events that have been removed since the last commit.
///
/// # Invariants
///
/// The list, linked by `next`, holds valid events, each once and with `queued` set. Whoever has the
/// queue mutably has them too.
pub(super) struct Queue<T> {
    first: Option<NonNull<Event<T>>>,
    /// The CPU that last added or removed an event, or `NOBODY`.
    changer: c_int,
}

const NOBODY: c_int = -1;

impl<T> Queue<T> {
    pub(super) const EMPTY: Self = Self {
        first: None,
        changer: NOBODY,
    };

    /// Records that `cpu` has added or removed an event, and so owes a commit.
    #[inline]
    pub(super) fn expect_commit(&mut self, cpu: c_int) {
        self.changer = cpu;
    }

    /// # Safety
    ///
    /// `link` must be the pointer that `event` is borrowed from. The event must stay valid until
    /// [`Self::commit`] is next called for its CPU, be guarded by the lock that guards this queue,
    /// and never go into another. The borrow must end before the queue is used again.
    #[inline]
    pub(super) unsafe fn include(&mut self, event: &mut Event<T>, link: NonNull<Event<T>>) {
        // INVARIANT: By the safety requirements.
        if !core::mem::replace(&mut event.queued, true) {
            event.next = self.first.replace(link);
        }
    }

    /// Hands the events to `f`, and forgets them. Does nothing, and says so, unless `cpu` has
    /// changed one: the core goes on calling a former owner, which must not end the owner's batch.
    #[inline(always)]
    pub(super) fn commit(&mut self, cpu: c_int, f: impl FnOnce(Batch<'_, T>)) -> bool {
        let changed = self.changer == cpu || self.has_event_of(cpu);

        if changed {
            self.changer = NOBODY;
            f(Batch(self));
            // No event may stay behind, whatever `f` did.
            Batch(self).for_each(|_| 0);
        }
        changed
    }

    /// Two CPUs can be changing events while those move from the one to the other.
    #[cold]
    fn has_event_of(&self, cpu: c_int) -> bool {
        // SAFETY: By the invariants of both types the events are valid. The core changes an event's
        // CPU only after the commit that follows its removal.
        unsafe {
            iter::successors(self.first, |event| event.as_ref().next)
                .any(|event| (*event.as_ref().raw).cpu == cpu)
        }
    }
}

/// The events that have been removed since the last commit.
pub struct Batch<'a, T>(&'a mut Queue<T>);

impl<T> Batch<'_, T> {
    /// Calls `f` for each event, and adds what it returns to that event's count.
    #[inline(always)]
    pub fn for_each(self, mut f: impl FnMut(&mut T) -> u64) {
        while let Some(mut event) = self.0.first {
            // SAFETY: By the invariant of `Queue` the event is valid, and ours alone.
            let event = unsafe { event.as_mut() };

            (self.0.first, event.queued) = (event.next, false);
            event.update(&mut f);
            // SAFETY: By its invariant the event is valid. Its page is found under RCU.
            unsafe { bindings::perf_event_update_userpage(event.raw) };
        }
    }
}
