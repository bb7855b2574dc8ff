// SPDX-License-Identifier: GPL-2.0

//! Makes up for faults of the perf core. Nothing else touches the core's private state.
//!
//! The patch of the same number in the project's `patches/core/` would make a part of this file
//! needless. The lab shows each on a bare PMU, and has a test that fails if its part stops working.
//!
//! 1. `perf_pmu_migrate_context` switches on every event that it moves.
//! 2. It reschedules them all for each one, in quadratic time.
//! 3. It misses an event that is still being opened.
//! 4. `perf_pmu_unregister` frees what software members of the PMU's groups still use, and they do
//!    not keep its module loaded.
//! 5. A read of a group's member sends an IPI whatever the driver says.

use crate::abstractions::{
    bindings::{
        self,
        perf_event,
        perf_event_pmu_context,
        perf_event_state_PERF_EVENT_STATE_INACTIVE as INACTIVE,
        perf_event_state_PERF_EVENT_STATE_OFF as OFF, //
    },
    cpu,
    raw_lock::RawLock, //
};
use core::{
    iter,
    mem::{
        self,
        offset_of, //
    },
    ptr, //
};
use kernel::{
    container_of,
    cpu::CpuId,
    error::from_err_ptr,
    interrupt::local_interrupt_disable,
    prelude::*,
    sync::atomic::{
        atomic_load,
        Acquire,
        Atomic,
        Relaxed, //
    },
    time::{
        delay::fsleep,
        Delta, //
    },
    types::Opaque, //
};

const NOWHERE: u32 = u32::MAX;

/// Marks in `event_caps`, far above the core's bits. Software members have no field of ours.
const MOVING: c_int = 1 << 29;
const WAS_OFF: c_int = 1 << 30;

/// How long a move waits for opens. There is a limit, since one may itself wait for hotplug.
const PATIENCE_MS: u32 = 1000;

/// A reference to the PMU's module, kept while it has users or its contexts have any event.
#[derive(Default)]
struct Hold {
    users: u32,
    held: bool,
}

/// A `struct pmu`, and what it takes to use it safely.
///
/// # Invariants
///
/// While `hold.held` is set, `raw` is registered and we own a reference to its module. The event at
/// `trigger`, if any, belongs to the CPU `destination`, and is not released before `trigger` is 0.
#[pin_data]
pub(super) struct RawPmu {
    #[pin]
    raw: Opaque<bindings::pmu>,
    #[pin]
    hold: RawLock<Hold>,
    /// The CPU that events are moving to, or `NOWHERE`.
    destination: Atomic<u32>,
    /// The CPU on which the core is to schedule nothing, or `NOWHERE`.
    paused: Atomic<u32>,
    /// The address of the event that ends the pause, while it is being enabled. Otherwise 0.
    trigger: Atomic<usize>,
}

// SAFETY: A `struct pmu` belongs to no thread.
unsafe impl Send for RawPmu {}

// SAFETY: Only the core changes `raw`, under its own locks. The rest is `Sync`.
unsafe impl Sync for RawPmu {}

impl RawPmu {
    pub(super) fn new(mut raw: bindings::pmu) -> impl PinInit<Self> {
        raw.pmu_disable = Some(Self::pmu_disable);
        raw.filter = Some(Self::filter);

        // INVARIANT: Nothing is held.
        pin_init!(Self {
            raw <- Opaque::new(raw),
            hold <- RawLock::new(Hold::default()),
            destination: Atomic::new(NOWHERE),
            paused: Atomic::new(NOWHERE),
            trigger: Atomic::new(0),
        })
    }

    #[inline]
    pub(super) fn get(&self) -> *mut bindings::pmu {
        self.raw.get()
    }

    /// Returns the value whose `struct pmu` is `raw`.
    #[inline]
    pub(super) fn containing(raw: *mut bindings::pmu) -> *mut Self {
        raw.wrapping_byte_sub(offset_of!(Self, raw)).cast()
    }

    /// # Safety
    ///
    /// The PMU must be registered while the result is in use.
    unsafe fn context(&self, cpu: CpuId) -> *mut perf_event_pmu_context {
        // SAFETY: A registered PMU has a context for each possible CPU.
        unsafe { bindings::arm_uncore_pmu_context(self.get(), cpu.into()) }
    }
}

/// Fault 4.
impl RawPmu {
    /// Keeps the module loaded until [`Self::release`], and then until every event has left.
    ///
    /// # Safety
    ///
    /// The PMU must be registered, and its module referenced. It must not be unregistered before a
    /// later call of [`Self::wait_until_unused`] has returned.
    pub(super) unsafe fn retain(&self) {
        self.hold.with(&local_interrupt_disable(), |hold| {
            hold.users += 1;
            // INVARIANT: By the safety requirements.
            if !mem::replace(&mut hold.held, true) {
                // SAFETY: The module is referenced, or null if it is built in.
                unsafe { bindings::arm_uncore_module_get((*self.get()).module) };
            }
        });
    }

    pub(super) fn release(&self) {
        self.let_go(1);
    }

    /// Call this from a `pmu_enable` that changed none of the PMU's own events, as the core ends
    /// each removal of a software member with one.
    pub(super) fn let_go_if_unused(&self) {
        self.let_go(0);
    }

    fn let_go(&self, leaving: u32) {
        self.hold.with(&local_interrupt_disable(), |hold| {
            hold.users -= leaving;

            // SAFETY: By the type invariant the PMU is registered, as `held` is tested first. The
            // core changes the count with single stores.
            let has_events =
                |cpu| unsafe { (&raw const (*self.context(cpu)).nr_events).read_volatile() != 0 };

            if hold.held && hold.users == 0 && !cpu::all().any(has_events) {
                hold.held = false;
                // SAFETY: By the type invariant the reference was ours. The module's code stays
                // while interrupts are off, as unregistering waits for an RCU grace period.
                unsafe { bindings::arm_uncore_module_put((*self.get()).module) };
            }
        });
    }

    /// Returns once the PMU can be unregistered. It is long only if the device itself is removed.
    ///
    /// # Safety
    ///
    /// The PMU must be registered.
    pub(super) unsafe fn wait_until_unused(&self) {
        let is_referenced = |cpu| {
            // SAFETY: By the safety requirements. The count is an `atomic_t`, and so an `i32`.
            let count = unsafe {
                atomic_load::<i32, _>((&raw mut (*self.context(cpu)).refcount).cast(), Acquire)
            };

            // One is the PMU's own. An event keeps its own for a moment after it has left.
            count > 1
        };
        let is_held = || self.hold.with(&local_interrupt_disable(), |hold| hold.held);

        while is_held() != Some(false) || cpu::all().any(is_referenced) {
            fsleep(Delta::from_millis(20));
        }
    }
}

/// Faults 1 to 3.
impl RawPmu {
    /// Moves the events of `from`, which is going offline, once `any_on_the_way` is false.
    pub(super) fn migrate(&self, from: CpuId, to: CpuId, any_on_the_way: &dyn Fn() -> bool) {
        // Events that are being moved are in no context.
        let in_use = self.hold.with(&local_interrupt_disable(), |hold| {
            hold.users += u32::from(hold.held);
            hold.held
        });
        if in_use != Some(true) {
            return;
        }

        for _ in (0..PATIENCE_MS).take_while(|_| any_on_the_way()) {
            fsleep(Delta::from_millis(1));
        }

        // Without a way to reschedule afterwards, the move is slow but still right.
        let trigger = self.open_trigger(to);
        if trigger.is_ok() {
            self.paused.store(to.into(), Relaxed);
        }

        self.destination.store(to.into(), Relaxed);
        // SAFETY: By the type invariant the PMU is registered, and both are valid CPU numbers.
        unsafe { bindings::perf_pmu_migrate_context(self.get(), from.into(), to.into()) };
        self.paused.store(NOWHERE, Relaxed);

        if let Ok(trigger) = trigger {
            // INVARIANT: It was opened for `to`.
            self.trigger.store(trigger.expose_provenance(), Relaxed);
            // SAFETY: The event is valid and ours.
            unsafe { bindings::perf_event_enable(trigger) };
            self.trigger.store(0, Relaxed);
            // SAFETY: The same, and it is not used again.
            unsafe { bindings::perf_event_release_kernel(trigger) };
        }
        self.destination.store(NOWHERE, Relaxed);
        self.release();
    }

    /// Opens an event that counts nothing. It is pinned, so enabling it reschedules all the others.
    fn open_trigger(&self, cpu: CpuId) -> Result<*mut perf_event> {
        /// The core keeps an event's context pointer only if it has a handler.
        extern "C" fn never_called(
            _event: *mut perf_event,
            _data: *mut bindings::perf_sample_data,
            _registers: *mut bindings::pt_regs,
        ) {
        }

        // SAFETY: The structure holds only integers.
        let mut attr: bindings::perf_event_attr = unsafe { mem::zeroed() };
        attr.size = size_of_val(&attr) as u32;
        // SAFETY: `raw` is valid, and its type never changes once the PMU has had an event.
        attr.type_ = unsafe { (*self.get()).type_ } as u32;
        attr.set_disabled(1);
        attr.set_pinned(1);

        let (task, context) = (ptr::null_mut(), self.get().cast());
        // SAFETY: `attr` is valid, and the context pointer is only ever compared.
        from_err_ptr(unsafe {
            bindings::perf_event_create_kernel_counter(
                &mut attr,
                cpu.into(),
                task,
                Some(never_called),
                context,
            )
        })
    }

    /// # Safety
    ///
    /// Only the core may call this, as `pmu::filter`.
    unsafe extern "C" fn filter(pmu: *mut bindings::pmu, cpu: c_int) -> bool {
        // SAFETY: The core passes the PMU whose callback it calls.
        unsafe { &*Self::containing(pmu) }.paused.load(Relaxed) == cpu as u32
    }

    /// # Safety
    ///
    /// Only the core may call this, as `pmu::pmu_disable`.
    unsafe extern "C" fn pmu_disable(pmu: *mut bindings::pmu) {
        // SAFETY: The core passes the PMU whose callback it calls.
        let this = unsafe { &*Self::containing(pmu) };
        let destination = this.destination.load(Relaxed);

        if destination != NOWHERE {
            // SAFETY: The core calls only a registered PMU, and with interrupts off.
            unsafe { this.keep_events_off(destination) };
        }
    }

    /// Switching events off again after the move would race with their users. But the core calls
    /// `pmu_disable` before it takes the newest event off the old CPU, and after it has put a group
    /// on the new one, with users locked out. So the state is saved there, and put back here.
    ///
    /// # Safety
    ///
    /// The PMU must be registered, and interrupts must be off.
    #[cold]
    unsafe fn keep_events_off(&self, destination: u32) {
        let cpu = CpuId::current();

        // The trigger has done its work by now. Were it scheduled, pinned events would not fit.
        let trigger = ptr::with_exposed_provenance_mut::<perf_event>(self.trigger.load(Relaxed));
        if !trigger.is_null() && u32::from(cpu) == destination {
            // SAFETY: By the type invariant the event is valid: its release waits for this CPU,
            // which alone changes its state.
            unsafe { (&raw mut (*trigger).state).write_volatile(OFF) };
        }

        // SAFETY: By the safety requirements.
        let events = unsafe { newest_first(self.context(cpu)) };

        for event in events {
            // SAFETY: The event is valid. The core writes the capabilities only before an event is
            // in a context, and starts or stops an event there only on that context's CPU. Other
            // CPUs read both fields at any time, hence the volatile stores.
            unsafe {
                let (state, caps) = (&raw mut (*event).state, &raw mut (*event).event_caps);
                let (marks, unmarked) = (*caps, *caps & !(MOVING | WAS_OFF));

                if u32::from(cpu) != destination {
                    let off = if *state == OFF { WAS_OFF } else { 0 };
                    return caps.write_volatile(unmarked | MOVING | off);
                }
                if marks & MOVING == 0 {
                    return;
                }
                caps.write_volatile(unmarked);
                if marks & WAS_OFF != 0 && *state == INACTIVE {
                    state.write_volatile(OFF);
                }
            }
        }
    }
}

/// Returns the events of a PMU on one CPU, with the software events that are grouped with them.
///
/// # Safety
///
/// `context` must be valid, and interrupts must be off, while the result is in use.
unsafe fn newest_first(
    context: *mut perf_event_pmu_context,
) -> impl Iterator<Item = *mut perf_event> {
    // SAFETY: `context` is valid. The field is null, or points to the CPU's static context.
    let owner = unsafe { (&raw const (*context).ctx).read_volatile() };
    // SAFETY: That one is valid for ever.
    let head = (!owner.is_null()).then(|| unsafe { &raw mut (*owner).event_list });

    // SAFETY: This is an RCU list, whose events are freed after a grace period, and interrupts
    // are off.
    let next =
        |link: &*mut bindings::list_head| unsafe { (&raw const (**link).next).read_volatile() };
    iter::successors(head, move |link| {
        Some(next(link)).filter(|&link| Some(link) != head)
    })
    .skip(1)
    // SAFETY: Every link but the head is this field of a valid event.
    .map(|link| unsafe { container_of!(link, perf_event, event_entry) })
    // SAFETY: The event is valid.
    .filter(move |&event| unsafe { (&raw const (*event).pmu_ctx).read_volatile() } == context)
}

/// Fault 2. Returns whether `event` is from [`RawPmu::open_trigger`].
///
/// # Safety
///
/// `event` must be the argument of `pmu::event_init`.
pub(super) unsafe fn is_trigger(event: *mut perf_event) -> bool {
    // SAFETY: The event is valid, and no other thread can reach it.
    unsafe { (*event).overflow_handler_context == (*event).pmu.cast() }
}

/// Fault 3. Returns whether `event` was opened for `cpu`, and is not in its context yet.
///
/// # Safety
///
/// `event` must be valid.
pub(super) unsafe fn is_on_the_way(event: *mut perf_event, cpu: CpuId) -> bool {
    // SAFETY: The event is valid. The core sets each field with a single store.
    unsafe {
        (&raw const (*event).ctx).read_volatile().is_null()
            && (&raw const (*event).cpu).read_volatile() == i32::from(cpu)
    }
}

/// Fault 5. Lets every CPU of the owner's cluster read `event` without an IPI.
///
/// # Safety
///
/// `event` must be the argument of `pmu::event_init`.
pub(super) unsafe fn allow_remote_reads(event: *mut perf_event) {
    // SAFETY: The event is valid, and no other thread uses these fields yet.
    unsafe {
        (*event).event_caps |= bindings::ARM_UNCORE_EV_CAP_READ_ACTIVE_PKG as c_int;
        // The core looks here, but fills this in only for a leader.
        (*event).group_caps = (*event).event_caps;
    }
}
