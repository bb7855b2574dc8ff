// SPDX-License-Identifier: GPL-2.0

//! Standard output.

use anyhow::{Context, Result};
use serde::Serialize;
use std::io::{self, ErrorKind, Write};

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
