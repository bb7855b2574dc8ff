// SPDX-License-Identifier: GPL-2.0

//! Walks the core's lists of events.

use crate::sys::bindings::{
    list_head,
    perf_event,
    perf_event_pmu_context, //
};
use core::{
    iter,
    mem::offset_of, //
};

/// Returns the events on the list `head`, which links them by the field at `offset`.
///
/// # Safety
///
/// While the result is in use, the list must not change, or else be an RCU list that the caller
/// may read.
#[inline]
unsafe fn list(head: *mut list_head, offset: usize) -> impl Iterator<Item = *mut perf_event> {
    let next = move |link: &*mut list_head| {
        // SAFETY: `link` is the head or an entry, and neither goes away.
        let next = unsafe { (&raw const (**link).next).read_volatile() };
        (next != head).then_some(next)
    };

    iter::successors(next(&head), next).map(move |link| link.wrapping_byte_sub(offset).cast())
}

/// Returns `leader` and its siblings.
///
/// # Safety
///
/// `leader` must lead its group. The lock or the mutex of its context must be held while the result
/// is in use.
#[inline]
pub(super) unsafe fn group(leader: *mut perf_event) -> impl Iterator<Item = *mut perf_event> {
    // SAFETY: `leader` is valid.
    let head = unsafe { &raw mut (*leader).sibling_list };

    // SAFETY: A change to a group takes both the lock and the mutex.
    iter::once(leader).chain(unsafe { list(head, offset_of!(perf_event, sibling_list)) })
}

/// Returns the events of a PMU on this CPU, with the software events that are grouped with them.
///
/// # Safety
///
/// `context` must be a PMU's context for this CPU, and interrupts must be off while the result is
/// in use.
pub(super) unsafe fn on_this_cpu(
    context: *mut perf_event_pmu_context,
) -> impl Iterator<Item = *mut perf_event> {
    // SAFETY: `context` is valid. The field is null, or this CPU's static context.
    let cpu_context = unsafe { (&raw const (*context).ctx).read_volatile() };

    (!cpu_context.is_null())
        .then(|| {
            // SAFETY: `cpu_context` is static.
            let head = unsafe { &raw mut (*cpu_context).event_list };
            // SAFETY: This is an RCU list, whose events are freed after a grace period, and
            // interrupts are off.
            unsafe { list(head, offset_of!(perf_event, event_entry)) }
        })
        .into_iter()
        .flatten()
        // SAFETY: The event is on the list, so it is valid.
        .filter(move |&event| unsafe { (*event).pmu_ctx } == context)
}
