// SPDX-License-Identifier: GPL-2.0

//! The survey as reStructuredText.

use super::{
    families::Family,
    verdict::{Block, Verdict},
    Board,
};
use std::collections::{BTreeMap, BTreeSet};

const HEAD: &str = "\
.. SPDX-License-Identifier: GPL-2.0
.. Written by \"make survey\" from the kernel's devicetrees. Do not edit.

.. list-table::
   :header-rows: 1

   * - Family
     - Block
     - Boards
     - Does it work?
";

const WIDTH: usize = 100;

fn answer(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Works => "As it is.",
        Verdict::NeedsOurOverlay => "Needs an overlay, which the project has.",
        Verdict::NoPmuNode => "Needs an overlay with a PMU node, which nobody has written.",
        Verdict::Disabled => "Cannot work: the devicetree disables it.",
        Verdict::Unreachable => "Cannot work: the devicetree puts its address outside its bus.",
        Verdict::OtherScu => "Cannot work: the CPU is no ARM11 MPCore.",
    }
}

/// Fills lines with the words of `text`. The first line starts with `lead`.
fn wrap(lead: &str, text: &str) -> String {
    let mut lines = vec![lead.to_owned()];
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if line.len() + 1 + word.len() <= WIDTH => *line += &format!(" {word}"),
            _ => lines.push(format!("{} {word}", " ".repeat(lead.len()))),
        }
    }
    lines.join("\n") + "\n"
}

fn list(names: &BTreeSet<&str>) -> String {
    Vec::from_iter(names.iter().copied()).join(", ")
}

/// A row for each block of a family, and more where its boards differ.
fn rows(family: &Family<'_>, boards: &[&Board]) -> String {
    let mut groups: BTreeMap<(Block, Verdict), BTreeSet<&str>> = BTreeMap::new();
    for board in boards {
        for (&block, &verdict) in &board.blocks {
            let group = groups.entry((block, verdict)).or_default();
            group.insert(&board.name);
        }
    }
    let mut text = String::new();
    for ((block, verdict), names) in groups {
        let remark = match verdict {
            Verdict::Works | Verdict::NeedsOurOverlay => family.remark.into(),
            _ if names.len() < boards.len() => format!("This is so on {}.", list(&names)),
            _ => String::new(),
        };
        text += &wrap("   * -", family.name);
        text += &format!("     - {block}\n     - {}\n", names.len());
        text += &wrap("     -", &format!("{} {remark}", answer(verdict)));
    }
    text
}

pub(super) fn render(boards: &[Board]) -> String {
    let mut families: BTreeMap<Family<'_>, Vec<&Board>> = BTreeMap::new();
    for board in boards.iter().filter(|board| !board.blocks.is_empty()) {
        let family = Family::of(&board.family);
        families.entry(family).or_default().push(board);
    }

    let mut text = HEAD.to_owned();
    text.extend(families.iter().map(|(family, boards)| rows(family, boards)));
    text += "\nThe boards of each family\n=========================\n\n";
    for (family, boards) in &families {
        let names = boards.iter().map(|board| &*board.name).collect();
        text += &format!("{}\n{}", family.name, wrap(" ", &list(&names)));
    }
    text
}
