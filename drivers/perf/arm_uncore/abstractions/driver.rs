// SPDX-License-Identifier: GPL-2.0

//! Platform drivers that follow system sleep, cannot be unbound through sysfs, and learn of rivals.

use super::{
    bindings,
    of::Node, //
};
use core::{
    marker::PhantomData,
    ptr, //
};
use kernel::{
    device::{
        BoundInternal,
        Device, //
    },
    driver::{
        DriverLayout,
        RegistrationOps, //
    },
    platform,
    prelude::*,
    types::Opaque, //
};

/// A platform driver that is told of every kind of system sleep, suspend-to-idle included.
pub trait Driver: platform::Driver {
    /// The system is going to sleep. Interrupts are still delivered.
    fn suspend(data: &Self::Data<'_>);

    /// It has woken, or given up going to sleep. Interrupts are delivered again.
    fn resume(data: &Self::Data<'_>);

    /// The driver has been registered, and would have probed `device` if `rival` did not have it.
    fn preceded(device: &Device, rival: &CStr);
}

/// Like [`platform::Adapter`], but for a [`Driver`], which gets no `bind` and `unbind` files.
pub struct Adapter<T>(PhantomData<T>);

impl<T: Driver> Adapter<T> {
    const PM_OPS: &'static bindings::dev_pm_ops = &bindings::dev_pm_ops {
        suspend_late: Some(Self::suspend),
        freeze_late: Some(Self::suspend),
        poweroff_late: Some(Self::suspend),
        resume_early: Some(Self::resume),
        thaw_early: Some(Self::resume),
        restore_early: Some(Self::resume),
        ..pin_init::zeroed()
    };

    /// # Safety
    ///
    /// `device` must be bound to `T` until this returns.
    unsafe fn call(device: *mut bindings::device, callback: fn(&T::Data<'_>)) -> c_int {
        // SAFETY: The device is valid and bound.
        let device = unsafe { Device::<BoundInternal>::from_raw(device) };

        // SAFETY: The probe of `platform::Adapter<T>` stored a `T::Data`, which is there while the
        // device is bound.
        callback(unsafe { device.drvdata_borrow::<T::Data<'_>>() }.get_ref());
        0
    }

    /// # Safety
    ///
    /// Only the PM core may call this.
    unsafe extern "C" fn suspend(device: *mut bindings::device) -> c_int {
        // SAFETY: The device is bound to `T`. No probe runs during a system sleep, and the tasks
        // that could unload the driver or remove the device are frozen.
        unsafe { Self::call(device, T::suspend) }
    }

    /// # Safety
    ///
    /// Only the PM core may call this.
    unsafe extern "C" fn resume(device: *mut bindings::device) -> c_int {
        // SAFETY: As in `suspend`.
        unsafe { Self::call(device, T::resume) }
    }
}

// SAFETY: These are the items of `platform::Adapter<T>`, which does the registering.
unsafe impl<T: Driver> DriverLayout for Adapter<T> {
    type DriverType = bindings::platform_driver;
    type DriverData<'bound> = T::Data<'bound>;
    const DEVICE_DRIVER_OFFSET: usize = platform::Adapter::<T>::DEVICE_DRIVER_OFFSET;
}

// SAFETY: Both calls go to `platform::Adapter<T>`, which gives the same guarantee.
unsafe impl<T: Driver> RegistrationOps for Adapter<T> {
    unsafe fn register(
        driver: &Opaque<Self::DriverType>,
        name: &'static CStr,
        module: &'static ThisModule,
    ) -> Result {
        // SAFETY: The driver is initialised and not yet registered, so nothing else uses it.
        let generic = unsafe { &mut (*driver.get()).driver };
        generic.suppress_bind_attrs = true;
        generic.pm = Self::PM_OPS;

        // SAFETY: Our caller meets the same requirements.
        unsafe { platform::Adapter::<T>::register(driver, name, module) }?;

        if let Some(table) = T::OF_ID_TABLE {
            // SAFETY: A table is static, and ends in an empty entry.
            unsafe { report_rivals(table.as_ptr(), name, T::preceded) };
        }
        Ok(())
    }

    unsafe fn unregister(driver: &Opaque<Self::DriverType>) {
        // SAFETY: Our caller meets the same requirements.
        unsafe { platform::Adapter::<T>::unregister(driver) }
    }
}

/// Calls `report` for each platform device that fits `table`, and has a driver other than `ours`.
///
/// # Safety
///
/// `table` must be a valid array that ends in an empty entry.
unsafe fn report_rivals(
    table: *const bindings::of_device_id,
    ours: &CStr,
    report: fn(&Device, &CStr),
) {
    Node::find(|node| {
        // SAFETY: The table and the node are valid, and the bus is static.
        let raw = unsafe {
            if bindings::of_match_node(table, node.raw()).is_null() {
                return false;
            }
            let (bus, is_its) = (
                &raw const bindings::platform_bus_type,
                bindings::device_match_of_node,
            );
            bindings::bus_find_device(bus, ptr::null_mut(), node.raw().cast(), Some(is_its))
        };

        if !raw.is_null() {
            // SAFETY: The device came with a reference, which we drop last. Its lock keeps its
            // driver, and with that the driver's name.
            unsafe {
                bindings::arm_uncore_device_lock(raw);
                let driver = (*raw).driver;
                let name = (!driver.is_null()).then(|| CStr::from_char_ptr((*driver).name));
                if let Some(rival) = name.filter(|&name| name != ours) {
                    report(Device::from_raw(raw), rival);
                }
                bindings::arm_uncore_device_unlock(raw);
                bindings::put_device(raw);
            }
        }
        false
    });
}
