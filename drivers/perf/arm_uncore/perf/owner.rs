// SPDX-License-Identifier: GPL-2.0

//! The owner CPU, and the move to another when it goes offline.
//!
//! `perf_pmu_migrate_context` switches on every event that it moves. Switching some off again
//! afterwards would let them count for a while, and would race with the user's own requests. But
//! the core calls `pmu_disable` just before it takes each event off the old CPU, and just after it
//! has put each group on the new one, with users locked out. So the state is saved in the first of
//! those calls and put back in the second.

use super::{
    raw,
    registration::Pmu,
    Operations, //
};
use crate::sys::{
    bindings::{
        self,
        perf_event_state_PERF_EVENT_STATE_INACTIVE as INACTIVE,
        perf_event_state_PERF_EVENT_STATE_OFF as OFF, //
    },
    cpu,
    hotplug,
    this_cpu::ThisCpu,
    word::Word, //
};
use kernel::{
    cpu::CpuId,
    ffi::c_int,
    interrupt::{
        local_interrupt_disable,
        LocalInterruptDisabled, //
    },
    sync::atomic::{
        Acquire,
        Atomic,
        Relaxed,
        Release, //
    },
    time::{
        delay::fsleep,
        Delta, //
    }, //
};

type BatchCallback = unsafe extern "C" fn(*mut bindings::pmu);

const NOBODY: u32 = u32::MAX;

/// Marks an event in `event_caps`, far above the bits that the core uses. Software members of our
/// groups move too, and have no private field of ours.
const WAS_OFF: c_int = 1 << 30;

/// How long a move waits for events that were opened for the old CPU to arrive there.
///
/// The wait has a limit because an opener can be held up by the hotplug lock. An event that arrives
/// later is never scheduled, and perf shows it as not counted.
const PATIENCE_MS: u32 = 1000;

/// Says which CPU may schedule events.
///
/// # Invariants
///
/// Once the PMU is registered, `cpu` gets a new value only from that CPU, with interrupts off and
/// none of the PMU's events in its context. The store releases what the CPU did as owner.
///
/// The `arrived` fields name a CPU only if it set them itself, after acquiring its number from
/// `cpu`, and has not handed over since.
pub(super) struct Owner {
    cpu: Atomic<u32>,
    /// These two spare the owner a barrier in each callback.
    arrived_number: Word,
    arrived_key: Word,
    /// The CPU to start on, if it is online.
    preferred: Option<CpuId>,
    /// The two ends of a move, or `NOBODY`.
    from: Atomic<u32>,
    to: Atomic<u32>,
}

impl Owner {
    pub(super) fn new(preferred: Option<CpuId>) -> Self {
        // INVARIANT: No field names a CPU.
        Self {
            cpu: Atomic::new(NOBODY),
            arrived_number: Word::new(NOBODY as usize),
            arrived_key: Word::new(ThisCpu::NO_KEY),
            preferred,
            from: Atomic::new(NOBODY),
            to: Atomic::new(NOBODY),
        }
    }

    pub(super) fn cpu(&self) -> Option<CpuId> {
        CpuId::from_u32(self.cpu.load(Acquire))
    }

    fn is(&self, cpu: u32) -> bool {
        self.cpu.load(Acquire) == cpu
    }

    /// Returns whether this CPU is the owner. If so, it stays so while interrupts are off.
    #[inline]
    pub(super) fn is_here(&self, cpu: ThisCpu<'_>) -> bool {
        self.arrived_key.get() == cpu.key() || self.arrive(cpu)
    }

    /// Like [`Self::is_here`], but saves a call where the CPU's number is at hand.
    ///
    /// # Safety
    ///
    /// `number` must be the caller's CPU, and interrupts must be off.
    #[inline]
    pub(super) unsafe fn is_here_by_number(&self, number: u32) -> bool {
        // SAFETY: By the safety requirements.
        self.arrived_number.get() == number as usize || self.arrive(unsafe { ThisCpu::get() })
    }

    #[cold]
    fn arrive(&self, cpu: ThisCpu<'_>) -> bool {
        let number = CpuId::current().as_u32();
        let is_here = self.is(number);

        if is_here {
            // INVARIANT: This CPU has just acquired its number, and cannot be interrupted.
            self.arrived_number.set(number as usize);
            self.arrived_key.set(cpu.key());
        }
        is_here
    }
}

impl<T: Operations> Pmu<T> {
    /// # Safety
    ///
    /// Only the core may call this, as `pmu::pmu_disable`.
    unsafe extern "C" fn begin_moving_batch(pmu: *mut bindings::pmu) {
        // SAFETY: The core passes the PMU whose callback it calls, with interrupts off.
        unsafe { Self::from_raw(pmu).keep_events_off(LocalInterruptDisabled::assume_disabled()) };
    }

    /// # Safety
    ///
    /// Only the core may call this, as `pmu::pmu_enable`.
    unsafe extern "C" fn end_moving_batch(pmu: *mut bindings::pmu) {
        // SAFETY: Our caller meets the same requirements.
        unsafe { Self::end_batch(pmu) };
        // SAFETY: The core passes the PMU whose callback it calls, with interrupts off.
        unsafe {
            Self::from_raw(pmu).hand_over_if_empty(LocalInterruptDisabled::assume_disabled())
        };
    }

    /// Sets what the core calls around a batch, so that only a move pays for the work of one.
    fn set_batch_callbacks(&self, begin: BatchCallback, end: BatchCallback) {
        let pmu = self.as_raw();

        // SAFETY: The PMU is valid, and the hotplug lock keeps out other writers. The core calls
        // either the old function or the new, and any pair of them is right.
        unsafe {
            (&raw mut (*pmu).pmu_disable).write_volatile(Some(begin));
            (&raw mut (*pmu).pmu_enable).write_volatile(Some(end));
        }
    }

    /// Saves or puts back which events are off. The core is about to change this CPU's events.
    fn keep_events_off(&self, irq: &LocalInterruptDisabled) {
        let cpu = u32::from(CpuId::current());
        let (saving, restoring) = (
            self.owner.from.load(Relaxed) == cpu,
            self.owner.to.load(Relaxed) == cpu,
        );

        // SAFETY: The context is this CPU's, and interrupts are off.
        for event in unsafe { raw::on_this_cpu(self.context(irq)) } {
            // SAFETY: The event is valid.
            let (state, caps) = unsafe { (&raw mut (*event).state, &raw mut (*event).event_caps) };

            // SAFETY: Both fields are valid. The core writes the capabilities only before an event
            // is in a context, and makes an event there start or stop only on that context's CPU.
            // Other CPUs read the fields at any time, hence the volatile stores.
            unsafe {
                if saving && *state == OFF {
                    caps.write_volatile(*caps | WAS_OFF);
                } else if saving {
                    caps.write_volatile(*caps & !WAS_OFF);
                } else if restoring && *caps & WAS_OFF != 0 {
                    caps.write_volatile(*caps & !WAS_OFF);
                    if *state == INACTIVE {
                        state.write_volatile(OFF);
                    }
                }
            }
        }
    }

    /// Returns whether this CPU is being left and has no event any more. If so, it stops being the
    /// owner. No batch may be open.
    fn hand_over_if_empty(&self, irq: &LocalInterruptDisabled) -> bool {
        if self.owner.from.load(Relaxed) != u32::from(CpuId::current()) {
            return false;
        }

        // SAFETY: The context is this CPU's, and interrupts are off.
        let empty = unsafe { raw::on_this_cpu(self.context(irq)) }
            .next()
            .is_none();
        if empty {
            // INVARIANT: A move starts on the owner, which is this CPU or has been.
            self.owner.arrived_number.set(NOBODY as usize);
            self.owner.arrived_key.set(ThisCpu::NO_KEY);
            self.owner.cpu.store(self.owner.to.load(Relaxed), Release);
        }
        empty
    }

    fn context(&self, _irq: &LocalInterruptDisabled) -> *mut bindings::perf_event_pmu_context {
        // SAFETY: Interrupts are off. The callers run only while the PMU is registered.
        unsafe { bindings::arm_uncore_pmu_context(self.as_raw(), CpuId::current().into()) }
    }

    /// Moves the events from this CPU.
    fn move_events(&self, from: CpuId, to: CpuId) {
        for _ in 0..PATIENCE_MS {
            if !self.open.lock().any_on_the_way() {
                break;
            }
            fsleep(Delta::from_millis(1));
        }

        self.owner.to.store(to.into(), Relaxed);
        self.owner.from.store(from.into(), Relaxed);
        self.set_batch_callbacks(Self::begin_moving_batch, Self::end_moving_batch);

        // A second pass is needed only for an event that arrived during the first.
        while !{ self.hand_over_if_empty(&local_interrupt_disable()) } {
            // SAFETY: The PMU stays registered while it follows hotplug, and both CPUs are online.
            unsafe { bindings::perf_pmu_migrate_context(self.as_raw(), from.into(), to.into()) };
        }

        self.set_batch_callbacks(Self::do_nothing, Self::end_batch);
        self.owner.from.store(NOBODY, Relaxed);
        self.owner.to.store(NOBODY, Relaxed);
    }
}

impl<T: Operations> hotplug::Handler for Pmu<T> {
    fn online(&self, cpu: CpuId) {
        // This is the pass over the online CPUs, before the PMU is registered.
        if !self.is_registered() && (self.owner.is(NOBODY) || self.owner.preferred == Some(cpu)) {
            self.owner.cpu.store(cpu.into(), Release);
        }
    }

    fn offline(&self, cpu: CpuId) {
        let Some(heir) = cpu::any_online_but(cpu).filter(|_| self.owner.is(cpu.into())) else {
            return;
        };

        if !self.is_registered() {
            self.owner.cpu.store(heir.into(), Release);
            return;
        }

        self.move_events(cpu, heir);
        if let Some(session) = &mut self.open.lock().session {
            self.driver.relocate(session, heir);
        }
    }
}
