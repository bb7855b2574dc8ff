// SPDX-License-Identifier: GPL-2.0

//! Running other programs.

use anyhow::{ensure, Context, Result};
use std::{num::NonZero, process::Command, sync::Mutex, thread};

/// Makes a [`Command`] from a program and arguments of any string or path type.
macro_rules! cmd {
    ($program:expr $(, $arg:expr)* $(,)?) => {{
        let mut command = std::process::Command::new(&$program);
        command.args::<_, &std::ffi::OsStr>([$(AsRef::<std::ffi::OsStr>::as_ref(&$arg)),*]);
        command
    }};
}
pub(crate) use cmd;

/// Runs `command` and returns what it printed. A failure carries its messages.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let output = command
        .output()
        .with_context(|| format!("cannot run {}", command.get_program().display()))?;
    let stdout = String::from_utf8_lossy(&output.stdout);
    ensure!(
        output.status.success(),
        "{command:?} failed ({})\n{stdout}{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(stdout.into_owned())
}

/// How many jobs to run at once.
pub(crate) fn jobs() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// Runs two jobs at once.
pub(crate) fn both<A: Send, B>(
    a: impl FnOnce() -> Result<A> + Send,
    b: impl FnOnce() -> Result<B>,
) -> Result<(A, B)> {
    thread::scope(|scope| {
        let (a, b) = (scope.spawn(a), b());
        Ok((a.join().expect("a job panicked")?, b?))
    })
}

/// Calls `work` on each of `items`, in order, on as many threads as there are cores.
pub(crate) fn in_parallel<T: Sync>(items: &[T], work: impl Fn(&T) + Sync) {
    let queue = Mutex::new(items.iter());
    let next = || queue.lock().expect("no holder panics").next();
    thread::scope(|scope| {
        for _ in 0..jobs() {
            scope.spawn(|| std::iter::from_fn(next).for_each(&work));
        }
    });
}
