// SPDX-License-Identifier: GPL-2.0

//! What tests use in the guest.

use crate::plan::{Board, Drivers};

/// The board that a test runs on.
pub struct Lab {
    pub board: &'static Board,
    pub drivers: Drivers,
}
