// SPDX-License-Identifier: GPL-2.0

//! `make demo`.

use crate::{build::kernel::DEFAULT, console::Line, lab::Lab, rig::Rig};
use anyhow::{ensure, Context, Result};
use suite::{
    boards,
    plan::Clock,
    protocol::{Job, Report},
};

/// Tells a story and shows perf's counts beside the true totals, on one board for each block.
pub(crate) fn run(lab: &Lab) -> Result<()> {
    let rig = Rig::new(lab, &DEFAULT)?;
    println!("Linux, the drivers and perf are real. The boards and their counters are emulated.");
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
