// SPDX-License-Identifier: GPL-2.0

//! Deadlines that cost one load to check. A read of the clock can be an uncached access.

use super::bindings;
use kernel::time::{
    msecs_to_jiffies,
    Jiffies,
    Msecs, //
};

/// A point in time, in jiffies.
#[derive(Clone, Copy)]
pub struct Deadline(Jiffies);

impl Deadline {
    /// Returns the time `delay` from now.
    pub fn after(delay: Msecs) -> Self {
        Self(now().wrapping_add(msecs_to_jiffies(delay)))
    }

    /// Returns whether that time has come.
    #[inline]
    pub fn has_passed(self) -> bool {
        now().wrapping_sub(self.0) as isize >= 0
    }
}

#[inline]
fn now() -> Jiffies {
    // SAFETY: `jiffies` is always valid, and a volatile read is how the kernel reads it.
    unsafe { (&raw const bindings::jiffies).read_volatile() }
}
