// SPDX-License-Identifier: GPL-2.0

//! `make test`, `make test-matrix` and `make test-release`.

pub(crate) mod checks;
pub(crate) mod guest;
mod host;
pub(crate) mod judge;
mod tally;

use crate::{
    build::kernel::{self, Drivers, Flavour},
    lab::Lab,
    process::in_parallel,
    rig::Rig,
};
use anyhow::anyhow;
use checks::Check;
use std::thread;
use suite::plan::{Boot, Test};
pub(crate) use tally::Tally;

/// The kernels of `make test-matrix`. The default one runs only what `make test` leaves out.
const MATRIX: &[&Flavour] = &[&kernel::DEFAULT, &kernel::LOCKDEP, &kernel::KASAN];

/// Runs the tests whose names hold `filter`, on one kernel. Returns whether all passed.
pub(crate) fn quick(lab: &Lab, flavour: &'static Flavour, filter: &str) -> bool {
    run(lab, &[flavour], checks::QUICK, true, filter)
}

/// The same, on each kernel of the matrix.
pub(crate) fn matrix(lab: &Lab, filter: &str) -> bool {
    run(lab, MATRIX, checks::MATRIX, false, filter)
}

/// The tests with the drivers built in, and the checks that are too slow for every change.
pub(crate) fn release(lab: &Lab, filter: &str) -> bool {
    run(lab, &[&kernel::BUILTIN], checks::RELEASE, false, filter)
}

fn run(
    lab: &Lab,
    flavours: &[&'static Flavour],
    checks: &[&[Check]],
    is_quick: bool,
    filter: &str,
) -> bool {
    let wanted = |name: &str| name.contains(filter);
    let checks = checks.iter().copied().flatten();
    let checks: Vec<_> = checks
        .map(|check| (format!("check/{}", check.name), check.run))
        .filter(|(name, _)| wanted(name))
        .collect();
    let is_default = |flavour: &Flavour| flavour.name == kernel::DEFAULT.name;
    let is_in_tier = |flavour, test: &Test| match is_quick {
        true => !(test.slow && filter.is_empty()),
        false => test.slow || !is_default(flavour),
    };
    let boots_of = |&f| guest::boots(f, |test, name| is_in_tier(f, test) && wanted(name));
    let boots: Vec<_> = flavours.iter().map(boots_of).collect();

    // Cargo's and KUnit's tests have to be built to learn their names, so a filter that matches
    // something else leaves them out.
    let unmatched = checks.is_empty() && boots.iter().all(Vec::is_empty);
    let host_filter = filter.strip_prefix("host/");
    let with_host = is_quick && (filter.is_empty() || unmatched && !filter.contains("kunit/"));
    let with_kunit = |flavour: &Flavour| {
        let whole = wanted(&format!("{}/", flavour.name)) && filter.ends_with('/');
        matches!(flavour.drivers, Drivers::Modules)
            && (is_quick || !is_default(flavour))
            && (filter.is_empty() || whole || unmatched && host_filter.is_none())
    };

    let tally = Tally::default();
    let needs_uncore = |boot: &Boot| boot.tests.iter().any(|test| test.with_uncore);
    thread::scope(|scope| {
        if boots.iter().flatten().any(needs_uncore) {
            // Its link takes one core for a minute. The first boot that needs it reports a failure.
            scope.spawn(|| lab.uncore().is_ok());
        }
        if with_host {
            tally.unless_failed(
                "host",
                host::run(lab, host_filter.unwrap_or(filter), &tally),
            );
        }
        for (flavour, boots) in flavours.iter().zip(&boots) {
            if filter.is_empty() && boots.is_empty() {
                tally.record(flavour.name, Err(anyhow!("no test runs on this kernel")));
            }
            if boots.is_empty() && !with_kunit(flavour) {
                continue;
            }
            let name = format!("{}/build", flavour.name);
            let Some(rig) = tally.unless_failed(&name, Rig::new(lab, flavour)) else {
                continue;
            };
            if with_kunit(flavour) {
                guest::run_kunit(&rig, wanted, &tally);
            }
            guest::run(lab, &rig, boots, &tally);
        }
    });
    in_parallel(&checks, |(name, run)| tally.record(name, run(lab)));

    if tally.passed() + tally.failed() == 0 {
        tally.record(filter, Err(anyhow!("no test has this in its name")));
    }
    if tally.failed() > 0 {
        println!("The logs are in {}", lab.logs.display());
    }
    println!("{} passed, {} failed", tally.passed(), tally.failed());
    tally.failed() == 0
}
