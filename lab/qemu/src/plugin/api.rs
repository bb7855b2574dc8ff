// SPDX-License-Identifier: GPL-2.0

//! The part of `qemu-plugin.h` that the lab uses.

use std::ffi::{c_int, c_uint, c_void};

pub(super) const VERSION: c_int = 4;

/// A callback that needs none of the CPU's registers.
pub(super) const NO_REGISTERS: c_int = 0;
pub(super) const LOADS_AND_STORES: c_int = 3;

/// QEMU's own types, which a plugin only passes back.
pub(super) type Block = *mut c_void;
pub(super) type Instruction = *mut c_void;
pub(super) type Target = *mut c_void;
pub(super) type MemoryInfo = u32;

extern "C" {
    pub(super) fn qemu_plugin_reset(id: u64, done: unsafe extern "C" fn(u64));
    pub(super) fn qemu_plugin_register_vcpu_tb_trans_cb(
        id: u64,
        translated: unsafe extern "C" fn(u64, Block),
    );
    pub(super) fn qemu_plugin_register_vcpu_insn_exec_cb(
        instruction: Instruction,
        executed: unsafe extern "C" fn(c_uint, *mut c_void),
        flags: c_int,
        data: *mut c_void,
    );
    pub(super) fn qemu_plugin_register_vcpu_mem_cb(
        instruction: Instruction,
        accessed: unsafe extern "C" fn(c_uint, MemoryInfo, u64, *mut c_void),
        flags: c_int,
        kinds: c_int,
        data: *mut c_void,
    );

    pub(super) fn qemu_plugin_tb_n_insns(block: Block) -> usize;
    pub(super) fn qemu_plugin_tb_get_insn(block: Block, index: usize) -> Instruction;
    pub(super) fn qemu_plugin_insn_vaddr(instruction: Instruction) -> u64;

    pub(super) fn qemu_plugin_mem_is_store(info: MemoryInfo) -> bool;
    pub(super) fn qemu_plugin_mem_size_shift(info: MemoryInfo) -> c_uint;
    pub(super) fn qemu_plugin_get_hwaddr(info: MemoryInfo, address: u64) -> Target;
    pub(super) fn qemu_plugin_hwaddr_is_io(target: Target) -> bool;
    pub(super) fn qemu_plugin_hwaddr_phys_addr(target: Target) -> u64;
}
