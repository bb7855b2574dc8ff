// SPDX-License-Identifier: GPL-2.0

//! The same job for each tool: perf on mainline's drivers, and `uncore` on ours.

use super::measured_with;
use crate::{
    guest::{uncore, Lab, Pmu},
    plan::Drivers,
};
use std::{
    fs::{self, File},
    process::Command,
};

/// Where a tool's output goes. It is in memory, so no disk's cost is counted.
pub(super) const OUTPUT: &str = "/tmp/output";

/// The events of a usual measurement.
pub(super) const USUAL: usize = 2;

#[derive(Clone, Copy)]
pub(super) struct Tool {
    pub(super) pmu: Pmu,
    pub(super) is_perf: bool,
}

impl Tool {
    /// Leaves the board with one CPU.
    pub(super) fn of(lab: &Lab) -> Self {
        Self {
            pmu: measured_with(lab, 1),
            is_perf: lab.drivers == Drivers::Mainline,
        }
    }

    /// The usual number of events, and ten times as many or all that the block has.
    pub(super) fn loads(self) -> [usize; 2] {
        [USUAL, self.pmu.events().len().min(10 * USUAL)]
    }

    /// A list of different events, which both tools take. The usual ones go by their names.
    pub(super) fn events(self, count: usize) -> String {
        let named = match self.pmu.part.is_l2c() {
            true => ["drreq", "drhit"],
            false => ["si_rrq_hs_arvalid,source=0", "si_wrq_hs_awalid,source=0"],
        };
        let raw = self.pmu.events().into_iter();
        let events: Vec<_> = match count {
            ..=USUAL => named.map(String::from).into(),
            _ => raw.map(|config| format!("config={config:#x}")).collect(),
        };
        let in_full = |event| format!("{}/{event}/", self.pmu.name());
        Vec::from_iter(events[..count].iter().map(in_full)).join(",")
    }

    /// `perf THEIRS` or `uncore OURS`.
    pub(super) fn job(self, theirs: &str, ours: &str) -> Job {
        if !self.is_perf {
            return Job::new(uncore::command(ours));
        }
        let mut perf = Command::new("/usr/bin/perf");
        perf.args(theirs.split_whitespace());
        Job::new(perf)
    }

    /// Logs `samples` of `events` as CSV, one every 10 ms.
    ///
    /// This is perf at its cheapest. Without `-o` it makes a system call for each field.
    pub(super) fn csv_log(self, events: usize, samples: u64) -> Job {
        let events = self.events(events);
        self.job(
            &format!("stat -a -x, -I 10 --interval-count {samples} -o {OUTPUT} -e {events}"),
            &format!("top --csv -i 0.01 -n {samples} {events}"),
        )
    }
}

/// A command that is ready to start.
pub(super) struct Job(Command);

impl Job {
    pub(super) fn new(mut command: Command) -> Self {
        let output = File::create(OUTPUT).unwrap();
        command.stdout(output.try_clone().unwrap()).stderr(output);
        Self(command)
    }

    /// It must succeed, or its cost would mean nothing.
    pub(super) fn run(&mut self) {
        let status = self.0.status().unwrap();
        assert!(status.success(), "{:?}: {}", self.0, Self::output());
    }

    /// All that the latest job has printed.
    pub(super) fn output() -> String {
        fs::read_to_string(OUTPUT).unwrap()
    }
}
