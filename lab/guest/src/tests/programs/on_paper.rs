// SPDX-License-Identifier: GPL-2.0

//! Programs whose counts can be worked out on paper.
//!
//! Each figure is what an unpatched `perf stat` counts, less what it counts for the same program
//! with no passes or steps. The caches replace the oldest line, so a loop over more lines than a
//! cache holds misses on every one, and a loop over fewer misses on none.

use crate::guest::{examples, Lab};

/// Runs `program` with the `N` in it as `times` and as 0.
///
/// Each event comes with its share of `lines`, the lines that the program visits. A count may
/// differ from its figure by 5%, and from a figure of 0 by 5% of `lines`.
fn check(program: &str, times: u64, lines: u64, figures: &[(&str, u64)]) {
    let events = Vec::from_iter(figures.iter().map(|&(event, _)| event));
    let [empty, full] = [0, times].map(|times| {
        let report = examples::stat(&events, &program.replace('N', &times.to_string()));
        examples::counts_in(&report, &events)
    });
    for (index, &(event, each)) in figures.iter().enumerate() {
        let (seen, figure) = (full[index].saturating_sub(empty[index]), each * lines);
        println!("{program}, N = {times}: {event} is {seen}, and {figure} on paper");
        assert!(seen.abs_diff(figure) <= figure.max(lines) / 20);
    }
}

/// Sweeps `kib` of lines of `bytes` each, often enough to drown the start of the program.
fn sweep(kib: u64, kind: &str, bytes: u64, figures: &[(&str, u64)]) {
    let passes = 32 * 1024 / kib;
    let program = format!("sweep {kib} N {kind}");
    check(&program, passes, passes * kib * 1024 / bytes, figures);
}

/// Each step is to another line.
fn chase(kib: u64, figures: &[(&str, u64)]) {
    check(&format!("chase {kib} N"), 500_000, 500_000, figures);
}

/// Each CPU takes the line once for each number of its own.
fn hand_over(figures: &[(&str, u64)]) {
    check("hand-over N", 100_000, 50_000, figures);
}

/// The L1s hold 32 KiB, and the L220 1 MiB.
pub(super) fn programs_on_the_scu_and_l220_count_as_on_paper(_: &Lab) {
    let (fills, reads, writes) = (
        "scu/cpu0_linefill_miss/",
        "scu/external_read/",
        "scu/external_write/",
    );
    let (lookups, hits) = ("l2c_220/drreq/", "l2c_220/drhit/");
    let from_outside = |fill, write, hit| {
        [
            (fills, fill),
            (reads, fill),
            (writes, write),
            (lookups, fill),
            (hits, hit),
        ]
    };
    sweep(8, "write", 32, &from_outside(0, 0, 0));
    sweep(256, "read", 32, &from_outside(1, 0, 1));
    sweep(4096, "write", 32, &from_outside(1, 1, 0));
    chase(4096, &from_outside(1, 0, 0));
    hand_over(&[
        ("scu/line_migration/", 2),
        ("scu/cpu0_linefill_hit/", 1),
        ("scu/cpu1_linefill_hit/", 1),
        (writes, 0),
        (lookups, 0),
    ]);
}

/// The L2 holds 512 KiB.
pub(super) fn programs_on_the_l2c310_count_as_on_paper(_: &Lab) {
    let reads = |hit| [("l2c_310/drreq/", 1), ("l2c_310/drhit/", hit)];
    sweep(128, "read", 32, &reads(1));
    sweep(2048, "read", 32, &reads(0));
    sweep(
        2048,
        "write",
        32,
        &[("l2c_310/dwhit/", 1), ("l2c_310/co/", 1)],
    );
    chase(2048, &reads(0));
}

/// A cluster's cache holds 512 KiB.
pub(super) fn programs_on_the_cci400_count_as_on_paper(_: &Lab) {
    let requests = |read, write_back, evict| {
        [
            ("CCI_400/cluster0_reads/", read),
            (
                "CCI_400/si_wrq_hs_inner_or_outershare_wback_wclean,source=3/",
                write_back,
            ),
            ("CCI_400/si_wrq_hs_evict,source=3/", evict),
            ("CCI_400/cluster1_reads/", 0),
        ]
    };
    sweep(128, "write", 64, &requests(0, 0, 0));
    sweep(2048, "read", 64, &requests(1, 0, 1));
    chase(2048, &requests(1, 0, 1));
    hand_over(&[
        ("CCI_400/cluster0_snoop_hits/", 1),
        ("CCI_400/cluster1_snoop_hits/", 1),
        ("CCI_400/cluster1_reads/", 1),
        ("CCI_400/cluster1_writes/", 0),
    ]);
}

/// A line is four beats.
pub(super) fn programs_on_the_cci500_count_as_on_paper(_: &Lab) {
    let beats = |read, written, from_memory| {
        [
            ("CCI_500/si_rrq_hs_rval,source=0/", read),
            ("CCI_500/si_w_data_beat,source=0/", written),
            ("CCI_500/mi_r_data_beat_any,source=8/", from_memory),
            ("CCI_500/mi_w_data_beat_any,source=8/", written),
        ]
    };
    sweep(2048, "write", 64, &beats(4, 4, 4));
    hand_over(&beats(4, 0, 0));
}
