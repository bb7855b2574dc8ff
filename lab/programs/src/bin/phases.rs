// SPDX-License-Identifier: GPL-2.0

//! Reads 8 MiB from a table that fits in an L2, and then 8 MiB from one that does not.
//!
//! Given the two FIFOs of `perf stat --control`, it has perf count the second phase alone.

use std::{
    fs::{self, File},
    hint::black_box,
    io::{self, Read},
};

const WORDS_IN_A_KIB: usize = 256;

#[inline(never)]
fn scan_small(table: &[u32]) {
    for _ in 0..64 {
        black_box(black_box(table).iter().max());
    }
}

#[inline(never)]
fn scan_large(table: &[u32]) {
    for _ in 0..4 {
        black_box(black_box(table).iter().min());
    }
}

/// Gives perf a command, and waits until it has taken effect.
fn tell(fifos: Option<&[String; 2]>, command: &str) -> io::Result<()> {
    let Some([control, ack]) = fifos else {
        return Ok(());
    };
    let mut ack = File::open(ack)?;
    fs::write(control, command)?;
    ack.read_exact(&mut [0; b"ack\n\0".len()])
}

fn main() -> io::Result<()> {
    let fifos = programs::arguments("phases [CONTROL ACK]", |words| match words {
        [] => Some(None),
        &[control, ack] => Some(Some([control, ack].map(String::from))),
        _ => None,
    });
    let [small, large] = [128, 2048].map(|kib| vec![1; kib * WORDS_IN_A_KIB]);

    scan_small(&small);
    tell(fifos.as_ref(), "enable\n")?;
    scan_large(&large);
    tell(fifos.as_ref(), "disable\n")
}
