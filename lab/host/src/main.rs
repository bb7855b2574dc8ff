// SPDX-License-Identifier: GPL-2.0

//! The host's side of the lab: builds emulated boards, boots them and judges what they say.

mod bench;
mod boards;
mod boot;
mod build;
mod cache;
mod console;
mod demo;
mod lab;
mod lint;
mod process;
mod readme;
mod rig;
mod session;
mod test;
mod uncore;

use anyhow::{Context, Result};
use build::kernel::{Flavour, DEFAULT, FLAVOURS};
use clap::{
    builder::{PossibleValuesParser, TypedValueParser},
    Args, Parser, Subcommand,
};
use lab::Lab;
use session::Session;
use std::{
    env,
    ffi::OsString,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    process::ExitCode,
};
use suite::plan::{Board, Traffic, BOARDS};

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
    /// Tell a story on each block, and show the true totals
    Demo,
    /// Run the tests
    Test,
    /// Run the tests on the other kernels
    TestMatrix,
    /// Run the slow checks that come before a release
    TestRelease,
    /// Compare the cost of mainline's drivers and ours
    Bench {
        #[arg(long)]
        json: bool,
    },
    /// Give a prompt on a board
    Shell(SessionArguments),
    /// Run a command on a board
    Run {
        #[command(flatten)]
        session: SessionArguments,
        /// What the guest's shell is to run
        #[arg(long)]
        command: OsString,
        /// Where the files that it writes go, unless this is empty
        #[arg(long, default_value = "")]
        out: OsString,
    },
    /// Check the style of the sources
    Lint,
    /// Build a kernel, and print the folder to give as KDIR
    Kernel,
    /// Build the uncore command for 32-bit Arm, as out/uncore
    Uncore,
    /// Write the manual's table of boards from the kernel's devicetrees
    Survey,
}

#[derive(Args)]
struct SessionArguments {
    #[arg(long, value_parser = one_of(BOARDS, |board| board.name))]
    board: &'static Board,
    /// Where the counts come from
    #[arg(long)]
    traffic: String,
    /// What to put into the guest's working folder, quoted as for a shell
    #[arg(long, default_value = "")]
    files: OsString,
}

impl SessionArguments {
    fn on(self, flavour: Option<&'static Flavour>) -> Result<Session> {
        let traffic = Traffic::named(&self.traffic);
        Ok(Session {
            board: self.board,
            flavour,
            traffic: traffic.context("TRAFFIC is either programs or synthetic")?,
            files: self.files,
        })
    }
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

/// Returns the lab's exit status.
fn run(arguments: Arguments) -> Result<u8> {
    let lab = Lab::new(&arguments.cache, &arguments.target_dir)?;
    let (flavour, filter) = (arguments.kernel.unwrap_or(&DEFAULT), &arguments.filter);
    let status = |passed: bool| Ok(u8::from(!passed));
    match arguments.command {
        Command::Test => return status(test::quick(&lab, flavour, filter)),
        Command::TestMatrix => return status(test::matrix(&lab, filter)),
        Command::TestRelease => return status(test::release(&lab, filter)),
        Command::Lint => return status(lint::run(&lab, filter)?),
        Command::Bench { json } => bench::run(&lab, filter, json)?,
        Command::Demo => demo::run(&lab)?,
        Command::Shell(session) => session.on(arguments.kernel)?.shell(&lab)?,
        Command::Run {
            session,
            command,
            out,
        } => {
            let out = (!out.is_empty()).then_some(Path::new(&out));
            return session
                .on(arguments.kernel)?
                .run(&lab, command.as_bytes(), out);
        }
        Command::Uncore => lab.export_uncore()?,
        Command::Survey => boards::survey::write(&lab)?,
        Command::Kernel => println!("{}", lab.kernel(flavour)?.build.dir.display()),
    }
    Ok(0)
}

fn main() -> ExitCode {
    for variable in FOREIGN_VARIABLES {
        env::remove_var(variable);
    }
    match run(Arguments::parse()) {
        Ok(status) => status.into(),
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
