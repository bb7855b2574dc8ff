// SPDX-License-Identifier: GPL-2.0

//! A running QEMU, and its console.

use crate::console::{Console, Line};
use anyhow::{bail, Context, Result};
use std::{
    env,
    fs::File,
    io::{self, BufRead, BufReader, Write},
    num::NonZero,
    path::Path,
    process::{Child, Command, Stdio},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

/// The seconds that the user gave as `TIMEOUT`, if any.
pub(crate) fn user_timeout() -> Result<Option<u32>> {
    let text = env::var("TIMEOUT").ok().filter(|text| !text.is_empty());
    let parse = |text: String| {
        let seconds = text.parse().map(NonZero::<u32>::get).ok();
        seconds.with_context(|| format!("TIMEOUT={text} is not a number of seconds"))
    };
    text.map(parse).transpose()
}

/// Runs `qemu`, writes its console to `log`, and shows each line to `watch`.
///
/// Fails if the guest dies, or goes without a report for so many of the host's `seconds`.
pub(crate) fn follow(
    mut qemu: Command,
    log: &Path,
    seconds: u64,
    mut watch: impl FnMut(Line),
) -> Result<()> {
    let mut log = File::create(log)?;
    writeln!(log, "{qemu:?}")?;
    let (reader, writer) = io::pipe()?;
    // Standard output is the lab device's.
    qemu.args(["-serial", "file:/dev/stderr"]);
    let _running = Running(qemu.stdin(Stdio::null()).stderr(writer).spawn()?);
    // It holds an end of each pipe.
    drop(qemu);

    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
        lines.try_for_each(|line| sender.send(line))
    });

    let mut console = Console::default();
    let mut last_report = Instant::now();
    loop {
        let left = Duration::from_secs(seconds).checked_sub(last_report.elapsed());
        let bytes = match left.map(|left| receiver.recv_timeout(left)) {
            Some(Ok(bytes)) => bytes,
            Some(Err(RecvTimeoutError::Disconnected)) => bail!("QEMU ended early"),
            _ => bail!("timed out after {seconds} s"),
        };
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_end_matches('\r');
        writeln!(log, "{text}")?;
        match console.read(text) {
            Line::Finished => return Ok(()),
            Line::Panicked => bail!("the kernel panicked"),
            line @ Line::Report(_) => {
                last_report = Instant::now();
                watch(line);
            }
            line => watch(line),
        }
    }
}

/// A QEMU that is stopped when dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        // It may have ended by itself.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
