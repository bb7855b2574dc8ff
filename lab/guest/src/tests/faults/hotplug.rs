// SPDX-License-Identifier: GPL-2.0

//! The owner CPU goes offline.

use super::{
    block::*,
    machine::{self, without_cpu},
    MOVABLE, SMP,
};
use crate::{
    guest::{
        device,
        event::{flag, Group},
        kernel, sleep_ms, Attr, Lab, Pmu,
    },
    plan::Test,
};
use std::thread;

pub(crate) const TESTS: &[Test] = &[
    fault!(events_interrupts_and_timer_follow_the_owner, MOVABLE),
    fault!(timer_alone_is_exact_after_the_owner_moves, MOVABLE),
    fault!(owner_moves_with_no_event_open, MOVABLE),
    fault!(disabled_events_stay_off_when_the_owner_moves, MOVABLE),
    fault!(disabled_members_stay_off_when_the_owner_moves, MOVABLE),
    fault!(
        disabled_software_leader_stays_off_when_the_owner_moves,
        MOVABLE
    ),
    fault!(hotplug_of_another_cpu_pauses_nothing, SMP),
    fault!(opens_that_follow_cpumask_survive_a_move, MOVABLE),
    fault!(move_takes_linear_work, MOVABLE),
    fault!(pinned_and_multiplexed_events_run_after_a_move, MOVABLE),
    fault!(l2_follows_its_owner, [VEXPRESS_A9], own_boot: true),
    fault!(owner_moves_through_every_cpu, [VIRT]),
];

/// The CPU that the tests take away. They run on CPU 0.
const DOOMED: u32 = 1;

/// Each block, with [`DOOMED`] as its owner.
fn doomed(lab: &Lab) -> impl Iterator<Item = Pmu> {
    lab.pmus().inspect(|pmu| {
        pmu.reload_on(DOOMED);
        assert_eq!(pmu.owner(), DOOMED);
    })
}

/// Checks that the timer, and an overflow of each counter, go to the CPU in `cpumask`.
#[track_caller]
fn assert_all_on_the_owner(block: &Occupied) {
    let pmu = block.pmu;
    assert_eq!(machine::timer_cpus(), [pmu.owner()]);
    let online = kernel::read("/proc/interrupts");
    let mut columns = online.lines().next().unwrap().split_whitespace();
    let owner = format!("CPU{}", pmu.owner());
    let owner = columns.position(|cpu| cpu == owner).expect("it is offline");

    let taken = || {
        let lines = pmu.spis.iter().map(|&spi| kernel::interrupts_by_cpu(spi));
        lines.map(Option::unwrap).collect::<Vec<_>>()
    };
    let before = taken();
    block.flood().assert_exact();
    for (before, after) in before.iter().zip(taken()) {
        let busy = (0..after.len()).filter(|&column| after[column] > before[column]);
        assert_eq!(busy.collect::<Vec<_>>(), [owner]);
    }
}

fn events_interrupts_and_timer_follow_the_owner(lab: &Lab) {
    for pmu in doomed(lab) {
        let block = pmu.occupy();
        assert_all_on_the_owner(&block);
        block.burst(3_000_000_000);
        without_cpu(DOOMED, || assert_all_on_the_owner(&block));
        assert_ne!(pmu.owner(), DOOMED);
        block.burst(1000).assert_exact();
    }
}

fn timer_alone_is_exact_after_the_owner_moves(lab: &Lab) {
    for pmu in doomed(lab) {
        pmu.cut_lines();
        let block = pmu.occupy();
        block.burst(3_000_000_000);
        without_cpu(DOOMED, || block.flood().assert_exact());
    }
}

fn owner_moves_with_no_event_open(lab: &Lab) {
    for pmu in doomed(lab) {
        without_cpu(DOOMED, || assert_all_on_the_owner(&pmu.occupy()));
    }
}

/// Moves the owner under running traffic, which only a stopped event can count exactly.
fn move_owner_under_traffic(pmu: &Pmu, configs: &[u64]) {
    for &config in configs {
        pmu.model.set_rate(config, pmu.fastest_rate());
    }
    without_cpu(DOOMED, || ());
    pmu.model.stop_traffic();
    offer(pmu, configs, 1000);
}

fn offer(pmu: &Pmu, configs: &[u64], count: u64) {
    for &config in configs {
        pmu.model.burst(config, count);
    }
}

fn disabled_events_stay_off_when_the_owner_moves(lab: &Lab) {
    for pmu in doomed(lab) {
        let never_started = pmu.attr(1).disabled().open().unwrap();
        let stopped = pmu.open(2);
        offer(&pmu, &[2], 5);
        stopped.disable();
        // This one keeps a counter on the same event.
        let _running = pmu.open(2);
        let events = [&never_started, &stopped];
        let counts = || events.map(|event| event.count());

        move_owner_under_traffic(&pmu, &[1, 2]);
        assert_eq!(counts(), [0, 5]);
        let times = || events.map(|event| event.times().enabled);
        assert_eq!(times(), times(), "perf has them enabled");

        events.iter().for_each(|event| event.enable());
        offer(&pmu, &[1, 2], 30);
        assert_eq!(counts(), [30, 35]);
    }
}

fn disabled_members_stay_off_when_the_owner_moves(lab: &Lab) {
    for pmu in doomed(lab) {
        let off_leader = pmu.group(&[1, 2]).unwrap();
        let off_member = Group::open([pmu.attr(3), pmu.attr(4).disabled()]).unwrap();
        off_member.leader.enable();
        let counts = || [&off_leader, &off_member].map(|group| group.leader.counts());

        move_owner_under_traffic(&pmu, &[1, 2, 4]);
        offer(&pmu, &[3], 7);
        assert_eq!(counts(), [[0, 0], [7, 0]]);

        off_leader.leader.enable();
        off_member.members[0].enable();
        offer(&pmu, &[1, 2, 3, 4], 30);
        assert_eq!(counts(), [[30, 30], [37, 30]]);
    }
}

fn disabled_software_leader_stays_off_when_the_owner_moves(lab: &Lab) {
    for pmu in doomed(lab) {
        let group = |config| Group::open([Attr::dummy().on_cpu(DOOMED as i32), pmu.attr(config)]);
        let [off, on] = [1, 2].map(|config| group(config).unwrap());
        on.leader.enable();
        let counts = || [&off, &on].map(|group| group.leader.counts()[1]);

        move_owner_under_traffic(&pmu, &[1]);
        offer(&pmu, &[2], 7);
        assert_eq!(counts(), [0, 7]);

        off.leader.enable();
        offer(&pmu, &[1, 2], 30);
        assert_eq!(counts(), [30, 37]);
    }
}

fn hotplug_of_another_cpu_pauses_nothing(lab: &Lab) {
    for pmu in wired(lab) {
        let (block, owner) = (pmu.occupy(), pmu.owner());
        block.set_rates(1_000_000);
        without_cpu(if owner == 1 { 2 } else { 1 }, || ());
        block.flood().assert_exact();
        assert_eq!(pmu.owner(), owner);
    }
}

fn owner_moves_through_every_cpu(lab: &Lab) {
    fn lose_owners(block: &Occupied, left: u32) {
        assert_all_on_the_owner(block);
        if left > 1 {
            without_cpu(block.pmu.owner(), || lose_owners(block, left - 1));
        }
    }
    lose_owners(&lab.cci().occupy(), lab.board.cpus);
}

/// The CPU that was read from `cpumask` can have lost the block by the time of the open.
fn opens_that_follow_cpumask_survive_a_move(lab: &Lab) {
    for pmu in doomed(lab) {
        let stale = pmu.attr(1);
        let mut events = vec![pmu.open(1)];

        let hotplug = thread::spawn(|| without_cpu(DOOMED, || sleep_ms(50)));
        while !hotplug.is_finished() {
            events.push(pmu.open(1));
            sleep_ms(5);
        }
        events.extend([stale.open().unwrap(), pmu.open(1)]);

        offer(&pmu, &[1], 1000);
        assert!(events.iter().all(|event| event.count() == 1000));
    }
}

fn move_takes_linear_work(lab: &Lab) {
    let pmu = lab.pmus().next().unwrap();
    let [few, many] = [50, 400].map(|count| {
        pmu.reload_on(DOOMED);
        kernel::pin(DOOMED);
        let attr = pmu.attr(1);
        let events = Vec::from_iter((0..count).map(|_| attr.open().unwrap()));
        kernel::pin(0);

        let before = pmu.model.accesses();
        let instructions = device::instructions(|| kernel::write(kernel::online_file(DOOMED), 0));
        // Each event is sampled twice as it leaves, and once as it comes back.
        let accesses = pmu.model.accesses() - before;
        kernel::write(kernel::online_file(DOOMED), 1);
        println!("{count} events: {instructions} instructions, {accesses} accesses");
        assert!(accesses < 5 * count, "{accesses} accesses");

        offer(&pmu, &[1], 1000);
        assert!(events.iter().all(|event| event.count() == 1000));
        instructions
    });
    assert!(many < 8 * few, "{few} and {many} instructions");
}

fn pinned_and_multiplexed_events_run_after_a_move(lab: &Lab) {
    for pmu in doomed(lab) {
        let configs = &pmu.events()[..pmu.counters() + 2];
        let pinned = pmu.attr(configs[0]).with(flag::PINNED).open().unwrap();
        let others = Vec::from_iter(configs[1..].iter().map(|&config| pmu.open(config)));

        without_cpu(DOOMED, || pmu.run_traffic(configs, 500));
        pmu.assert_exact(configs[0], pinned.count());
        assert!(others.iter().all(|event| event.count() != 0));
    }
}

fn l2_follows_its_owner(lab: &Lab) {
    let pmu = lab.l2c();
    let (block, off) = (pmu.occupy(), pmu.attr(1).disabled().open().unwrap());
    block.burst(1000);

    kernel::pin(1);
    kernel::write(kernel::lab_perf("cpu0_online"), 0);
    assert_eq!((pmu.owner(), machine::timer_cpus()), (1, vec![1]));
    block.flood().assert_exact();
    assert_eq!(off.count(), 0);

    drop((block, off));
    pmu.occupy().provoke().assert_exact();
    assert!(kernel::interrupts(pmu.spis[0]) > Some(0));
}
