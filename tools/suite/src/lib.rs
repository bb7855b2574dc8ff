// SPDX-License-Identifier: GPL-2.0

//! The lab's boards, and the tests that run on them.
//!
//! The host reads [`plan`] and [`boards`] to learn what to boot, and speaks [`protocol`] with the
//! `guest` binary. Everything else runs in the guest.

pub mod bench;
pub mod boards;
#[path = "../../device/src/control.rs"]
pub mod control;
pub mod guest;
#[path = "../../../kunit/models/mod.rs"]
pub mod models;
pub mod plan;
pub mod protocol;
mod tests;
