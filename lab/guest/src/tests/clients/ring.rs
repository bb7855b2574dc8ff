// SPDX-License-Identifier: GPL-2.0

//! The buffer into which a group's leader writes its samples.

use crate::guest::Event;
use rustix::mm::{mmap, munmap, MapFlags, ProtFlags};
use std::{ffi::c_void, ptr};

const PAGE: usize = 4096;
/// The places of `offset` and `data_head` in the first page, in words.
const OFFSET: usize = 2;
const HEAD: usize = 128;
const RECORD_THROTTLE: u32 = 5;
const RECORD_SAMPLE: u32 = 9;

/// It is never emptied, so samples end when it is full.
pub(crate) struct Ring {
    start: *mut c_void,
    length: usize,
}

// SAFETY: A mapping belongs to no thread.
unsafe impl Send for Ring {}

impl Ring {
    /// `pages` is a power of two.
    pub(crate) fn new(leader: &Event, pages: usize) -> Self {
        let (length, access) = ((pages + 1) * PAGE, ProtFlags::READ | ProtFlags::WRITE);
        // SAFETY: A mapping at an address of the kernel's choice disturbs no other.
        let start = unsafe { mmap(ptr::null_mut(), length, access, MapFlags::SHARED, leader, 0) };
        Self {
            start: start.unwrap(),
            length,
        }
    }

    fn word(&self, index: usize) -> u64 {
        assert!(index < self.length / 8);
        // SAFETY: The word is inside the mapping.
        unsafe { self.start.cast::<u64>().add(index).read_volatile() }
    }

    /// The count that the first page shows.
    pub(super) fn count(&self) -> u64 {
        self.word(OFFSET)
    }

    /// The kind and the place of each record.
    fn records(&self) -> impl Iterator<Item = (u32, usize)> + '_ {
        let end = (PAGE + self.word(HEAD) as usize) / 8;
        let next = |&at: &usize| (at < end).then(|| at + (self.word(at) >> 48) as usize / 8);
        let places = Vec::from_iter(std::iter::successors(Some(PAGE / 8), next));
        places
            .into_iter()
            .filter(move |&at| at < end)
            .map(|at| (self.word(at) as u32, at))
    }

    /// The total of the group's `member` in each sample.
    pub(super) fn totals(&self, member: usize) -> Vec<u64> {
        // The header, the size of the group and the two times come first.
        let samples = self.records().filter(|&(kind, _)| kind == RECORD_SAMPLE);
        samples.map(|(_, at)| self.word(at + 4 + member)).collect()
    }

    pub(super) fn throttles(&self) -> usize {
        self.records()
            .filter(|&(kind, _)| kind == RECORD_THROTTLE)
            .count()
    }
}

impl Drop for Ring {
    fn drop(&mut self) {
        // SAFETY: The mapping is ours, and nothing borrows from it.
        unsafe { munmap(self.start, self.length) }.unwrap();
    }
}
