// SPDX-License-Identifier: GPL-2.0

//! What the host and the guest say to each other.
//!
//! `/init` mounts `/proc`, `/sys` and `/dev`, and runs `guest` with the words of a [`Request`].
//! The guest answers with a [`Report`] to a console line, among the kernel's and the tests' own
//! output, and exits with status 0 unless something failed. [`Job::Shell`] and
//! [`Job::Run`] end QEMU instead.

use crate::plan::{self, Board, Drivers, Test, Traffic};
use std::fmt;

/// The guest's directory of modules, each as `<name>.ko`. `perf` and busybox are on `PATH`.
pub const MODULE_DIR: &str = "/modules";

/// Holds `bin/uncore`, a `bin/perf` with this project's JSON, the README and the manual, if the
/// job [needs](Job::needs_uncore) them. The `perf` on `PATH` is unpatched.
pub const UNCORE_DIR: &str = "/usr/local";

/// The working folder of the user's commands, which holds the user's files.
pub const WORK_DIR: &str = "/work";

/// Holds the command of a [`Job::Run`].
pub const COMMAND_FILE: &str = "/command";

/// How to run the user's command.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub traffic: Traffic,
    /// How long it may take.
    pub seconds: u32,
    /// Whether its errors go with its output, which keeps the two in order.
    pub one_stream: bool,
    /// Whether the host wants the files that it writes.
    pub brings_back: bool,
}

/// What a boot is for.
#[derive(Debug)]
pub enum Job {
    Tests(Vec<&'static Test>),
    /// Load `arm_uncore_kunit`, and report each of its cases as a test.
    Kunit,
    /// Tell the board's story, and print perf's counts beside the true totals.
    Demo,
    /// Load the modules and give a prompt.
    Shell(Traffic),
    /// Load the modules, and send a command's results through the [`crate::channel`].
    Run(Run),
}

impl Job {
    pub fn needs_uncore(&self) -> bool {
        match self {
            Self::Tests(tests) => tests.iter().any(|test| test.with_uncore),
            Self::Shell(_) | Self::Run(_) => true,
            Self::Kunit | Self::Demo => false,
        }
    }

    /// Whether it starts the simulated caches.
    pub fn needs_caches(&self) -> bool {
        match self {
            Self::Tests(tests) => tests.iter().any(|test| test.traffic == Traffic::Programs),
            Self::Shell(traffic) | Self::Run(Run { traffic, .. }) => *traffic == Traffic::Programs,
            Self::Kunit => false,
            Self::Demo => true,
        }
    }
}

/// The guest's arguments.
#[derive(Debug)]
pub struct Request {
    pub board: &'static Board,
    pub drivers: Drivers,
    pub job: Job,
}

impl Request {
    /// Reads the words that [`Display`](fmt::Display) wrote.
    pub fn parse(words: &[&str]) -> Option<Self> {
        let [board, drivers, job @ ..] = words else {
            return None;
        };
        let test = |index: &str| plan::tests().nth(index.parse().ok()?);
        Some(Self {
            board: Board::named(board)?,
            drivers: match *drivers {
                "Ours" => Drivers::Ours,
                "Mainline" => Drivers::Mainline,
                _ => return None,
            },
            job: match job {
                ["tests", list] => Job::Tests(list.split(',').map(test).collect::<Option<_>>()?),
                ["kunit"] => Job::Kunit,
                ["demo"] => Job::Demo,
                ["shell", traffic] => Job::Shell(Traffic::named(traffic)?),
                ["run", traffic, seconds, one_stream, brings_back] => Job::Run(Run {
                    traffic: Traffic::named(traffic)?,
                    seconds: seconds.parse().ok()?,
                    one_stream: one_stream.parse().ok()?,
                    brings_back: brings_back.parse().ok()?,
                }),
                _ => return None,
            },
        })
    }
}

/// A few words, fit to follow `--` on the kernel's command line.
impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?} ", self.board.name, self.drivers)?;
        match &self.job {
            Job::Tests(tests) => {
                // Names would overflow the command line's 1024 bytes.
                let indices: Vec<_> = plan::tests()
                    .enumerate()
                    .filter(|(_, test)| tests.iter().any(|wanted| wanted.name == test.name))
                    .map(|(index, _)| index.to_string())
                    .collect();
                write!(f, "tests {}", indices.join(","))
            }
            Job::Kunit => f.write_str("kunit"),
            Job::Demo => f.write_str("demo"),
            Job::Shell(traffic) => write!(f, "shell {}", traffic.name()),
            Job::Run(run) => {
                write!(f, "run {} {} ", run.traffic.name(), run.seconds)?;
                write!(f, "{} {}", run.one_stream, run.brings_back)
            }
        }
    }
}

/// A console line that is meant for the host.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Report {
    /// The named test starts. Other lines up to its verdict are its output.
    Start(String),
    /// Something that the running test saw, for the host to compare or to tabulate.
    Fact(String),
    Pass(String),
    Fail(String),
    /// The job ran to its end. A boot without this line has crashed or hung.
    Done,
}

const MARKER: &str = "@lab ";

impl Report {
    /// Finds a report in a console line.
    pub fn parse(line: &str) -> Option<Self> {
        let (_, report) = line.trim_end().split_once(MARKER)?;
        let (kind, text) = report.split_once(' ').unwrap_or((report, ""));
        match kind {
            "start" => Some(Self::Start(text.into())),
            "fact" => Some(Self::Fact(text.into())),
            "pass" => Some(Self::Pass(text.into())),
            "fail" => Some(Self::Fail(text.into())),
            "done" => Some(Self::Done),
            _ => None,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Start(name) => write!(f, "{MARKER}start {name}"),
            Self::Fact(fact) => write!(f, "{MARKER}fact {fact}"),
            Self::Pass(name) => write!(f, "{MARKER}pass {name}"),
            Self::Fail(name) => write!(f, "{MARKER}fail {name}"),
            Self::Done => write!(f, "{MARKER}done"),
        }
    }
}

/// The facts seen with mainline's drivers and not with ours, which may only add to them.
///
/// A differential test passes if both runs pass, mainline's gave facts, and none is missing.
pub fn missing_facts<'a>(mainline: &'a [String], ours: &[String]) -> Vec<&'a String> {
    mainline.iter().filter(|f| !ours.contains(f)).collect()
}
