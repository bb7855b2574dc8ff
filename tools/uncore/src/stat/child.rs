// SPDX-License-Identifier: GPL-2.0

//! The command that is measured.

use crate::{
    measure::Sampler,
    signals::{self, Signals, ENDINGS},
};
use anyhow::Result;
use nix::{
    errno::Errno,
    spawn::{posix_spawnp, PosixSpawnAttr, PosixSpawnFileActions, PosixSpawnFlags},
    sys::signal::{kill, Signal},
    unistd::Pid,
};
use std::{
    env,
    error::Error,
    ffi::{CString, OsString},
    fmt,
    os::unix::{ffi::OsStringExt, process::ExitStatusExt},
    process::{ExitCode, ExitStatus},
    time::Duration,
};

/// How a command ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ending {
    Status(u8),
    Signal(i32),
}

impl Ending {
    pub(super) const SUCCESS: Self = Self::Status(0);

    /// As a shell gives it.
    pub(super) fn status(self) -> i32 {
        match self {
            Self::Status(status) => status.into(),
            Self::Signal(number) => 128 + number,
        }
    }

    /// Has this process end in the same way.
    pub(super) fn pass_on(self) -> ExitCode {
        match self {
            Self::Status(status) => status.into(),
            Self::Signal(number) => signals::die_of(number),
        }
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Status(status) => write!(f, "exit status {status}"),
            Self::Signal(number) => match Signal::try_from(number) {
                Ok(signal) => write!(f, "{signal}"),
                Err(_) => write!(f, "signal {number}"),
            },
        }
    }
}

#[derive(Debug)]
pub(super) struct CannotRun(CString, Errno);

impl CannotRun {
    /// As a shell gives it.
    pub(super) fn status(&self) -> ExitCode {
        ExitCode::from(if self.1 == Errno::ENOENT { 127 } else { 126 })
    }
}

impl fmt::Display for CannotRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (program, reason) = (self.0.to_string_lossy(), self.1.desc());
        write!(f, "cannot run `{program}`: {reason}")
    }
}

impl Error for CannotRun {}

/// Runs a command, and passes signals on to it.
///
/// `std::process` would leave the command with the signals blocked that are held back here.
pub(super) struct Runner {
    arguments: Vec<CString>,
    environment: Vec<CString>,
    attributes: PosixSpawnAttr,
    signals: Signals,
    /// A signal that asked this process to end.
    interruption: Option<Signal>,
}

impl Runner {
    pub(super) fn new(command: &[OsString]) -> Result<Self> {
        // While this is ignored, the kernel throws exit statuses away.
        signals::reset(Signal::SIGCHLD);
        let others = [Signal::SIGCHLD, Signal::SIGUSR1, Signal::SIGUSR2];
        let signals = Signals::hold(ENDINGS.into_iter().chain(others))?;

        let mut attributes = PosixSpawnAttr::init()?;
        attributes.set_sigmask(&signals.inherited)?;
        // Rust programs ignore it.
        attributes.set_sigdefault(&Signal::SIGPIPE.into())?;
        attributes.set_flags(
            PosixSpawnFlags::POSIX_SPAWN_SETSIGMASK | PosixSpawnFlags::POSIX_SPAWN_SETSIGDEF,
        )?;

        let c_string = |text: OsString| CString::new(text.into_vec());
        let variables = env::vars_os().map(|(name, value)| [name, value].join("=".as_ref()));
        Ok(Self {
            arguments: Result::from_iter(command.iter().cloned().map(c_string))?,
            environment: Result::from_iter(variables.map(c_string))?,
            attributes,
            signals,
            interruption: None,
        })
    }

    /// Runs it once, to its end.
    pub(super) fn run(&mut self, sampler: &mut Sampler<'_>) -> Result<Ending> {
        let (program, files) = (&self.arguments[0], PosixSpawnFileActions::init()?);
        let (arguments, environment) = (&self.arguments, &self.environment);
        let child = posix_spawnp(program, &files, &self.attributes, arguments, environment)
            .map_err(|errno| CannotRun(program.clone(), errno))?;

        let mut failure = None;
        loop {
            let received = sampler.wait(None, |until| Ok(self.signals.wait(until)));
            // The command is not left running behind an error.
            let Some(received) = received.unwrap_or_else(|error| {
                failure = Some(error);
                None
            }) else {
                continue;
            };

            if received.signal == Signal::SIGCHLD {
                if let Some(ending) = reap(child)? {
                    return failure.map_or(Ok(ending), Err);
                }
                continue;
            }
            if ENDINGS.contains(&received.signal) {
                self.interruption = Some(received.signal);
            }
            if !received.is_typed {
                // A command that has made itself another user's is out of reach.
                let _ = kill(child, received.signal);
            }
        }
    }

    /// The signal, if any, after which the command is not to be run again.
    pub(super) fn interruption(&mut self) -> Option<Ending> {
        while let Some(received) = self.signals.wait(Some(Duration::ZERO)) {
            if ENDINGS.contains(&received.signal) {
                self.interruption = Some(received.signal);
            }
        }
        self.interruption
            .map(|signal| Ending::Signal(signal as i32))
    }

    /// From here on a signal ends this process, even while nobody reads its output.
    pub(super) fn finish(mut self) -> Result<()> {
        self.interruption();
        Ok(self.signals.release()?)
    }
}

/// How `child` ended, if it has.
fn reap(child: Pid) -> Result<Option<Ending>> {
    let mut status = 0;
    // SAFETY: The pointer is to a live integer. nix's version fails on a real-time signal.
    let reaped = unsafe { libc::waitpid(child.as_raw(), &mut status, libc::WNOHANG) };
    let status = ExitStatus::from_raw(status);
    Ok(
        (Errno::result(reaped)? != 0).then(|| match status.signal() {
            Some(number) => Ending::Signal(number),
            None => Ending::Status(status.code().unwrap_or_default() as u8),
        }),
    )
}
