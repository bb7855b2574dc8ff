// SPDX-License-Identifier: GPL-2.0

//! How much logging disturbs what it measures: its own traffic in the simulated caches.

use super::{
    tools::{Tool, USUAL},
    Figure,
};
use crate::{
    guest::{caches, fact, sleep_ms, Lab},
    models::caches::Flow::{self, *},
};

const SAMPLES: u64 = 1000;

/// A unit, and the flows that add up to it.
type Sum = (&'static str, &'static [Flow]);

const L2: &[Sum] = &[
    ("L2 misses", &[MemoryRead, L2WriteMiss]),
    ("L2 lookups", &[Fill, InstructionFill, WriteBack, Clean]),
];
const CCI: &[Sum] = &[(
    "CCI requests",
    &[Fill, FillFromPeer, Upgrade, WriteBack, Evict],
)];

/// Each of `sums` over `work`, which starts with empty caches.
fn traffic(sums: &[Sum], work: impl FnOnce()) -> Vec<u64> {
    caches::start();
    work();
    caches::stop();
    let total = |(_, flows): &Sum| flows.iter().copied().map(caches::count).sum();
    sums.iter().map(total).collect()
}

/// The floor is the idle board's own traffic in the same time.
pub(super) fn disturbance_by_logging(lab: &Lab) {
    let tool = Tool::of(lab);
    let sums = if tool.pmu.part.is_l2c() { L2 } else { CCI };
    let lengths = [SAMPLES, 2 * SAMPLES];
    let idle = lengths.map(|samples| traffic(sums, || sleep_ms(10 * samples)));
    let logging = lengths.map(|samples| {
        let mut log = tool.csv_log(USUAL, samples);
        traffic(sums, || log.run())
    });

    for (index, (unit, _)) in sums.iter().enumerate() {
        let [idle, logging] = [&idle, &logging]
            .map(|[short, long]| [short[index], long[index].saturating_sub(short[index])]);
        let paths = [
            format!("log of {SAMPLES} samples"),
            format!("{SAMPLES} more samples"),
        ];
        for (n, path) in paths.iter().enumerate() {
            fact(Figure {
                floor: Some(idle[n]),
                ..Figure::new(path, USUAL, unit, logging[n])
            });
        }
    }
}
