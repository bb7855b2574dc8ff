// SPDX-License-Identifier: GPL-2.0

//! CPUs 0 and 1 each add to a counter of their own. Packed, the two counters are neighbours in one
//! cache line. Padded, each has a line to itself.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

const ADDITIONS: u32 = 1_000_000;
/// The longest line of any of the caches.
const WORDS_IN_A_LINE: usize = 16;

#[repr(align(64))]
struct TwoLines([AtomicU32; 2 * WORDS_IN_A_LINE]);

static WORDS: TwoLines = TwoLines([const { AtomicU32::new(0) }; _]);

fn add_to(counter: &AtomicU32) {
    for _ in 0..ADDITIONS {
        counter.store(counter.load(Relaxed) + 1, Relaxed);
    }
}

fn main() {
    let distance = programs::arguments("false-sharing packed|padded", |words| match words {
        ["packed"] => Some(1),
        ["padded"] => Some(WORDS_IN_A_LINE),
        _ => None,
    });
    let (first, second) = (&WORDS.0[0], &WORDS.0[distance]);
    programs::on_cpus([0, 1], || add_to(first), || add_to(second));
}
