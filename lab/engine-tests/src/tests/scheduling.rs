// SPDX-License-Identifier: GPL-2.0

//! Which events get counters, and what starting, stopping and reading them disturbs.

use super::counter;
use crate::{
    engine::{Counter, Schedule},
    sim::{scenario::*, *},
};
use proptest::{collection::vec, prelude::*, sample::select};
use std::collections::BTreeMap;

fn codes(specs: &[Spec]) -> impl Iterator<Item = u16> + '_ {
    specs.iter().flat_map(|spec| spec.codes())
}

/// Where each code is being counted.
fn placement(machine: &Machine) -> BTreeMap<u16, Counter> {
    let mut placement = BTreeMap::new();
    for counter in machine.kind.layout().counters {
        if let Some(code) = machine.block.counting(counter) {
            assert_eq!(
                placement.insert(code, counter),
                None,
                "{code} is not shared"
            );
        }
    }
    placement
}

fn orders() -> impl Strategy<Value = Vec<Step>> {
    vec(vec(0..8usize, 0..6).prop_map(Step::Reschedule), 1..20)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn claim_succeeds_exactly_when_the_distinct_codes_fit(
        kind in select(SOUND),
        moves in vec((spec(), proptest::option::weighted(0.4, 0..16usize)), 1..40),
    ) {
        let mut schedule = Schedule::new(&kind.layout());
        let (mut specs, mut claims) = (Vec::new(), Vec::new());
        for (spec, leaver) in moves {
            if let Some(index) = leaver.and_then(|index| index.checked_rem(specs.len())) {
                specs.remove(index);
                schedule.release(claims.remove(index));
            }

            let claim = schedule.claim(&spec.demand());
            prop_assert_eq!(claim.is_some(), kind.fits(codes(&specs).chain(spec.codes())));
            specs.extend(claim.and(Some(spec)));
            claims.extend(claim);
        }
    }

    #[test]
    fn each_wanted_code_runs_on_one_counter_and_no_other_runs(
        setup in setup(SOUND, UNWIRED, 0),
        orders in orders(),
    ) {
        let mut machine = Machine::new(setup);
        for order in &orders {
            machine.step(order);
            let wanted: std::collections::BTreeSet<_> = codes(&machine.running()).collect();
            prop_assert!(placement(&machine).keys().eq(&wanted));
        }
    }

    /// The oracle then holds it to every event during the change.
    #[test]
    fn running_event_keeps_its_counter_while_there_are_enough(
        setup in setup(SOUND, UNWIRED, 0),
        orders in vec(vec(0..8usize, 0..6), 1..20),
    ) {
        let mut machine = Machine::new(Setup { gaps: vec![ROUND], ..setup });
        for order in &orders {
            let before = placement(&machine);
            let order = Vec::from_iter(order.iter().map(|group| group % machine.groups()));
            let fitted = machine.reschedule(&order);
            let after = placement(&machine);

            if fitted && machine.kind.fits(before.keys().chain(after.keys()).copied()) {
                for (code, counter) in &before {
                    prop_assert_eq!(after.get(code).unwrap_or(counter), counter, "code {}", code);
                }
            }
        }
        machine.reschedule(&[]);
    }

    #[test]
    fn group_that_runs_alone_starts_and_stops_at_one_instant(
        setup in setup(SOUND, UNWIRED, 0),
        turns in vec(0..8usize, 1..10),
    ) {
        let groups = setup.groups.clone();
        let mut machine = Machine::new(Setup { gaps: vec![ROUND], ..setup });
        for turn in turns {
            machine.reschedule(&[turn % groups.len()]);
            machine.run(ROUND);
            machine.reschedule(&[]);
        }

        let per_round = |code: Option<u16>| code.map_or(0, |code| offered(code, ROUND));
        for (number, group) in groups.iter().enumerate() {
            let rates = group.iter().map(|s| per_round(Some(s.0)) - per_round(s.1));
            let members: Vec<_> = rates.zip(machine.read(number)).collect();
            let (some_rate, its_count) = *members.iter().max().unwrap();
            for (rate, count) in members {
                prop_assert_eq!(count * some_rate, its_count * rate);
            }
        }
    }

    #[test]
    fn read_samples_only_its_own_counters(setup in setup(SOUND, UNWIRED, 0)) {
        let group = setup.groups[0].clone();
        let mut machine = Machine::new(Setup { gaps: vec![0], ..setup });
        machine.reschedule(&Vec::from_iter(0..machine.groups()));

        machine.block.take_samples();
        let accesses = machine.block.accesses();
        machine.read(0);
        let sampled = machine.block.take_samples();
        prop_assert_eq!(machine.block.accesses() - accesses, sampled.len());

        let placement = placement(&machine);
        prop_assert_eq!(sampled, Vec::from_iter(codes(&group).map(|code| placement[&code])));
    }
}

#[test]
fn new_code_takes_the_lowest_free_counter() {
    let mut machine = Machine::new(Setup::singles(Kind::Fixed, Board::Absent, [5, 6, 7, 8]));
    machine.change(&[], &[0, 1, 2]);
    machine.change(&[1], &[]);
    machine.change(&[], &[3]);

    let expected = [(5, counter(1)), (8, counter(2)), (7, counter(3))];
    assert_eq!(placement(&machine), expected.into());
}

#[test]
fn running_the_same_group_again_takes_one_access() {
    let mut machine = Machine::new(Setup::singles(Kind::Wrapping(4), Board::Absent, 1..=4));
    machine.reschedule(&[0, 1, 2, 3]);
    machine.reschedule(&[]);

    let accesses = machine.block.accesses();
    machine.reschedule(&[3, 2, 1, 0]);
    assert_eq!(machine.block.accesses() - accesses, 1);
}

#[test]
fn empty_batch_touches_no_register() {
    let mut machine = Machine::new(Setup::singles(Kind::Saturating, Board::Absent, [1]));
    for running in [&[][..], &[0]] {
        machine.reschedule(running);
        let accesses = machine.block.accesses();
        machine.change(&[], &[]);
        assert_eq!(machine.block.accesses(), accesses);
    }
}

#[test]
fn count_is_current_when_its_event_is_removed() {
    let mut machine = Machine::new(Setup::singles(Kind::Saturating, Board::Absent, [1, 16]));
    machine.reschedule(&[0, 1]);
    machine.run(1000);
    assert_eq!(machine.remove_all(), [1000, 1000]);
}

/// A user can reset an event as soon as it is removed.
#[test]
fn nothing_is_counted_between_two_turns() {
    let mut machine = Machine::new(Setup::singles(Kind::Saturating, Board::Absent, [1, 16, 17]));
    machine.reschedule(&[0, 1, 2]);
    machine.run(1000);

    machine.remove_all();
    machine.block.pass(500);
    machine.change(&[], &[1, 2, 0]);
    assert_eq!(
        [0, 1, 2].map(|group| machine.read(group)[0]),
        [1000, 1000, 0]
    );
}

#[test]
fn event_misses_nothing_when_another_group_outgrows_the_counters() {
    let mut machine = Machine::new(Setup {
        gaps: vec![ROUND],
        ..Setup::singles(Kind::Saturating, Board::Absent, [1, 2, 3])
    });
    machine.reschedule(&[0, 1]);

    let (count, start) = (machine.read(0)[0], machine.block.now());
    machine.join(2, 1);
    assert!(!machine.reschedule(&[0, 1]));
    assert_eq!(machine.read(0)[0] - count, machine.block.now() - start);
}

#[test]
fn pinned_event_misses_nothing_while_others_take_turns() {
    let mut machine = Machine::new(Setup {
        pinned: vec![0],
        gaps: vec![ROUND],
        ..Setup::singles(Kind::Saturating, Board::Absent, [1, 2, 3])
    });
    machine.reschedule(&[0, 1, 2]);

    let (count, start) = (machine.read(0)[0], machine.block.now());
    for turn in 0..10 {
        machine.change(&[1, 2], &[2 - turn % 2, 1 + turn % 2]);
    }
    assert_eq!(machine.read(0)[0] - count, machine.block.now() - start);
}
