// SPDX-License-Identifier: GPL-2.0

//! Telling apart the voices on a guest's console.

use std::mem;
use suite::protocol::Report;

/// What starts a message that a sound kernel never prints.
const ALARMS: &[&str] = &[
    "------------[ cut here ]",
    "BUG:",
    "INFO: ",
    "Internal error:",
    "Kernel panic",
    "UBSAN:",
    "Unable to handle",
    "WARNING:",
    "rcu: INFO:",
    "rust_kernel: panicked",
    "watchdog: BUG:",
];

/// The same, anywhere in a message.
const INNER_ALARMS: &[&str] = &[
    "nobody cared",
    "new suspected memory leaks",
    "Kernel memory leak detector disabled",
];

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Line {
    /// An ordinary kernel message.
    Kernel(String),
    /// A warning, an oops, or a debugging option's report.
    Alarm(String),
    /// The last words of a kernel.
    Panicked,
    Report(Report),
    /// What a program, or QEMU, printed.
    Output(String),
    /// `/init` has nothing more to do.
    Finished,
}

/// Reads a console, on which a kernel message may land in the middle of a program's line.
#[derive(Default)]
pub(crate) struct Console {
    interrupted: String,
}

impl Console {
    pub(crate) fn read(&mut self, text: &str) -> Line {
        if let Some((before, message)) = split_at_timestamp(text) {
            self.interrupted += before;
            return if message.starts_with("---[ end Kernel panic") {
                Line::Panicked
            } else if ALARMS.iter().any(|alarm| message.starts_with(alarm))
                || INNER_ALARMS.iter().any(|alarm| message.contains(alarm))
            {
                Line::Alarm(message.into())
            } else {
                Line::Kernel(message.into())
            };
        }
        let text = mem::take(&mut self.interrupted) + text;
        match Report::parse(&text) {
            Some(report) => Line::Report(report),
            None if text.trim_end().ends_with("@init finished") => Line::Finished,
            None => Line::Output(text),
        }
    }
}

/// The text on each side of the first `[    1.234567] `.
fn split_at_timestamp(text: &str) -> Option<(&str, &str)> {
    text.match_indices('[').find_map(|(start, _)| {
        let (stamp, message) = text[start + 1..].split_once(']')?;
        let (seconds, micros) = stamp.trim_start().split_once('.')?;
        let is_number = |digits: &str| digits.parse::<u64>().is_ok();
        (is_number(seconds) && is_number(micros) && micros.len() == 6)
            .then(|| (&text[..start], message.trim_start()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn report_survives_a_kernel_message_in_its_middle() {
        let mut console = Console::default();
        let message = console.read("@lab pa[   12.000345] CPU1: shutdown");
        assert_eq!(message, Line::Kernel("CPU1: shutdown".into()));
        assert_eq!(console.read("ss a"), Line::Report(Report::Pass("a".into())));
    }

    #[test]
    fn kernel_reports_are_alarms() {
        for message in [
            "WARNING: possible circular locking dependency detected",
            "BUG: KASAN: slab-use-after-free in f+0x10/0x20",
            "BUG: sleeping function called from invalid context at a.c:1",
            "Internal error: Oops: 5 [#1] SMP ARM",
            "UBSAN: shift-out-of-bounds in a.c:1:2",
            "irq 30: nobody cared (try booting with the \"irqpoll\" option)",
            "kmemleak: 1 new suspected memory leaks (see /sys/kernel/debug/kmemleak)",
        ] {
            let line = Console::default().read(&format!("[    1.000000] {message}"));
            assert_eq!(line, Line::Alarm(message.into()));
        }
    }

    #[test]
    fn a_programs_warning_is_no_alarm() {
        let text = "WARNING: events were regrouped [50.00%]";
        assert_eq!(Console::default().read(text), Line::Output(text.into()));
    }
}
