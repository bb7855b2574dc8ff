// SPDX-License-Identifier: GPL-2.0

//! `make lint`.

use crate::{
    build::kernel::DEFAULT,
    lab::Lab,
    process::{cmd, output},
    test::{checks::Check, Tally},
    uncore,
};
use anyhow::{ensure, Result};
use std::{fs, path::PathBuf};

const LINTS: &[Check] = &[
    lint("licence", licence),
    lint("rustfmt", rustfmt),
    lint("shellcheck", shellcheck),
    lint("checkpatch", checkpatch),
    lint("generated", uncore::generated_files_are_fresh),
    lint("sphinx", uncore::manual_builds),
    lint("clippy-tools", clippy_tools),
    lint("clippy-modules", clippy_modules),
];

const fn lint(name: &'static str, run: fn(&Lab) -> Result<()>) -> Check {
    Check { name, run }
}

/// Runs the lints whose names hold `filter`. Returns whether all passed.
pub(crate) fn run(lab: &Lab, filter: &str) -> Result<bool> {
    let tally = Tally::default();
    for lint in LINTS.iter().filter(|lint| lint.name.contains(filter)) {
        tally.record(&format!("lint/{}", lint.name), (lint.run)(lab));
    }
    ensure!(
        tally.passed() + tally.failed() > 0,
        "no lint is called {filter}"
    );
    Ok(tally.failed() == 0)
}

/// The checkout's files, less what a build leaves among them.
fn sources(lab: &Lab) -> Result<Vec<PathBuf>> {
    let mut git = cmd!("git", "-C", lab.checkout, "ls-files", "-z");
    let list = output(git.args(["--cached", "--others", "--exclude-standard"]))?;
    let files = list.split('\0').map(|file| lab.checkout.join(file));
    Ok(files.filter(|file| file.is_file()).collect())
}

fn sources_ending(lab: &Lab, endings: &[&str]) -> Result<Vec<PathBuf>> {
    let mut files = sources(lab)?;
    files.retain(|file| {
        endings
            .iter()
            .any(|end| file.to_string_lossy().ends_with(end))
    });
    Ok(files)
}

fn licence(lab: &Lab) -> Result<()> {
    // Licences themselves, and formats that have no comments or are generated.
    let exempt = sources_ending(lab, &["/LICENSE", "/series", ".lock", ".json", ".csv"])?;
    let mut bare = Vec::new();
    for file in sources(lab)?.into_iter().filter(|f| !exempt.contains(f)) {
        let text = String::from_utf8_lossy(&fs::read(&file)?).into_owned();
        if !text
            .lines()
            .take(2)
            .any(|line| line.contains("SPDX-License-Identifier: "))
        {
            bare.push(file);
        }
    }
    ensure!(bare.is_empty(), "no SPDX line in {bare:#?}");
    Ok(())
}

fn rustfmt(lab: &Lab) -> Result<()> {
    output(cmd!("rustfmt", "--check").args(sources_ending(lab, &[".rs"])?)).map(drop)
}

fn shellcheck(lab: &Lab) -> Result<()> {
    let scripts = sources_ending(lab, &[".sh", ".ci/run", "/postinst", "/postrm"])?;
    output(cmd!("shellcheck").args(scripts)).map(drop)
}

fn checkpatch(lab: &Lab) -> Result<()> {
    let mut checkpatch = cmd!(lab.kernel_source()?.dir.join("scripts/checkpatch.pl"));
    checkpatch.args(["--no-tree", "--terse", "--show-types", "--file"]);
    output(checkpatch.args(sources_ending(lab, &[".c", ".h"])?)).map(drop)
}

fn clippy_tools(lab: &Lab) -> Result<()> {
    // `cargo clippy` would prefer rustup's, which may not match the compiler.
    let mut clippy = lab.cargo("cargo-clippy");
    clippy.args([
        "clippy",
        "--quiet",
        "--locked",
        "--workspace",
        "--all-targets",
    ]);
    output(clippy.args(["--keep-going", "--", "-Dwarnings"])).map(drop)
}

fn clippy_modules(lab: &Lab) -> Result<()> {
    let options = ["CLIPPY=1", "KRUSTFLAGS=-Dwarnings", "KCFLAGS=-Werror"];
    lab.make_modules("clippy", &lab.kernel(&DEFAULT)?, &options)
        .map(drop)
}
