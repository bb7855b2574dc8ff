// SPDX-License-Identifier: GPL-2.0

//! What `make modules` says when it cannot go on.

use crate::{
    build::kernel::DEFAULT,
    lab::Lab,
    process::{cmd, output},
};
use anyhow::{ensure, Context, Result};
use std::{fs, path::PathBuf, process::Command};

/// Parts of the lines in which make reports a failure, and Kbuild another version of a tool.
const NOT_OURS: &[&str] = &[
    "] Error ",
    " differs from the one used to build the kernel",
    "  The kernel was built ",
    "  You are using:",
];

/// Checks that `make` fails with one line that has all the `phrases`.
pub(super) fn refusal(make: &mut Command, phrases: &[&str]) -> Result<()> {
    let result = make.env("LC_ALL", "C").output()?;
    let errors = String::from_utf8_lossy(&result.stderr);
    ensure!(!result.status.success(), "{make:?} was not refused");
    let is_ours = |line: &&str| !NOT_OURS.iter().any(|text| line.contains(text));
    let lines: Vec<_> = errors.lines().filter(is_ours).collect();
    ensure!(
        matches!(lines[..], [line] if phrases.iter().all(|phrase| line.contains(phrase))),
        "{make:?} should say {phrases:?} in one line, and said:\n{errors}"
    );
    Ok(())
}

/// A program that prints `version`, whatever it is asked.
pub(super) fn stand_in(lab: &Lab, version: &str) -> Result<PathBuf> {
    let (text, program) = (
        lab.scratch_dir()?.join("text"),
        lab.scratch_dir()?.join("tool"),
    );
    fs::write(&text, format!("#!/bin/sh\necho {version}\n"))?;
    output(&mut cmd!("install", text, program))?;
    Ok(program)
}

fn make_modules(lab: &Lab, variables: &[&str]) -> Result<Command> {
    let kernel = lab.kernel(&DEFAULT)?;
    let mut make = kernel.make(&lab.checkout);
    make.arg(format!("KDIR={}", kernel.build.dir.display()));
    make.arg(format!("MO={}", lab.scratch_dir()?.display()));
    make.args(variables).arg("modules");
    Ok(make)
}

pub(super) fn unfit_tools_get_one_line_with_the_cure(lab: &Lab) -> Result<()> {
    let other_rustc = format!("RUSTC={}", stand_in(lab, "rustc 1.1.0")?.display());
    for (variable, phrases) in [
        (
            "BINDGEN=absent",
            &["absent is missing", "cargo install"][..],
        ),
        (
            "LIBCLANG_PATH=/absent",
            &["cannot load libclang", "libclang-dev"],
        ),
        ("RUSTC=absent", &["absent is missing", "pass RUSTC="]),
        (&other_rustc, &["is \"rustc 1.1.0\"", "pass RUSTC="]),
        ("KDIR=/a b", &["a path without spaces"]),
        ("KDIR=/absent", &["not a configured kernel"]),
    ] {
        refusal(&mut make_modules(lab, &[variable])?, phrases)?;
    }
    let mut without_llvm = make_modules(lab, &["LLVM="])?;
    refusal(
        &mut without_llvm,
        &["cannot compile for this kernel", "LLVM="],
    )
}

/// The kernel is the lab's, so the later series differs only in its number.
pub(super) fn earlier_series_is_refused_and_a_later_one_tried(lab: &Lab) -> Result<()> {
    let mut earlier = make_modules(lab, &["VERSION=6", "PATCHLEVEL=18"])?;
    refusal(&mut earlier, &["this is 6.18", "C drivers"])?;

    // Having the compiler fail shows that it was reached, and is quicker than a build.
    let mut later = make_modules(lab, &["PATCHLEVEL=100", "KRUSTFLAGS=--no-such-flag"])?;
    let result = later.output()?;
    let text = String::from_utf8([result.stdout, result.stderr].concat())?;
    let (_, rest) = text.split_once(".100 is untested").context(text.clone())?;
    ensure!(rest.contains("no-such-flag"), "it was not tried:\n{text}");
    Ok(())
}
