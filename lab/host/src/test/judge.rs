// SPDX-License-Identifier: GPL-2.0

//! From the lines of one boot to a verdict on each of its tests.

use crate::{cache::tail, console::Line};
use anyhow::{anyhow, Result};
use std::mem;
use suite::protocol::Report;

/// How many lines of a failed test's output are shown.
const OUTPUT_TAIL: usize = 50;

/// The name under which a fault outside any test is reported.
const BOOT: &str = "boot";

pub(crate) struct Outcome {
    pub(crate) test: String,
    /// The facts that the test reported, or why it failed.
    pub(crate) verdict: Result<Vec<String>>,
}

#[derive(Default)]
pub(crate) struct Judge {
    /// The tests that must run, and have not started.
    waiting: Vec<String>,
    running: Option<String>,
    ran_any: bool,
    done: bool,
    // These three start afresh with each test.
    output: String,
    alarms: Vec<String>,
    facts: Vec<String>,
}

impl Judge {
    pub(crate) fn expecting(tests: Vec<String>) -> Self {
        Self {
            waiting: tests,
            ..Self::default()
        }
    }

    pub(crate) fn see(&mut self, line: Line) -> Option<Outcome> {
        match line {
            Line::Report(Report::Start(test)) => {
                let outcome = self.close(self.running.is_some().then_some("it gave no verdict"));
                self.waiting.retain(|waiting| *waiting != test);
                self.running = Some(test);
                return outcome;
            }
            Line::Report(Report::Pass(test)) => return self.end(test, None),
            Line::Report(Report::Fail(test)) => return self.end(test, Some("the test failed")),
            Line::Report(Report::Fact(fact)) => self.facts.push(fact),
            Line::Report(Report::Done) => self.done = true,
            Line::Alarm(text) => {
                self.output += &format!("kernel: {text}\n");
                self.alarms.push(text);
            }
            Line::Kernel(text) => self.output += &format!("kernel: {text}\n"),
            Line::Output(text) => self.output += &format!("{text}\n"),
            Line::Panicked | Line::Finished => {}
        }
        None
    }

    /// What remains to be said once the boot has ended with `result`.
    pub(crate) fn finish(mut self, result: Result<()>) -> Vec<Outcome> {
        let fault = match result {
            Err(error) => Some(format!("{error:#}")),
            Ok(()) if !self.done || self.running.is_some() => Some("the guest gave up".into()),
            Ok(()) if !self.ran_any => Some("no test ran".into()),
            Ok(()) => None,
        };
        let last = self.close(fault.as_deref());
        let missed = self.waiting.into_iter().map(|test| Outcome {
            test,
            verdict: Err(anyhow!("it never started")),
        });
        last.into_iter().chain(missed).collect()
    }

    fn end(&mut self, test: String, fault: Option<&str>) -> Option<Outcome> {
        self.ran_any = true;
        self.running = Some(test);
        self.close(fault)
    }

    /// Ends the running test, or the stretch between two tests.
    fn close(&mut self, fault: Option<&str>) -> Option<Outcome> {
        let (output, facts) = (mem::take(&mut self.output), mem::take(&mut self.facts));
        let alarms = self.alarms.drain(..).take(3);
        let alarms = alarms.map(|alarm| format!("the kernel said: {alarm}"));
        let faults: Vec<_> = fault.map(String::from).into_iter().chain(alarms).collect();
        if faults.is_empty() {
            let verdict = Ok(facts);
            return self.running.take().map(|test| Outcome { test, verdict });
        }
        Some(Outcome {
            test: self.running.take().unwrap_or(BOOT.into()),
            verdict: Err(anyhow!(
                "{}\n{}",
                faults.join("\n"),
                tail(&output, OUTPUT_TAIL)
            )),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::console::Console;

    const PASS: [&str; 2] = ["@lab start a", "@lab pass a"];
    const WARNING: &str = "[    1.000000] WARNING: a.c:1 at f+0x0/0x4";
    const DONE: &str = "@lab done";

    /// Each outcome's name, with `!` after a failure.
    fn judge(expected: &[&str], lines: &[&str], result: Result<()>) -> String {
        let mut judge = Judge::expecting(expected.iter().map(|&test| test.into()).collect());
        let mut console = Console::default();
        let lines = lines.iter().map(|line| console.read(line));
        let mut outcomes: Vec<_> = lines.filter_map(|line| judge.see(line)).collect();
        outcomes.extend(judge.finish(result));
        let names = outcomes.into_iter().map(|outcome| match outcome.verdict {
            Ok(_) => outcome.test,
            Err(_) => outcome.test + "!",
        });
        names.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn clean_boot_passes() {
        assert_eq!(judge(&["a"], &[PASS[0], PASS[1], DONE], Ok(())), "a");
    }

    #[test]
    fn warning_fails_a_test_that_passed() {
        assert_eq!(
            judge(&["a"], &[PASS[0], WARNING, PASS[1], DONE], Ok(())),
            "a!"
        );
    }

    #[test]
    fn warning_outside_a_test_fails_the_boot() {
        let lines = [WARNING, PASS[0], PASS[1], DONE, WARNING];
        assert_eq!(judge(&["a"], &lines, Ok(())), "boot! a boot!");
    }

    #[test]
    fn hang_fails_the_running_test_and_those_behind_it() {
        assert_eq!(
            judge(&["a", "b"], &[PASS[0]], Err(anyhow!("hung"))),
            "a! b!"
        );
    }

    #[test]
    fn boot_that_ran_nothing_fails() {
        assert_eq!(judge(&[], &[DONE], Ok(())), "boot!");
    }

    #[test]
    fn boot_that_stops_short_fails() {
        assert_eq!(judge(&["a"], &PASS, Ok(())), "a boot!");
    }
}
