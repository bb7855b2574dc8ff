// SPDX-License-Identifier: GPL-2.0

//! The command behind the `make` targets for a kernel of your own.

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{bail, Result};
use uncore_install::{deb, install, metadata, patches, uninstall};

const USAGE: &str = "usage: uncore-install <project> <verb> <kernel> ..., where the verb is \
    install, uninstall, patches <out>, metadata <source> <cache> or deb <out>";

/// Returns what to print.
fn run(project: &Path, verb: &str, kernel: &Path, more: &[PathBuf]) -> Result<String> {
    let changed = |files| match files {
        0 => format!("{}: nothing to change", kernel.display()),
        _ => format!("{}: files changed: {files}", kernel.display()),
    };
    Ok(match (verb, more) {
        ("install", []) => changed(install(project, kernel)?),
        ("uninstall", []) => changed(uninstall(project, kernel)?),
        ("patches", [out]) => {
            let count = patches(project, kernel, out)?;
            format!("{}: {count} patches", out.display())
        }
        ("metadata", [source, cache]) => {
            let folder = metadata(project, kernel, source, cache)?;
            folder.display().to_string()
        }
        ("deb", [out]) => deb(project, kernel, out)?.display().to_string(),
        _ => bail!(USAGE),
    })
}

fn main() -> ExitCode {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [project, verb, kernel, more @ ..] = &arguments[..] else {
        eprintln!("{USAGE}");
        return ExitCode::FAILURE;
    };
    match run(project, &verb.to_string_lossy(), kernel, more) {
        Ok(outcome) => {
            println!("{outcome}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {}: {error:#}", kernel.display());
            ExitCode::FAILURE
        }
    }
}
