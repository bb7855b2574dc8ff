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
    test!(enable_and_disable_stay_within_their_accesses, BOARDS),
    test!(read_takes_one_access_for_each_counter, BOARDS),
    test!(read_from_another_cpu_sends_no_ipi, BOARDS),
    test!(overflow_takes_two_accesses, WRAPPING, modular: true),
    test!(tick_samples_each_counter_once, BOARDS),
    test!(rotation_stays_within_its_accesses, BOARDS),
    test!(busy_minute_stays_within_its_accesses, BOARDS),
    test!(closed_block_has_no_access_and_no_timer, BOARDS),
];

#[track_caller]
fn assert_at_most(what: &str, value: u64, limit: u64) {
    assert!(value <= limit, "{value} {what}, and the limit is {limit}");
}

fn enable_and_disable_stay_within_their_accesses(lab: &Lab) {
    let pmu = measured(lab);
    let limits = match pmu.part {
        Part::L2c310 => [4, 6],
        Part::Cci400R0 => [5, 13],
        _ => [5, 25],
    };
    for (load, limit) in [Load::One, Load::Group].into_iter().zip(limits) {
        let cost = enable_and_disable(pmu, load, &load.attrs(pmu));
        assert_at_most("accesses", cost.accesses, limit);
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

fn rotation_stays_within_its_accesses(lab: &Lab) {
    let pmu = measured(lab);
    let limit = if pmu.part.is_l2c() { 4 } else { 11 };
    assert_at_most("accesses", rotation(pmu, Load::Times(10)).accesses, limit);
}

fn busy_minute_stays_within_its_accesses(lab: &Lab) {
    let pmu = measured(lab);
    let minute = busy_minute(pmu);
    match pmu.part {
        Part::L2c310 => {
            assert_at_most("accesses", minute.accesses, 240);
            assert_at_most("wake-ups", minute.wake_ups, 30);
        }
        Part::Cci400R0 => {
            assert_at_most("accesses", minute.accesses, 200);
            assert_at_most("interrupts", minute.raised, 30);
        }
        _ => {
            assert_at_most("accesses", minute.accesses, 320);
            assert_at_most("interrupts", minute.raised, 48);
        }
    }
}

fn closed_block_has_no_access_and_no_timer(lab: &Lab) {
    let pmu = measured(lab);
    let event = pmu.open(pmu.events()[0]);
    assert_eq!(timers::armed().len(), 1);
    drop(event);
    assert_eq!(idle_minute(pmu), (0, 0));
}
