// SPDX-License-Identifier: GPL-2.0

//! `uncore`: measures programs with the counters of Arm's SCU, L2 and CCI.

mod devicetree;
mod doctor;
mod list;
mod measure;
mod output;
mod pmu;
mod ports;
mod record;
mod replace;
mod signals;
mod stat;
mod suggest;
mod system;
mod top;
mod units;

use clap::Parser;
use std::process::ExitCode;

/// Measures the memory system with the counters of Arm's SCU, L2 cache controller and CCI.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Run a command, and say what happened in the memory system meanwhile
    Stat(stat::Options),
    /// Show live figures with their history, or log them
    Top(top::Options),
    /// Describe the events and metrics of this board
    List(list::Options),
    /// Check that this board counts correctly; exit with 1 if it does not
    Doctor(doctor::Options),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Stat(options) => stat::run(&options),
        Command::Top(options) => top::run(&options).map(|()| ExitCode::SUCCESS),
        Command::List(options) => list::run(&options).map(|()| ExitCode::SUCCESS),
        Command::Doctor(options) => doctor::run(&options),
    };
    result.unwrap_or_else(|error| {
        output::complain(format_args!("{error:#}"));
        ExitCode::FAILURE
    })
}
