// SPDX-License-Identifier: GPL-2.0

//! Registers a PMU with the core.

use super::{
    operations::Operations,
    owner::{
        Owner,
        Session, //
    },
    pmu::Pmu, //
};
use crate::abstractions::{
    bindings,
    hotplug,
    raw_lock::RawLock,
    sysfs, //
};
use core::{
    mem,
    ptr, //
};
use kernel::{
    cpu::CpuId,
    device::Device,
    error::to_result,
    prelude::*,
    str::CString,
    sync::Arc, //
};

/// Returns whether the system, of which `device` is part, has a PMU called `name`.
///
/// The core notices a clash only late, and with a stack dump.
pub fn name_is_taken(device: &Device, name: &CStr) -> bool {
    let raw = ptr::from_ref(device).cast::<bindings::device>();

    // SAFETY: `Device` is a transparent wrapper of a valid `device`. Its set, which has every
    // device and so every PMU, is never freed. We drop the reference that comes with the result.
    unsafe {
        let found = bindings::kset_find_obj((*raw).kobj.kset, name.as_char_ptr());
        bindings::kobject_put(found);
        !found.is_null()
    }
}

/// How a PMU appears to the system.
pub struct Setup<'a> {
    /// Its name in `/sys/bus/event_source/devices`.
    pub name: CString,
    /// Its parent in sysfs.
    pub parent: &'a Device,
    /// The module that open events keep loaded.
    pub module: &'static ThisModule,
    /// Its files, to which `cpumask` is added.
    pub files: sysfs::Files,
    /// The first owner CPU. With `None`, or if it is offline, that is the lowest online CPU.
    pub owner: Option<CpuId>,
    /// What runs while it has events.
    pub session: KBox<dyn Session>,
}

/// A PMU, registered for as long as this exists.
///
/// Dropping it waits until every event is closed. Until then the module cannot be unloaded.
///
/// # Invariants
///
/// `pmu` is registered, with `_name` and `_groups`. Its owner keeps its parent.
pub struct Registration<T: Operations> {
    pmu: Arc<Pmu<T>>,
    hotplug: Option<Pin<KBox<hotplug::Registration>>>,
    _name: CString,
    _groups: sysfs::Groups,
}

impl<T: Operations> Drop for Registration<T> {
    fn drop(&mut self) {
        self.pmu.owner.refuse_more();
        // SAFETY: By the type invariant it is registered.
        unsafe { self.pmu.raw.wait_until_unused() };

        // The last events still had to follow their owner.
        self.hotplug = None;
        // SAFETY: It is registered, unused, and takes no new event. Unregistering fails only for a
        // PMU with `event_unmapped`, and removes the files.
        unsafe { bindings::perf_pmu_unregister(self.pmu.raw.get()) };
    }
}

impl<T: Operations> Registration<T> {
    /// Registers a PMU that `driver` runs. The driver may share `state` with its timers and
    /// interrupt handlers.
    pub fn new(setup: Setup<'_>, driver: Arc<T>, state: Arc<RawLock<T::State>>) -> Result<Self> {
        let owner = Owner::new(setup.parent, setup.owner, setup.session)?;
        let owner = Arc::new(owner, GFP_KERNEL)?;

        let (mut files, shown) = (setup.files, owner.clone());
        files.add(None, fmt!("cpumask"), move |out| match shown.cpu() {
            Some(cpu) => write!(out, "{}", cpu.as_u32()),
            None => Ok(()),
        })?;
        let groups = sysfs::Groups::new(files)?;

        // SAFETY: A `struct pmu` is integers, pointers and unused locks, so zeroes are valid.
        let mut raw: bindings::pmu = unsafe { mem::zeroed() };
        raw.module = setup.module.as_ptr();
        raw.parent = ptr::from_ref(setup.parent).cast_mut().cast();
        raw.attr_groups = groups.as_raw();
        raw.task_ctx_nr = bindings::perf_event_task_context_perf_invalid_context;
        raw.capabilities = bindings::PERF_PMU_CAP_NO_EXCLUDE as c_int;
        let pmu = Arc::pin_init(Pmu::new(raw, owner, driver, state), GFP_KERNEL)?;

        // This picks the owner.
        let hotplug = hotplug::Registration::new(c"perf/uncore:online", pmu.clone());
        let hotplug = KBox::pin_init(hotplug, GFP_KERNEL)?;

        // SAFETY: The result keeps the PMU, its name, its parent and its files until it has
        // unregistered it.
        to_result(unsafe {
            bindings::perf_pmu_register(pmu.raw.get(), setup.name.as_char_ptr(), -1)
        })?;

        // INVARIANT: It was just registered.
        Ok(Self {
            pmu,
            hotplug: Some(hotplug),
            _name: setup.name,
            _groups: groups,
        })
    }
}
