// SPDX-License-Identifier: GPL-2.0

//! The whole cost of each feature of `uncore`, beside perf's where perf has the like.
//!
//! A cost is all that the board does meanwhile, in the kernel too: loading the program, its system
//! calls and page faults, and going idle and waking.

use super::{
    report,
    tools::{Job, Tool, OUTPUT, USUAL},
    Figure,
};
use crate::{
    guest::{device, fact, sleep_ms, terminal::Terminal, uncore, Lab},
    tests::uncore::offer,
};
use std::{fs::File, io::Write, process::Command};

const UNIT: &str = "instructions";

/// The usual length of a log, and ten times that.
const SAMPLES: [u64; 2] = [100, 1000];

fn instructions(work: impl FnOnce()) -> u64 {
    device::instructions(work).into()
}

/// The least of a few runs, which leaves out the kernel's occasional housekeeping.
fn least(mut job: Job) -> u64 {
    let tries = (0..3).map(|_| instructions(|| job.run()));
    tries.min().unwrap()
}

/// What one more sample adds, given the costs of a shorter and a longer log.
fn per_sample(samples: [u64; 2], costs: [u64; 2]) -> u64 {
    (costs[1] - costs[0]) / (samples[1] - samples[0])
}

/// What no logger can do without: it sleeps, reads its events at once, and writes a line.
fn bare_log(tool: Tool, samples: u64) -> u64 {
    let group = tool.pmu.group(&tool.pmu.events()[..USUAL]).unwrap();
    let mut file = File::create("/tmp/bare").unwrap();
    group.leader.enable();
    instructions(|| {
        for _ in 0..samples {
            sleep_ms(10);
            group.leader.times();
            file.write_all(&[b'0'; 64]).unwrap();
        }
    })
}

pub(super) fn cost_of_a_logged_sample(lab: &Lab) {
    let tool = Tool::of(lab);
    offer(lab);
    for events in tool.loads() {
        let costs = SAMPLES.map(|samples| {
            let mut log = tool.csv_log(events, samples);
            let cost = instructions(|| log.run());
            assert!(Job::output().lines().count() as u64 > samples);
            report(&format!("log of {samples} samples"), events, UNIT, cost);
            cost
        });
        let bare = || per_sample(SAMPLES, SAMPLES.map(|samples| bare_log(tool, samples)));
        fact(Figure {
            floor: (events == USUAL).then(bare),
            ..Figure::new("sample, CSV", events, UNIT, per_sample(SAMPLES, costs))
        });
    }
}

pub(super) fn cost_of_each_view(lab: &Lab) {
    const FEWER: [u64; 2] = [10, 100];
    let tool = Tool::of(lab);
    offer(lab);
    let log = |path: &str, count: usize, theirs: &str, ours: &str| {
        let costs = FEWER.map(|samples| {
            let mut log = tool.job(
                &format!("stat -a -I 10 --interval-count {samples} {theirs}"),
                &format!("top -i 0.01 -n {samples} {ours}"),
            );
            instructions(|| log.run())
        });
        report(path, count, UNIT, per_sample(FEWER, costs));
    };
    for count in tool.loads() {
        let events = tool.events(count);
        let (theirs, ours) = (format!("-x, -e {events}"), format!("--csv {events}"));
        log("sample, CSV, perf without -o", count, &theirs, &ours);
        let theirs = format!("-j -o {OUTPUT} -e {events}");
        log("sample, JSON", count, &theirs, &format!("--json {events}"));
        if !tool.is_perf {
            let [trace, file] = ["trace", "prometheus"].map(|f| format!("--{f} /tmp/log {events}"));
            log("sample, trace", count, "", &trace);
            log("sample, Prometheus", count, "", &file);
            report("sample, screen", count, UNIT, screen(&events));
        }
    }
    if !tool.is_perf {
        log("sample, CSV of every metric", 0, "", "--csv");
        report("sample, screen of every metric", 0, UNIT, screen(""));
    }
}

/// One sample, while the graphs still grow and so each line is sent again.
fn screen(names: &str) -> u64 {
    let mut top = Terminal::run(&mut uncore::command(&format!("top -i 0.01 {names}")));
    top.wait_for(|screen| screen.contains("q quit"));
    // The line holds so many frames unread, which leaves the terminal's own work out.
    let cost = instructions(|| sleep_ms(100)) / 10;
    top.press("q");
    assert_eq!(top.finish().0, Some(0));
    cost
}

pub(super) fn cost_of_a_measured_command(lab: &Lab) {
    let tool = Tool::of(lab);
    offer(lab);
    let floor = least(Job::new(Command::new("true")));
    let stat = |path: &str, count: usize, theirs: &str, ours: &str| {
        let events = tool.events(count);
        let job = tool.job(
            &format!("stat -a {theirs} -e {events} true"),
            &format!("stat {ours} {events} -- true"),
        );
        fact(Figure {
            floor: (path == "stat true").then_some(floor),
            ..Figure::new(path, count, UNIT, least(job))
        });
    };
    stat("stat true", 1, "", "");
    for count in tool.loads() {
        stat("stat true", count, "", "");
        stat("stat true, CSV", count, "-x,", "--csv");
        let json = "-o /tmp/base";
        stat(
            "stat true, JSON file",
            count,
            &format!("-j {json}"),
            &format!("--json {json}"),
        );
        stat("stat true, 10 repeats", count, "-r 10", "-r 10");
        if !tool.is_perf {
            let gate = format!(
                "--passes --baseline /tmp/base --fail-if {}<0",
                tool.events(1)
            );
            stat("stat true, passes", count, "", "--passes");
            stat("stat true, passes, baseline and gate", count, "", &gate);
        }
    }
    if !tool.is_perf {
        let every_metric = format!("stat --passes {} -- true", tool.pmu.name());
        for (path, args) in [
            ("stat true, main figures", "stat -- true"),
            ("stat true, passes of every metric", &every_metric),
        ] {
            report(path, 0, UNIT, least(tool.job("", args)));
        }
    }
}

pub(super) fn cost_of_list_and_doctor(lab: &Lab) {
    let tool = Tool::of(lab);
    offer(lab);
    report("list", 0, UNIT, least(tool.job("list pmu", "list")));
    let json = tool.job("list -j pmu", "list --json");
    report("list, JSON", 0, UNIT, least(json));
    if !tool.is_perf {
        let mut doctor = tool.job("", "doctor");
        report("doctor", 0, UNIT, instructions(|| doctor.run()));
    }
}
