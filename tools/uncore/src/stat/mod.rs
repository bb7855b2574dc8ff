// SPDX-License-Identifier: GPL-2.0

//! `uncore stat`.

mod baseline;
mod child;
mod condition;
mod records;
mod results;
mod runs;
mod summary;

use crate::{
    measure::{select, Gauge, Plan},
    output,
    pmu::Pmu,
    replace::Replacement,
};
use anyhow::{Context, Result};
use baseline::{Baseline, Board};
use catalog::formula::Scope;
use child::{CannotRun, Ending};
use condition::Condition;
use results::Results;
use std::{
    ffi::OsString,
    io::{self, Write},
    num::NonZeroUsize,
    path::PathBuf,
    process::ExitCode,
};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Metrics, groups of them (l2c, cci_s3), events or patterns [default: the main figures]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Run the command as often as it takes to count everything exactly
    #[arg(long)]
    passes: bool,
    /// Measure this many times, and give the mean and the spread
    #[arg(short, long, value_name = "N", default_value = "1")]
    repeat: NonZeroUsize,
    /// Compare with the output of an earlier --json
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Exit with 1 if this holds, as in 'l2c_read_miss_rate > 5' or 'drreq > baseline + 10%'
    #[arg(long, value_name = "CONDITION")]
    fail_if: Vec<String>,
    /// Write to this file, in place of standard error
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write a line of JSON
    #[arg(long)]
    json: bool,
    /// Write a header and a line of CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// The command to run, and its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

pub(crate) fn run(options: &Options) -> Result<ExitCode> {
    // All that can be found wrong is, before the command runs.
    let pmus = Pmu::required()?;
    let board = || Board::this(&pmus);
    let baseline = options.baseline.as_deref();
    let baseline = baseline
        .map(|path| Baseline::read(path, &board()))
        .transpose()?;
    let conditions = options.fail_if.iter();
    let conditions = conditions.map(|text| Condition::new(text, &pmus, baseline.as_ref()));
    let conditions = conditions.collect::<Result<Vec<_>>>()?;
    let gauges = gauges(&pmus, &options.names, baseline.as_ref(), &conditions)?;
    if let Some(path) = &options.output {
        Replacement::check(path)?;
    }

    let plan = Plan::new(&gauges);
    let (rounds, ending) = match runs::measure(options, &plan) {
        Ok(measured) => measured,
        Err(error) => {
            let cannot_run = error.downcast::<CannotRun>()?;
            output::complain(&cannot_run);
            return Ok(cannot_run.status());
        }
    };
    let results = Results::new(options, &plan, &rounds, ending, baseline.as_ref());
    let text = match (options.json, options.csv) {
        (true, _) => records::json(&results, &board())?,
        (_, true) => records::csv(&results)?,
        _ => summary::describe(&results).into(),
    };
    write(options, &text)?;

    if ending != Ending::SUCCESS {
        return Ok(ending.pass_on());
    }
    let mut status = ExitCode::SUCCESS;
    for failure in conditions.iter().filter_map(|c| c.failure(&results.lines)) {
        output::complain(failure);
        status = ExitCode::FAILURE;
    }
    Ok(status)
}

/// What `names` and `conditions` ask for. Failing those, what the baseline has or the board suggests.
fn gauges<'a>(
    pmus: &'a [Pmu],
    names: &[String],
    baseline: Option<&Baseline>,
    conditions: &[Condition],
) -> Result<Vec<Gauge<'a>>> {
    let mut names = match (names, baseline) {
        ([], Some(baseline)) => baseline.names(),
        _ => names.into(),
    };
    names.extend(conditions.iter().flat_map(Condition::names).cloned());

    let gauges = match names.is_empty() {
        true => pmus.iter().flat_map(main_figures).collect(),
        false => select(pmus, &names, |_| true)?,
    };
    if let Some(baseline) = baseline {
        baseline.ensure_has_any(&gauges)?;
    }
    Ok(gauges.into_iter().map(Gauge::totalled).collect())
}

/// The few figures that say most about a block. Each one more makes the others' turns shorter.
fn main_figures(pmu: &Pmu) -> Vec<Gauge<'_>> {
    let ports = pmu.likely_ports();
    let mut metrics = pmu.metrics();
    metrics.retain(|metric| match (metric.scope, metric.quantity) {
        (Scope::Block, "peer_share" | "migrations" | "external_reads" | "external_writes") => true,
        (Scope::Block, "reads" | "read_miss_rate" | "fill_bandwidth" | "eviction_bandwidth") => {
            true
        }
        (Scope::SlavePort(port), "snoop_hit_rate") => ports.contains(&port),
        (Scope::SlavePort(port), "read_bandwidth" | "write_bandwidth") => {
            ports.is_empty() || ports.contains(&port)
        }
        _ => false,
    });
    let gauges = metrics
        .into_iter()
        .map(|metric| Gauge::of_metric(pmu, metric));
    gauges.collect()
}

fn write(options: &Options, text: &[u8]) -> Result<()> {
    let Some(path) = &options.output else {
        return io::stderr()
            .write_all(text)
            .context("cannot write the output");
    };
    let mut file = Replacement::create(path)?;
    file.write(text)?;
    file.sync()?;
    file.commit()
}
