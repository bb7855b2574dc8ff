// SPDX-License-Identifier: GPL-2.0

//! A request for a new event, and the checks that hold for any system-wide PMU.

use crate::abstractions::bindings::{
    self,
    list_head,
    perf_event, //
};
use core::{
    iter,
    marker::PhantomData,
    mem::offset_of, //
};
use kernel::{
    cpu::CpuId,
    error::to_result,
    prelude::*, //
};

/// An event that a user asks for.
///
/// # Invariants
///
/// If `leader` is set, it leads a group whose context's mutex is held during `'a`.
pub struct Request<'a> {
    /// The whole of `attr.config`.
    pub config: u64,
    /// Whether its group is always to be on the counters, and never take turns.
    pub pinned: bool,
    /// The CPU that the user named.
    pub(super) cpu: CpuId,
    pmu: *mut bindings::pmu,
    leader: Option<*mut perf_event>,
    _mutex: PhantomData<&'a ()>,
}

impl Request<'_> {
    /// Refuses what no system-wide PMU can count.
    ///
    /// # Safety
    ///
    /// `raw` must be the argument of a call of `pmu::event_init` that outlasts the result.
    pub(super) unsafe fn new(raw: *mut perf_event) -> Result<Self> {
        // SAFETY: The event is valid, and so new that no other thread can reach it.
        let event = unsafe { &*raw };

        // The core offers other PMUs' events too, and looks further only after this error.
        // SAFETY: The core has set `pmu` to the one that it asks, whose type never changes.
        if event.attr.type_ != unsafe { (*event.pmu).type_ } as u32 {
            return Err(ENOENT);
        }

        // `PERF_PMU_CAP_NO_INTERRUPT` would refuse sampling too. But the core never unthrottles a
        // group in the context of such a PMU, even if its leader is a software event.
        // SAFETY: Both members of the union are plain integers.
        let samples = unsafe { event.attr.__bindgen_anon_1.sample_period } != 0;
        if samples || event.attach_state & bindings::PERF_ATTACH_TASK != 0 {
            return Err(EOPNOTSUPP);
        }

        // The core makes these two checks as well, but only after a session has begun.
        // SAFETY: This only looks at the current task.
        to_result(unsafe { bindings::perf_allow_cpu() })?;
        // SAFETY: The event is valid, and is only read.
        if unsafe { bindings::arm_uncore_perf_event_excludes_any(raw) } {
            return Err(EINVAL);
        }

        let leader = event.group_leader;
        // SAFETY: This is the event itself, or else the core holds it and its context's mutex.
        if !unsafe { can_lead(leader) } {
            return Err(EINVAL);
        }

        // INVARIANT: `leader` was just checked, and the core holds the mutex for the whole call.
        let request = Self {
            config: event.attr.config,
            // SAFETY: The leader is valid, and the flags of its `attr` never change.
            pinned: unsafe { (*leader).attr.pinned() } != 0,
            cpu: CpuId::from_i32(event.cpu).ok_or(EINVAL)?,
            pmu: event.pmu,
            leader: (leader != raw).then_some(leader),
            _mutex: PhantomData,
        };

        let is_other_hardware = |member: *mut perf_event| {
            // SAFETY: `members` gives valid events.
            let (pmu, caps) = unsafe { ((*member).pmu, (*member).event_caps as u32) };
            pmu != request.pmu && caps & bindings::ARM_UNCORE_EV_CAP_SOFTWARE == 0
        };
        if request.members().any(is_other_hardware) {
            return Err(EINVAL);
        }
        Ok(request)
    }

    /// Returns the configs of this PMU's events in the group that the new one joins, disabled ones
    /// included.
    pub fn group(&self) -> impl Iterator<Item = u64> + '_ {
        self.members()
            // SAFETY: `members` gives valid events.
            .filter_map(|member| unsafe {
                ((*member).pmu == self.pmu).then(|| (*member).attr.config)
            })
    }

    fn members(&self) -> impl Iterator<Item = *mut perf_event> + '_ {
        iter::successors(self.leader, |&member| {
            // SAFETY: By the type invariant the group cannot change, so each link is valid. The
            // leader's link is the head of the ring.
            let link: *mut list_head = unsafe { (*member).sibling_list.next };
            let next = link.wrapping_byte_sub(offset_of!(perf_event, sibling_list));

            Some(next.cast()).filter(|&next| Some(next) != self.leader)
        })
    }
}

/// Returns whether `event` leads its group, and is not tied to a cgroup, which no count here is.
///
/// # Safety
///
/// `event` must be valid, and unable to change groups.
unsafe fn can_lead(event: *mut perf_event) -> bool {
    #[cfg(CONFIG_CGROUP_PERF)]
    // SAFETY: By the safety requirements.
    if !unsafe { (*event).cgrp }.is_null() {
        return false;
    }

    // SAFETY: By the safety requirements.
    unsafe { (*event).group_leader == event }
}
