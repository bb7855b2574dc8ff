// SPDX-License-Identifier: GPL-2.0

//! The callbacks that read events.
//!
//! The core reads a group by calling `read` for each member, between `start_txn` and `commit_txn`,
//! with interrupts off. The PMU's lock stays parked from the first to the last. In between, the
//! core calls only the `read` of software members, which is as safe under a lock as in an NMI.

use super::{
    event::Event,
    registration::Pmu,
    Operations, //
};
use crate::sys::{
    bindings,
    this_cpu::ThisCpu, //
};
use kernel::prelude::*;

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
            // SAFETY: The PMU's lock is held.
            let gain = T::read_member(&mut state, unsafe { &mut *event.progress.get() });

            // The lock stays held, and this order makes the addition a tail call.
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
