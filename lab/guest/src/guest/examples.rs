// SPDX-License-Identifier: GPL-2.0

//! Programs as a user would run them, alone or under `perf stat`.

use super::uncore;
use std::process::Command;

/// Runs a shell script, which must succeed.
pub fn run(script: &str) {
    let status = Command::new("sh").args(["-ec", script]).status().unwrap();
    assert!(status.success(), "{script}: {status}");
}

/// The command line that counts `events` while `program` runs.
pub fn stat_command(events: &[&str], program: &str) -> String {
    format!("perf stat -a -e {} {program}", events.join(","))
}

/// Runs that line, which must succeed, and gives perf's report.
pub fn stat(events: &[&str], program: &str) -> String {
    let line = stat_command(events, program);
    let ended = uncore::finish(Command::new("perf").args(line.split(' ').skip(1)));
    assert_eq!(ended.code, Some(0), "{line}: {ended:#?}");
    ended.err
}

/// The count of `event` in a report of `perf stat`, unless it is missing or an estimate.
pub fn count_in(report: &str, event: &str) -> Option<u64> {
    report.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        let (count, name) = (words.next()?, words.next()?);
        let is_exact = !line.trim_end().ends_with("%)");
        count.parse().ok().filter(|_| name == event && is_exact)
    })
}

/// The count of each of `events` in such a report.
#[track_caller]
pub fn counts_in(report: &str, events: &[&str]) -> Vec<u64> {
    let counts: Option<_> = events.iter().map(|event| count_in(report, event)).collect();
    counts.unwrap_or_else(|| panic!("one of {events:?} has no exact count in {report}"))
}
