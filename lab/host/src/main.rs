// SPDX-License-Identifier: GPL-2.0

//! The host's side of the lab: builds emulated boards, boots them and judges what they say.

mod bench;
mod boards;
mod build;
mod cache;
mod console;
mod interactive;
mod lab;
mod lint;
mod process;
mod readme;
mod rig;
mod test;
mod uncore;

use anyhow::Result;
use build::kernel::{Flavour, DEFAULT, FLAVOURS};
use clap::{
    builder::{PossibleValuesParser, TypedValueParser},
    Parser, Subcommand,
};
use lab::Lab;
use std::{env, path::PathBuf, process::ExitCode};
use suite::plan::{Board, BOARDS};

/// What the caller's `make` or shell may have set, and would mislead the lab's own builds.
const FOREIGN_VARIABLES: &[&str] = &[
    "ARCH",
    "CROSS_COMPILE",
    "KBUILD_EXTMOD",
    "KBUILD_OUTPUT",
    "KCONFIG_CONFIG",
    "KDIR",
    "LLVM",
    "MAKEFLAGS",
    "MAKELEVEL",
    "MFLAGS",
    "MO",
];

/// The lab's commands. The top-level Makefile installs what they need, and calls them.
#[derive(Parser)]
struct Arguments {
    /// Where downloads and builds are kept
    #[arg(long)]
    cache: PathBuf,
    /// Where Cargo builds this checkout
    #[arg(long)]
    target_dir: PathBuf,
    /// The kernel to boot
    #[arg(long, global = true, value_parser = one_of(FLAVOURS, |flavour| flavour.name))]
    kernel: Option<&'static Flavour>,
    /// Take only what has this in its name
    #[arg(long, global = true, default_value = "")]
    filter: String,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Count on each block, and show the true totals
    Demo,
    /// Run the tests
    Test,
    /// Run the tests on the other kernels
    TestMatrix,
    /// Compare the cost of mainline's drivers and ours
    Bench {
        #[arg(long)]
        json: bool,
    },
    /// Give a prompt on a board
    Shell {
        #[arg(value_parser = one_of(BOARDS, |board| board.name))]
        board: &'static Board,
    },
    /// Check the style of the sources
    Lint,
    /// Build a kernel, and print the folder to give as KDIR
    Kernel,
    /// Build the uncore command for 32-bit Arm, as out/uncore
    Uncore,
}

/// Parses the name of one of `items`.
fn one_of<T: Sync>(
    items: &'static [&'static T],
    name: fn(&T) -> &'static str,
) -> impl TypedValueParser<Value = &'static T> {
    PossibleValuesParser::new(items.iter().map(|item| name(item))).map(move |chosen| {
        let item = items.iter().find(|item| name(item) == chosen);
        *item.expect("clap accepts only these names")
    })
}

/// Returns whether the command found all well.
fn run(arguments: Arguments) -> Result<bool> {
    let lab = Lab::new(&arguments.cache, &arguments.target_dir)?;
    let (flavour, filter) = (arguments.kernel.unwrap_or(&DEFAULT), &arguments.filter);
    match arguments.command {
        Command::Test => return Ok(test::quick(&lab, flavour, filter)),
        Command::TestMatrix => return Ok(test::matrix(&lab, filter)),
        Command::Lint => return lint::run(&lab, filter),
        Command::Bench { json } => bench::run(&lab, filter, json)?,
        Command::Demo => interactive::demo(&lab)?,
        Command::Shell { board } => {
            let fitting = FLAVOURS.iter().copied().find(|f| f.arch == board.arch);
            interactive::shell(&lab, arguments.kernel.or(fitting).unwrap_or(flavour), board)?;
        }
        Command::Uncore => lab.export_uncore()?,
        Command::Kernel => println!("{}", lab.kernel(flavour)?.build.dir.display()),
    }
    Ok(true)
}

fn main() -> ExitCode {
    for variable in FOREIGN_VARIABLES {
        env::remove_var(variable);
    }
    match run(Arguments::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
