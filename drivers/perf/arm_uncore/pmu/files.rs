// SPDX-License-Identifier: GPL-2.0

//! A PMU's files in sysfs.

use super::Block;
use crate::{
    engine::{
        Hardware,
        Health,
        Model, //
    },
    sys::sysfs::Files, //
};
use kernel::{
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

/// Adds the files that every PMU has.
pub(crate) fn add_files<H: Hardware + Send + 'static>(
    files: &mut Files,
    model: &Model,
    block: &Arc<Block<H>>,
    flags: &'static [Flag<H>],
) -> Result {
    add_events(files, model)?;
    add_health(files, block, flags)
}

fn add_events(files: &mut Files, model: &Model) -> Result {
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

fn add_health<H: Hardware + Send + 'static>(
    files: &mut Files,
    block: &Arc<Block<H>>,
    flags: &'static [Flag<H>],
) -> Result {
    const HEALTH: Option<&CStr> = Some(c"health");

    for counter in block.layout.counters {
        let (number, shown) = (counter.index(), block.clone());
        files.add(HEALTH, fmt!("counter{number}_interrupt"), move |out| {
            out.write_str(match shown.with_bank(|bank| bank.wiring.health(counter)) {
                Health::Absent => "absent",
                Health::Unproven => "unproven",
                Health::Working => "working",
                Health::NotWorking => "not working",
            })
        })?;

        let shown = block.clone();
        files.add(HEALTH, fmt!("counter{number}_line"), move |out| {
            let line = shown.with_bank(|bank| bank.wiring.line(counter));
            let specifier = line.and_then(|line| shown.listed.specifier(line));

            specifier.map_or(Ok(()), |specifier| out.write_fmt(fmt!("{specifier}")))
        })?;
    }

    let shown = block.clone();
    files.add(HEALTH, fmt!("saturations"), move |out| {
        write!(out, "{}", shown.with_bank(|bank| bank.saturations()))
    })?;

    for flag in flags {
        let shown = block.clone();
        files.add(HEALTH, fmt!("{}", flag.name), move |out| {
            let set = shown.with_bank(|bank| (flag.read)(bank.hardware()));
            write!(out, "{}", u8::from(set))
        })?;
    }

    Ok(())
}
