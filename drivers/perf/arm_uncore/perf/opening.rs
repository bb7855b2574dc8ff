// SPDX-License-Identifier: GPL-2.0

//! Opens and closes events.

use super::{
    event::Event,
    raw,
    registration::Pmu,
    Operations, //
};
use crate::sys::{
    bindings,
    hotplug, //
};
use core::ptr::NonNull;
use kernel::{
    cpu::CpuId,
    error::{
        from_result,
        to_result, //
    },
    prelude::*,
    sync::Arc, //
};

/// The events that are open, and the session that exists while there are any.
pub(super) struct Open<T: Operations> {
    /// The core points to each event too, so they must never be borrowed mutably.
    events: KVec<Arc<Event<T>>>,
    pub(super) session: Option<T::Session>,
    /// The PMU is going away, and takes no new events.
    closing: bool,
}

// SAFETY: `T::Session` and `Event<T>` are `Send`, and no clone of the `Arc`s is ever made.
unsafe impl<T: Operations> Send for Open<T> {}

impl<T: Operations> Open<T> {
    pub(super) fn new() -> Self {
        Self {
            events: KVec::new(),
            session: None,
            closing: false,
        }
    }

    /// Refuses new events from now on. Returns whether any is still open.
    pub(super) fn close(&mut self) -> bool {
        self.closing = true;
        !self.events.is_empty()
    }

    /// Drops the event at `place`, and gives that place to the last.
    fn remove(&mut self, place: usize) {
        let Some(last) = self.events.pop() else {
            return;
        };

        if let Some(slot) = self.events.get_mut(place) {
            last.place.set(place);
            *slot = last;
        }
    }

    /// Returns whether the core has yet to put one of the events in a context.
    pub(super) fn any_on_the_way(&self) -> bool {
        self.events.iter().any(|event| {
            // SAFETY: An open event is valid. The core sets the field with a single store.
            unsafe { (&raw const (*event.as_raw()).ctx).read_volatile() }.is_null()
        })
    }
}

/// An event that a user asks for.
///
/// # Invariants
///
/// If `leader` is set, it leads a group whose context's mutex is held during `'a`.
pub struct Request<'a, T: Operations> {
    /// The whole of `attr.config`.
    pub config: u64,
    /// The CPU that the user named.
    pub cpu: CpuId,
    /// The CPU on which the event will run.
    pub owner: CpuId,
    pmu: &'a Pmu<T>,
    leader: Option<NonNull<bindings::perf_event>>,
}

impl<'a, T: Operations> Request<'a, T> {
    /// Returns this PMU's events in the group that the new one joins, disabled ones included.
    pub fn group(&self) -> impl Iterator<Item = &'a T::Data> + '_ {
        self.members()
            .filter(|&member| self.is_ours(member))
            // SAFETY: The member is ours, and cannot leave its group to be destroyed during `'a`.
            .map(|member| &unsafe { Event::<T>::from_raw(member) }.data)
    }

    fn members(&self) -> impl Iterator<Item = *mut bindings::perf_event> {
        self.leader
            .into_iter()
            // SAFETY: By the type invariant this is a leader, and its context's mutex is held.
            .flat_map(|leader| unsafe { raw::group(leader.as_ptr()) })
    }

    fn is_ours(&self, member: *mut bindings::perf_event) -> bool {
        // SAFETY: `member` is from `members`, so it is valid.
        unsafe { (*member).pmu == self.pmu.as_raw() }
    }

    fn has_foreign_hardware(&self) -> bool {
        self.members().any(|member| {
            // SAFETY: `member` is from `members`, so it is valid.
            let caps = unsafe { (*member).event_caps } as u32;
            !self.is_ours(member) && caps & bindings::ARM_UNCORE_EV_CAP_SOFTWARE == 0
        })
    }
}

/// Returns whether `event` leads its group, and is not tied to a cgroup, which no count here is.
///
/// # Safety
///
/// `event` must be valid, and its context's mutex held.
unsafe fn can_lead(event: *mut bindings::perf_event) -> bool {
    #[cfg(CONFIG_CGROUP_PERF)]
    // SAFETY: By the safety requirements.
    if !unsafe { (*event).cgrp }.is_null() {
        return false;
    }

    // SAFETY: By the safety requirements.
    unsafe { (*event).group_leader == event }
}

impl<T: Operations> Pmu<T> {
    /// # Safety
    ///
    /// Only the core may call this, as `pmu::event_init`.
    pub(super) unsafe extern "C" fn event_init(event: *mut bindings::perf_event) -> c_int {
        // SAFETY: The core passes a valid event.
        from_result(|| unsafe { Self::open(NonNull::new_unchecked(event)) }.map(|()| 0))
    }

    /// # Safety
    ///
    /// `raw` must be the argument of [`Self::event_init`].
    unsafe fn open(mut raw: NonNull<bindings::perf_event>) -> Result {
        // SAFETY: The event is new. No other thread can reach it until we unlock `open`.
        let event = unsafe { raw.as_mut() };
        // SAFETY: The core has set `pmu` to the one whose callback it calls.
        let this = unsafe { Self::from_raw(event.pmu) };

        // The core offers other PMUs' events too, and looks further only after this error.
        // SAFETY: The PMU is valid, and its type was set before the core could find it.
        if event.attr.type_ != unsafe { (*event.pmu).type_ } as u32 {
            return Err(ENOENT);
        }

        // SAFETY: Both members of the union are plain integers.
        let samples = unsafe { event.attr.__bindgen_anon_1.sample_period } != 0;
        if samples || event.attach_state & bindings::PERF_ATTACH_TASK != 0 {
            return Err(EOPNOTSUPP);
        }

        // The core makes these two checks as well, but only after we have started a session.
        // SAFETY: This only looks at the current task.
        to_result(unsafe { bindings::perf_allow_cpu() })?;
        // SAFETY: The event is valid.
        if unsafe { bindings::arm_uncore_perf_event_excludes_any(event) } {
            return Err(EINVAL);
        }

        let leader = NonNull::new(event.group_leader).filter(|&leader| leader != raw);
        // SAFETY: The core holds a reference to the leader, and its context's mutex.
        if leader.is_some_and(|leader| !unsafe { can_lead(leader.as_ptr()) }) {
            return Err(EINVAL);
        }

        // Wait for a change of owner. That needs the leader's mutex, so a member must not wait.
        let _hotplug = leader.is_none().then(hotplug::block);
        let mut open = this.open.lock();
        let owner = this.owner.cpu().filter(|_| !open.closing).ok_or(ENODEV)?;

        // INVARIANT: `leader` was checked above, and the core holds its mutex until we return.
        let request = Request {
            config: event.attr.config,
            cpu: CpuId::from_i32(event.cpu).ok_or(EINVAL)?,
            owner,
            pmu: this,
            leader,
        };
        if request.has_foreign_hardware() {
            return Err(EINVAL);
        }
        let data = this.driver.open(&request)?;

        event.cpu = owner.into();
        event.event_caps |= bindings::ARM_UNCORE_EV_CAP_READ_ACTIVE_PKG as c_int;
        // The core looks here to spare a read its IPI, but fills this in only for a leader.
        event.group_caps = event.event_caps;

        // SAFETY: The core calls `destroy`, which drops the result, before it frees the event.
        let ours = Arc::new(unsafe { Event::new(raw, data) }, GFP_KERNEL)?;
        open.events.reserve(1, GFP_KERNEL)?;
        if open.session.is_none() {
            open.session = Some(this.driver.begin(owner)?);
        }

        event.pmu_private = Arc::as_ptr(&ours).cast_mut().cast();
        event.destroy = Some(Self::destroy);
        ours.place.set(open.events.len());
        // Cannot fail: the room was reserved.
        let _ = open.events.push_within_capacity(ours);
        Ok(())
    }

    /// # Safety
    ///
    /// Only the core may call this, as `perf_event::destroy`.
    unsafe extern "C" fn destroy(event: *mut bindings::perf_event) {
        // SAFETY: The event is valid and ours, and it holds its PMU until we return.
        let this = unsafe { Self::from_raw((*event).pmu) };
        let mut open = this.open.lock();

        // SAFETY: The event is ours, and is dropped only by the next statement.
        let place = unsafe { Event::<T>::from_raw(event) }.place.get();
        open.remove(place);
        if open.events.is_empty() {
            if let Some(session) = open.session.take() {
                this.driver.end(session);
            }
        }
    }
}
