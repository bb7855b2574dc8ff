// SPDX-License-Identifier: GPL-2.0

//! Mutexes in generic code.

/// Like [`kernel::new_mutex`], for code that other modules instantiate.
///
/// That macro would leave the lock's class in this module and a copy of its name in each of the
/// others, which lockdep takes for a clash.
macro_rules! new_shared_mutex {
    ($value:expr, $name:literal) => {{
        #[inline(never)]
        fn name() -> &'static kernel::str::CStr {
            $name
        }

        kernel::sync::Mutex::new($value, name(), kernel::static_lock_class!())
    }};
}
pub(crate) use new_shared_mutex;
