// SPDX-License-Identifier: GPL-2.0

//! What QEMU's glue does for the device.

use std::ffi::{c_int, c_uint, c_void};

/// The glue's `struct lab_host`.
///
/// # Invariants
///
/// Each function may be called with `opaque`, from within any call that QEMU makes to the device.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct Host {
    opaque: *mut c_void,
    now_ns: unsafe extern "C" fn(*mut c_void) -> i64,
    map: unsafe extern "C" fn(*mut c_void, u64, u64),
    set_spi: unsafe extern "C" fn(*mut c_void, u32, bool),
    wake_at: unsafe extern "C" fn(*mut c_void, i64),
    exit: unsafe extern "C" fn(*mut c_void, c_int),
    instructions: unsafe extern "C" fn(*mut c_void) -> i64,
    freeze: unsafe extern "C" fn(*mut c_void, i64),
    cpu_time_ns: unsafe extern "C" fn(*mut c_void) -> i64,
    pub(crate) cpu: RunningCpu,
}

/// The glue's `struct lab_cpu`. Only a callback that an emulated CPU makes may call these.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct RunningCpu {
    /// Its number. The one that QEMU passes to a plugin's callback may be another CPU's.
    pub(crate) index: unsafe extern "C" fn() -> c_uint,
    /// Translates a virtual address, or gives `u64::MAX`.
    pub(crate) physical_address: unsafe extern "C" fn(u64) -> u64,
    /// Lets the next CPU run, once this one is through its block of instructions.
    pub(crate) end_turn: unsafe extern "C" fn(),
}

impl Host {
    /// Virtual time, in nanoseconds.
    pub(crate) fn now(&self) -> u64 {
        // SAFETY: By the type's invariant.
        unsafe { (self.now_ns)(self.opaque) as u64 }
    }

    /// The CPU time of the calling thread, in nanoseconds.
    pub(crate) fn cpu_time(&self) -> u64 {
        // SAFETY: By the type's invariant.
        unsafe { (self.cpu_time_ns)(self.opaque) as u64 }
    }

    /// The instructions run so far, under `-icount`.
    pub(crate) fn instructions(&self) -> u64 {
        // SAFETY: By the type's invariant.
        unsafe { (self.instructions)(self.opaque) as u64 }
    }

    /// Lets time pass in which no CPU runs, under `-icount`.
    pub(crate) fn freeze(&self, ms: u32) {
        // SAFETY: By the type's invariant.
        unsafe { (self.freeze)(self.opaque, i64::from(ms) * 1_000_000) }
    }

    /// Lays a region of the device over the board's memory map.
    pub(crate) fn map(&self, base: u64, size: u64) {
        // SAFETY: By the type's invariant.
        unsafe { (self.map)(self.opaque, base, size) }
    }

    pub(crate) fn set_spi(&self, spi: u32, level: bool) {
        // SAFETY: By the type's invariant.
        unsafe { (self.set_spi)(self.opaque, spi, level) }
    }

    /// Sets or cancels the device's one alarm.
    pub(crate) fn wake_at(&self, ns: Option<u64>) {
        let ns = ns.and_then(|ns| ns.try_into().ok()).unwrap_or(-1);
        // SAFETY: By the type's invariant.
        unsafe { (self.wake_at)(self.opaque, ns) }
    }

    pub(crate) fn exit(&self, status: c_int) {
        // SAFETY: By the type's invariant.
        unsafe { (self.exit)(self.opaque, status) }
    }
}
