// SPDX-License-Identifier: GPL-2.0

//! A probe or an open in which an allocation fails.

use super::{
    block::wired,
    lifetime::{assert_nothing_calls_back, bound_devices, reload_unbound, Footprint, PROBE},
    machine, EVERY_DRIVER,
};
use crate::{
    guest::{
        kernel::{self, write},
        Lab,
    },
    plan::{Arch, Test},
};
use std::{fs::File, os::unix::fs::FileExt, str};

pub(crate) const TESTS: &[Test] = &[
    fault!(
        probe_that_fails_anywhere_leaves_nothing_behind,
        EVERY_DRIVER
    ),
    fault!(open_that_fails_anywhere_leaves_nothing_behind, EVERY_DRIVER),
];

/// Lets allocations from all but the `spared` caches be made to fail, quietly.
fn allow_failures(spared: &[&str]) {
    write("/sys/kernel/debug/failslab/ignore-gfp-wait", "N");
    write("/sys/kernel/debug/failslab/cache-filter", "Y");
    write("/sys/kernel/debug/failslab/verbose", 0);
    for cache in kernel::list("/sys/kernel/slab") {
        // The kernel's debugging aids would give up.
        let is_aid = cache.starts_with("kmemleak") || cache.starts_with("debug_objects");
        let may_fail = u8::from(!is_aid && !spared.contains(&cache.as_str()));
        write(format!("/sys/kernel/slab/{cache}/failslab"), may_fail);
    }
}

/// Runs `work`, and fails its `nth` allocation. Also gives how many more it takes to reach that.
fn failing<T>(nth: usize, work: impl FnOnce() -> T) -> (T, usize) {
    let mut options = File::options();
    let countdown = options.read(true).write(true);
    let countdown = countdown.open("/proc/thread-self/fail-nth").unwrap();

    let mut left = [0; 16];
    countdown.write_at(nth.to_string().as_bytes(), 0).unwrap();
    let outcome = work();
    let length = countdown.read_at(&mut left, 0).unwrap();
    countdown.write_at(b"0", 0).unwrap();
    let left = str::from_utf8(&left[..length]).unwrap().trim();
    (outcome, left.parse().unwrap())
}

fn allocations(work: impl FnOnce()) -> usize {
    const NEVER: usize = 1_000_000;
    NEVER - failing(NEVER, work).1
}

fn probe_that_fails_anywhere_leaves_nothing_behind(lab: &Lab) {
    // Whatever the driver, Linux 7.3's `perf_pmu_register` oopses if it cannot allocate a
    // `perf_cpu_pmu_context`. Its size depends on the configuration.
    allow_failures(match lab.board.arch {
        Arch::Arm => &["kmalloc-192", "kmalloc-256"],
        Arch::Arm64 => &["kmalloc-256", "kmalloc-512"],
    });
    for pmu in lab.pmus() {
        let device = bound_devices(&pmu).remove(0);
        let trigger = File::create(PROBE).unwrap();
        let probe = || drop(trigger.write_at(device.as_bytes(), 0));
        reload_unbound(&pmu);
        let last = allocations(probe);
        reload_unbound(&pmu);

        let before = Footprint::now();
        let mut failures = 0;
        for nth in 1..=last {
            failing(nth, probe);
            if pmu.exists() {
                pmu.occupy().burst(1000).assert_exact();
                reload_unbound(&pmu);
            } else {
                failures += 1;
            }
        }
        assert_eq!(Footprint::now(), before);
        assert!(failures > last / 2, "{failures} of {last} failed");
        assert_nothing_calls_back(lab, &pmu);
        probe();
        pmu.occupy().flood().assert_exact();
    }
}

fn open_that_fails_anywhere_leaves_nothing_behind(lab: &Lab) {
    allow_failures(&[]);
    for pmu in wired(lab) {
        // Only a driver's first open requests the lines.
        let first_open = || {
            pmu.reload(|_| ());
            assert_eq!(pmu.lines_held(), 0);
            pmu.attr(1)
        };
        let (attr, mut failures) = (first_open(), 0);
        for nth in 1..=allocations(|| drop(attr.open())) {
            let attr = first_open();
            // A line that could not be requested is no reason to fail.
            match failing(nth, || attr.open()).0 {
                Ok(event) => {
                    pmu.model.burst(1, 1000);
                    assert_eq!(event.count(), 1000, "allocation {nth}");
                }
                Err(_) => failures += 1,
            }
            assert_eq!(machine::timer_cpus(), [0; 0], "allocation {nth}");
        }
        assert!(failures > 0);
        pmu.occupy().flood().assert_exact();
        kernel::unload(pmu.module()).unwrap();
    }
}
