// SPDX-License-Identifier: GPL-2.0

//! `make demo` and `make shell`.

use crate::{
    build::kernel::{Flavour, DEFAULT},
    console::Line,
    lab::Lab,
    rig::Rig,
};
use anyhow::{ensure, Context, Result};
use suite::{
    boards,
    plan::{Board, Clock},
    protocol::{Job, Report},
};

/// Shows perf's counts beside the true totals, on one board for each block.
pub(crate) fn demo(lab: &Lab) -> Result<()> {
    let rig = Rig::new(lab, &DEFAULT)?;
    for board in boards::DEMO {
        let log = lab.logs.join(format!("{}.log", board.name));
        let (mut done, mut sound) = (false, true);
        let result = rig.boot(board, Clock::Icount, Job::Demo, &log, |line| match line {
            // QEMU's own remarks, such as that a network card has no peer.
            Line::Output(text) if text.starts_with("qemu-system-") => {}
            Line::Output(text) => println!("{text}"),
            Line::Alarm(_) | Line::Report(Report::Fail(_)) => sound = false,
            Line::Report(Report::Done) => done = true,
            _ => {}
        });
        let failure = format!("the demo failed; the log is {}", log.display());
        result.context(failure.clone())?;
        ensure!(done && sound, failure);
    }
    Ok(())
}

/// Gives the terminal to a shell on `board`.
pub(crate) fn shell(lab: &Lab, flavour: &'static Flavour, board: &'static Board) -> Result<()> {
    let rig = Rig::new(lab, flavour)?;
    let mut qemu = rig.qemu(board, Clock::Free, Job::Shell)?;
    eprintln!(
        "Booting {}. To leave, type exit, or Ctrl-A and then X.",
        board.name
    );
    let status = qemu.args(["-serial", "mon:stdio"]).status()?;
    ensure!(status.success(), "QEMU failed ({status})");
    Ok(())
}
