// SPDX-License-Identifier: GPL-2.0

//! The L2's miss events.

/// An event that counts misses, and the hardware events that it is made of.
#[derive(Clone, Copy)]
pub struct Miss {
    pub config: u64,
    pub lookups: u64,
    pub hits: u64,
}

pub const LOADS: Miss = Miss {
    config: 0x23,
    lookups: 0x3,
    hits: 0x2,
};
pub const STORES: Miss = Miss {
    config: 0x45,
    lookups: 0x5,
    hits: 0x4,
};
pub const MISSES: [Miss; 2] = [LOADS, STORES];
