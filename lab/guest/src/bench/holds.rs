// SPDX-License-Identifier: GPL-2.0

//! Tests that hold the benchmark's counts of accesses and interrupts, which repeat exactly.

use super::{
    background::{busy_minute, idle_minute, overflow, rotation, timer_tick},
    calls::{enable_and_disable, read, remote_read},
    measure::{Events, Load},
    measured, BOARDS, WRAPPING,
};
use crate::{
    guest::{timers, Lab},
    models::Part,
    plan::Test,
    test,
};

pub(crate) const TESTS: &[Test] = &[
    test!(
        enable_and_disable_take_two_writes_and_two_samples_each,
        BOARDS
    ),
    test!(read_takes_one_access_for_each_counter, BOARDS),
    test!(read_from_another_cpu_sends_no_ipi, BOARDS),
    test!(overflow_takes_two_accesses, WRAPPING, modular: true),
    test!(tick_samples_each_counter_once, BOARDS),
    test!(rotation_takes_its_known_accesses, BOARDS),
    test!(busy_minute_takes_its_known_accesses, BOARDS, modular: true),
    test!(closed_block_has_no_access_and_no_timer, BOARDS),
];

/// Mainline takes 8 and 12 on the L2, and 11 and 26 on the CCI.
fn enable_and_disable_take_two_writes_and_two_samples_each(lab: &Lab) {
    let pmu = measured(lab);
    for load in [Load::One, Load::Group] {
        let attrs = load.attrs(pmu);
        let cost = enable_and_disable(pmu, load, &attrs);
        assert_eq!(cost.accesses, 2 + 2 * attrs.len() as u64);
    }
}

fn read_takes_one_access_for_each_counter(lab: &Lab) {
    let pmu = measured(lab);
    for load in [Load::One, Load::Group] {
        let attrs = load.attrs(pmu);
        assert_eq!(read(pmu, load, &attrs).accesses, attrs.len() as u64);
    }
}

fn read_from_another_cpu_sends_no_ipi(lab: &Lab) {
    let pmu = measured(lab);
    for load in [Load::One, Load::Group] {
        let (ipis, cost) = remote_read(pmu, load, Events::read);
        assert_eq!((ipis, cost.accesses), (0, load.configs(pmu).len() as u64));

        let (ipis, cost) = remote_read(pmu, load, Events::read_last);
        assert_eq!((ipis, cost.accesses), (0, 1));
    }
}

fn overflow_takes_two_accesses(lab: &Lab) {
    let pmu = measured(lab);
    for load in [Load::One, Load::Group] {
        assert_eq!(overflow(pmu, load).accesses, 2);
    }
}

fn tick_samples_each_counter_once(lab: &Lab) {
    let pmu = measured(lab);
    // The L2's is zeroed too.
    let each = if pmu.part.is_l2c() { 2 } else { 1 };
    for load in [Load::One, Load::Group] {
        let tick = timer_tick(pmu, load).unwrap();
        assert_eq!(tick.accesses, each * load.configs(pmu).len() as u64);
    }
}

fn rotation_takes_its_known_accesses(lab: &Lab) {
    let pmu = measured(lab);
    let expected = match pmu.part {
        Part::L2c310 => 5,
        Part::Cci400R0 => 11,
        _ => 19,
    };
    assert_eq!(rotation(pmu, Load::Times(10)).accesses, expected);
}

fn busy_minute_takes_its_known_accesses(lab: &Lab) {
    let pmu = measured(lab);
    let expected = match pmu.part {
        Part::L2c310 => (116, 29, 0),
        Part::Cci400R0 => (156, 21, 30),
        _ => (217, 21, 48),
    };
    let minute = busy_minute(pmu);
    assert_eq!((minute.accesses, minute.wake_ups, minute.raised), expected);
}

fn closed_block_has_no_access_and_no_timer(lab: &Lab) {
    let pmu = measured(lab);
    let event = pmu.open(pmu.events()[0]);
    assert_eq!(timers::armed().len(), 1);
    drop(event);
    assert_eq!(idle_minute(pmu), (0, 0));
}
