// SPDX-License-Identifier: GPL-2.0

//! `uncore doctor`.

mod counters;
mod events;
mod presence;
mod report;
mod traffic;

use crate::{
    measure::group::permission_cure,
    output,
    pmu::Pmu, //
};
use anyhow::Result;
use report::{Report, Section};
use std::{
    io::{self, ErrorKind},
    process::ExitCode,
    time::{Duration, Instant},
};
use traffic::Traffic;

/// No wait goes past this, which leaves a second of the promised ten for the rest.
const PATIENCE: Duration = Duration::from_secs(9);

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Print JSON, with all that a report on this board needs
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(options: &Options) -> Result<ExitCode> {
    let deadline = Instant::now() + PATIENCE;
    let pmus = Pmu::present();
    let mut sections = presence::explain_missing(&pmus);
    sections.extend(pmus.iter().map(|pmu| examine(pmu, deadline)));

    let report = Report::new(&pmus, sections);
    output::report(&report, options.json, Report::describe)?;
    Ok(ExitCode::from(u8::from(!report.is_sound())))
}

fn examine(pmu: &Pmu, deadline: Instant) -> Section {
    let mut section = Section::new(pmu.name, pmu.heading());
    presence::check_driver(pmu, &mut section);

    if let Err(error) = exercise(pmu, deadline, &mut section) {
        if error.kind() == ErrorKind::PermissionDenied {
            section.fault("permission", "This user may not count.", permission_cure());
        } else if let Err(gone) = pmu.ensure_present() {
            section.fault(
                "driver",
                format!("{gone}."),
                "Load the driver, and try again.",
            );
        } else {
            let cure = "The kernel's log may say why.";
            section.fault("driver", format!("Counting failed: {error}."), cure);
        }
        section.untested("counters", "The counters were not all exercised.");
    }
    counters::report_health(pmu, &mut section);
    section
}

fn exercise(pmu: &Pmu, deadline: Instant, section: &mut Section) -> io::Result<()> {
    let mut traffic = Traffic::new(pmu.part.block);
    match events::check(pmu, &mut traffic, section)? {
        Some(busy) if pmu.is_ours => counters::check(pmu, busy, &mut traffic, deadline, section)?,
        Some(_) => section.untested("counters", "The C driver hides which counter is in use."),
        None => section.untested("counters", "No event was seen with which to exercise each."),
    }
    Ok(())
}
