// SPDX-License-Identifier: GPL-2.0

//! The workspace's own `cargo test`.

use super::Tally;
use crate::{cache::tail, lab::Lab};
use anyhow::{anyhow, ensure, Result};
use std::fs::{self, File};

/// Runs the tests whose names hold `filter`. Without a filter, some must run.
pub(super) fn run(lab: &Lab, filter: &str, tally: &Tally) -> Result<()> {
    let path = lab.logs.join("host.log");
    let log = File::create(&path)?;
    let mut cargo = lab.cargo("cargo");
    cargo.args(["test", "--workspace", "--no-fail-fast", "--", filter]);
    // With one thread, a name and its verdict could be parted by a child's output.
    cargo.args(["--format=pretty", "--color=never", "--test-threads=2"]);
    let status = cargo.stdout(log.try_clone()?).stderr(log).status()?;

    let text = String::from_utf8_lossy(&fs::read(&path)?).into_owned();
    let (mut ran, mut failed) = (false, false);
    for (name, verdict) in text.lines().filter_map(parse) {
        let verdict = match verdict {
            "ok" => Ok(()),
            "FAILED" => Err(anyhow!(
                "{}\nlog: {}",
                output_of(&text, name),
                path.display()
            )),
            _ => continue,
        };
        (ran, failed) = (true, failed || verdict.is_err());
        tally.record(&format!("host/{name}"), verdict);
    }
    ensure!(
        status.success() || failed,
        "{}\nlog: {}",
        tail(&text, 50),
        path.display()
    );
    ensure!(ran || !filter.is_empty(), "no test ran");
    Ok(())
}

/// The name and the verdict in `test name ... verdict`.
fn parse(line: &str) -> Option<(&str, &str)> {
    line.strip_prefix("test ")?.rsplit_once(" ... ")
}

/// What the failed test `name` printed.
fn output_of(text: &str, name: &str) -> String {
    let heading = format!("---- {name} stdout ----");
    let lines = text.lines().skip_while(|line| *line != heading).skip(1);
    let lines = lines.take_while(|line| !line.starts_with("---- ") && *line != "failures:");
    lines.collect::<Vec<_>>().join("\n").trim().into()
}
