// SPDX-License-Identifier: GPL-2.0

//! The `uncore` command.

use crate::protocol::UNCORE_DIR;
use serde_json::Value;
use std::{
    env,
    io::{BufRead, BufReader, Write},
    process::{Command, Output, Stdio},
};

/// A user with no privilege.
pub const NOBODY: u32 = 65534;

/// Makes this process find `uncore`, and the `perf` that has this project's JSON.
pub fn put_on_path() {
    let path = env::var("PATH").unwrap();
    env::set_var("PATH", format!("{UNCORE_DIR}/bin:{path}"));
}

/// `uncore ARGS`, not yet started.
pub fn command(args: &str) -> Command {
    let mut uncore = Command::new(format!("{UNCORE_DIR}/bin/uncore"));
    uncore.args(args.split_whitespace());
    uncore
}

/// A shell script that can call `uncore`, not yet started. It runs in `/tmp`.
pub fn shell(script: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("PATH={UNCORE_DIR}/bin:$PATH; {script}")]);
    shell.current_dir("/tmp");
    shell
}

/// How a program ended.
#[derive(Debug)]
pub struct Ended {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Ended {
    /// The output of a program that must have succeeded without a complaint.
    #[track_caller]
    pub fn success(self) -> String {
        assert!(self.code == Some(0) && self.err.is_empty(), "{self:#?}");
        self.out
    }

    /// The one line of a program that must have failed.
    #[track_caller]
    pub fn failure(self) -> String {
        let is_clean = self.code == Some(1) && self.err.lines().count() == 1;
        assert!(is_clean, "{self:#?}");
        self.err
    }
}

impl From<Output> for Ended {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

pub fn finish(command: &mut Command) -> Ended {
    command.output().unwrap().into()
}

/// Runs `uncore ARGS` to its end.
pub fn run(args: &str) -> Ended {
    finish(&mut command(args))
}

/// Runs `stat`, which has its options, on a command that lasts as long as `work`.
///
/// `work` is called for each run of the command. Returns the number of runs too.
pub fn stat(stat: &mut Command, mut work: impl FnMut()) -> (Ended, usize) {
    stat.args(["--", "sh", "-c", "echo; read line"]);
    stat.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut stat = stat.stderr(Stdio::piped()).spawn().unwrap();
    let mut input = stat.stdin.take().unwrap();
    let mut runs = 0;
    for _ in BufReader::new(stat.stdout.take().unwrap()).lines() {
        work();
        input.write_all(b"\n").unwrap();
        runs += 1;
    }
    (stat.wait_with_output().unwrap().into(), runs)
}

/// The same for `uncore stat --json ARGS`, which must succeed. Returns its record.
#[track_caller]
pub fn measure(args: &str, work: impl FnMut()) -> Value {
    let (ended, runs) = stat(&mut command(&format!("stat --json {args}")), work);
    print!("uncore stat {args}\n{}", ended.err);
    assert_eq!((ended.code, ended.err.lines().count()), (Some(0), 1));
    let record = parse(&ended.err);
    let [repeats, passes] = ["repeats", "passes"].map(|key| record[key].as_u64().unwrap());
    assert_eq!(repeats * passes, runs as u64);
    record
}

/// The figure called `name` in a record.
#[track_caller]
pub fn figure<'a>(record: &'a Value, name: &str) -> &'a Value {
    let mut figures = items(&record["figures"]).iter();
    figures.find(|figure| figure["name"] == name).expect(name)
}

#[track_caller]
pub fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap_or_else(|error| panic!("{error}: {json}"))
}

/// The items of a JSON array.
#[track_caller]
pub fn items(array: &Value) -> &[Value] {
    array.as_array().expect("an array")
}
