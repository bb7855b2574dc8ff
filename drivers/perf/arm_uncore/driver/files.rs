// SPDX-License-Identifier: GPL-2.0

//! A PMU's files in sysfs.

use super::block::{
    Bank,
    Block, //
};
use crate::{
    abstractions::sysfs::Files,
    engine::{
        Health,
        Model, //
    }, //
};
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

/// Adds the files of `health/`.
pub(super) fn add_health(files: &mut Files, block: &Arc<Block>) -> Result {
    const HEALTH: Option<&CStr> = Some(c"health");

    for counter in block.layout.counters {
        let (number, shown) = (counter.index(), block.clone());
        files.add(HEALTH, fmt!("counter{number}_interrupt"), move |out| {
            out.write_str(match look(&shown, |bank| bank.wiring.health(counter))? {
                Health::Absent => "absent",
                Health::Unproven => "unproven",
                Health::Working => "working",
                Health::NotWorking => "not working",
            })
        })?;

        let shown = block.clone();
        files.add(HEALTH, fmt!("counter{number}_line"), move |out| {
            let line = look(&shown, |bank| bank.wiring.line(counter))?;
            let specifier = line.and_then(|line| shown.listed.specifier(line));

            specifier.map_or(Ok(()), |specifier| out.write_fmt(fmt!("{specifier}")))
        })?;
    }

    let shown = block.clone();
    files.add(HEALTH, fmt!("saturations"), move |out| {
        write!(out, "{}", look(&shown, Bank::saturations)?)
    })?;

    for index in 0.. {
        let flag = move |bank: &Bank| bank.hardware().flag(index);
        let (Some((name, _)), shown) = (look(block, flag)?, block.clone()) else {
            break;
        };
        files.add(HEALTH, fmt!("{name}"), move |out| {
            let (_, set) = look(&shown, flag)?.ok_or(fmt::Error)?;
            write!(out, "{}", u8::from(set))
        })?;
    }

    Ok(())
}

fn look<R>(block: &Block, f: impl FnOnce(&Bank) -> R) -> Result<R, fmt::Error> {
    block.with(|state| f(&state.bank)).or(Err(fmt::Error))
}
