// SPDX-License-Identifier: GPL-2.0

//! Totals are exact and never go backwards. The machine checks that at every read and stop.

use super::counter;
use crate::{
    engine::{Batch, Line, Response, Tally},
    sim::{scenario::*, *},
};
use proptest::prelude::*;

/// Late, yet in time to clear a flag before the next overflow.
const NEARLY_A_LAP: u64 = LAP - 10_000;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn timer_alone_keeps_totals_exact(setup in setup(WRAPPING, UNWIRED, 0), steps in steps()) {
        Machine::new(setup).play(&steps);
    }

    #[test]
    fn handler_alone_keeps_totals_exact(
        setup in setup(WRAPPING, WIRED, NEARLY_A_LAP),
        steps in steps(),
    ) {
        Machine::new(Setup { tick_delays: vec![], ..setup }).play(&steps);
    }

    #[test]
    fn no_wiring_or_latency_changes_a_total(
        setup in setup(WRAPPING, ANY_BOARD, 3 * LAP),
        steps in steps(),
    ) {
        let mut machine = Machine::new(setup);
        machine.play(&steps);
        prop_assert_eq!(machine.bank.take_losses(), Default::default());
    }

    #[test]
    fn timer_keeps_saturating_counters_below_their_maximum(
        setup in setup(&[Kind::Saturating], ANY_BOARD, 3 * LAP),
        steps in steps(),
    ) {
        let mut machine = Machine::new(setup);
        machine.play(&steps);
        prop_assert!(machine.block.saturated().is_empty());
        prop_assert_eq!(machine.bank.saturations(), 0);
    }
}

#[test]
fn overflow_at_any_point_of_a_stop_is_counted() {
    for tick_delays in [vec![], vec![500]] {
        for (laps, short) in (0..3).flat_map(|laps| (0..8).map(move |short| (laps, short))) {
            let mut machine = Machine::new(Setup {
                gaps: vec![1],
                tick_delays: tick_delays.clone(),
                ..Setup::singles(Kind::Wrapping(2), Board::Right, [1])
            });
            machine.play(&[
                Step::Start(0),
                Step::Run(laps * LAP),
                Step::Approach { counter: 0, short },
            ]);
        }
    }
}

#[test]
fn every_counter_counts_on_past_its_range() {
    for &kind in SOUND {
        let codes = (1..).take(kind.layout().counters.count());
        let codes = codes.map(|n| {
            if kind == Kind::Fixed && n == 1 {
                CYCLES
            } else {
                n
            }
        });
        let mut machine = Machine::new(Setup::singles(kind, Board::Right, codes.clone()));
        machine.reschedule(&Vec::from_iter(0..machine.groups()));
        machine.run(5 * LAP);

        for (group, code) in codes.enumerate() {
            assert_eq!(machine.block.counting(counter(group)), Some(code));
            assert_eq!(machine.read(group), [offered(code, 5 * LAP)]);
        }
    }
}

#[test]
fn skew_does_not_build_up_in_a_difference() {
    // Whichever counter has the hits, and though each read sees some whose lookups it missed.
    for first in [1, 2] {
        let mut machine = Machine::new(Setup {
            groups: vec![vec![Spec(first, None)], vec![Spec(1, Some(2))]],
            gaps: vec![10 * ROUND],
            ..Setup::singles(Kind::Saturating, Board::Absent, [])
        });
        machine.reschedule(&[0, 1]);
        let start = machine.block.now();
        let counts: Vec<_> = (0..100).map(|_| machine.read(1)[0]).collect();
        assert_eq!(counts[0], 0, "the dip is carried");

        machine.reschedule(&[]);
        let rounds = (machine.block.now() - start) / ROUND;
        // The stop ends with the enable and two samples. The gaps before those two are not counted.
        assert_eq!(machine.read(1), [rounds - 20]);
    }
}

#[test]
fn difference_is_never_too_high_in_any_order_of_reads() {
    // Every lookup hits, so a lookup that is sampled after the hits shows as a miss.
    let (lookups, hits, misses) = (Spec(1, None), Spec(16, None), Spec(1, Some(16)));

    for (one, other) in [(lookups, hits), (hits, lookups)] {
        let mut machine = Machine::new(Setup {
            groups: vec![vec![one, other], vec![other, one, misses], vec![misses]],
            gaps: vec![ROUND],
            ..Setup::singles(Kind::Saturating, Board::Absent, [])
        });
        machine.reschedule(&[0, 1, 2]);

        assert_eq!(machine.read(1)[2], 0);
        machine.read(0);
        machine.reschedule(&[]);
        assert_eq!((machine.read(1)[2], machine.read(2)[0]), (0, 0));
    }
}

#[test]
fn chain_of_differences_is_never_too_high() {
    // These codes are all equally fast, so every difference is zero.
    let chain = vec![Spec(16, Some(17)), Spec(17, Some(18)), Spec(18, Some(19))];

    for placement in [[16, 17, 18, 19], [19, 18, 17, 16], [18, 16, 19, 17]] {
        let mut machine = Machine::new(Setup {
            groups: vec![placement.map(|code| Spec(code, None)).into(), chain.clone()],
            gaps: vec![ROUND],
            ..Setup::singles(Kind::Wrapping(4), Board::Absent, [])
        });
        machine.reschedule(&[0, 1]);
        assert_eq!(machine.read(1), [0; 3]);
    }
}

#[test]
fn difference_beside_another_event_lags_by_one_sample_at_each_end() {
    // The other event keeps the lookups running, or the hits. One lookup in each round misses.
    for shared in [1, 2] {
        let mut machine = Machine::new(Setup {
            groups: vec![vec![Spec(shared, None)], vec![Spec(1, Some(2))]],
            gaps: vec![ROUND],
            ..Setup::singles(Kind::Saturating, Board::Absent, [])
        });
        machine.step(&Step::Start(0));
        for _ in 0..100 {
            for step in [Step::Start(1), Step::Run(1000 * ROUND), Step::Stop(1)] {
                machine.step(&step);
            }
        }

        // Each time, the lookups also see the gaps before three samples, and the hits before five.
        let each = 1003 * offered(1, ROUND) - 1005 * offered(2, ROUND);
        assert_eq!(machine.read(1), [100 * each]);
    }
}

/// Every lookup hits, and the rival keeps the lookups' counter, or the hits', or neither.
#[test]
fn difference_gains_nothing_from_taking_turns() {
    for (shared, pinned) in [1, 16, 17]
        .into_iter()
        .flat_map(|c| [(c, vec![]), (c, vec![0])])
    {
        let mut machine = Machine::new(Setup {
            groups: vec![
                vec![Spec(shared, None)],
                vec![Spec(1, Some(16))],
                vec![Spec(18, None)],
            ],
            pinned,
            gaps: vec![3, 40, 7],
            ..Setup::singles(Kind::Saturating, Board::Absent, [])
        });
        machine.reschedule(&[0, 1, 2]);
        for turn in 0..1000 {
            machine.change(&[1, 2], &[2 - turn % 2, 1 + turn % 2]);
            machine.run(100);
        }
        assert_eq!(machine.read(1), [0]);
    }
}

#[test]
fn difference_gains_nothing_from_losses_of_power() {
    for first in [1, 16] {
        let mut machine = Machine::new(Setup {
            groups: vec![vec![Spec(first, None)], vec![Spec(1, Some(16))]],
            gaps: vec![ROUND],
            ..Setup::singles(Kind::Saturating, Board::Absent, [])
        });
        machine.reschedule(&[0, 1]);
        (0..100).for_each(|_| machine.doze(100, true, true));
        assert_eq!(machine.read(1), [0]);
    }
}

#[test]
fn difference_does_not_pay_for_lookups_that_were_lost() {
    let mut machine = Machine::new(Setup {
        groups: vec![vec![Spec(1, Some(2))]],
        tick_delays: vec![],
        ..Setup::singles(Kind::Saturating, Board::Absent, [])
    });
    machine.reschedule(&[0]);
    // The lookups saturate, and the hits go on for a while.
    machine.run(LAP / 2);
    machine.read(0);
    machine.run(LAP / 2 + LAP / 20);
    let before = machine.read(0)[0];

    machine.run(1_000_000 * ROUND);
    assert_eq!(machine.read(0), [before + 1_000_000]);
}

struct Alone<'a>(&'a mut Tally);

impl Batch for Alone<'_> {
    fn for_each(self, mut f: impl FnMut(&mut Tally) -> u64) {
        f(self.0);
    }
}

#[test]
fn lap_that_one_event_lost_is_not_given_to_the_next() {
    for line_works in [true, false] {
        let block = Block::new(Kind::Wrapping(2), vec![0]);
        let mut bank = block.bank();
        let [mut first, mut next] = [(); 2].map(|()| Tally::new(Spec(1, None).demand(), false));

        // A frozen machine stops the counter a lap later, with no sign that its tick is overdue.
        assert!(bank.add(&mut first));
        bank.commit(Alone(&mut first));
        block.pass(LAP + 1000);
        bank.remove(&mut first);
        bank.commit(Alone(&mut first));
        match line_works {
            true => assert_eq!(bank.interrupt(Line(0)), Response::Handled),
            false => bank.catch_up(),
        }

        assert!(bank.add(&mut next));
        bank.commit(Alone(&mut next));
        block.pass(7);
        bank.catch_up();
        assert_eq!(bank.read(&mut next), 7);
    }
}

#[test]
fn removed_event_reads_nothing_of_the_one_that_took_its_counter() {
    let block = Block::new(Kind::Wrapping(2), vec![0]);
    let mut bank = block.bank();
    let [mut stays, mut old, mut new] =
        [1, 2, 3].map(|code| Tally::new(Spec(code, None).demand(), false));
    assert!(bank.add(&mut stays) && bank.add(&mut old));
    bank.commit(Alone(&mut old));

    bank.remove(&mut old);
    assert!(bank.add(&mut new));
    block.pass(1000);
    assert_ne!(bank.read(&mut new), 0);
    assert_eq!(bank.read(&mut old), 0);
}

#[test]
fn lap_before_a_rotation_stays_with_its_event() {
    // The next event takes the counter over, or shares it, while another runs on or none does.
    for (next, bystander) in [(2, None), (2, Some(3)), (1, None), (1, Some(3))] {
        let codes = [1, next].into_iter().chain(bystander);
        let kind = Kind::Wrapping(1 + usize::from(bystander.is_some()));
        let mut machine = Machine::new(Setup::singles(kind, Board::Right, codes));
        machine.reschedule(&Vec::from_iter((0..machine.groups()).filter(|&n| n != 1)));
        // perf rotates because it has been refused.
        assert!(next == 1 || !machine.change(&[], &[1]));
        machine.run(LAP / 2);
        machine.read(0);

        // perf's timer comes first after a freeze, with no sign that ours is overdue.
        machine.block.pass(LAP + 1000);
        machine.change(&[0], &[1]);
        machine.serve_interrupts();
        assert_eq!(machine.read(0), [LAP / 2 + LAP + 1000]);
        assert_eq!(machine.read(1), [0]);
    }
}

#[test]
fn dip_in_a_difference_ends_with_its_run() {
    let mut machine = Machine::new(Setup {
        groups: vec![vec![Spec(1, None), Spec(2, None)], vec![Spec(1, Some(2))]],
        gaps: vec![ROUND],
        ..Setup::singles(Kind::Saturating, Board::Absent, [])
    });
    // As the other group runs on, this sees more rounds of hits than of lookups.
    machine.reschedule(&[0, 1]);
    machine.change(&[1], &[]);
    assert_eq!(machine.read(1), [0]);

    // The stop adds the gaps before two samples and the enable.
    machine.reschedule(&[]);
    machine.play(&[Step::Start(1), Step::Run(997 * ROUND)]);
    assert_eq!(machine.read(1), [1000]);
}

#[test]
fn tick_period_is_the_longest_that_survives_being_late() {
    for (kind, period) in [(Kind::Fixed, 3794), (Kind::Saturating, 2020)] {
        assert_eq!(kind.layout().tick_ms(), period);
        assert!(kind.cycles(period + 500) < LAP - 1);
        assert!(kind.cycles(period + 501) >= LAP);
    }
}

#[test]
fn ticks_touch_no_register_once_nothing_runs() {
    let mut machine = Machine::new(Setup::singles(Kind::Fixed, Board::Dead, [1]));
    machine.play(&[Step::Start(0), Step::Run(LAP / 2)]);
    machine.run(2 * LAP);

    let accesses = machine.block.accesses();
    machine.run(2 * LAP);
    machine.doze(0, true, true);
    machine.run(2 * LAP);
    assert_eq!(machine.block.accesses(), accesses);
}

/// A wipe may come between any two accesses, and would look like a preloaded counter's wrap.
#[test]
fn no_counter_is_preloaded_during_a_system_sleep() {
    let mut machine = Machine::new(Setup::singles(Kind::Fixed, Board::Dead, [1]));
    let values = |machine: &Machine| {
        Vec::from_iter(
            Kind::Fixed
                .layout()
                .counters
                .map(|c| machine.block.value(c)),
        )
    };
    machine.reschedule(&[0]);

    machine.bank.suspend();
    machine.bank.tick();
    assert_eq!(values(&machine), [0; 5]);

    machine.bank.resume();
    assert!(!values(&machine).contains(&0));
}
