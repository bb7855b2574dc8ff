// SPDX-License-Identifier: GPL-2.0

//! The callbacks that start, stop and read events.
//!
//! The core calls `add` and `del` only on the event's CPU, between `pmu_disable` and `pmu_enable`,
//! and keeps interrupts off from the first to the last. That makes a batch.

use super::{
    event::Batch,
    raw,
    registration::Pmu,
    Event,
    Operations, //
};
use crate::sys::{
    bindings,
    word::Word, //
};
use kernel::{
    cpu::CpuId,
    interrupt::LocalInterruptDisabled,
    prelude::*, //
};

/// Lets the first `read` of a group read serve every member, and the others return at once.
///
/// The lock of the owner's context allows one group read at a time. A BPF program on another CPU
/// finds that it is not the reader, and reads for itself.
pub(super) struct GroupRead {
    /// The CPU that is in a group read, or `NOBODY`.
    reader: Word,
    /// The address of the leader whose group that CPU has read.
    leader: Word,
}

impl GroupRead {
    const NOBODY: usize = usize::MAX;

    pub(super) fn new() -> Self {
        Self {
            reader: Word::new(Self::NOBODY),
            leader: Word::new(0),
        }
    }

    #[inline]
    fn begin(&self) {
        self.leader.set(0);
        self.reader.set(CpuId::current().as_u32() as usize);
    }

    #[inline]
    fn end(&self) {
        self.reader.set(Self::NOBODY);
    }

    #[inline]
    fn is_here(&self) -> bool {
        let reader = self.reader.get();

        reader != Self::NOBODY && reader == CpuId::current().as_u32() as usize
    }
}

impl<T: Operations> Pmu<T> {
    /// Fills in the callbacks of `pmu`.
    pub(super) fn set_callbacks(pmu: &mut bindings::pmu) {
        pmu.event_init = Some(Self::event_init);
        pmu.pmu_disable = Some(Self::do_nothing);
        pmu.pmu_enable = Some(Self::end_batch);
        pmu.add = Some(Self::add);
        pmu.del = Some(Self::del);
        pmu.start = Some(Self::ignore);
        pmu.stop = Some(Self::ignore);
        pmu.read = Some(Self::read);
        pmu.start_txn = Some(Self::start_txn);
        pmu.commit_txn = Some(Self::commit_txn);
        pmu.cancel_txn = Some(Self::do_nothing);
    }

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
        // SAFETY: The core passes the PMU whose callback it calls.
        let this = unsafe { Self::from_raw(pmu) };
        // SAFETY: The core has interrupts off.
        let irq = unsafe { LocalInterruptDisabled::assume_disabled() };

        // SAFETY: The CPU is ours, and the core has interrupts off.
        if unsafe { this.owner.is_here(CpuId::current().into()) } {
            // SAFETY: This CPU is the owner.
            unsafe { this.batch() }.commit(&this.driver, irq);
        }
    }

    /// # Safety
    ///
    /// Only the core may call this, as `pmu::add`.
    unsafe extern "C" fn add(event: *mut bindings::perf_event, _flags: c_int) -> c_int {
        // SAFETY: The core passes a valid event of the PMU whose callback it calls.
        let (this, cpu) = unsafe { (Self::from_raw((*event).pmu), (*event).cpu) };

        // SAFETY: We run on the event's CPU, with interrupts off.
        let is_owner = unsafe { this.owner.is_here(cpu as u32) };

        // SAFETY: This CPU is the owner. The event is ours. It stays valid, since the batch holds
        // the lock of its context, which its removal needs.
        match is_owner && unsafe { this.batch().add(Event::from_raw(event)) } {
            true => 0,
            false => EAGAIN.to_errno(),
        }
    }

    /// # Safety
    ///
    /// Only the core may call this, as `pmu::del`.
    unsafe extern "C" fn del(event: *mut bindings::perf_event, _flags: c_int) {
        // SAFETY: The core passes a valid event of the PMU whose callback it calls.
        let this = unsafe { Self::from_raw((*event).pmu) };

        // SAFETY: `add` accepted the event on this CPU, which by the invariant of `Owner` is still
        // the owner. Whoever removes the event in order to destroy it waits for the batch to end.
        unsafe { this.batch().remove(Event::from_raw(event)) };
    }

    /// The core pauses an event only to throttle the sampling of its group's software leader. A
    /// count is better left whole.
    extern "C" fn ignore(_event: *mut bindings::perf_event, _flags: c_int) {}

    /// # Safety
    ///
    /// Only the core may call this, as `pmu::read`.
    unsafe extern "C" fn read(event: *mut bindings::perf_event) {
        // SAFETY: The core passes a valid event of the PMU whose callback it calls.
        let this = unsafe { Self::from_raw((*event).pmu) };

        if this.group_read.is_here() {
            // SAFETY: The event is valid.
            let leader = unsafe { (*event).group_leader };

            if this.group_read.leader.get() != leader.addr() {
                // SAFETY: The event is running, and this CPU is in a group read.
                unsafe { this.read_group(leader) };
            }
            return;
        }

        // SAFETY: The core has interrupts off.
        let irq = unsafe { LocalInterruptDisabled::assume_disabled() };
        // SAFETY: The event is ours, and the caller holds a reference to it. Nothing revokes it, as
        // the PMU waits for its events before it is unregistered.
        this.driver.read(irq, unsafe { Event::from_raw(event) });
    }

    /// # Safety
    ///
    /// `leader` must lead a running event of ours, and this CPU must be in a group read.
    #[inline(never)]
    unsafe fn read_group(&self, leader: *mut bindings::perf_event) {
        // SAFETY: A group read has interrupts off.
        let irq = unsafe { LocalInterruptDisabled::assume_disabled() };

        // SAFETY: A group read holds the lock of the context in which our events run.
        let members = unsafe { raw::group(leader) }
            // SAFETY: A member of the group is valid.
            .filter(|&member| unsafe { (*member).pmu } == self.as_raw())
            // SAFETY: The member is ours, and cannot leave its group while the lock is held.
            .map(|member| unsafe { Event::from_raw(member) });
        self.driver.read_group(irq, members);
        self.group_read.leader.set(leader.addr());
    }

    /// # Safety
    ///
    /// Only the core may call this, as `pmu::start_txn`.
    unsafe extern "C" fn start_txn(pmu: *mut bindings::pmu, flags: c_uint) {
        // A group that is being added is part of a batch already.
        if flags == bindings::PERF_PMU_TXN_READ {
            // SAFETY: The core passes the PMU whose callback it calls.
            unsafe { Self::from_raw(pmu) }.group_read.begin();
        }
    }

    /// # Safety
    ///
    /// Only the core may call this, as `pmu::commit_txn`.
    unsafe extern "C" fn commit_txn(pmu: *mut bindings::pmu) -> c_int {
        // SAFETY: The core passes the PMU whose callback it calls.
        unsafe { Self::from_raw(pmu) }.group_read.end();
        0
    }
}
