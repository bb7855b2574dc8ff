// SPDX-License-Identifier: GPL-2.0

mod saturation;
mod scheduling;
mod totals;
mod wiring;

use crate::engine::{Counter, CounterSet};

fn counter(number: usize) -> Counter {
    CounterSet::from_bits(1 << number).first().unwrap()
}
