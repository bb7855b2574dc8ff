// SPDX-License-Identifier: GPL-2.0

//! The drivers are as exact under the programs' traffic as under synthetic traffic.

use crate::{
    guest::{caches, examples::run, kernel, perf, sleep_ms, Lab, Pmu},
    models::{
        caches::{clock_event, Flow::*},
        Stat,
    },
};

/// An event for every counter, each of them one that the caches feed.
fn fed_events(pmu: &Pmu) -> Vec<u64> {
    let mut configs = Vec::new();
    for flow in [Fill, FillFromPeer, WriteBack, Migration, L2WriteHit] {
        for unit in 0..2 {
            flow.events(pmu.part, unit, |code| {
                if !configs.contains(&code.into()) {
                    configs.push(code.into());
                }
            });
        }
    }
    configs.truncate(pmu.counters());
    configs.extend(clock_event(pmu.part).map(u64::from));
    configs
}

/// The caches run only while perf counts, so that the true totals hold nothing else.
pub(super) fn programs_counts_equal_the_true_totals(lab: &Lab) {
    let blocks = Vec::from_iter(lab.pmus().map(|pmu| (pmu, fed_events(&pmu))));
    let events = blocks.iter().flat_map(|(pmu, configs)| {
        configs
            .iter()
            .map(|config| format!(" -e {}/config={config:#x}/", pmu.name()))
    });
    let mut counts = perf::counts(&format!("-a{}", String::from_iter(events)), || {
        caches::start();
        run("sweep 2048 2 write; hand-over 1000");
        // Long enough for the L2's timer to come by.
        sleep_ms(2500);
        caches::stop();
    });
    for (pmu, configs) in blocks {
        assert_eq!(configs.len(), pmu.full_set().len());
        let counts = Vec::from_iter(counts.drain(..configs.len()));
        assert!(!counts.contains(&0), "{configs:x?}: {counts:?}");
        pmu.assert_all_exact(&configs, &counts);
    }
}

/// Events reach a model while nothing touches its registers, so its interrupt comes in time.
pub(super) fn programs_overflow_a_counter_that_nobody_reads(lab: &Lab) {
    let (cci, reads) = (lab.cci(), 0x60);
    let event = cci.open(reads);
    // The counter of a new event is the first, and is now 1000 short of its overflow.
    let short = u64::from(u32::MAX - cci.model.peek(0xa004));
    cci.model.burst(reads, short - 1000);
    let interrupts = || kernel::interrupts(cci.spis[0]).unwrap();
    let before = interrupts();
    assert_eq!(cci.model.stat(Stat::Interrupts), 0);

    caches::start();
    run("sweep 1024 1 read; usleep 2000");
    assert_eq!(interrupts() - before, 1);
    caches::stop();
    cci.assert_exact(reads, event.count());
}
