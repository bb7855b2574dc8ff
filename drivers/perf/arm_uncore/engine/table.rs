// SPDX-License-Identifier: GPL-2.0

//! Event tables: the one source of sysfs, config validation, perf's JSON and the manual's tables.

use super::{
    Code,
    Demand, //
};
use core::fmt;

/// What one count of an event stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// A request, lookup or transfer, of no fixed size.
    Requests,
    /// A cache line.
    Lines,
    /// A beat of data on a bus.
    Beats,
    /// A clock cycle.
    Cycles,
}

/// A row of an event table.
#[derive(Debug)]
pub struct Event {
    /// The value of the `event` field, or the whole config, as the section's [`Encoding`] says.
    pub code: u16,
    /// The file's name in `events/`.
    pub name: &'static str,
    /// What one count stands for.
    pub unit: Unit,
    /// What it counts. Only perf's JSON and the manual say so, and a kernel is spared the text.
    #[cfg(not(CONFIG_RUST))]
    pub description: &'static str,
}

impl Event {
    /// Creates a row.
    #[cfg_attr(CONFIG_RUST, expect(unused_variables))]
    pub const fn new(code: u16, name: &'static str, unit: Unit, description: &'static str) -> Self {
        Self {
            code,
            name,
            unit,
            #[cfg(not(CONFIG_RUST))]
            description,
        }
    }
}

/// A port of an interconnect, as the `source` field takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Port(pub u8);

/// How the events of a [`Section`] are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// `event=<code>`, and the field above it if the code reaches that far.
    Plain,
    /// `source=?,event=<code>`: the user picks a port from the first to the second, inclusive.
    AnyPort(Port, Port),
    /// `event=<code>,source=<port>`.
    OnePort(Port),
    /// `event=<a>,minus=<b>`, both packed in the code: the count of `a` less that of `b`.
    Difference,
}

/// Events that share an encoding, and that a model has all or none of.
#[derive(Debug)]
pub struct Section {
    /// How the events are written.
    pub encoding: Encoding,
    /// The events.
    pub events: &'static [Event],
}

impl Section {
    /// Creates a section.
    pub const fn new(encoding: Encoding, events: &'static [Event]) -> Self {
        Self { encoding, events }
    }
}

/// A field of the config: a file in `format/`.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// The file's name.
    pub name: &'static str,
    /// The lowest bit.
    pub low: u8,
    /// The highest bit.
    pub high: u8,
}

impl Field {
    /// Creates a field of bits `low` to `high`, inclusive.
    pub const fn new(name: &'static str, low: u8, high: u8) -> Self {
        Self { name, low, high }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "config:{}-{}", self.low, self.high)
    }
}

/// One kind of block, as perf sees it.
#[derive(Debug)]
pub struct Model {
    /// The PMU's name.
    pub name: &'static str,
    /// A second name, shared with related models.
    pub alias: Option<&'static str>,
    /// Tells apart models that share a name.
    pub identifier: &'static str,
    /// The `event` field, which starts at bit 0.
    pub event: Field,
    /// The field above it, `source` or `minus`.
    pub qualifier: Option<Field>,
    /// The events that this model has.
    pub sections: &'static [Section],
}

impl Model {
    /// Returns every event, with its encoding.
    pub fn events(&self) -> impl Iterator<Item = (Encoding, &'static Event)> {
        self.sections
            .iter()
            .flat_map(|section| section.events.iter().map(|event| (section.encoding, event)))
    }

    /// Returns the counters' work for `config`, or `None` if it is no event of this model.
    pub fn parse(&self, config: u64) -> Option<Demand> {
        let config = u16::try_from(config).ok()?;
        let (code, qualifier) = self.split(config);
        let port = Port(u8::try_from(qualifier).ok()?);

        let (encoding, _) = self.events().find(|&(encoding, event)| match encoding {
            Encoding::Plain | Encoding::Difference => event.code == config,
            Encoding::AnyPort(first, last) => event.code == code && (first..=last).contains(&port),
            Encoding::OnePort(only) => event.code == code && port == only,
        })?;

        Some(match encoding {
            Encoding::Difference => Demand::difference(Code(code), Code(qualifier)),
            _ => Demand::single(Code(config)),
        })
    }

    /// Returns the text of the file in `events/` for `code`.
    ///
    /// It names only fields of `format/`, since some clients know no other term.
    pub fn terms(&self, encoding: Encoding, code: u16) -> impl fmt::Display + '_ {
        Terms(self, encoding, code)
    }

    /// Splits `config` into its `event` field and all that is above it.
    fn split(&self, config: u16) -> (u16, u16) {
        let width = self.event.high + 1;
        (config & ((1 << width) - 1), config >> width)
    }
}

struct Terms<'a>(&'a Model, Encoding, u16);

impl fmt::Display for Terms<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let &Self(model, encoding, code) = self;
        let (event, above) = model.split(code);

        match (encoding, model.qualifier) {
            (Encoding::AnyPort(..), _) => write!(f, "source=?,event={code:#x}"),
            (Encoding::OnePort(Port(port)), _) => write!(f, "event={code:#x},source={port:#x}"),
            (_, Some(Field { name, .. })) if above != 0 => {
                write!(f, "event={event:#x},{name}={above:#x}")
            }
            _ => write!(f, "event={code:#x}"),
        }
    }
}
