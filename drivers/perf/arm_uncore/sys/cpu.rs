// SPDX-License-Identifier: GPL-2.0

//! Facts about CPUs.

use super::bindings;
use kernel::{
    cpu::CpuId,
    cpumask::Cpumask,
    fmt,
    str::BStr, //
};

/// Returns every CPU that the kernel can have.
pub fn all() -> impl Iterator<Item = CpuId> {
    (0..kernel::cpu::nr_cpu_ids())
        // SAFETY: `cpu` is a valid CPU number.
        .filter(|&cpu| unsafe { bindings::arm_uncore_cpu_possible(cpu) })
        .filter_map(CpuId::from_u32)
}

/// Returns an online CPU other than `cpu`.
pub fn any_online_but(cpu: CpuId) -> Option<CpuId> {
    // SAFETY: The helper only reads `cpu_online_mask`, and `cpu` is a valid CPU number.
    CpuId::from_u32(unsafe { bindings::arm_uncore_any_online_cpu_but(cpu.into()) })
}

/// Returns the implementer and part fields of this CPU's main ID register, in place.
#[cfg(CONFIG_ARM)]
pub fn part() -> u32 {
    // SAFETY: The helper only reads an ID register.
    unsafe { bindings::arm_uncore_read_cpuid_part() }
}

/// Displays a set of CPUs as a list, such as `0-3,6`.
pub struct List<'a>(pub &'a Cpumask);

impl fmt::Display for List<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = [0; 128];
        // SAFETY: `text` is writable for the size given, and the reference keeps the mask valid.
        let length = unsafe {
            bindings::arm_uncore_cpumask_print_list(text.as_mut_ptr(), text.len(), self.0.as_raw())
        };

        BStr::from_bytes(text.get(..length as usize).ok_or(fmt::Error)?).fmt(f)
    }
}
