// SPDX-License-Identifier: GPL-2.0

//! Carries out the host's request.

use super::{caches, demo, device, kernel, session, Lab};
use crate::{
    control::Op,
    plan::{Clock, Drivers, Test, Traffic},
    protocol::{Job, Report, Request},
};
use rustix::process::{waitpid, Pid, WaitOptions};
use std::process;

/// Does the job, and says whether it went well.
pub fn run(request: Request) -> bool {
    let lab = Lab {
        board: request.board,
        drivers: request.drivers,
        // The tests of one boot all have the same.
        clock: match &request.job {
            Job::Tests(tests) => tests[0].clock,
            Job::Kunit | Job::Demo => Clock::Icount,
            Job::Shell(_) | Job::Run(_) => Clock::Free,
        },
    };
    device::open(lab.board.control);
    // The kernel's own set-up of the SCU and the L2 is not the drivers' doing.
    for pmu in lab.pmus() {
        pmu.model.run(Op::Save, 0, 0);
    }
    if lab.is_modular() && !kernel::is_loaded("arm_uncore") {
        kernel::load("arm_uncore", "").expect("arm_uncore");
    }

    let passed = match request.job {
        Job::Tests(tests) => run_tests(&lab, &tests),
        Job::Kunit => run_kunit(),
        Job::Demo => demo::run(prepare(&lab, true)),
        Job::Shell(traffic) => session::shell(prepare(&lab, true), traffic),
        Job::Run(run) => {
            session::run(prepare(&lab, true), run).expect("cannot run the command");
            device::exit(0)
        }
    };
    println!("{}", Report::Done);
    passed
}

/// Runs `work` in a process of its own, whose events and state end with it, even in a panic.
fn in_child(work: impl FnOnce()) -> bool {
    // SAFETY: The runner has one thread, so the child inherits no held lock.
    let child = unsafe { libc::fork() };
    assert!(child >= 0, "cannot fork");
    if child == 0 {
        work();
        process::exit(0);
    }
    let ended = waitpid(Pid::from_raw(child), WaitOptions::empty()).unwrap();
    ended.is_some_and(|(_, status)| status.exit_status() == Some(0))
}

/// Undoes what an earlier test did to the models, and with `reload` to the drivers.
fn prepare(lab: &Lab, reload: bool) -> &Lab {
    for pmu in lab.pmus() {
        if reload && lab.is_modular() {
            if kernel::is_loaded(pmu.module()) {
                kernel::unload(pmu.module()).unwrap();
            }
            pmu.model.restore();
            kernel::load(pmu.module(), "").unwrap();
        } else {
            // The driver stays, and so must its registers.
            pmu.model.clear_traffic();
            pmu.model.run(Op::ClearRecord, 0, 0);
        }
    }
    lab
}

fn verdict(name: String, passed: bool) -> bool {
    let report = if passed { Report::Pass } else { Report::Fail };
    println!("{}", report(name));
    passed
}

fn run_tests(lab: &Lab, tests: &[&Test]) -> bool {
    // Reloading takes longer than most tests do, so it happens only when it matters.
    let (mut stale, mut all_passed) = (true, true);
    for test in tests {
        let passed = run_test(lab, test, stale || test.modular);
        let altered = lab.pmus().any(|pmu| pmu.model.run(Op::Altered, 0, 0) != 0);
        stale = !passed || test.modular || altered;
        all_passed &= passed;
    }
    all_passed
}

fn run_test(lab: &Lab, test: &Test, reload: bool) -> bool {
    println!("{}", Report::Start(test.name.into()));
    let mut passed = in_child(|| {
        // Under -icount the CPUs take turns, so one that waits for another spins for long.
        if test.clock == Clock::Icount {
            kernel::pin(0);
        }
        prepare(lab, reload);
        if test.traffic == Traffic::Programs {
            caches::start();
        }
        (test.run)(lab);
    });
    caches::stop();
    if !passed {
        // What it left running would hold events open, and fail the tests after it too.
        // SAFETY: It takes no pointer. Linux spares init and the caller.
        unsafe { libc::kill(-1, libc::SIGKILL) };
        super::sleep_ms(100);
    }
    // Mainline's drivers are known to break rules, and are not on trial.
    for pmu in lab.pmus().filter(|_| lab.drivers != Drivers::Mainline) {
        if let Some(violation) = pmu.model.violation() {
            println!("{} broke a rule: {violation:x?}", pmu.name());
            passed = false;
        }
    }
    verdict(test.name.into(), passed)
}

/// Reports each case in the KTAP that the suites log as their module loads.
fn run_kunit() -> bool {
    let mut log = kernel::Log::mark();
    kernel::load("arm_uncore_kunit", "").expect("arm_uncore_kunit");

    let (mut suite, mut output, mut verdicts) = (String::new(), Vec::new(), Vec::new());
    for line in log.take() {
        // Cases are indented once. The lines for whole suites are not.
        let case = line.strip_prefix("    ").unwrap_or_default();
        if let Some(name) = case.strip_prefix("# Subtest: ") {
            suite = name.into();
            output.clear();
        } else if case.starts_with("ok ") || case.starts_with("not ok ") {
            let name = case.trim_start_matches("not ").split(' ').nth(2).unwrap();
            let name = format!("{suite}::{name}");
            println!("{}", Report::Start(name.clone()));
            output.drain(..).for_each(|line| println!("{line}"));
            verdicts.push(verdict(name, case.starts_with("ok ")));
        } else {
            output.push(line);
        }
    }
    !verdicts.is_empty() && !verdicts.contains(&false)
}
