// SPDX-License-Identifier: GPL-2.0

//! The `perf` tool.

use std::{
    io::{Read, Write},
    process::{Command, Stdio},
};

/// Runs `perf ARGS`, which must succeed, and gives all that it printed.
pub fn output(args: &str) -> String {
    let result = Command::new("perf")
        .args(args.split_whitespace())
        .output()
        .expect("perf");
    let text = String::from_utf8([result.stdout, result.stderr].concat()).unwrap();
    assert!(result.status.success(), "perf {args}\n{text}");
    text
}

/// [`around`], for `perf stat ARGS`.
pub fn stat_text(args: &str, work: impl FnOnce()) -> Result<String, String> {
    around(&format!("stat {args}"), work)
}

/// Runs `perf ARGS` while `work` runs, and gives what perf printed.
///
/// It is an error if perf fails. `work` does not run if perf never starts to count.
pub fn around(args: &str, work: impl FnOnce()) -> Result<String, String> {
    let mut perf = Command::new("perf")
        .args(args.split_whitespace())
        .arg("cat")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("perf");

    // perf is counting once `cat` echoes, and stops when its input closes.
    let mut input = perf.stdin.take().unwrap();
    let output = perf.stdout.as_mut().unwrap();
    if input.write_all(b"\n").is_ok() && output.read_exact(&mut [0]).is_ok() {
        work();
    }
    drop(input);

    let result = perf.wait_with_output().unwrap();
    let text = String::from_utf8_lossy(&result.stderr).into_owned();
    if result.status.success() {
        Ok(text)
    } else {
        Err(text)
    }
}

/// One line of `perf stat -x`.
#[derive(Clone, Debug)]
pub struct Row {
    /// A number, or something like `<not supported>`.
    pub value: String,
    pub event: String,
    /// The percentage of the time for which it had a counter.
    pub running: f64,
}

impl Row {
    pub fn count(&self) -> Option<u64> {
        self.value.parse().ok()
    }
}

/// [`stat_text`], as rows. perf must succeed.
pub fn stat(args: &str, work: impl FnOnce()) -> Vec<Row> {
    let text = stat_text(&format!("-x; {args}"), work).unwrap_or_else(|text| panic!("{text}"));
    print!("perf stat {args}\n{text}");
    let row = |line: &str| match line.split(';').collect::<Vec<_>>()[..] {
        [value, _unit, event, _time, running, ..] if !value.is_empty() => Some(Row {
            value: value.into(),
            event: event.into(),
            running: running.parse().ok()?,
        }),
        _ => None,
    };
    text.lines().filter_map(row).collect()
}

/// The counts of [`stat`], without the rows that have none.
pub fn counts(args: &str, work: impl FnOnce()) -> Vec<u64> {
    stat(args, work).iter().filter_map(Row::count).collect()
}
