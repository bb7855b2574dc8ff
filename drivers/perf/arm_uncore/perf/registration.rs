// SPDX-License-Identifier: GPL-2.0

//! Registers a PMU with the core.

use super::{
    batch::Batch,
    opening::Open,
    owner::Owner,
    Name,
    Operations, //
};
use crate::sys::{
    bindings,
    cpu,
    hotplug,
    mutex::new_shared_mutex,
    raw_lock::RawLock,
    sysfs, //
};
use core::{
    cell::UnsafeCell,
    mem,
    ptr, //
};
use kernel::{
    container_of,
    cpu::CpuId,
    device::Device,
    error::to_result,
    prelude::*,
    sync::{
        aref::ARef,
        atomic::{
            atomic_load,
            Acquire,
            AtomicFlag,
            Release, //
        },
        Arc,
        Mutex, //
    },
    time::{
        delay::fsleep,
        Delta, //
    },
    types::Opaque, //
};

/// A `struct pmu`, and all that its callbacks use.
#[pin_data]
pub(super) struct Pmu<T: Operations> {
    #[pin]
    raw: Opaque<bindings::pmu>,
    registered: AtomicFlag,
    pub(super) owner: Owner,
    pub(super) state: Arc<RawLock<T::State>>,
    /// Used by the owner CPU alone.
    pub(super) batch: UnsafeCell<Batch<T>>,
    #[pin]
    pub(super) open: Mutex<Open<T>>,
    #[pin]
    pub(super) driver: T,
}

// SAFETY: A `struct pmu` belongs to no thread, and what the driver keeps in a batch is `Send`.
unsafe impl<T: Operations> Send for Pmu<T> {}

// SAFETY: The core synchronises `raw`, one CPU at a time uses `batch`, and the rest is `Sync`.
unsafe impl<T: Operations> Sync for Pmu<T> {}

impl<T: Operations> Pmu<T> {
    /// # Safety
    ///
    /// `raw` must be the field of a `Self` that lives during `'a`.
    #[inline]
    pub(super) unsafe fn from_raw<'a>(raw: *mut bindings::pmu) -> &'a Self {
        // SAFETY: By the safety requirements.
        unsafe { &*container_of!(Opaque::cast_from(raw), Self, raw) }
    }

    #[inline]
    pub(super) fn as_raw(&self) -> *mut bindings::pmu {
        self.raw.get()
    }

    fn set_callbacks(pmu: &mut bindings::pmu) {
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

    pub(super) fn is_registered(&self) -> bool {
        self.registered.load(Acquire)
    }

    /// Returns whether any event is in a context of this PMU, which must be registered.
    fn is_in_use(&self) -> bool {
        // An event that is being moved is in no context.
        let _hotplug = hotplug::block();

        cpu::all().any(|cpu| {
            // SAFETY: A registered PMU has a context for each possible CPU.
            let context = unsafe { bindings::arm_uncore_pmu_context(self.as_raw(), cpu.into()) };
            // SAFETY: The count is an `atomic_t`, which is an `i32` that is changed atomically.
            let references =
                unsafe { atomic_load::<i32, _>((&raw mut (*context).refcount).cast(), Acquire) };

            // One is the PMU's own.
            references > 1
        })
    }
}

/// How a PMU appears to the system.
pub struct Setup<'a> {
    /// Its name in `/sys/bus/event_source/devices`.
    pub name: Name,
    /// Its parent in sysfs.
    pub parent: &'a Device,
    /// The module that open events keep loaded.
    pub module: &'static ThisModule,
    /// Its files, to which `cpumask` is added.
    pub files: sysfs::Files,
    /// The first owner CPU. With `None`, or if it is offline, that is the lowest online CPU.
    pub owner: Option<CpuId>,
}

/// # Invariants
///
/// `pmu` is registered, with `_name`, `parent` and `_groups`.
struct Registered<T: Operations> {
    pmu: Arc<Pmu<T>>,
    _name: Name,
    parent: ARef<Device>,
    _groups: sysfs::Groups,
}

impl<T: Operations> Drop for Registered<T> {
    fn drop(&mut self) {
        // SAFETY: By the type invariant it is registered. This fails only for a PMU with
        // `event_unmapped`. It destroys the events and removes the files before it returns.
        unsafe { bindings::perf_pmu_unregister(self.pmu.as_raw()) };
    }
}

/// A PMU, registered for as long as this exists.
pub struct Registration<T: Operations> {
    // Dropped first: hotplug must not move events while the core takes them away.
    _hotplug: Pin<KBox<hotplug::Registration<Pmu<T>>>>,
    registered: Registered<T>,
}

impl<T: Operations> Drop for Registration<T> {
    /// A software event that was grouped with one of ours goes on using the PMU after that one is
    /// closed. It does not keep our module loaded, and the core does not revoke it. So wait for it.
    fn drop(&mut self) {
        let pmu = &self.registered.pmu;
        let busy = || {
            let open = pmu.open.lock().close();
            open || pmu.is_in_use()
        };

        if busy() {
            dev_info!(
                self.registered.parent,
                "waiting for the last events to be closed\n"
            );
        }
        while busy() {
            fsleep(Delta::from_millis(20));
        }
    }
}

impl<T: Operations> Registration<T> {
    /// Registers a PMU that `driver` runs, starting from an empty `schedule`.
    ///
    /// The driver may share `state` with its timers and interrupt handlers.
    pub fn new(
        setup: Setup<'_>,
        driver: impl PinInit<T, Error>,
        state: Arc<RawLock<T::State>>,
        schedule: T::Schedule,
    ) -> Result<Self> {
        // SAFETY: A `struct pmu` is integers, pointers and unused locks, so zeroes are valid.
        let mut raw: bindings::pmu = unsafe { mem::zeroed() };
        raw.module = setup.module.as_ptr();
        raw.parent = ptr::from_ref(setup.parent).cast_mut().cast();
        raw.task_ctx_nr = bindings::perf_event_task_context_perf_invalid_context;
        // Not `PERF_PMU_CAP_NO_INTERRUPT`: the core would never unthrottle a software leader.
        raw.capabilities = bindings::PERF_PMU_CAP_NO_EXCLUDE as c_int;
        Pmu::<T>::set_callbacks(&mut raw);

        let pmu = Arc::pin_init(
            try_pin_init!(Pmu {
                raw <- Opaque::new(raw),
                registered: AtomicFlag::new(false),
                owner: Owner::new(setup.owner),
                state,
                batch: UnsafeCell::new(Batch::new(schedule)),
                open <- new_shared_mutex!(Open::new(), c"uncore_events"),
                driver <- driver,
            }),
            GFP_KERNEL,
        )?;

        let (mut files, shown) = (setup.files, pmu.clone());
        files.add(None, fmt!("cpumask"), move |out| match shown.owner.cpu() {
            Some(cpu) => write!(out, "{}", cpu.as_u32()),
            None => Ok(()),
        })?;
        let groups = sysfs::Groups::new(files)?;

        // This picks the owner.
        let hotplug = hotplug::Registration::new(c"perf/uncore:online", pmu.clone());
        let hotplug = KBox::pin_init(hotplug, GFP_KERNEL)?;

        // Hotplug callbacks must see `registered` change together with the fact.
        let blocked = hotplug::block();
        // SAFETY: The core does not know of the PMU yet, so nothing else uses the field.
        unsafe { (*pmu.as_raw()).attr_groups = groups.as_raw() };
        // SAFETY: `Registered` keeps the PMU, its name, its parent and its files until it has
        // unregistered it.
        let result =
            unsafe { bindings::perf_pmu_register(pmu.as_raw(), setup.name.as_char_ptr(), -1) };
        pmu.registered.store(result == 0, Release);
        drop(blocked);
        to_result(result)?;

        Ok(Self {
            _hotplug: hotplug,
            // INVARIANT: It was just registered.
            registered: Registered {
                pmu,
                _name: setup.name,
                parent: setup.parent.into(),
                _groups: groups,
            },
        })
    }
}
