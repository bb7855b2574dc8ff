// SPDX-License-Identifier: GPL-2.0

//! The bandwidths of `uncore stat`, against the bytes that the simulated caches moved.

use crate::{
    guest::{
        caches,
        uncore::{figure, finish, measure, shell},
        Lab,
    },
    models::caches::Flow,
};
use std::{
    thread,
    time::{Duration, Instant},
};

/// Every pass is padded to this length, so that one time turns all the rates into bytes.
const RUN: Duration = Duration::from_secs(1);

/// It writes its buffer once, and then only reads.
const READ_SWEEP: &str = "sweep 2048 24 read";
const WRITE_SWEEP: &str = "sweep 2048 4 write";

/// Checks the bytes that each metric comes to over a run of `program`, and returns them.
///
/// Each metric comes with a function for the true figure. Every pass starts from empty caches.
fn check(program: &str, metrics: &[(String, &dyn Fn() -> u64)]) -> Vec<f64> {
    let names = Vec::from_iter(metrics.iter().map(|(name, _)| &name[..])).join(",");
    let record = measure(&format!("--passes {names}"), || {
        let start = Instant::now();
        caches::start();
        finish(&mut shell(program)).success();
        caches::stop();
        thread::sleep(RUN.checked_sub(start.elapsed()).unwrap());
    });
    let seconds = record["time"].as_f64().unwrap();
    let bytes = |(name, moved): &(String, &dyn Fn() -> u64)| {
        let seen = figure(&record, name)["value"].as_f64().unwrap() * 1e6 * seconds;
        let moved = moved() as f64;
        println!("{program}: {name} comes to {seen:.0} bytes, and {moved} moved");
        assert!((seen - moved).abs() <= moved * 0.05);
        seen
    };
    metrics.iter().map(bytes).collect()
}

pub(super) fn uncore_l2_bandwidths_are_the_bytes_that_moved(lab: &Lab) {
    let metrics: [(_, &dyn Fn() -> u64); 2] = [
        ("l2c_fill_bandwidth".into(), &|| {
            caches::bytes(lab, Flow::MemoryRead)
        }),
        ("l2c_eviction_bandwidth".into(), &|| {
            caches::bytes(lab, Flow::MemoryWrite)
        }),
    ];
    let swept = check(READ_SWEEP, &metrics);
    assert!(swept[1] < swept[0] * 0.05);
    for program in [WRITE_SWEEP, "chase 2048 100000"] {
        check(program, &metrics);
    }
}

pub(super) fn uncore_cci_bandwidths_are_the_bytes_that_moved(lab: &Lab) {
    let on = |cluster, flow| caches::bytes_on(lab, cluster, flow);
    let reads = [0, 1].map(|n| move || on(n, Flow::Fill) + on(n, Flow::FillFromPeer));
    let writes = [0, 1].map(|n| move || on(n, Flow::WriteBack));
    let memory = [Flow::MemoryRead, Flow::MemoryWrite].map(|flow| move || caches::bytes(lab, flow));

    let is_cci400 = lab.cci().part.is_cci400();
    // These fit one pass, and so are of the very run that the true figures are of.
    let metrics = |cluster: usize| {
        let port = if is_cci400 { 3 + cluster } else { cluster };
        let mut metrics: Vec<(_, &dyn Fn() -> u64)> = vec![
            (format!("cci_s{port}_read_bandwidth"), &reads[cluster]),
            (format!("cci_s{port}_write_bandwidth"), &writes[cluster]),
        ];
        if !is_cci400 {
            metrics.push(("cci_m0_read_bandwidth".into(), &memory[0]));
            metrics.push(("cci_m0_write_bandwidth".into(), &memory[1]));
        }
        metrics
    };
    let swept = check(READ_SWEEP, &metrics(0));
    assert!(swept[1] < swept[0] * 0.05);
    check(WRITE_SWEEP, &metrics(0));
    for cluster in [0, 1] {
        check("producer-consumer 0 1", &metrics(cluster));
    }
}
