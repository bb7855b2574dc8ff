// SPDX-License-Identifier: GPL-2.0

//! The command behind `make install` and `make uninstall`.

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use uncore_install::{install, uninstall};

fn main() -> ExitCode {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let (kernel, result) = match &arguments[..] {
        [verb, project, kernel] if verb.as_os_str() == "install" => {
            (kernel, install(project, kernel))
        }
        [verb, kernel] if verb.as_os_str() == "uninstall" => (kernel, uninstall(kernel)),
        _ => {
            eprintln!("usage: uncore-install install <project> <kernel> | uninstall <kernel>");
            return ExitCode::FAILURE;
        }
    };
    let kernel = kernel.display();
    match result {
        Ok(0) => println!("{kernel}: nothing to change"),
        Ok(files) => println!("{kernel}: files changed: {files}"),
        Err(error) => {
            eprintln!("error: {kernel}: {error:#}");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}
