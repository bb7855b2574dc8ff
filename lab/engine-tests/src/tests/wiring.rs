// SPDX-License-Identifier: GPL-2.0

//! What the engine learns of the interrupt lines.

use super::counter;
use crate::{
    engine::{CounterSet, Health, Line, Response},
    sim::{scenario::*, *},
};
use proptest::prelude::*;

const KIND: Kind = Kind::Wrapping(8);

/// Every counter runs, at the fastest rate.
fn busy(board: Board) -> Machine {
    let mut machine = Machine::new(Setup::singles(KIND, board, 16..24));
    machine.reschedule(&Vec::from_iter(0..8));
    machine
}

fn health(machine: &Machine) -> Vec<Health> {
    let all = machine.kind.layout().counters;
    all.map(|counter| machine.bank.wiring.health(counter))
        .collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn line_called_working_is_the_one_that_the_counter_drives(
        setup in setup(SOUND, &[Board::Right, Board::Permuted(1), Board::Shared, Board::Dead], LAP),
        steps in steps(),
    ) {
        let (board, layout) = (setup.board, setup.kind.layout());
        let mut machine = Machine::new(setup);
        for step in &steps {
            machine.step(step);
            let wiring = &machine.bank.wiring;
            for counter in layout.counters.matching(|c| wiring.health(c) == Health::Working) {
                prop_assert_eq!(wiring.line(counter), board.wired(&layout, counter));
            }
        }
    }
}

#[test]
fn sound_lines_are_proven_within_a_millisecond() {
    for &board in WIRED {
        let mut machine = busy(board);
        assert_eq!(health(&machine), [Health::Unproven; 8]);

        machine.run(KIND.cycles(1));
        assert_eq!(health(&machine), [Health::Working; 8]);
        machine.run(5 * LAP);
        assert_eq!(machine.bank.wiring.take_missed(), CounterSet::EMPTY);
    }
}

#[test]
fn only_counters_with_an_unproven_line_are_preloaded() {
    let mut machine = busy(Board::Right);
    machine.run(3 << 16 | 1);
    machine.reopen();

    let distances = (0..8).map(|n| machine.block.value(counter(n)).wrapping_neg() >> 16);
    assert_eq!(Vec::from_iter(distances), [0, 0, 0, 4, 5, 6, 7, 8]);
    assert_eq!(busy(Board::Absent).block.value(counter(0)), 0);
}

#[test]
fn dead_line_is_reported_once_at_the_second_tick() {
    let mut machine = busy(Board::Dead);
    machine.run(KIND.cycles(1));
    machine.tick();
    assert_eq!(health(&machine), [Health::Unproven; 8]);

    machine.tick();
    assert_eq!(health(&machine), [Health::NotWorking; 8]);
    assert_eq!(machine.bank.wiring.take_missed(), CounterSet::lowest(8));

    machine.run(5 * LAP);
    assert_eq!(machine.bank.wiring.take_missed(), CounterSet::EMPTY);
}

#[test]
fn dead_line_is_found_though_its_event_has_stopped() {
    let mut machine = busy(Board::Dead);
    machine.play(&[Step::Run(KIND.cycles(1))]);
    machine.run(2 * LAP);
    assert_eq!(health(&machine), [Health::NotWorking; 8]);
}

#[test]
fn absent_line_is_never_blamed() {
    let mut machine = busy(Board::Absent);
    machine.run(5 * LAP);
    assert_eq!(health(&machine), [Health::Absent; 8]);
    assert_eq!(machine.bank.wiring.take_missed(), CounterSet::EMPTY);
}

#[test]
fn line_that_comes_back_and_fails_again_is_reported_once() {
    let mut machine = Machine::new(Setup {
        latencies: vec![2 * LAP, 0, 2 * LAP],
        ..Setup::singles(KIND, Board::Right, [1])
    });
    machine.reschedule(&[0]);

    let (mut states, mut reports) = (Vec::new(), 0);
    for _ in 0..60 {
        machine.run(LAP / 10);
        states.push(health(&machine)[0]);
        reports += machine.bank.wiring.take_missed().count();
    }
    states.dedup();
    assert_eq!(
        states[1..4],
        [Health::NotWorking, Health::Working, Health::NotWorking]
    );
    assert_eq!(reports, 1);
}

#[test]
fn line_that_fires_with_two_flags_pending_proves_nothing() {
    let mut machine = busy(Board::Dead);
    machine.run(2 << 16);

    assert_eq!(machine.interrupt(Line(1)), Response::Handled);
    assert_eq!(health(&machine), [Health::Unproven; 8]);
    assert_eq!(
        machine.block.outputs(),
        counter(0).into(),
        "the other flag is evidence"
    );
}

#[test]
fn stuck_line_is_given_up_and_the_others_are_kept() {
    let mut machine = busy(Board::Stuck);
    let responses: Vec<_> = (0..100).map(|_| machine.interrupt(Line(0))).collect();
    assert_eq!(responses[..99], [Response::Spurious; 99]);
    assert_eq!(responses[99], Response::Stuck);

    machine.run(3 * LAP);
    assert_eq!(machine.bank.wiring.take_missed(), CounterSet::EMPTY);

    // While counter 0 runs, its flag is pending whenever the other lines fire.
    machine.change(&[0], &[]);
    machine.run(3 * LAP);
    assert_eq!(health(&machine)[0], Health::NotWorking);
    assert_eq!(health(&machine)[1..], [Health::Working; 7]);
}

#[test]
fn line_that_fires_twice_for_each_overflow_is_kept() {
    let mut machine = Machine::new(Setup::singles(KIND, Board::Right, [1]));
    machine.reschedule(&[0]);
    for _ in 0..300 {
        machine.run(LAP);
        assert_eq!(machine.interrupt(Line(0)), Response::Spurious);
    }
    assert_eq!(health(&machine)[0], Health::Working);
}
