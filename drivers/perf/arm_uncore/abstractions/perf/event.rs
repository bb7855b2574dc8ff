// SPDX-License-Identifier: GPL-2.0

//! An open event, and the list of those that await a commit.

use super::copies::Origin;
use crate::abstractions::bindings;
use core::ptr::NonNull;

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
    /// A bit for each CPU that has added or removed an event.
    changers: u32,
}

/// CPUs that share a bit can end each other's batches early, which is safe.
#[inline]
fn bit(cpu: u32) -> u32 {
    1_u32.wrapping_shl(cpu)
}

impl<T> Queue<T> {
    pub(super) const EMPTY: Self = Self {
        first: None,
        changers: 0,
    };

    /// Records that `cpu` has added or removed an event.
    #[inline]
    pub(super) fn change(&mut self, cpu: u32) {
        self.changers |= bit(cpu);
    }

    /// # Safety
    ///
    /// `event` must stay valid until [`Self::commit`] is next called for `cpu`, be guarded by the
    /// lock that guards this queue, and never go into another. No reference to it may be live.
    #[inline]
    pub(super) unsafe fn include(&mut self, mut event: NonNull<Event<T>>, cpu: u32) {
        // SAFETY: By the safety requirements.
        let this = unsafe { event.as_mut() };

        self.change(cpu);
        // INVARIANT: By the same.
        if !core::mem::replace(&mut this.queued, true) {
            this.next = self.first.replace(event);
        }
    }

    /// Hands the events to `f`, and forgets them. Does nothing, and says so, unless `cpu` has
    /// changed one: the core goes on calling a former owner, which must not end the owner's batch.
    #[inline(always)]
    pub(super) fn commit(&mut self, cpu: u32, f: impl FnOnce(Batch<'_, T>)) -> bool {
        let changed = self.changers & bit(cpu) != 0;

        if changed {
            self.changers = 0;
            f(Batch(self));
            // No event may stay behind, whatever `f` did.
            Batch(self).for_each(|_| 0);
        }
        changed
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
