// SPDX-License-Identifier: GPL-2.0

//! The lab's boards, and the tests that run on them.
//!
//! The host reads [`plan`] and [`boards`] to learn what to boot, and speaks [`protocol`] with the
//! `guest` binary. Everything else runs in the guest.

pub mod bench;
pub mod boards;
pub mod channel;
pub mod guest;
pub mod plan;
pub mod protocol;
mod tests;

pub use models::{self, control};
