// SPDX-License-Identifier: GPL-2.0

//! `uncore`: lists, checks and watches the counters of Arm's SCU, L2 and CCI.

mod doctor;
mod group;
mod list;
mod output;
mod pmu;
mod suggest;
mod system;
mod top;

use clap::Parser;
use std::{
    io::{self, Write},
    process::ExitCode,
};

/// Lists, checks and watches the counters of Arm's SCU, L2 cache controller and CCI.
///
/// To measure a command, use `perf stat -a`.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Describe the events and metrics of this board
    List(list::Options),
    /// Check that this board counts correctly; exit with 1 if it does not
    Doctor(doctor::Options),
    /// Show live rates, with their history
    Top(top::Options),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::List(options) => list::run(&options).map(|()| true),
        Command::Doctor(options) => doctor::run(&options),
        Command::Top(options) => top::run(&options).map(|()| true),
    };
    match result {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            // There is nowhere to report that this failed too.
            let _ = writeln!(io::stderr(), "uncore: {error:#}");
            ExitCode::FAILURE
        }
    }
}
