// SPDX-License-Identifier: GPL-2.0

//! Follows a chain that visits every 64 bytes of a buffer, in a random order, before it repeats.

use std::{hint::black_box, num::NonZero};

#[repr(align(64))]
struct Link {
    next: usize,
}

fn main() {
    let (kib, steps): (NonZero<u16>, u32) =
        programs::arguments("chase KIB STEPS", |words| match *words {
            [kib, steps] => Some((kib.parse().ok()?, steps.parse().ok()?)),
            _ => None,
        });

    // Sattolo's shuffle, which gives a single cycle.
    let links = usize::from(kib.get()) * 1024 / size_of::<Link>();
    let mut chain: Vec<_> = (0..links).map(|next| Link { next }).collect();
    let mut random = fastrand::Rng::with_seed(1);
    for last in (1..links).rev() {
        chain.swap(last, random.usize(..last));
    }

    black_box((0..steps).fold(0, |at, _| chain[at].next));
}
