// SPDX-License-Identifier: GPL-2.0

//! What `/init` runs in the guest.

use std::process::ExitCode;
use suite::{guest::runner, protocol::Request};

fn main() -> ExitCode {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let words: Vec<&str> = args.iter().map(String::as_str).collect();
    let request = Request::parse(&words).expect("usage: guest BOARD DRIVERS JOB");
    ExitCode::from(u8::from(!runner::run(request)))
}
