// SPDX-License-Identifier: GPL-2.0

//! Models of the blocks, and the page through which a guest drives them.

pub mod control;
mod registers;

pub use registers::*;
