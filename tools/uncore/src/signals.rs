// SPDX-License-Identifier: GPL-2.0

//! Signals, taken when they are asked for.
//!
//! This needs no socket, `epoll` or `signalfd`, any of which a small kernel may lack.

use crate::record::monotonic;
use nix::{
    sys::{
        resource::{setrlimit, Resource},
        signal::{self, SigHandler, SigSet, SigmaskHow, Signal},
        time::TimeSpec,
    },
    Result,
};
use std::{mem, process, ptr, time::Duration};

/// The signals that ask a program to end.
pub(crate) const ENDINGS: [Signal; 4] = [
    Signal::SIGHUP,
    Signal::SIGINT,
    Signal::SIGQUIT,
    Signal::SIGTERM,
];

/// Signals that stay pending until [`Self::wait`] takes them.
pub(crate) struct Signals {
    held: SigSet,
    /// The mask that this process was started with.
    pub(crate) inherited: SigSet,
}

pub(crate) struct Received {
    pub(crate) signal: Signal,
    /// Whether a key sent it, in which case the whole process group got it.
    pub(crate) is_typed: bool,
}

impl Signals {
    /// Holds back `signals` in this thread and in those that it starts later.
    ///
    /// A signal that is ignored, as under `nohup`, stays so.
    pub(crate) fn hold(signals: impl IntoIterator<Item = Signal>) -> Result<Self> {
        let heeded = signals.into_iter().filter(|&signal| !is_ignored(signal));
        let held = SigSet::from_iter(heeded);
        let inherited = held.thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
        Ok(Self { held, inherited })
    }

    /// Lets the signals have their usual effect again.
    pub(crate) fn release(self) -> Result<()> {
        self.inherited.thread_set_mask()
    }

    /// Takes a signal. `None` once it is `deadline` on the monotonic clock.
    pub(crate) fn wait(&self, deadline: Option<Duration>) -> Option<Received> {
        loop {
            let timeout = deadline.map(|deadline| deadline.saturating_sub(monotonic()));
            let received = self.take(timeout);
            if received.is_some() || timeout == Some(Duration::ZERO) {
                return received;
            }
        }
    }

    /// `None` if the time ran out, or the process was stopped meanwhile.
    fn take(&self, timeout: Option<Duration>) -> Option<Received> {
        let timeout = timeout.map(TimeSpec::from_duration);
        let timeout = timeout.as_ref().map_or(ptr::null(), |time| time.as_ref());
        // SAFETY: Zeros are a valid `siginfo_t`. Each pointer is to a live value of its type, but
        // for the timeout, which may be null.
        let (number, info) = unsafe {
            let mut info: libc::siginfo_t = mem::zeroed();
            let number = libc::sigtimedwait(self.held.as_ref(), &mut info, timeout);
            (number, info)
        };
        let signal = Signal::try_from(number).ok()?;
        let has_key = matches!(signal, Signal::SIGINT | Signal::SIGQUIT);
        Some(Received {
            signal,
            is_typed: has_key && info.si_code == libc::SI_KERNEL,
        })
    }
}

fn is_ignored(signal: Signal) -> bool {
    // SAFETY: Zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal as i32, ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// Gives `signal` its default action, if it can have another.
pub(crate) fn reset(signal: Signal) {
    // SAFETY: The default action runs no code in this process.
    let _ = unsafe { signal::signal(signal, SigHandler::SigDfl) };
}

/// Ends this process as the signal `number` ended another, but leaves no core file.
pub(crate) fn die_of(number: i32) -> ! {
    if let (Ok(signal), Ok(())) = (
        Signal::try_from(number),
        setrlimit(Resource::RLIMIT_CORE, 0, 0),
    ) {
        reset(signal);
        let _ = signal::raise(signal).and_then(|()| SigSet::from(signal).thread_unblock());
    }
    // This is what a shell would make of it.
    process::exit(128 + number)
}
