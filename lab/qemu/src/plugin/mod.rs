// SPDX-License-Identifier: GPL-2.0

//! The TCG plugin, which shows every load, store and instruction fetch to the simulated caches.
//!
//! It adds nothing to the guest's code until the guest starts the caches.

mod api;
mod follower;

pub(crate) use follower::counts;

use crate::host::RunningCpu;
use api::*;
use follower::show;
use models::caches::{Access, Caches};
use std::{
    ffi::{c_char, c_int, c_uint, c_void},
    ptr,
    sync::OnceLock,
};

/// The shortest line of any cache.
const FETCH_BYTES: u64 = 32;

static ID: OnceLock<u64> = OnceLock::new();

/// Shows the guest's accesses to `caches` from now on. The CPUs' thread calls this.
pub(crate) fn follow(caches: Caches, cpu: RunningCpu) {
    if follower::start(caches, cpu) {
        translate_again();
    }
}

/// Lets the guest run at full speed again. The CPUs' thread calls this.
pub(crate) fn rest() {
    follower::stop();
    translate_again();
}

/// Has QEMU forget the plugin's callbacks, and all the code that it has translated.
fn translate_again() {
    let id = *ID.get().expect("QEMU was given the library as a plugin");
    // SAFETY: The ID is this plugin's, and `forgotten` is given the same.
    unsafe { qemu_plugin_reset(id, forgotten) }
}

#[export_name = "qemu_plugin_version"]
static PLUGIN_VERSION: c_int = VERSION;

#[no_mangle]
extern "C" fn qemu_plugin_install(
    id: u64,
    _info: *const c_void,
    _argc: c_int,
    _argv: *const *const c_char,
) -> c_int {
    ID.set(id).is_err().into()
}

/// # Safety
///
/// `id` is this plugin's.
unsafe extern "C" fn forgotten(id: u64) {
    if follower::running_cpu().is_some() {
        // SAFETY: The caller vouches for `id`, and `translated` is for this very event.
        unsafe { qemu_plugin_register_vcpu_tb_trans_cb(id, translated) }
    }
}

/// # Safety
///
/// An emulated CPU calls this as it translates `block`.
unsafe extern "C" fn translated(_id: u64, block: Block) {
    let Some(cpu) = follower::running_cpu() else {
        return;
    };
    let mut last_line = None;
    // SAFETY: `block` and its instructions are valid throughout this callback, which a CPU makes.
    // Each callback is registered for the event that it expects.
    unsafe {
        for index in 0..qemu_plugin_tb_n_insns(block) {
            let instruction = qemu_plugin_tb_get_insn(block, index);
            let (kinds, none) = (LOADS_AND_STORES, ptr::null_mut());
            qemu_plugin_register_vcpu_mem_cb(instruction, accessed, NO_REGISTERS, kinds, none);

            let line = qemu_plugin_insn_vaddr(instruction) & !(FETCH_BYTES - 1);
            if last_line.replace(line) == Some(line) {
                continue;
            }
            // QEMU uses a translation only for the physical page that it was made from.
            let address = (cpu.physical_address)(line);
            if address != u64::MAX {
                let data = ptr::without_provenance_mut(address as usize);
                qemu_plugin_register_vcpu_insn_exec_cb(instruction, fetched, NO_REGISTERS, data);
            }
        }
    }
}

/// # Safety
///
/// An emulated CPU calls this.
unsafe extern "C" fn fetched(_: c_uint, address: *mut c_void) {
    // SAFETY: The caller is a CPU.
    unsafe { show(Access::Fetch, address.addr() as u64, 1) }
}

/// # Safety
///
/// An emulated CPU calls this right after the access that `info` and `address` describe.
unsafe extern "C" fn accessed(_: c_uint, info: MemoryInfo, address: u64, _: *mut c_void) {
    // SAFETY: The caller is a CPU, and its access is the latest. `target` is used only if it is not
    // null, and lasts until this callback returns.
    unsafe {
        let target = qemu_plugin_get_hwaddr(info, address);
        if target.is_null() || qemu_plugin_hwaddr_is_io(target) {
            return;
        }
        let access = match qemu_plugin_mem_is_store(info) {
            true => Access::Store,
            false => Access::Load,
        };
        let bytes = 1 << qemu_plugin_mem_size_shift(info);
        show(access, qemu_plugin_hwaddr_phys_addr(target), bytes);
    }
}
