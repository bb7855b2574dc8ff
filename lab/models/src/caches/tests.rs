// SPDX-License-Identifier: GPL-2.0

//! Short traces, with the events that each must cause.

use super::{Access::*, *};
use std::collections::BTreeMap;

/// A CPU, what it does, and the address.
type Step = (usize, Access, u64);

/// The events that `part` is offered during `trace`, which comes after `before`.
fn events(part: Part, before: &[Step], trace: &[Step]) -> Vec<(u32, u64)> {
    let mut caches = Caches::new(part);
    for steps in [before, trace] {
        caches.counts = Counts::default();
        for &(cpu, access, address) in steps {
            caches.access(cpu, access, address, 4);
        }
    }
    let mut events = BTreeMap::new();
    for (unit, counts) in caches.counts.iter().enumerate() {
        for (flow, &count) in Flow::ALL.iter().zip(counts).filter(|(_, &count)| count > 0) {
            flow.events(part, unit, |code| *events.entry(code).or_default() += count);
        }
    }
    events.into_iter().collect()
}

/// Accesses to so many lines that fall into the first set of every cache.
fn rivals(cpu: usize, access: Access, lines: u64) -> Vec<Step> {
    (1..=lines).map(|n| (cpu, access, n << 20)).collect()
}

#[test]
fn the_line_used_longest_ago_makes_room() {
    let mut before = rivals(0, Load, 4);
    before.extend([(0, Load, 1 << 20), (0, Load, 0)]);
    assert_eq!(events(Part::Scu, &before, &[(0, Load, 1 << 20)]), []);
    let refill = events(Part::Scu, &before, &[(0, Load, 2 << 20)]);
    assert_eq!(refill, [(0x01, 1), (0x12, 1)]);
}

#[test]
fn a_line_that_a_peer_took_leaves_its_way_free() {
    let mut before = rivals(0, Load, 4);
    before.extend([(1, Store, 4 << 20), (0, Load, 0)]);
    assert_eq!(events(Part::Scu, &before, &rivals(0, Load, 3)), []);
}

#[test]
fn an_access_across_two_lines_fills_both() {
    let trace = [(2, Load, 30)];
    assert_eq!(events(Part::Scu, &[], &trace), [(0x03, 2), (0x12, 2)]);
}

#[test]
fn a_written_line_migrates_to_its_reader_and_skips_memory() {
    let seen = events(Part::Scu, &[(0, Store, 0)], &[(1, Load, 4), (1, Store, 4)]);
    assert_eq!(seen, [(0x06, 1), (0x0d, 1)]);
}

#[test]
fn two_readers_of_a_dirty_line_come_to_share_it() {
    let reads = [(1, Load, 0), (0, Load, 0)].repeat(10);
    let seen = events(Part::Scu, &[(0, Store, 0)], &reads);
    assert_eq!(seen, [(0x05, 1), (0x06, 1), (0x0d, 1), (0x13, 1)]);
}

#[test]
fn a_store_takes_a_shared_line_from_every_peer() {
    for writer in [2, 3] {
        let before = [(0, Load, 0), (1, Load, 0), (2, Load, 0), (writer, Store, 0)];
        let seen = events(Part::Scu, &before, &[(1, Load, 0)]);
        assert_eq!(seen, [(0x06, 1), (0x0d, 1)]);
    }
}

#[test]
fn instructions_have_their_own_l1_and_share_the_l2() {
    let trace = [(0, Fetch, 0), (0, Fetch, 4), (1, Fetch, 0), (0, Load, 0)];
    let seen = events(Part::L2c310, &[], &trace);
    assert_eq!(seen, [(0x2, 1), (0x3, 1), (0x7, 1), (0x8, 2)]);
}

#[test]
fn the_l2_allocates_a_written_line_and_casts_it_out() {
    // CPU 1 pushes the line out of the L2 while CPU 0 has it dirty.
    let mut before = [vec![(0, Store, 0)], rivals(1, Fetch, 8)].concat();
    let write_back = (11..15).map(|n| (0, Load, n << 20)).collect::<Vec<_>>();
    let seen = events(Part::L2c310, &before, &write_back);
    assert_eq!(seen, [(0x3, 4), (0x5, 1), (0x9, 1)]);

    before.extend(write_back);
    let seen = events(Part::L2c310, &before, &rivals(2, Load, 8));
    assert_eq!(seen, [(0x1, 1), (0x3, 8)]);
}

#[test]
fn a_cci_tells_evicts_from_write_backs() {
    let before = [vec![(1, Store, 0)], rivals(1, Load, 15)].concat();
    let trace = [(1, Load, 20 << 20), (3, Load, 21 << 20)];
    let cci400 = [(0x80, 2), (0x83, 2), (0x8c, 2), (0x8f, 1), (0x92, 1)];
    assert_eq!(events(Part::Cci400R1, &before, &trace), cci400);

    let requests = [(0x20, 2), (0x24, 2), (0x28, 8), (0x2a, 2), (0x2d, 1)];
    let rest = [(0x30, 1), (0x32, 4), (0x100, 8), (0x101, 4)];
    let cci500 = [&requests[..], &rest].concat();
    assert_eq!(events(Part::Cci500, &before, &trace), cci500);
}

#[test]
fn a_cci_5xx_counts_a_snoop_at_both_ports() {
    let shared = [(0, Load, 0), (1, Load, 60)];
    let supplier = [(0x13, 1), (0x14, 1)];
    let reader = [(0x20, 1), (0x24, 1), (0x28, 4), (0x29, 1), (0x1ec, 4)];
    let seen = events(Part::Cci550, &shared[..1], &shared[1..]);
    assert_eq!(seen, [&supplier[..], &reader].concat());

    let upgrade = events(Part::Cci550, &shared, &[(0, Store, 0)]);
    assert_eq!(upgrade, [(0x00, 1), (0x05, 1), (0x33, 1), (0x35, 1)]);
}

#[test]
fn every_event_that_is_fed_exists() {
    for &part in Part::ALL {
        for unit in 0..Caches::new(part).coherent.len() {
            for flow in Flow::ALL {
                flow.events(part, unit, |code| assert!(part.has_event(code), "{flow:?}"));
            }
        }
    }
}
