// SPDX-License-Identifier: GPL-2.0

//! Memory traffic, for the counters to see.

use crate::system;
use std::{hint::black_box, mem};

/// Twice the largest cache that any of these blocks has in front of it.
const BUFFER_BYTES: usize = 8 << 20;
/// Short enough for the slowest board to look at its counters often.
const STEP_BYTES: usize = 512 << 10;
/// The shortest cache line.
const STRIDE: usize = 32;

/// Walks a buffer that no cache holds, on one CPU after another.
pub(super) struct Traffic {
    buffer: Vec<u8>,
    steps: usize,
    cpus: Vec<usize>,
}

impl Traffic {
    pub(super) fn new() -> Self {
        let mut cpus = system::parse_cpus(&system::cpus("online"));
        cpus.retain(|&cpu| move_to(cpu));
        Self {
            // Filling it also pushes its start out of the caches.
            buffer: vec![1; BUFFER_BYTES],
            steps: 0,
            cpus,
        }
    }

    /// The CPUs on which this process may run.
    pub(super) fn cpus(&self) -> &[usize] {
        &self.cpus
    }

    /// Reads and dirties the next stretch of lines, on the CPU that ran last.
    pub(super) fn step(&mut self) {
        let start = self.steps * STEP_BYTES % BUFFER_BYTES;
        for line in self.buffer[start..][..STEP_BYTES].chunks_exact_mut(STRIDE) {
            line[0] = line[0].wrapping_add(1);
        }
        black_box(&mut self.buffer);
        self.steps += 1;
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
    if cpu >= libc::CPU_SETSIZE as usize {
        return false;
    }
    // SAFETY: All zeros are an empty set, `cpu` is within its size, and that size is passed on.
    unsafe {
        let mut set = mem::zeroed();
        libc::CPU_SET(cpu, &mut set);
        libc::sched_setaffinity(0, mem::size_of_val(&set), &set) == 0
    }
}
