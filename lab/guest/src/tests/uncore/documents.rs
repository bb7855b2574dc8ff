// SPDX-License-Identifier: GPL-2.0

//! Runs the commands that the README and the manual show.
//!
//! The comment `.. lab: <board>` comes before a console block. Each `# command` in that block is
//! run on the board, and each word of the output that is shown must then really be printed.
//! The traffic is synthetic, unless the word `programs` follows the board. A block that is for
//! several boards names them with commas between.

use crate::{
    guest::{kernel, sleep_ms, terminal::Terminal, uncore, Lab},
    plan::Traffic,
    protocol::UNCORE_DIR,
};
use std::{
    path::{Path, PathBuf},
    process::Command,
};

/// The boards on which the test runs.
const BOARDS: [&str; 7] = [
    "realview",
    "vexpress-a9",
    "cci400-r0",
    "imx6",
    "zynq7000",
    "zynqmp",
    "rk3399-cci",
];
/// The documents in which no command may go untested.
const COMPLETE: [&str; 3] = [
    "README.rst",
    "arm-uncore-recipes.rst",
    "arm-uncore-timelines.rst",
];

#[derive(Debug, Default, PartialEq)]
struct Example {
    board: Option<String>,
    command: String,
    output: String,
}

fn examples(document: &str) -> Vec<Example> {
    let (mut examples, mut board) = (Vec::<Example>::new(), None);
    let mut in_example = false;
    for line in document.lines().filter(|line| !line.is_empty()) {
        let text = line.trim_start();
        if text == line {
            in_example = false;
            if !line.starts_with(".. code-block::") && line != "::" {
                board = line.strip_prefix(".. lab: ").map(String::from);
            }
        } else if let Some(command) = text.strip_prefix("# ") {
            in_example = true;
            examples.push(Example {
                board: board.clone(),
                command: command.into(),
                ..Example::default()
            });
        } else if let Some(example) = examples.last_mut().filter(|_| in_example) {
            let is_continued = example.command.ends_with('\\');
            *(if is_continued {
                &mut example.command
            } else {
                &mut example.output
            }) += &format!("\n{text}");
        }
    }
    examples
}

fn documents(path: &Path) -> Vec<PathBuf> {
    if path.is_dir() {
        let names = kernel::list(path).into_iter();
        return names.flat_map(|name| documents(&path.join(name))).collect();
    }
    Vec::from_iter(
        path.extension()
            .is_some_and(|e| e == "rst")
            .then(|| path.into()),
    )
}

/// Runs `command`, which must succeed, and returns all that it showed.
fn run(command: &str) -> String {
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).current_dir("/tmp");
    let is_log = |word| matches!(word, "--json" | "--csv" | "--trace" | "--prometheus");
    let is_full_screen = command.starts_with("uncore top") && !command.split(' ').any(is_log);
    if !is_full_screen {
        let ended = uncore::finish(&mut shell);
        assert_eq!(ended.code, Some(0), "{command}: {ended:#?}");
        return ended.out + &ended.err;
    }

    let mut top = Terminal::run(&mut shell);
    top.wait_for(|screen| screen.contains("q quit"));
    sleep_ms(1500);
    let screen = top.screen();
    top.press("q");
    assert_eq!(top.finish().0, Some(0));
    screen
}

/// The names and words in `text`, without its figures.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(|word| word.len() > 1 && word.starts_with(|c: char| c.is_ascii_alphabetic()))
}

pub(super) fn uncore_manual_commands_run_as_shown(lab: &Lab) {
    uncore::put_on_path();
    let mut ran = 0;
    for path in documents(UNCORE_DIR.as_ref()) {
        let document = kernel::read(&path);
        for example in examples(&document) {
            let Some(board) = example.board.as_deref() else {
                let must_be_tested = COMPLETE.iter().any(|name| path.ends_with(name));
                assert!(!must_be_tested, "{path:?} names no board for {example:?}");
                continue;
            };
            let programs = board.strip_suffix(" programs");
            let boards = Vec::from_iter(programs.unwrap_or(board).split(','));
            let are_known = boards.iter().all(|board| BOARDS.contains(board));
            assert!(are_known, "{path:?}: no test runs on one of {boards:?}");
            if !boards.contains(&lab.board.name) {
                continue;
            }

            lab.switch_to(programs.map_or(Traffic::Synthetic, |_| Traffic::Programs));
            let output = run(&example.command);
            println!("# {}\n{output}", example.command);
            let printed: Vec<_> = words(&output).collect();
            let invented: Vec<_> = words(&example.output)
                .filter(|w| !printed.contains(w))
                .collect();
            assert!(invented.is_empty(), "{path:?} shows {invented:?}");
            for refusal in ["<not supported>", "<not counted>"] {
                assert!(
                    !output.contains(refusal) || document.contains(refusal),
                    "{path:?}"
                );
            }
            ran += 1;
        }
    }
    assert_ne!(ran, 0);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_board_holds_for_one_block_of_commands() {
        let document = ".. lab: a\n.. code-block:: console\n\n   # one \\\n     two\n   out\n\n   \
                        # three\n\nText::\n\n   # four\n";
        let found = examples(document);
        let found = found
            .iter()
            .map(|e| (e.board.as_deref(), &*e.command, e.output.trim()));
        let expected = [
            (Some("a"), "one \\\ntwo", "out"),
            (Some("a"), "three", ""),
            (None, "four", ""),
        ];
        assert_eq!(Vec::from_iter(found), expected);
    }
}
