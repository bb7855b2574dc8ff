// SPDX-License-Identifier: GPL-2.0

//! The events of the ARM11 MPCore SCU.

use arm_uncore::engine::table::{
    Encoding,
    Event,
    Field,
    Model,
    Section,
    Unit::*, //
};

#[rustfmt::skip]
const EVENTS: &[Event] = &[
    Event::new(0x01, "cpu0_linefill_miss", Lines, "Coherent linefills by CPU0 that went to memory"),
    Event::new(0x02, "cpu1_linefill_miss", Lines, "Coherent linefills by CPU1 that went to memory"),
    Event::new(0x03, "cpu2_linefill_miss", Lines, "Coherent linefills by CPU2 that went to memory"),
    Event::new(0x04, "cpu3_linefill_miss", Lines, "Coherent linefills by CPU3 that went to memory"),
    Event::new(0x05, "cpu0_linefill_hit", Lines, "Coherent linefills by CPU0 from another CPU"),
    Event::new(0x06, "cpu1_linefill_hit", Lines, "Coherent linefills by CPU1 from another CPU"),
    Event::new(0x07, "cpu2_linefill_hit", Lines, "Coherent linefills by CPU2 from another CPU"),
    Event::new(0x08, "cpu3_linefill_hit", Lines, "Coherent linefills by CPU3 from another CPU"),
    Event::new(0x09, "cpu0_line_absent", Lines, "Lines expected in CPU0's cache and not found"),
    Event::new(0x0a, "cpu1_line_absent", Lines, "Lines expected in CPU1's cache and not found"),
    Event::new(0x0b, "cpu2_line_absent", Lines, "Lines expected in CPU2's cache and not found"),
    Event::new(0x0c, "cpu3_line_absent", Lines, "Lines expected in CPU3's cache and not found"),
    Event::new(0x0d, "line_migration", Lines, "Lines moved between CPUs instead of being shared"),
    Event::new(0x0e, "port0_read_busy", Cycles, "Master port 0 busy reading (unit unconfirmed)"),
    Event::new(0x0f, "port1_read_busy", Cycles, "Master port 1 busy reading (unit unconfirmed)"),
    Event::new(0x10, "port0_write_busy", Cycles, "Master port 0 busy writing (unit unconfirmed)"),
    Event::new(0x11, "port1_write_busy", Cycles, "Master port 1 busy writing (unit unconfirmed)"),
    Event::new(0x12, "external_read", Requests, "Read transfers to external memory"),
    Event::new(0x13, "external_write", Requests, "Write transfers to external memory"),
    // Called `cycles`, it would be picked up in place of the CPU's event.
    Event::new(0x1f, "scu_cycles", Cycles, "CPU clock cycles"),
];

pub(crate) static SCU: Model = Model {
    name: "scu",
    alias: None,
    identifier: "arm11mp_scu",
    event: Field::new("event", 0, 7),
    qualifier: None,
    sections: &[Section::new(Encoding::Plain, EVENTS)],
};
