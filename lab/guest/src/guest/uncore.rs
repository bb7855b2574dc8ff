// SPDX-License-Identifier: GPL-2.0

//! The `uncore` command.

use crate::protocol::UNCORE_DIR;
use serde_json::Value;
use std::{
    env,
    process::{Command, Output},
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

#[track_caller]
pub fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap_or_else(|error| panic!("{error}: {json}"))
}

/// The items of a JSON array.
#[track_caller]
pub fn items(array: &Value) -> &[Value] {
    array.as_array().expect("an array")
}
