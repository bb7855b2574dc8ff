// SPDX-License-Identifier: GPL-2.0

//! A PMU's files in sysfs.

use super::block::Block;
use crate::{
    abstractions::sysfs::Files,
    engine::{
        Bank,
        Hardware,
        Health,
        Model, //
    }, //
};
use kernel::{
    fmt,
    prelude::*,
    sync::Arc, //
};

/// A bit of the hardware's state that helps to explain a count: a file in `health/`.
pub struct Flag<H> {
    /// The file's name.
    pub name: &'static str,
    /// Reads the bit.
    pub read: fn(&H) -> bool,
}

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
pub(super) fn add_health<H: Hardware>(
    files: &mut Files,
    block: &Arc<Block<H>>,
    flags: &'static [Flag<H>],
) -> Result {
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

    for flag in flags {
        let shown = block.clone();
        files.add(HEALTH, fmt!("{}", flag.name), move |out| {
            let set = look(&shown, |bank| (flag.read)(bank.hardware()))?;
            write!(out, "{}", u8::from(set))
        })?;
    }

    Ok(())
}

fn look<H: Hardware, R>(block: &Block<H>, f: impl FnOnce(&Bank<H>) -> R) -> Result<R, fmt::Error> {
    block.with(|state| f(&state.bank)).or(Err(fmt::Error))
}
