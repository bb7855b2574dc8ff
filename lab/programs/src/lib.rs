// SPDX-License-Identifier: GPL-2.0

//! What the example programs share: their arguments, and their places on the CPUs.

use rustix::thread::{sched_setaffinity, CpuSet};
use std::{env, process, thread};

/// Gives what `parse` makes of the program's arguments. If that is nothing, it shows `usage` and
/// ends the program.
pub fn arguments<T>(usage: &str, parse: impl FnOnce(&[&str]) -> Option<T>) -> T {
    let words: Vec<_> = env::args().skip(1).collect();
    parse(&Vec::from_iter(words.iter().map(String::as_str))).unwrap_or_else(|| {
        eprintln!("usage: {usage}");
        process::exit(2)
    })
}

/// Keeps the calling thread on `cpu`, or ends the program.
pub fn pin(cpu: u8) {
    let mut set = CpuSet::new();
    set.set(cpu.into());
    if let Err(error) = sched_setaffinity(None, &set) {
        eprintln!("cannot run on CPU {cpu}: {error}");
        process::exit(1);
    }
}

/// Runs two jobs at once, each on its CPU.
pub fn on_cpus(cpus: [u8; 2], first: impl FnOnce(), second: impl FnOnce() + Send) {
    // A new thread starts where its parent is, so this one leaves only once the other exists.
    pin(cpus[1]);
    thread::scope(|scope| {
        scope.spawn(second);
        pin(cpus[0]);
        first();
    });
}
