// SPDX-License-Identifier: GPL-2.0

//! Keeps the names of PMUs distinct. The core notices a clash only late, and with a stack dump.

use kernel::{
    prelude::*,
    str::CString, //
};

kernel::sync::global_lock! {
    // SAFETY: `Library` initialises it, before any driver can probe.
    unsafe(uninit) static TAKEN: Mutex<KVec<&'static str>> = KVec::new();
}

/// The library's module. The list of names is all that it has to set up.
pub(crate) struct Library;

impl kernel::Module for Library {
    fn init(_module: &'static ThisModule) -> Result<Self> {
        // SAFETY: A module is initialised once, and before the modules that are linked after it.
        unsafe { TAKEN.init() };
        Ok(Self)
    }
}

/// A name that no other [`Name`] has.
pub struct Name {
    name: &'static str,
    text: CString,
}

impl Name {
    /// Takes `name`, or fails with `EEXIST`.
    pub fn reserve(name: &'static str) -> Result<Self> {
        let text = CString::try_from_fmt(fmt!("{name}"))?;
        let mut taken = TAKEN.lock();

        if taken.contains(&name) {
            return Err(EEXIST);
        }
        taken.push(name, GFP_KERNEL)?;
        Ok(Self { name, text })
    }

    pub(super) fn as_char_ptr(&self) -> *const c_char {
        self.text.as_char_ptr()
    }
}

impl Drop for Name {
    fn drop(&mut self) {
        let mut taken = TAKEN.lock();

        taken.retain(|name| *name != self.name);
        if taken.is_empty() {
            // A static is never dropped, so its memory is freed here.
            *taken = KVec::new();
        }
    }
}
