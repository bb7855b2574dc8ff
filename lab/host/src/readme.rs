// SPDX-License-Identifier: GPL-2.0

//! Runs the README's commands for the host. The suite runs those for a board.

use crate::{build::kernel::DEFAULT, cache::tail, lab::Lab, process::cmd, test::checks::Check};
use anyhow::{ensure, Context, Result};
use std::{
    fs,
    io::{self, Read, Write},
    process::Stdio,
};

pub(crate) const MATRIX: &[Check] = &[Check {
    name: "readme_commands_run_on_the_host",
    run: commands_run,
}];

/// It would change the lab's kernel source. Another check runs it on a copy.
const INSTALL: &str = "make install";

/// How the guest's shell asks for a command.
const PROMPT: &[u8] = b"/work # ";

/// Each line of a block that starts with `$` or `make`, and each `make` quoted in the text.
fn commands(readme: &str) -> Vec<&str> {
    let is_make = |text: &&str| text.starts_with("make ");
    let blocks = readme.lines().filter(|line| line.starts_with(' '));
    let lines = blocks.map(str::trim);
    let shown = lines.filter_map(|line| line.strip_prefix("$ ").or(Some(line).filter(is_make)));
    let quoted = readme.split("``").skip(1).step_by(2).filter(is_make);
    let mut commands: Vec<_> = shown.chain(quoted).collect();
    commands.sort_unstable();
    commands.dedup();
    commands
}

fn commands_run(lab: &Lab) -> Result<()> {
    let readme = fs::read_to_string(lab.checkout.join("README.rst"))?;
    let ci = fs::read_to_string(lab.checkout.join(".ci/run"))?;
    let mut commands = commands(&readme);
    // The tests cannot run themselves.
    commands.retain(|&command| command != INSTALL && ci.lines().all(|line| line != command));
    ensure!(!commands.is_empty(), "the README has no command");
    commands
        .into_iter()
        .try_for_each(|command| run(lab, command).context(command.to_owned()))
}

/// Runs `command` in the checkout, and leaves any guest's shell that it starts.
fn run(lab: &Lab, command: &str) -> Result<()> {
    let (reader, writer) = io::pipe()?;
    let mut child = cmd!("timeout", "30m", "sh", "-c", command)
        .current_dir(&lab.checkout)
        .env("PATH", lab.path_with_bindgen()?)
        .env("KDIR", lab.kernel(&DEFAULT)?.build.dir)
        .env("MO", lab.scratch_dir()?)
        .env("INSTALL_MOD_PATH", lab.scratch_dir()?)
        // These would otherwise come from the `make` that runs this check.
        .env_remove("T")
        .env_remove("KERNEL")
        .stdin(Stdio::piped())
        .stderr(writer.try_clone()?)
        .stdout(writer)
        .spawn()?;

    let mut keyboard = child.stdin.take().context("no pipe")?;
    let mut text = Vec::new();
    for byte in io::BufReader::new(reader).bytes() {
        text.push(byte?);
        if text.ends_with(PROMPT) {
            keyboard.write_all(b"exit\n")?;
        }
    }
    let status = child.wait()?;
    let text = String::from_utf8_lossy(&text);
    ensure!(status.success(), "{status}\n{}", tail(&text, 40));
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn commands_are_found_in_blocks_and_in_the_text() {
        let readme = "Run ``make a`` or ``b``, and\nmake haste::\n\n  make c\n  $ d\n  # e\n";
        assert_eq!(super::commands(readme), ["d", "make a", "make c"]);
    }
}
