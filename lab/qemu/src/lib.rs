// SPDX-License-Identifier: GPL-2.0

//! The models as a library that QEMU loads twice: for its `uncore-lab` device, and as a plugin.
//!
//! QEMU makes every call to the device with its big lock held, so no two overlap.

mod device;
mod feed;
mod host;
mod plugin;
mod slot;
#[cfg(test)]
mod tests;
mod wire;

use device::Device;
use host::Host;
use std::ffi::{c_char, c_uint, CStr};

/// Makes the device that `spec` describes, or gives NULL if it is malformed.
///
/// # Safety
///
/// `spec` is a C string.
#[no_mangle]
unsafe extern "C" fn lab_create(host: &Host, spec: *const c_char) -> Option<Box<Device>> {
    // SAFETY: The caller passes a C string.
    let spec = unsafe { CStr::from_ptr(spec) };
    Device::new(*host, spec.to_str().ok()?).map(Box::new)
}

#[no_mangle]
extern "C" fn lab_read(device: &mut Device, address: u64, size: c_uint) -> u64 {
    device.read(address, size).into()
}

#[no_mangle]
extern "C" fn lab_write(device: &mut Device, address: u64, value: u64, size: c_uint) {
    device.write(address, size, value as u32);
}

#[no_mangle]
extern "C" fn lab_wake(device: &mut Device) {
    device.wake();
}
