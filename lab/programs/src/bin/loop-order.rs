// SPDX-License-Identifier: GPL-2.0

//! Makes 16 passes over each row of a 2 MiB table. A row fits in an L2, and the table does not.
//!
//! `by-pass` takes each pass through the whole table. `by-row` makes all passes over one row before
//! it goes on to the next. The work is the same, and only the two outer loops are swapped.

use std::hint::black_box;

const PASSES: usize = 16;
const ROWS: usize = 32;
const WORDS_IN_A_ROW: usize = 16 * 1024;

fn scan(row: &[u32]) {
    black_box(black_box(row).iter().max());
}

fn main() {
    let by_row = programs::arguments("loop-order by-pass|by-row", |words| match words {
        ["by-pass"] => Some(false),
        ["by-row"] => Some(true),
        _ => None,
    });

    let table = vec![vec![1; WORDS_IN_A_ROW]; ROWS];
    if by_row {
        for row in &table {
            for _ in 0..PASSES {
                scan(row);
            }
        }
    } else {
        for _ in 0..PASSES {
            for row in &table {
                scan(row);
            }
        }
    }
}
