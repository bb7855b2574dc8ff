// SPDX-License-Identifier: GPL-2.0

//! The events of the L220 and the L2C-310.

use arm_uncore::engine::table::{
    Encoding,
    Event,
    Field,
    Model,
    Section,
    Unit::*, //
};

#[rustfmt::skip]
const COMMON: Section = Section::new(Encoding::Plain, &[
    Event::new(0x1, "co", Lines, "Lines evicted"),
    Event::new(0x2, "drhit", Requests, "Data read hits"),
    Event::new(0x3, "drreq", Requests, "Data read lookups"),
    Event::new(0x4, "dwhit", Requests, "Data write hits"),
    Event::new(0x5, "dwreq", Requests, "Data write lookups"),
    Event::new(0x6, "dwtreq", Requests, "Write-through data write lookups"),
    Event::new(0x7, "irhit", Requests, "Instruction read hits"),
    Event::new(0x8, "irreq", Requests, "Instruction read lookups"),
    Event::new(0x9, "wa", Lines, "Lines allocated by a write miss"),
]);

/// On the L2C-310 r0p0 these codes switch the counter off. Which release added each is unconfirmed.
#[rustfmt::skip]
const PREFETCH: Section = Section::new(Encoding::Plain, &[
    Event::new(0xa, "ipfalloc", Lines, "Lines allocated by the controller's own prefetcher"),
    Event::new(0xb, "epfhit", Requests, "Prefetch hints that hit"),
    Event::new(0xc, "epfalloc", Lines, "Lines allocated by a prefetch hint"),
    Event::new(0xd, "srrcvd", Requests, "Speculative reads received"),
    Event::new(0xe, "srconf", Requests, "Speculative reads confirmed"),
    Event::new(0xf, "epfrcvd", Requests, "Prefetch hints received"),
]);

/// perf looks for its generic last-level cache events under these names.
#[rustfmt::skip]
const LLC_LOOKUPS: Section = Section::new(Encoding::Plain, &[
    Event::new(0x3, "llc-loads", Requests, "Data read lookups"),
    Event::new(0x5, "llc-stores", Requests, "Data write lookups"),
]);

/// The controller has no miss events.
#[rustfmt::skip]
const LLC_MISSES: Section = Section::new(Encoding::Difference, &[
    Event::new(0x23, "llc-load-misses", Requests, "Data read lookups minus hits"),
    Event::new(0x45, "llc-store-misses", Requests, "Data write lookups minus hits"),
]);

pub(crate) static L220: Model = Model {
    name: "l2c_220",
    alias: None,
    identifier: "l220",
    event: Field::new("event", 0, 3),
    qualifier: Some(Field::new("minus", 4, 7)),
    sections: &[COMMON, LLC_LOOKUPS, LLC_MISSES],
};

pub(crate) static L310_R0P0: Model = Model {
    name: "l2c_310",
    identifier: "pl310_r0p0",
    ..L220
};

pub(crate) static L310: Model = Model {
    identifier: "pl310",
    sections: &[COMMON, PREFETCH, LLC_LOOKUPS, LLC_MISSES],
    ..L310_R0P0
};
