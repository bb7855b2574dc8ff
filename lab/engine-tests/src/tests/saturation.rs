// SPDX-License-Identifier: GPL-2.0

//! Events are lost only at a counter's maximum, and never in silence.

use super::counter;
use crate::{
    engine::{CounterSet, Losses},
    sim::{scenario::*, *},
};
use proptest::prelude::*;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn saturation_without_ticks_is_reported(
        setup in setup(&[Kind::Saturating], ANY_BOARD, LAP),
        steps in steps(),
    ) {
        let mut machine = Machine::new(Setup { tick_delays: vec![], ..setup });
        machine.play(&steps);
        check_reported(&mut machine);
    }

    #[test]
    fn counter_that_sticks_instead_of_wrapping_is_reported(
        setup in setup(&[Kind::Sticking], ANY_BOARD, LAP),
        steps in steps(),
    ) {
        let mut machine = Machine::new(setup);
        machine.play(&steps);
        let losses = check_reported(&mut machine);
        prop_assert!(losses.never_wraps || losses.saturated.is_empty());
    }
}

fn check_reported(machine: &mut Machine) -> Losses {
    let losses = machine.bank.take_losses();
    assert_eq!(
        machine.block.saturated() - losses.saturated,
        CounterSet::EMPTY
    );
    assert!(machine.bank.saturations() as usize >= losses.saturated.count());
    assert_eq!(machine.bank.take_losses(), Losses::default());
    losses
}

#[test]
fn counter_that_stuck_once_loses_nothing_more() {
    for &board in ANY_BOARD {
        let mut machine = Machine::new(Setup::singles(Kind::Sticking, board, [1]));
        machine.reschedule(&[0]);
        machine.run(2 * LAP);
        let before = machine.read(0)[0];
        assert!(machine.bank.take_losses().never_wraps);

        machine.run(5 * LAP);
        assert_eq!(machine.read(0), [before + 5 * LAP]);
        assert_eq!(machine.bank.take_losses(), Losses::default());
    }
}

#[test]
fn handler_frees_whichever_counter_saturates_under_a_shared_flag() {
    for codes in [[1, 6], [6, 1], [1, 16]] {
        let mut machine = Machine::new(Setup {
            tick_delays: vec![],
            ..Setup::singles(Kind::Saturating, Board::Right, codes)
        });
        // Each saturates alone, and then both run.
        for groups in [&[0][..], &[1], &[0, 1]] {
            let groups_before: Vec<_> = groups.iter().map(|&g| machine.read(g)[0]).collect();
            machine.reschedule(&[0, 1]);
            machine.reschedule(groups);
            machine.run(4 * LAP);

            for (&group, before) in groups.iter().zip(groups_before) {
                // It takes one lost event to raise the flag.
                let lost = offered(codes[group], 4 * LAP) - (machine.read(group)[0] - before);
                assert!(lost <= 5, "{:?} lost {lost} events", counter(group));
            }
        }
    }
}
