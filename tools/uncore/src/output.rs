// SPDX-License-Identifier: GPL-2.0

//! Standard output, and complaints on standard error.

use anyhow::{Context, Result};
use serde::Serialize;
use std::{
    fmt::Display,
    io::{self, ErrorKind, Write},
};

/// The width of a serial console.
pub(crate) const COLUMNS: u16 = 80;

/// Prints `text` at once. Returns false if the reader has gone, which is no error.
pub(crate) fn print(text: impl AsRef<[u8]>) -> Result<bool> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_ref()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        result => result.map(|()| true).context("cannot write the output"),
    }
}

/// Says in one line what went wrong.
pub(crate) fn complain(message: impl Display) {
    let line = format!("uncore: {}\n", one_line(&message.to_string()));
    // There is nowhere to report that this failed too.
    let _ = io::stderr().write_all(line.as_bytes());
}

/// A user's text, with nothing in it that would move a terminal's cursor.
pub(crate) fn one_line(text: &str) -> String {
    let escape = |c: char| match c.is_control() {
        true => c.escape_default().to_string(),
        false => c.to_string(),
    };
    text.chars().map(escape).collect()
}

/// Prints a whole report, as JSON or as the text that `describe` makes of it.
pub(crate) fn report<T: Serialize>(
    report: &T,
    json: bool,
    describe: fn(&T) -> String,
) -> Result<()> {
    let text = match json {
        true => serde_json::to_string_pretty(report)? + "\n",
        false => describe(report),
    };
    print(text).map(drop)
}

/// `text` in lines that fit the console, beside `label` in a margin of `indent` columns.
pub(crate) fn paragraph(label: &str, indent: usize, text: &str) -> String {
    let (first, rest) = (format!("{label:indent$}"), " ".repeat(indent));
    let options = textwrap::Options::new(usize::from(COLUMNS) - 1)
        .initial_indent(&first)
        .subsequent_indent(&rest)
        // Names must survive being pasted.
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .break_words(false);
    textwrap::fill(text, options) + "\n"
}

/// The items, parted by commas.
pub(crate) fn commas(items: impl IntoIterator<Item: ToString>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(", ")
}
