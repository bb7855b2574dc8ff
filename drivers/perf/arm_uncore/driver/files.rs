// SPDX-License-Identifier: GPL-2.0

//! A PMU's files in sysfs.

use super::block::{
    Block,
    State, //
};
use crate::{
    abstractions::sysfs::Files,
    engine::{
        Counter,
        Health,
        Line,
        Model, //
    }, //
};
use core::fmt::Write;
use kernel::{
    fmt,
    prelude::*,
    sync::Arc, //
};

/// Adds the files that say what the PMU can count.
pub(super) fn add_events(files: &mut Files, model: &Model) -> Result {
    files.add_text(None, fmt!("identifier"), fmt!("{}", model.identifier))?;
    if let Some(alias) = model.alias {
        files.add_text(None, fmt!("alias"), fmt!("{alias}"))?;
    }

    for field in [Some(model.event), model.qualifier].into_iter().flatten() {
        files.add_text(
            Some(c"format"),
            fmt!("{}", field.name),
            format_args!("{field}"),
        )?;
    }

    for (encoding, event) in model.events() {
        let terms = model.terms(encoding, event.code);
        files.add_text(
            Some(c"events"),
            fmt!("{}", event.name),
            format_args!("{terms}"),
        )?;
    }

    Ok(())
}

/// What a file in `health/` tells.
#[derive(Clone, Copy)]
enum Topic {
    Interrupt(Counter),
    Line(Counter),
    Saturations,
    Flag(usize),
}

/// Adds the files of `health/`.
pub(super) fn add_health(files: &mut Files, block: &Arc<Block>) -> Result {
    let mut add = |name: fmt::Arguments<'_>, topic| {
        let block = block.clone();
        files.add(Some(c"health"), name, move |out| show(&block, topic, out))
    };

    for counter in block.layout.counters {
        let number = counter.index();
        add(fmt!("counter{number}_interrupt"), Topic::Interrupt(counter))?;
        add(fmt!("counter{number}_line"), Topic::Line(counter))?;
    }
    add(fmt!("saturations"), Topic::Saturations)?;

    let mut index = 0;
    while let Some((name, _)) = block.with(|state| state.bank.hardware().flag(index))? {
        add(fmt!("{name}"), Topic::Flag(index))?;
        index += 1;
    }
    Ok(())
}

fn show(block: &Block, topic: Topic, out: &mut dyn Write) -> fmt::Result {
    /// Taken under the lock, and written outside it.
    enum Answer {
        Health(Health),
        Line(Option<Line>),
        Number(Option<u32>),
    }

    let answer = block.with(|State { bank, .. }| match topic {
        Topic::Interrupt(counter) => Answer::Health(bank.wiring.health(counter)),
        Topic::Line(counter) => Answer::Line(bank.wiring.line(counter)),
        Topic::Saturations => Answer::Number(Some(bank.saturations())),
        Topic::Flag(index) => Answer::Number(bank.hardware().flag(index).map(|it| it.1.into())),
    });

    match answer.or(Err(fmt::Error))? {
        Answer::Health(health) => out.write_str(match health {
            Health::Absent => "absent",
            Health::Unproven => "unproven",
            Health::Working => "working",
            Health::NotWorking => "not working",
        }),
        Answer::Line(line) => line
            .and_then(|line| block.listed.specifier(line))
            .map_or(Ok(()), |specifier| out.write_fmt(fmt!("{specifier}"))),
        Answer::Number(number) => write!(out, "{}", number.ok_or(fmt::Error)?),
    }
}
