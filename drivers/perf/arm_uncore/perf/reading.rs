// SPDX-License-Identifier: GPL-2.0

//! The callbacks that read events.
//!
//! The core reads a group by calling `read` for each member, between `start_txn` and `commit_txn`,
//! with interrupts off and the group's context locked. The PMU's lock stays parked from the first
//! to the last. Only the `read` of software members runs in between, which takes no lock, since an
//! NMI may call it.

use super::{
    event::Event,
    raw,
    registration::Pmu,
    Operations, //
};
use crate::sys::{
    bindings,
    this_cpu::ThisCpu, //
};
use kernel::prelude::*;

/// An event in a group that is being read.
///
/// # Invariants
///
/// The locks of the event's PMU and of its context are held during `'a`, and nothing else uses the
/// progress of that PMU's events.
pub struct Member<'a, T: Operations>(&'a Event<T>);

impl<T: Operations> Member<'_, T> {
    /// Returns the event's progress.
    #[inline]
    pub fn progress(&mut self) -> &mut T::Progress {
        // SAFETY: By the type invariant only `self` reaches the progress. It is borrowed mutably.
        unsafe { &mut *self.0.progress.get() }
    }

    /// Returns the progress of each of the PMU's events in the group, this one included.
    pub fn progress_of_all(&self) -> impl Iterator<Item = &T::Progress> {
        let event = self.0.as_raw();
        // SAFETY: The event is valid, and its context's lock keeps it in its group.
        let (pmu, leader) = unsafe { ((*event).pmu, (*event).group_leader) };

        // SAFETY: This is a leader, and by the type invariant its context's lock is held.
        unsafe { raw::group(leader) }
            // SAFETY: A member of the group is valid.
            .filter(move |&member| unsafe { (*member).pmu } == pmu)
            // SAFETY: The member is ours, and cannot leave its group while that lock is held. Only
            // `self` reaches its progress, and `self` is borrowed.
            .map(|member| unsafe { &*Event::<T>::from_raw(member).progress.get() })
    }
}

impl<T: Operations> Pmu<T> {
    /// # Safety
    ///
    /// Only the core may call this, as `pmu::read`.
    pub(super) unsafe extern "C" fn read(event: *mut bindings::perf_event) {
        // SAFETY: The core has interrupts off.
        let cpu = unsafe { ThisCpu::get() };
        // SAFETY: The core passes a valid event of the PMU whose callback it calls, and holds a
        // reference to it. Nothing revokes it, as the PMU waits for its events before it is
        // unregistered.
        let (this, event) = unsafe { (Self::from_raw((*event).pmu), Event::<T>::from_raw(event)) };

        if let Some(mut state) = this.state.visit_parked(cpu) {
            // INVARIANT: Only a group read parks the lock, and it holds the lock of the context in
            // which our events run. The driver cannot keep the member past the call.
            let gain = T::read_member(&mut state, Member(event));
            drop(state);
            event.add_count(gain);
        } else if let Some(mut state) = this.state.lock_unless_nested(cpu) {
            // SAFETY: The PMU's lock is held.
            event.add_count(T::read(&mut state, unsafe { &mut *event.progress.get() }));
        }
    }

    /// # Safety
    ///
    /// Only the core may call this, as `pmu::start_txn`.
    pub(super) unsafe extern "C" fn start_txn(pmu: *mut bindings::pmu, flags: c_uint) {
        // A group that is being added is part of a batch already.
        if flags == bindings::PERF_PMU_TXN_READ {
            // SAFETY: The core passes the PMU whose callback it calls, with interrupts off.
            let (this, cpu) = unsafe { (Self::from_raw(pmu), ThisCpu::get()) };
            let mut state = this.state.lock(cpu);

            T::begin_group(&mut state);
            state.park();
        }
    }

    /// # Safety
    ///
    /// Only the core may call this, as `pmu::commit_txn`.
    pub(super) unsafe extern "C" fn commit_txn(pmu: *mut bindings::pmu) -> c_int {
        // SAFETY: The core passes the PMU whose callback it calls.
        let this = unsafe { Self::from_raw(pmu) };

        if this.state.is_parked() {
            // SAFETY: The core has interrupts off.
            this.state.release_parked(unsafe { ThisCpu::get() });
        }
        0
    }
}
