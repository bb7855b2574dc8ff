// SPDX-License-Identifier: GPL-2.0

//! Simulated caches, which turn a program's memory accesses into the blocks' events.
//!
//! They count and do not time. Each *unit* has one cache that is coherent with its peers': a CPU
//! has its L1 data cache, and on a CCI a cluster has one cache for everything.

mod cache;
mod flow;
#[cfg(test)]
mod tests;

pub use flow::{clock_event, Flow};

use crate::Part;
use cache::{Cache, State};

/// The most units that a board has.
pub const UNITS: usize = 4;

/// How often each [`Flow`] has happened to each unit.
pub type Counts = [[u64; Flow::ALL.len()]; UNITS];

/// What a CPU wants of an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Load,
    Store,
    Fetch,
}

/// The size of a line on a board with `part`.
pub fn line_bytes(part: Part) -> u64 {
    if part.is_cci() {
        64
    } else {
        32
    }
}

/// All the caches of a board.
pub struct Caches {
    line_bits: u32,
    coherent: Vec<Cache>,
    /// Empty if instructions go through the coherent caches.
    instruction: Vec<Cache>,
    l2: Option<Cache>,
    counts: Counts,
}

impl Caches {
    /// Empty caches for a board with `part`.
    pub fn new(part: Part) -> Self {
        let line_bits = line_bytes(part).ilog2();
        let cache = |kib: usize, ways| Cache::new(kib << 10 >> line_bits, ways);
        let l1s = || vec![cache(32, 4); UNITS];
        let (coherent, instruction, l2) = match part {
            // An SCU and an L220 come together, on the RealView's tile.
            Part::Scu | Part::L220 => (l1s(), l1s(), Some(cache(1024, 8))),
            Part::L2c310 => (l1s(), l1s(), Some(cache(512, 8))),
            _ => (vec![cache(512, 16); 2], Vec::new(), None),
        };
        Self {
            line_bits,
            coherent,
            instruction,
            l2,
            counts: Counts::default(),
        }
    }

    pub fn counts(&self) -> &Counts {
        &self.counts
    }

    /// Follows an access to `bytes` bytes at a physical address. Says whether it took a line away
    /// from another unit.
    #[inline(always)]
    pub fn access(&mut self, cpu: usize, access: Access, address: u64, bytes: u64) -> bool {
        // The number of units is a power of two, so a CCI's clusters have alternate CPUs.
        let unit = cpu & (self.coherent.len() - 1);
        let [first, last] = [address, address + bytes - 1].map(|a| (a >> self.line_bits) as u32);
        let flow = match access {
            Access::Load | Access::Store => Flow::Access,
            Access::Fetch => Flow::Fetch,
        };
        self.count(unit, flow);
        let took = self.access_line(unit, access, first);
        took | (last != first && self.access_line(unit, access, last))
    }

    fn count(&mut self, unit: usize, flow: Flow) {
        self.counts[unit][flow as usize] += 1;
    }

    /// Nearly every call is a hit, so that is inline and the rest is not.
    #[inline(always)]
    fn access_line(&mut self, unit: usize, access: Access, line: u32) -> bool {
        if let (Access::Fetch, Some(cache)) = (access, self.instruction.get_mut(unit)) {
            if cache.touch(line).is_none() {
                self.fill_instructions(unit, line);
            }
            return false;
        }
        let is_store = access == Access::Store;
        let Some(state) = self.coherent[unit].touch(line) else {
            return self.fill(unit, line, is_store);
        };
        let is_upgrade = is_store && std::mem::replace(state, State::Modified) == State::Shared;
        if is_upgrade {
            self.count(unit, Flow::Upgrade);
            self.invalidate_peers(unit, line);
        }
        is_upgrade
    }

    #[inline(never)]
    fn fill_instructions(&mut self, unit: usize, line: u32) {
        self.instruction[unit].insert(line, State::Shared);
        self.count(unit, Flow::InstructionFill);
        self.read_in(unit, line, Flow::L2InstructionHit);
    }

    /// Brings a line into the coherent cache of `unit`, and says whether it migrated.
    #[inline(never)]
    fn fill(&mut self, unit: usize, line: u32, is_store: bool) -> bool {
        let mut caches = self.coherent.iter_mut().enumerate();
        let holder = caches.find_map(|(peer, cache)| {
            let held = cache.snoop(line)?;
            Some((peer, std::mem::replace(held, State::Shared)))
        });
        let arrives = match holder {
            Some((peer, held)) => {
                self.count(unit, Flow::FillFromPeer);
                self.count(peer, Flow::Supply);
                // A reader takes only what the peer itself wrote, or two readers of a dirty line
                // would pass it back and forth for ever.
                if is_store || held == State::Modified {
                    self.count(unit, Flow::Migration);
                    self.coherent[peer].remove(line);
                    self.invalidate_peers(unit, line);
                    State::Migrated
                } else {
                    if held.is_dirty() {
                        self.write_out(peer, line, Flow::Clean);
                    }
                    State::Shared
                }
            }
            None => {
                self.count(unit, Flow::Fill);
                self.read_in(unit, line, Flow::L2ReadHit);
                State::Exclusive
            }
        };
        let state = if is_store { State::Modified } else { arrives };
        match self.coherent[unit].insert(line, state) {
            Some(old) if old.state.is_dirty() => self.write_out(unit, old.number, Flow::WriteBack),
            Some(_) => self.count(unit, Flow::Evict),
            None => {}
        }
        arrives == State::Migrated
    }

    #[inline(never)]
    fn invalidate_peers(&mut self, unit: usize, line: u32) {
        for peer in (0..self.coherent.len()).filter(|&peer| peer != unit) {
            if self.coherent[peer].remove(line) {
                self.count(peer, Flow::Invalidation);
            }
        }
    }

    /// Reads a line from the L2, which counts as `hit`, or else from memory.
    fn read_in(&mut self, unit: usize, line: u32, hit: Flow) {
        if self.l2.as_mut().is_some_and(|l2| l2.touch(line).is_some()) {
            return self.count(unit, hit);
        }
        self.count(unit, Flow::MemoryRead);
        self.allocate_in_l2(unit, line, State::Exclusive);
    }

    /// Writes a whole line to the L2 if there is one, or else to memory.
    fn write_out(&mut self, unit: usize, line: u32, reason: Flow) {
        self.count(unit, reason);
        match self.l2.as_mut().map(|l2| l2.touch(line)) {
            Some(Some(state)) => {
                *state = State::Modified;
                self.count(unit, Flow::L2WriteHit);
            }
            Some(None) => {
                self.count(unit, Flow::L2WriteMiss);
                self.allocate_in_l2(unit, line, State::Modified);
            }
            None => self.count(unit, Flow::MemoryWrite),
        }
    }

    fn allocate_in_l2(&mut self, unit: usize, line: u32, state: State) {
        let old = self.l2.as_mut().and_then(|l2| l2.insert(line, state));
        if old.is_some_and(|old| old.state.is_dirty()) {
            self.count(unit, Flow::MemoryWrite);
        }
    }
}
