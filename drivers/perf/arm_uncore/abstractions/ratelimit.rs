// SPDX-License-Identifier: GPL-2.0

//! A limit on messages that can recur without end.

use super::bindings;

/// Returns whether another such message may be printed now. All callers share one allowance.
pub fn allows() -> bool {
    // SAFETY: The helper passes a static, initialised state, which has its own lock.
    unsafe { bindings::arm_uncore_ratelimit() }
}
