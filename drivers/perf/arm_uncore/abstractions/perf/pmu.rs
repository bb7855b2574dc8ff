// SPDX-License-Identifier: GPL-2.0

//! The callbacks of `struct pmu`.

use super::{
    copies::Origin,
    event::{
        Event,
        Queue, //
    },
    operations::Operations,
    owner::Owner,
    request::Request,
    workarounds::{
        self,
        RawPmu, //
    }, //
};
use crate::abstractions::{
    bindings::{
        self,
        perf_event, //
    },
    hotplug,
    raw_lock::RawLock, //
};
use core::{
    cell::UnsafeCell,
    ptr::NonNull, //
};
use kernel::{
    container_of,
    cpu::CpuId,
    error::from_result,
    interrupt::local_interrupt_disable,
    prelude::*,
    sync::Arc, //
};

/// A `struct pmu`, and all that its callbacks use.
///
/// # Invariants
///
/// `queue`, and the [`Event`] that each open event points to, are used only under `state`'s lock.
#[pin_data]
pub(super) struct Pmu<T: Operations> {
    #[pin]
    pub(super) raw: RawPmu,
    pub(super) owner: Arc<Owner>,
    state: Arc<RawLock<T::State>>,
    queue: UnsafeCell<Queue<T::Event>>,
    driver: Arc<T>,
}

// SAFETY: The queue points to events whose data is `Send`, and so is the rest.
unsafe impl<T: Operations> Send for Pmu<T> {}

// SAFETY: By the type invariant one CPU at a time uses the queue. The rest is `Sync`.
unsafe impl<T: Operations> Sync for Pmu<T> {}

impl<T: Operations> Pmu<T> {
    pub(super) fn new(
        mut raw: bindings::pmu,
        owner: Arc<Owner>,
        driver: Arc<T>,
        state: Arc<RawLock<T::State>>,
    ) -> impl PinInit<Self> {
        raw.event_init = Some(Self::event_init);
        raw.pmu_enable = Some(Self::pmu_enable);
        raw.add = Some(Self::add);
        raw.del = Some(Self::del);
        raw.start = Some(Self::start);
        raw.stop = Some(Self::stop);
        raw.read = Some(Self::read);
        raw.start_txn = Some(Self::start_txn);
        raw.commit_txn = Some(Self::commit_txn);
        raw.cancel_txn = Some(Self::cancel_txn);

        pin_init!(Self {
            raw <- RawPmu::new(raw),
            owner,
            state,
            queue: UnsafeCell::new(Queue::EMPTY),
            driver,
        })
    }

    /// # Safety
    ///
    /// `raw` must belong to a `Self` that lives during `'a`.
    #[inline]
    unsafe fn from_raw<'a>(raw: *mut bindings::pmu) -> &'a Self {
        // SAFETY: By the safety requirements.
        unsafe { &*container_of!(RawPmu::containing(raw), Self, raw) }
    }

    /// Calls `f` under the lock, unless this CPU is inside it.
    ///
    /// # Safety
    ///
    /// `raw` must be an open event of a `Self` until this returns, and not a trigger. Interrupts
    /// must be off.
    #[inline(always)]
    unsafe fn with_event<R>(
        raw: *mut perf_event,
        f: impl FnOnce(&mut T::State, &mut Event<T::Event>, &mut Queue<T::Event>) -> R,
    ) -> Option<R> {
        // SAFETY: The event is valid, and its PMU waits for it before it is unregistered.
        let (this, event) = unsafe { (Self::from_raw((*raw).pmu), (*raw).pmu_private) };

        // SAFETY: Interrupts are off, and `event_init` stored an `Event` there. By the type
        // invariant the lock gives us both, and only `Queue::commit` reaches one through the other.
        unsafe {
            this.state
                .with_unchecked(|state| f(state, &mut *event.cast(), &mut *this.queue.get()))
        }
    }

    /// # Safety
    ///
    /// Only the core may call this, as `pmu::event_init`.
    unsafe extern "C" fn event_init(raw: *mut perf_event) -> c_int {
        from_result(|| {
            // SAFETY: We are `event_init`.
            if unsafe { workarounds::is_trigger(raw) } {
                return Ok(0);
            }

            // SAFETY: The same. The core has set `pmu` to the one whose callback it calls.
            let (this, request) = unsafe { (Self::from_raw((*raw).pmu), Request::new(raw)?) };
            let data = this.driver.open(&request)?;
            let origin = Origin::new(request.config, request.cpu.into(), raw.expose_provenance());
            // SAFETY: `destroy` drops the result, and the core calls it before it frees the event.
            let event = KBox::new(unsafe { Event::new(raw, data, origin) }, GFP_KERNEL)?;

            // SAFETY: We are `event_init`, and once `open` has succeeded, `destroy` will close the
            // event. No other thread uses these fields yet.
            unsafe {
                this.owner.open(&this.raw, raw, origin)?;
                workarounds::allow_remote_reads(raw);
                (*raw).pmu_private = KBox::into_raw(event).cast();
                (*raw).destroy = Some(Self::destroy);
            }
            Ok(0)
        })
    }

    /// # Safety
    ///
    /// Only the core may call this, as `perf_event::destroy`.
    unsafe extern "C" fn destroy(raw: *mut perf_event) {
        // SAFETY: The PMU waits for the event, and then for its reference to a context. An open
        // that failed has none, but the PMU waits for that too, in `perf_pmu_unregister`.
        let this = unsafe { Self::from_raw((*raw).pmu) };
        // SAFETY: `event_init` stored this box. The event has left its context, and so the queue.
        let event = unsafe { KBox::<Event<T::Event>>::from_raw((*raw).pmu_private.cast()) };

        this.owner.close(&this.raw, &event.origin);
    }

    /// # Safety
    ///
    /// Only the core may call this, as `pmu::add`.
    unsafe extern "C" fn add(raw: *mut perf_event, flags: c_int) -> c_int {
        let add = |state: &mut _, event: &mut Event<_>, queue: &mut Queue<_>| {
            // SAFETY: The event is valid.
            queue.expect_commit(unsafe { (*raw).cpu });
            event.stopped = flags & bindings::PERF_EF_START as c_int == 0;
            T::add(state, &mut event.data)
        };

        // SAFETY: The core passes an open event, with interrupts off. Only a trigger has no data.
        match unsafe { !(*raw).pmu_private.is_null() && Self::with_event(raw, add) == Some(true) } {
            true => 0,
            false => EAGAIN.to_errno(),
        }
    }

    /// # Safety
    ///
    /// Only the core may call this, as `pmu::del`.
    unsafe extern "C" fn del(raw: *mut perf_event, _flags: c_int) {
        let remove = |state: &mut _, event: &mut Event<_>, queue: &mut Queue<_>| {
            event.update(|data| T::remove(state, data));
            // SAFETY: `event` is borrowed from this pointer, and the queue is not used again here.
            // The core calls `pmu_enable` on the event's CPU, which is this one, before the event
            // can be freed. That gets the lock if we did: the same callers enclose it.
            unsafe {
                queue.expect_commit((*raw).cpu);
                queue.include(event, NonNull::new_unchecked((*raw).pmu_private).cast());
            }
        };

        // SAFETY: The core passes an event that `add` accepted, with interrupts off.
        unsafe { Self::with_event(raw, remove) };
    }

    /// # Safety
    ///
    /// Only the core may call this, as `pmu::pmu_enable`.
    unsafe extern "C" fn pmu_enable(raw: *mut bindings::pmu) {
        // SAFETY: The core passes the PMU whose callback it calls.
        let (this, cpu) = (unsafe { Self::from_raw(raw) }, CpuId::current().into());
        let commit = |state: &mut _| {
            // SAFETY: By the type invariant the lock gives us the queue.
            unsafe { &mut *this.queue.get() }.commit(cpu, |batch| T::commit(state, batch))
        };

        // SAFETY: The core calls with interrupts off.
        if unsafe { this.state.with_unchecked(commit) } != Some(true) {
            this.raw.let_go_if_unused();
        }
    }

    /// `add` decides at once, and the core itself removes the members of a group that failed.
    extern "C" fn start_txn(_raw: *mut bindings::pmu, _flags: c_uint) {}

    extern "C" fn commit_txn(_raw: *mut bindings::pmu) -> c_int {
        0
    }

    extern "C" fn cancel_txn(_raw: *mut bindings::pmu) {}

    /// A read that interrupts its own CPU's use of the lock leaves the count as it last stood.
    ///
    /// # Safety
    ///
    /// Only the core may call this, as `pmu::read`.
    unsafe extern "C" fn read(raw: *mut perf_event) {
        // SAFETY: The core passes an open event, with interrupts off. Nobody reads a trigger.
        unsafe {
            Self::with_event(raw, |state, event, _| {
                event.update(|data| T::read(state, data));
            });
        }
    }

    /// # Safety
    ///
    /// Only the core or the event's creator may call this, as `pmu::start`.
    unsafe extern "C" fn start(raw: *mut perf_event, _flags: c_int) {
        // SAFETY: The caller passes an open event. A trigger is never added, and so never started.
        unsafe { Self::set_stopped(raw, false) };
    }

    /// # Safety
    ///
    /// Only the core or the event's creator may call this, as `pmu::stop`.
    unsafe extern "C" fn stop(raw: *mut perf_event, _flags: c_int) {
        // The core throttles a whole group if its leader samples too often. That is meant to save
        // interrupts, which we do not raise, so the count is better left whole.
        // SAFETY: The caller passes an open event, on whose CPU it runs. Nobody stops a trigger.
        unsafe {
            if (*raw).hw.interrupts == 0 {
                Self::set_stopped(raw, true);
            }
        }
    }

    /// # Safety
    ///
    /// `raw` must be an open event of a `Self` until this returns, and not a trigger.
    unsafe fn set_stopped(raw: *mut perf_event, stopped: bool) {
        // Users in the kernel call from threads too.
        let _irq = local_interrupt_disable();

        // SAFETY: By the safety requirements, and interrupts are off.
        unsafe {
            Self::with_event(raw, |state, event, _| {
                if event.stopped != stopped {
                    event.update(|data| T::read(state, data));
                    event.stopped = stopped;
                }
            });
        }
    }
}

impl<T: Operations> hotplug::Handler for Pmu<T> {
    fn online(&self, cpu: CpuId) {
        self.owner.online(cpu);
    }

    fn offline(&self, cpu: CpuId) {
        self.owner.offline(&self.raw, cpu);
    }
}
