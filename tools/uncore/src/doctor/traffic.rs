// SPDX-License-Identifier: GPL-2.0

//! Memory traffic, for the counters to see.

use crate::system;
use catalog::Block;
use nix::{
    sched::{sched_setaffinity, CpuSet},
    unistd::Pid,
};
use std::hint::black_box;

/// Twice the largest cache that any of these blocks has in front of it.
const BUFFER_BYTES: usize = 8 << 20;
/// Short enough for the slowest board to look at its counters often.
const STEP_BYTES: usize = 512 << 10;

/// Walks a buffer that no cache holds, on one CPU after another.
pub(super) struct Traffic {
    buffer: Vec<u8>,
    line_bytes: usize,
    /// Where the next step starts.
    offset: usize,
    cpus: Vec<usize>,
}

impl Traffic {
    pub(super) fn new(block: Block) -> Self {
        let mut cpus = system::parse_cpus(&system::cpus("online"));
        cpus.retain(|&cpu| move_to(cpu));
        Self {
            // Filling it also pushes its start out of the caches.
            buffer: vec![1; BUFFER_BYTES],
            line_bytes: if block == Block::Cci { 64 } else { 32 },
            offset: 0,
            cpus,
        }
    }

    /// The CPUs on which this process may run.
    pub(super) fn cpus(&self) -> &[usize] {
        &self.cpus
    }

    /// Leaves out every CPU but these, unless none would be left.
    pub(super) fn confine(&mut self, cpus: &[usize]) {
        if self.cpus.iter().any(|cpu| cpus.contains(cpu)) {
            self.cpus.retain(|cpu| cpus.contains(cpu));
        }
    }

    /// Reads and dirties the next stretch of lines, on the CPU that ran last.
    fn step(&mut self) {
        for line in self.buffer[self.offset..][..STEP_BYTES].chunks_exact_mut(self.line_bytes) {
            line[0] = line[0].wrapping_add(1);
        }
        black_box(&mut self.buffer);
        self.offset = (self.offset + STEP_BYTES) % BUFFER_BYTES;
    }

    /// Takes a step on every CPU.
    pub(super) fn sweep(&mut self) {
        for turn in 0..self.cpus.len().max(1) {
            self.cpus.get(turn).copied().map(move_to);
            self.step();
        }
    }
}

/// Moves this thread to `cpu`, unless that is not allowed.
fn move_to(cpu: usize) -> bool {
    let mut set = CpuSet::new();
    set.set(cpu).is_ok() && sched_setaffinity(Pid::from_raw(0), &set).is_ok()
}
