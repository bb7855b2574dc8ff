// SPDX-License-Identifier: GPL-2.0

//! Arbitrary setups and steps.

use super::{Board, Kind, Power, Setup, Spec, Step, CYCLES, LAP};
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

/// The same cases in every run, unless the environment asks for others.
pub(crate) fn seeded() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        max_shrink_iters: 20_000,
        ..ProptestConfig::default()
    }
}

pub(crate) const WRAPPING: &[Kind] = &[Kind::Wrapping(2), Kind::Wrapping(8), Kind::Fixed];
pub(crate) const SOUND: &[Kind] = &[
    Kind::Wrapping(2),
    Kind::Wrapping(4),
    Kind::Wrapping(8),
    Kind::Fixed,
    Kind::Saturating,
];

/// The boards on which every overflow reaches a handler.
pub(crate) const WIRED: &[Board] = &[Board::Right, Board::Permuted(1), Board::Shared];
pub(crate) const UNWIRED: &[Board] = &[Board::Absent, Board::Dead];
pub(crate) const ANY_BOARD: &[Board] = &[
    Board::Right,
    Board::Absent,
    Board::Dead,
    Board::Permuted(1),
    Board::Permuted(3),
    Board::Shared,
    Board::Stuck,
];

pub(crate) fn spec() -> impl Strategy<Value = Spec> {
    prop_oneof![
        3 => (1..=3u16).prop_map(|code| Spec(code, None)),
        3 => (1..=12u16).prop_map(|code| Spec(code, None)),
        1 => Just(Spec(CYCLES, None)),
        // In the last, every lookup hits, so any skew makes the difference negative.
        2 => select(&[Spec(1, Some(2)), Spec(2, Some(9)), Spec(1, Some(16))][..]),
    ]
}

/// A group that the driver would accept: one that fits an idle block.
pub(crate) fn group(kind: Kind) -> impl Strategy<Value = Vec<Spec>> {
    vec(spec(), 1..=kind.layout().counters.count()).prop_map(move |mut group| {
        while !kind.fits(group.iter().flat_map(|spec| spec.codes())) {
            group.pop();
        }
        group
    })
}

/// A machine whose ticks are up to 500 ms late, and its handlers up to `latency` cycles.
pub(crate) fn setup(
    kinds: &'static [Kind],
    boards: &'static [Board],
    latency: u64,
) -> impl Strategy<Value = Setup> {
    let blocks = kinds
        .iter()
        .map(|&kind| (Just(kind), vec(group(kind), 1..6)));
    (
        proptest::strategy::Union::new(blocks),
        select(boards),
        vec(0..6usize, 0..2),
        // With no traffic between accesses, the oracle allows just one count.
        prop_oneof![1 => Just(vec![0]), 3 => vec(0..4u64, 1..6)],
        vec(prop_oneof![Just(0), Just(500), 0..500u32], 1..4),
        vec(prop_oneof![0..8u64, 0..=latency, Just(latency)], 1..4),
    )
        .prop_map(
            |((kind, groups), board, pinned, gaps, tick_delays, latencies)| Setup {
                kind,
                board,
                groups,
                pinned,
                gaps,
                tick_delays,
                latencies,
            },
        )
}

pub(crate) fn steps() -> impl Strategy<Value = Vec<Step>> {
    let cycles = || prop_oneof![0..40u64, 0..LAP, LAP - 20..LAP + 20, 0..3 * LAP];
    let number = || 0..8usize;
    let power = select(&[Power::Kept, Power::Lost, Power::Scrambled][..]);

    let step = prop_oneof![
        6 => cycles().prop_map(Step::Run),
        8 => (number(), 0..10u64).prop_map(|(counter, short)| Step::Approach { counter, short }),
        6 => number().prop_map(Step::Read),
        5 => number().prop_map(Step::Start),
        3 => number().prop_map(Step::Stop),
        4 => vec(number(), 1..6).prop_map(Step::Reschedule),
        4 => select(vec![Step::Tick, Step::Interrupts]),
        2 => (cycles(), any::<[bool; 2]>())
            .prop_map(|(cycles, [loses_power, woken])| Step::Doze { cycles, loses_power, woken }),
        1 => (cycles(), power).prop_map(|(cycles, power)| Step::Suspend(cycles, power)),
        1 => Just(Step::Reopen),
    ];
    vec(step, 1..60)
}
