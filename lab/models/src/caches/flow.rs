// SPDX-License-Identifier: GPL-2.0

//! What happens in the caches, and the events that each block makes of it.

use crate::Part;

listed! {
    /// Something that happens to one unit: a CPU with its L1 caches or, on a CCI, a cluster.
    Flow {
        /// A load or a store.
        Access,
        /// The CPU runs on into a line of instructions, or jumps to one.
        Fetch,
        /// The coherent cache reads a line that no peer has.
        Fill,
        /// It reads a line from a peer.
        FillFromPeer,
        /// Such a line leaves the peer, instead of becoming shared.
        Migration,
        /// It writes to a shared line, which its peers must drop.
        Upgrade,
        /// It makes room by writing out a dirty line.
        WriteBack,
        /// It makes room by dropping a clean line.
        Evict,
        /// It gives a line to a peer.
        Supply,
        /// Such a line is dirty and becomes shared, so it is written out too.
        Clean,
        /// It drops a line that a peer writes to, and supplies nothing.
        Invalidation,
        /// The L1 instruction cache reads a line.
        InstructionFill,
        /// The L2 has the line for a fill.
        L2ReadHit,
        /// The L2 has the line for an instruction fill.
        L2InstructionHit,
        /// The L2 has a line that is written out to it.
        L2WriteHit,
        /// The L2 lacks such a line, and allocates it.
        L2WriteMiss,
        /// A line is read from memory.
        MemoryRead,
        /// A line is written to memory.
        MemoryWrite,
    }
}

/// The data beats in which a CCI-5xx moves a line: 64 bytes, 16 at a time.
const BEATS: usize = 4;
/// The CCI-5xx's first master port, which has the memory.
const MEMORY: u32 = 0x8 << 5;
const GLOBAL: u32 = 0xf << 5;

impl Flow {
    /// Calls `offer` with each event that `part` counts for this flow of `unit`, once for each
    /// time that it counts it.
    #[rustfmt::skip]
    pub fn events(self, part: Part, unit: usize, mut offer: impl FnMut(u32)) {
        let unit = unit as u32;
        let mut on = |source: u32, codes: &[u32]| codes.iter().for_each(|c| offer(source + c));
        match part {
            Part::Scu => match self {
                Self::Fill => on(0, &[0x01 + unit, 0x12]),
                Self::FillFromPeer => on(0, &[0x05 + unit]),
                Self::Migration => on(0, &[0x0d]),
                Self::InstructionFill => on(0, &[0x12]),
                Self::WriteBack | Self::Clean => on(0, &[0x13]),
                _ => {}
            },
            Part::L220 | Part::L2c310 => on(0, match self {
                Self::MemoryWrite => &[0x1],
                Self::L2ReadHit => &[0x2],
                Self::Fill => &[0x3],
                Self::L2WriteHit => &[0x4, 0x5],
                Self::L2WriteMiss => &[0x5, 0x9],
                Self::L2InstructionHit => &[0x7],
                Self::InstructionFill => &[0x8],
                _ => &[],
            }),
            // The clusters are on slave ports 3 and 4.
            Part::Cci400R0 | Part::Cci400R1 => on((3 + unit) << 5, match self {
                Self::Fill | Self::Upgrade => &[0x00, 0x03],
                Self::FillFromPeer => &[0x00, 0x03, 0x0a],
                Self::WriteBack => &[0x0c, 0x0f],
                Self::Evict => &[0x0c, 0x12],
                _ => &[],
            }),
            // They are on slave ports 0 and 1, as on the RK3399.
            Part::Cci500 | Part::Cci550 => {
                let port = unit << 5;
                match self {
                    Self::Fill => on(port, &[0x00, 0x04]),
                    Self::FillFromPeer => on(port, &[0x00, 0x04, 0x09]),
                    Self::Upgrade => on(port, &[0x00, 0x05]),
                    Self::WriteBack => on(port, &[0x0a, 0x0d]),
                    Self::Evict => on(port, &[0x0a, 0x10]),
                    Self::Supply => on(port, &[0x13, 0x14]),
                    Self::Invalidation => on(port, &[0x13, 0x15]),
                    Self::Clean => on(GLOBAL, &[0x0b]),
                    _ => {}
                }
                match self {
                    Self::Fill | Self::FillFromPeer => on(port, &[0x08; BEATS]),
                    Self::WriteBack => on(port, &[0x12; BEATS]),
                    Self::Supply => on(GLOBAL, &[0x0c; BEATS]),
                    Self::MemoryRead => on(MEMORY, &[0x00; BEATS]),
                    Self::MemoryWrite => on(MEMORY, &[0x01; BEATS]),
                    _ => {}
                }
            }
        }
    }
}

/// The event by which `part` counts its clock, if it has one.
pub fn clock_event(part: Part) -> Option<u32> {
    match part {
        Part::Scu => Some(0x1f),
        _ => part.is_cci400().then_some(0xff),
    }
}
