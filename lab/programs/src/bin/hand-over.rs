// SPDX-License-Identifier: GPL-2.0

//! CPUs 0 and 1 count in turns, so the counter's line changes hands once for each number.

use std::{
    hint::spin_loop,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

#[repr(align(64))]
struct Line(AtomicU32);

static COUNTER: Line = Line(AtomicU32::new(0));

fn count(first: u32, end: u32) {
    for mine in (first..end).step_by(2) {
        while COUNTER.0.load(Relaxed) != mine {
            spin_loop();
        }
        COUNTER.0.store(mine + 1, Relaxed);
    }
}

fn main() {
    let times = programs::arguments("hand-over TIMES", |words| match *words {
        [times] => times.parse().ok(),
        _ => None,
    });
    programs::on_cpus([0, 1], || count(0, times), || count(1, times));
}
