// SPDX-License-Identifier: GPL-2.0

//! The boots with which a check finds out whether what it built works.

use crate::{
    build::{
        initramfs::Root,
        kernel::{Flavour, Kernel},
    },
    console::Line,
    lab::Lab,
    rig::Rig,
    test::guest::judge_boot,
};
use anyhow::{ensure, Result};
use std::{fs, path::PathBuf};
use suite::{
    plan::{self, Board, Clock, Test},
    protocol::Job,
};

/// Boots each of `boards`, lets `modprobe` find the drivers, and counts.
pub(super) fn modprobe_and_count(rig: &Rig<'_>, boards: &[&'static Board]) -> Result<()> {
    const TEST: &str = "driver_loads_from_its_devices_alias_and_counts";
    let mut boards = boards.iter();
    boards.try_for_each(|board| pass(rig, board, |test| test.name == TEST))
}

/// Runs the `wanted` tests of the suite on `board`, in one boot.
pub(super) fn pass(
    rig: &Rig<'_>,
    board: &'static Board,
    wanted: impl Fn(&Test) -> bool,
) -> Result<()> {
    let tests = plan::tests().filter(|test| wanted(test)).collect();
    let mut verdicts = Vec::new();
    judge_boot(rig, board, Clock::Icount, Job::Tests(tests), |outcome| {
        verdicts.push(
            outcome
                .verdict
                .map(drop)
                .map_err(|e| e.context(outcome.test)),
        );
    });
    ensure!(!verdicts.is_empty(), "no test ran on {}", board.name);
    verdicts.into_iter().collect()
}

/// What the kernel and a script printed during one boot.
pub(super) struct Transcript {
    text: String,
    log: PathBuf,
}

impl Transcript {
    pub(super) fn expect(&self, phrases: &[&str]) -> Result<()> {
        for phrase in phrases {
            let log = self.log.display();
            ensure!(self.text.contains(phrase), "no {phrase:?} in {log}");
        }
        Ok(())
    }
}

/// Boots `board` with the kernel `options`, and runs `script` in place of the suite.
pub(super) fn console_of(
    lab: &Lab,
    flavour: &'static Flavour,
    board: &'static Board,
    options: &str,
    script: &str,
    fill: impl FnOnce(&Kernel, &Root) -> Result<()>,
) -> Result<Transcript> {
    let dir = lab.scratch_dir()?;
    let mut rig = Rig::with(lab, flavour, |kernel, root| {
        fs::write(dir.join("script"), format!("#!/bin/sh\n{script}\n"))?;
        root.add("usr/bin/guest", &dir.join("script"))?;
        fill(kernel, root)
    })?;
    rig.options.push(options.into());

    let number = dir.file_name().unwrap_or_default().display();
    let log = lab
        .logs
        .join(format!("script-{number}-{}.log", flavour.name));
    let (mut text, mut alarms) = (String::new(), Vec::new());
    rig.boot(board, Clock::Icount, Job::Kunit, &log, |line| match line {
        Line::Kernel(line) | Line::Output(line) => text += &(line + "\n"),
        Line::Alarm(alarm) => alarms.push(alarm),
        _ => {}
    })?;
    ensure!(alarms.is_empty(), "{alarms:?} in {}", log.display());
    Ok(Transcript { text, log })
}
