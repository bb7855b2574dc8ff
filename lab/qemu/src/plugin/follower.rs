// SPDX-License-Identifier: GPL-2.0

//! The simulated caches at work, and the CPUs' turns.
//!
//! While the caches run, all CPUs are on one thread of the host and take short turns. How they
//! interleave, and so how often they fight over a line, then depends on neither the host's cores
//! nor its load. The caches belong to that thread, since a lock would halve the guest's speed.

use crate::host::RunningCpu;
use models::caches::{Access, Caches, Counts};
use std::{cell::RefCell, ffi::c_uint, sync::Mutex};

/// The accesses and fetches in a CPU's turn.
const TURN: u32 = 1000;

/// What is left of the turn once a CPU takes a line from another: enough to use the line. On a
/// chip, the other CPU would be asking for it back by then.
const CONTENDED_TURN: u32 = 16;

thread_local! {
    static FOLLOWER: RefCell<Option<Follower>> = const { RefCell::new(None) };
}

/// The counts as of at most a [`TURN`] ago, for the thread that runs QEMU's timers.
static PUBLISHED: Mutex<Option<Counts>> = Mutex::new(None);

struct Follower {
    caches: Caches,
    cpu: RunningCpu,
    /// The CPU whose turn it is, and what is left of that.
    turn: (c_uint, u32),
    /// The accesses and fetches that are not in [`PUBLISHED`], at most.
    unpublished: u32,
}

impl Follower {
    fn publish(&self) {
        *PUBLISHED.lock().expect("a panic ends QEMU") = Some(*self.caches.counts());
    }
}

/// Gives the calling thread `caches`, and says whether it had none.
pub(super) fn start(caches: Caches, cpu: RunningCpu) -> bool {
    let follower = Follower {
        caches,
        cpu,
        turn: (0, TURN),
        unpublished: 0,
    };
    follower.publish();
    FOLLOWER.replace(Some(follower)).is_none()
}

pub(super) fn stop() {
    FOLLOWER.set(None);
}

/// The way to the running CPU, if the calling thread has the caches.
pub(super) fn running_cpu() -> Option<RunningCpu> {
    FOLLOWER.with_borrow(|follower| Some(follower.as_ref()?.cpu))
}

/// The counts since the last start. They are exact on the CPUs' thread.
pub(crate) fn counts() -> Option<Counts> {
    FOLLOWER.with_borrow(|follower| follower.as_ref().map(Follower::publish));
    *PUBLISHED.lock().expect("a panic ends QEMU")
}

/// Shows an access of the running CPU to the caches.
///
/// # Safety
///
/// Only a callback that an emulated CPU makes may call this.
pub(super) unsafe fn show(access: Access, address: u64, bytes: u64) {
    FOLLOWER.with_borrow_mut(|follower| {
        let Some(follower) = follower else {
            return;
        };
        // SAFETY: The caller is in a CPU's callback.
        let index = unsafe { (follower.cpu.index)() };
        let (whose, left) = follower.turn;
        let mut left = if whose == index { left - 1 } else { TURN };
        if follower
            .caches
            .access(index as usize, access, address, bytes)
        {
            left = left.min(CONTENDED_TURN);
        }
        follower.unpublished += 1;
        if follower.unpublished == TURN {
            follower.publish();
            follower.unpublished = 0;
        }
        if left == 0 {
            // SAFETY: The caller is in a CPU's callback.
            unsafe { (follower.cpu.end_turn)() };
            left = TURN;
        }
        follower.turn = (index, left);
    });
}
