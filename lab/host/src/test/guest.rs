// SPDX-License-Identifier: GPL-2.0

//! The tests that run on the boards.

use super::{
    judge::{Judge, Outcome},
    Tally,
};
use crate::{
    build::kernel::{self, Flavour, DEFAULT, MAINLINE},
    lab::Lab,
    process::in_parallel,
    rig::Rig,
};
use anyhow::{anyhow, ensure, Result};
use std::{
    cmp::Reverse,
    collections::HashMap,
    sync::{
        atomic::{AtomicUsize, Ordering},
        LazyLock, Mutex,
    },
    thread,
};
use suite::{
    bench, boards,
    plan::{self, Board, Boot, Clock, Drivers, Test, Traffic},
    protocol::{missing_facts, Job},
};

/// The name under which a test is selected and reported.
fn full_name(flavour: &Flavour, group: &str, test: &str) -> String {
    match flavour.name {
        name if name == DEFAULT.name => format!("{group}/{test}"),
        name => format!("{name}/{group}/{test}"),
    }
}

/// The `lockdep` kernel's own work would blur or slow such a test. The doctor is no such thing: it
/// takes the drivers through their faults.
fn is_about_user_space(test: &Test) -> bool {
    test.traffic == Traffic::Programs || test.with_uncore && !test.name.contains("doctor")
}

/// The boots of the `wanted` tests that `flavour` can run.
///
/// Only the default kernel has a twin with mainline's drivers to be compared with.
pub(crate) fn boots(flavour: &Flavour, wanted: impl Fn(&Test, &str) -> bool) -> Vec<Boot> {
    let is_built_in = matches!(flavour.drivers, kernel::Drivers::InTree { .. });
    let mut boots = plan::boots(|test, board| {
        board.arch == flavour.arch
            && !(test.modular && is_built_in)
            && (!test.with_clients || flavour.fragments.contains(&"clients"))
            && !(is_about_user_space(test) && flavour.name == kernel::LOCKDEP.name)
            && !bench::is_case(test)
            && wanted(test, &full_name(flavour, board.name, test.name))
    });
    boots.retain(|boot| flavour.name == DEFAULT.name || boot.drivers == flavour.drivers.kind());
    boots.sort_by_key(|boot| Reverse(boot.tests.len()));
    boots
}

/// Runs `job` in one boot, and hands each outcome to `report` as soon as it is known.
pub(crate) fn judge_boot(
    rig: &Rig<'_>,
    board: &'static Board,
    clock: Clock,
    job: Job,
    mut report: impl FnMut(Outcome),
) {
    static BOOTS: AtomicUsize = AtomicUsize::new(0);
    let number = BOOTS.fetch_add(1, Ordering::Relaxed);
    let log = format!("{number:02}-{}-{}.log", rig.kernel.flavour.name, board.name);
    let log = rig.lab.logs.join(log);

    let mut report = |Outcome { test, verdict }| {
        let verdict = verdict.map_err(|error| anyhow!("{error}\nlog: {}", log.display()));
        report(Outcome { test, verdict });
    };
    let mut judge = Judge::expecting(match &job {
        Job::Tests(tests) => tests.iter().map(|test| test.name.into()).collect(),
        _ => Vec::new(),
    });
    let result = rig.boot(board, clock, job, &log, |line| {
        judge.see(line).into_iter().for_each(&mut report);
    });
    judge.finish(result).into_iter().for_each(report);
}

/// Runs KUnit's suites, and records the `wanted` cases and every failure.
pub(crate) fn run_kunit(rig: &Rig<'_>, wanted: impl Fn(&str) -> bool, tally: &Tally) {
    let flavour = rig.kernel.flavour;
    let board = match flavour.arch {
        plan::Arch::Arm => boards::KUNIT,
        plan::Arch::Arm64 => &boards::VIRT,
    };
    judge_boot(rig, board, Clock::Icount, Job::Kunit, |outcome| {
        let name = full_name(flavour, "kunit", &outcome.test);
        if wanted(&name) || outcome.verdict.is_err() {
            tally.record(&name, outcome.verdict.map(drop));
        }
    });
}

/// Runs `boots` on `rig`, or on the kernel with mainline's drivers if they ask for those.
pub(crate) fn run(lab: &Lab, rig: &Rig<'_>, boots: &[Boot], tally: &Tally) {
    let flavour = rig.kernel.flavour;
    let is_twin = |boot: &Boot| boot.drivers != flavour.drivers.kind();
    let twin = LazyLock::new(|| {
        let twin = boots.iter().any(is_twin).then(|| Rig::new(lab, &MAINLINE));
        twin.and_then(|twin| tally.unless_failed("mainline/build", twin))
    });

    // The run of a differential test that ends first waits here for the other.
    let halves = Mutex::new(HashMap::new());
    let run_boot = |boot: &Boot| {
        let Some(rig) = (if is_twin(boot) {
            twin.as_ref()
        } else {
            Some(rig)
        }) else {
            return;
        };
        let job = Job::Tests(boot.tests.clone());
        judge_boot(
            rig,
            boot.board,
            boot.clock,
            job,
            |Outcome { test, verdict }| {
                let name = full_name(flavour, boot.board.name, &test);
                let is_compared = |t: &&Test| t.name == test && t.is_differential();
                if !boot.tests.iter().any(is_compared) || twin.is_none() {
                    return tally.record(&name, verdict.map(drop));
                }
                let mut halves = halves.lock().expect("no holder panics");
                match (halves.remove(&name), boot.drivers) {
                    (None, _) => drop(halves.insert(name, verdict)),
                    (Some(ours), Drivers::Mainline) => tally.record(&name, compare(verdict, ours)),
                    (Some(theirs), Drivers::Ours) => tally.record(&name, compare(theirs, verdict)),
                }
            },
        );
    };
    // Much of the twin's build uses one core, so the other boots start meanwhile.
    thread::scope(|scope| {
        scope.spawn(|| LazyLock::force(&twin));
        in_parallel(boots, run_boot);
    });
}

fn compare(mainline: Result<Vec<String>>, ours: Result<Vec<String>>) -> Result<()> {
    let ours = ours?;
    let mainline = mainline.map_err(|error| error.context("with mainline's drivers"))?;
    ensure!(!mainline.is_empty(), "mainline's run gave no facts");
    let missing = missing_facts(&mainline, &ours);
    ensure!(missing.is_empty(), "only mainline's run saw {missing:#?}");
    Ok(())
}
