// SPDX-License-Identifier: GPL-2.0

//! The owner CPU, the events that are open for it, and the move to another when it goes offline.

use super::{
    copies::{
        Origin,
        Origins, //
    },
    workarounds::{
        self,
        RawPmu, //
    }, //
};
use crate::abstractions::{
    bindings::perf_event,
    cpu,
    ratelimit, //
};
use core::ptr;
use kernel::{
    cpu::CpuId,
    device::Device,
    new_mutex,
    prelude::*,
    sync::{
        aref::ARef,
        Mutex, //
    }, //
};

/// What a driver runs while any event is open. Each method may sleep.
pub trait Session: Send {
    /// Prepares for the first event.
    fn begin(&mut self, owner: CpuId) -> Result;

    /// Follows the last event.
    fn end(&mut self);

    /// Moves to a new owner CPU, whether or not any event is open.
    fn relocate(&mut self, owner: CpuId);
}

/// # Invariants
///
/// Each of `events` has the address of a valid event.
struct Inner {
    /// It cannot go offline unseen while the mutex is held, since [`Owner::offline`] needs that.
    cpu: Option<CpuId>,
    /// The CPU to start on, if it turns out to be online.
    preferred: Option<CpuId>,
    /// Whether the PMU is on its way out.
    closed: bool,
    events: Origins,
    session: KBox<dyn Session>,
}

/// Says which CPU runs a PMU's events. Its mutex nests inside the hotplug lock and perf's mutexes.
pub(super) struct Owner {
    inner: Pin<KBox<Mutex<Inner>>>,
    device: ARef<Device>,
}

impl Owner {
    pub(super) fn new(
        device: &Device,
        preferred: Option<CpuId>,
        session: KBox<dyn Session>,
    ) -> Result<Self> {
        // INVARIANT: There is no event.
        let inner = Inner {
            cpu: None,
            preferred,
            closed: false,
            events: Origins::new(),
            session,
        };

        Ok(Self {
            inner: KBox::pin_init(new_mutex!(inner, "uncore_events"), GFP_KERNEL)?,
            device: device.into(),
        })
    }

    pub(super) fn cpu(&self) -> Option<CpuId> {
        self.inner.lock().cpu
    }

    /// Refuses new events from now on.
    pub(super) fn refuse_more(&self) {
        self.inner.lock().closed = true;
    }

    /// Sends a new event to the owner. The first one begins the session.
    ///
    /// # Safety
    ///
    /// `event` must be the argument of the current call of `event_init` of `pmu`, and `origin` must
    /// have its address. On success it must be given to [`Self::close`] before it is freed.
    pub(super) unsafe fn open(
        &self,
        pmu: &RawPmu,
        event: *mut perf_event,
        origin: Origin,
    ) -> Result {
        let mut inner = self.inner.lock();
        let owner = inner.cpu.filter(|_| !inner.closed).ok_or(ENODEV)?;
        let is_first = inner.events.is_empty();
        inner.preferred = None;

        // INVARIANT: By the safety requirements.
        if !inner.events.admit(origin, owner.into())? {
            if ratelimit::allows() {
                // perf tells its user to search the log for its name.
                dev_warn!(
                    self.device,
                    "perf event is already counted for another CPU; use -a, not a list of CPUs\n"
                );
            }
            return Err(EINVAL);
        }

        if is_first {
            let begun = inner.session.begin(owner);
            begun.inspect_err(|_| inner.events.remove(&origin))?;
            // SAFETY: The core has found the PMU, and holds its module for the event.
            unsafe { pmu.retain() };
        }

        // SAFETY: The event is valid, and others reach it only under the mutex.
        unsafe { (*event).cpu = owner.into() };
        Ok(())
    }

    pub(super) fn close(&self, pmu: &RawPmu, origin: &Origin) {
        let mut inner = self.inner.lock();

        inner.events.remove(origin);
        if inner.events.is_empty() {
            inner.session.end();
            pmu.release();
        }
    }

    /// Only the first pass over the online CPUs, before any event, changes the owner.
    pub(super) fn online(&self, cpu: CpuId) {
        let mut inner = self.inner.lock();

        if inner.preferred.take_if(|first| *first == cpu).is_some() || inner.cpu.is_none() {
            inner.cpu = Some(cpu);
        }
    }

    pub(super) fn offline(&self, pmu: &RawPmu, cpu: CpuId) {
        let mut inner = self.inner.lock();
        let Some(heir) = cpu::any_online_but(cpu).filter(|_| inner.cpu == Some(cpu)) else {
            return;
        };

        inner.cpu = Some(heir);
        inner.session.relocate(heir);
        drop(inner);

        pmu.migrate(cpu, heir, &|| {
            self.inner.lock().events.iter().any(|origin| {
                let event = ptr::with_exposed_provenance_mut(origin.event);
                // SAFETY: By the invariant of `Inner` the event is valid.
                unsafe { workarounds::is_on_the_way(event, cpu) }
            })
        });
    }
}
