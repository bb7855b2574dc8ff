// SPDX-License-Identifier: GPL-2.0

//! Models of the blocks and of the caches around them, and the page through which a guest drives
//! them.

#[macro_use]
mod registers;

pub mod caches;
pub mod control;

pub use registers::*;
