// SPDX-License-Identifier: GPL-2.0

//! Fills a buffer, and then reads or writes one word in every 32 bytes of it, pass after pass.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

#[repr(align(32))]
struct Line(AtomicU32);

fn main() {
    let (kib, passes, writes): (u16, u32, _) =
        programs::arguments("sweep KIB PASSES read|write", |words| match *words {
            [kib, passes, kind @ ("read" | "write")] => {
                Some((kib.parse().ok()?, passes.parse().ok()?, kind == "write"))
            }
            _ => None,
        });

    // Not zeros, for which the kernel would map one page many times.
    let lines = usize::from(kib) * 1024 / size_of::<Line>();
    let buffer: Vec<_> = (0..lines).map(|_| Line(1.into())).collect();
    let buffer = std::hint::black_box(&buffer[..]);
    for pass in 0..passes {
        let words = buffer.iter().map(|Line(word)| word);
        if writes {
            words.for_each(|word| word.store(pass, Relaxed));
        } else {
            words.for_each(|word| _ = word.load(Relaxed));
        }
    }
}
