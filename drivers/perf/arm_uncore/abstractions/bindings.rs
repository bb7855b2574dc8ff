// SPDX-License-Identifier: GPL-2.0

//! `kernel::bindings`, and what bindgen makes of `helpers.h`.
//!
//! A generated item hides an imported one of the same name, such as the opaque `perf_event`. The
//! generated assertions check each structure's layout against libclang's, which is given the flags
//! that shape a structure.

// Which of these fire depends on the kernel's configuration, so none can be expected.
#![allow(
    clippy::all,
    clippy::cast_lossless,
    clippy::ptr_as_ptr,
    clippy::ref_as_ptr,
    clippy::undocumented_unsafe_blocks,
    dead_code,
    improper_ctypes,
    missing_docs,
    non_camel_case_types,
    non_snake_case,
    non_upper_case_globals,
    unknown_lints,
    unnecessary_transmutes,
    unreachable_pub,
    unsafe_op_in_unsafe_fn
)]

pub use kernel::bindings::*;

include!(env!("ARM_UNCORE_BINDINGS"));
