// SPDX-License-Identifier: GPL-2.0

//! Platform drivers that cannot be unbound through sysfs.

use super::bindings;
use core::marker::PhantomData;
use kernel::{
    driver::{
        DriverLayout,
        RegistrationOps, //
    },
    platform,
    prelude::*,
    types::Opaque, //
};

/// Like [`platform::Adapter`], but the driver gets no `bind` and `unbind` files.
pub struct WithoutUnbind<T>(PhantomData<T>);

// SAFETY: These are the items of `platform::Adapter<T>`, which does the registering.
unsafe impl<T: platform::Driver> DriverLayout for WithoutUnbind<T> {
    type DriverType = bindings::platform_driver;
    type DriverData<'bound> = T::Data<'bound>;
    const DEVICE_DRIVER_OFFSET: usize = platform::Adapter::<T>::DEVICE_DRIVER_OFFSET;
}

// SAFETY: Both calls go to `platform::Adapter<T>`, which gives the same guarantee.
unsafe impl<T: platform::Driver> RegistrationOps for WithoutUnbind<T> {
    unsafe fn register(
        driver: &Opaque<Self::DriverType>,
        name: &'static CStr,
        module: &'static ThisModule,
    ) -> Result {
        // SAFETY: The driver is initialised and not yet registered, so nothing else uses it.
        unsafe { (*driver.get()).driver.suppress_bind_attrs = true };

        // SAFETY: Our caller meets the same requirements.
        unsafe { platform::Adapter::<T>::register(driver, name, module) }
    }

    unsafe fn unregister(driver: &Opaque<Self::DriverType>) {
        // SAFETY: Our caller meets the same requirements.
        unsafe { platform::Adapter::<T>::unregister(driver) }
    }
}
