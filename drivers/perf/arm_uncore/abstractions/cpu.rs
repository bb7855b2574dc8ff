// SPDX-License-Identifier: GPL-2.0

//! Facts about CPUs, and calls on another.

use super::bindings;
use kernel::{
    cpu::CpuId,
    cpumask::Cpumask,
    error::to_result,
    fmt,
    prelude::*,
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

/// Calls `f` on `cpu`, with interrupts off there, and waits for it.
///
/// Fails if `cpu` is offline, or if the caller is no thread with interrupts on: `cpu` might then be
/// waiting for it.
pub fn run_on<F: FnMut() + Send>(cpu: CpuId, mut f: F) -> Result {
    /// # Safety
    ///
    /// `f` must point to an `F` that nothing else uses until this returns.
    unsafe extern "C" fn call<F: FnMut()>(f: *mut c_void) {
        // SAFETY: By the safety requirements.
        unsafe { (*f.cast::<F>())() }
    }

    // SAFETY: The helper only looks at this CPU's state.
    if !unsafe { bindings::arm_uncore_may_wait_for_ipi() } {
        return Err(EDEADLK);
    }

    let f = (&raw mut f).cast();
    // SAFETY: `f` is what `call` expects, may be used on another CPU, and outlives the wait.
    to_result(unsafe { bindings::smp_call_function_single(cpu.into(), Some(call::<F>), f, true) })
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
