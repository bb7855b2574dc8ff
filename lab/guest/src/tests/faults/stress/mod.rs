// SPDX-License-Identifier: GPL-2.0

//! Everything at once, in real time, with a thread on each of four CPUs.
//!
//! The driver is reloaded for each *epoch*, with another owner and other wiring. An epoch is made
//! of *rounds*. A round starts with bursts of traffic, which the owner CPU offers so that none can
//! fall within a start or a stop: the model then knows what every total must be. The threads go
//! on to race each other, the late interrupts, perf's multiplexing, and hotplug or sleep.
//!
//! `STRESS_OPS` and `STRESS_SEED`, on the kernel's command line, set the number of operations on
//! each block and the seed. A seed fixes what each thread chooses, but not how they interleave.

mod ledger;

use self::ledger::{Ledger, Menu, Tally};
use super::{
    machine::{self, Sleep},
    random::Random,
};
use crate::{
    boards::faults::FOUR_CPUS,
    guest::{fact, kernel, Attr, Lab, Pmu},
    plan::{Clock, Test},
};
use std::{
    env, mem,
    sync::{
        atomic::{AtomicBool, AtomicU32, Ordering::SeqCst},
        Barrier, Mutex,
    },
    thread,
    time::Duration,
};

pub(crate) const TESTS: &[Test] =
    &[fault!(stress_leaves_every_total_exact, FOUR_CPUS, clock: Clock::Free)];

const DEFAULT_OPS: u64 = 4000;
const MOST_OPS_IN_AN_EPOCH: u64 = 16_000;
const THREADS: usize = 4;
/// The operations in a round of the thread on the owner CPU, and of each other thread.
const NEAR_STEPS: usize = 160;
const FAR_STEPS: usize = 32;

#[derive(Clone, Copy)]
enum Disturbance {
    Hotplug,
    Sleep(Sleep),
}

/// What the threads of an epoch share.
struct Epoch<'a> {
    lab: &'a Lab,
    pmu: Pmu,
    /// Whether there are more events than counters. Each config then has one event at most, so
    /// that the model can tell which were on the counters.
    crowded: bool,
    configs: Vec<u64>,
    ledgers: &'a [Mutex<Ledger>],
    barrier: Barrier,
    owner: AtomicU32,
    disturbed: AtomicBool,
    moving: AtomicBool,
    over: AtomicBool,
}

impl Epoch<'_> {
    fn work(&self, thread: usize, attr: Attr) {
        let configs = self.configs.iter().copied();
        let menu = Menu {
            pmu: self.pmu,
            attr,
            configs: match self.crowded {
                true => configs.skip(thread).step_by(THREADS).collect(),
                false => configs.collect(),
            },
            distinct: self.crowded,
            group_size: if self.crowded { 2 } else { 4 },
        };
        let mut pinned = false;
        loop {
            self.barrier.wait();
            let mut ledger = self.ledgers[thread].lock().unwrap();
            if self.over.load(SeqCst) {
                return ledger.close_all();
            }
            // A CPU that goes offline lets go of its threads.
            let moving = self.moving.load(SeqCst);
            if !pinned && !moving {
                kernel::pin(thread as u32);
            }
            pinned = !moving;
            let near = self.owner.load(SeqCst) == thread as u32;
            for _ in 0..if near { NEAR_STEPS } else { FAR_STEPS } {
                // This spreads the steps over a disturbance.
                if self.disturbed.load(SeqCst) {
                    thread::sleep(Duration::from_millis(if near { 1 } else { 5 }));
                }
                // All but reads make a far CPU spin until the owner answers, which is slow when
                // the host has fewer cores than the guest.
                let rarity = if near || moving { 1 } else { 8 };
                ledger.step(&menu, rarity, moving);
            }
            drop(ledger);
            self.barrier.wait();
        }
    }

    /// Offers each event once. `unread` bounds what any counter has had since it was last read.
    fn offer(&self, random: &mut Random, unread: &mut u64, tally: &mut Tally) {
        let model = self.pmu.model;
        let mut ledgers: Vec<_> = self.ledgers.iter().map(|l| l.lock().unwrap()).collect();
        // Only its rate limits a saturating counter, and this machine keeps no time.
        let least_shift = if self.pmu.part.is_l2c() { 12 } else { 0 };
        let most = u64::from(random.word() >> (least_shift + random.pick(&[0, 2, 2, 4, 12])));
        if *unread + most > u32::MAX.into() {
            ledgers.iter_mut().for_each(|ledger| ledger.check_all());
            *unread = 0;
        }
        *unread += most;

        for &config in &self.configs {
            let count = most - (most >> 1 >> random.below(8));
            let missed = model.totals(config).missed;
            model.burst(config, count);
            let missed = model.totals(config).missed - missed;
            let due = count - if self.crowded { missed } else { 0 };
            let credited = ledgers.iter_mut().map(|ledger| ledger.credit(config, due));
            if credited.fold(false, |any, this| any | this) && due != count {
                tally.add(MULTIPLEXED, 1);
            }
        }
    }

    fn disturb(&self, disturbance: Disturbance, random: &mut Random, tally: &mut Tally) {
        let owner = self.pmu.owner();
        let kind = match disturbance {
            Disturbance::Hotplug => {
                let other = 1 + random.below(THREADS - 1) as u32;
                let movable = machine::can_go_offline(owner);
                machine::without_cpu(if movable { owner } else { other }, || ());
                "hotplug"
            }
            Disturbance::Sleep(sleep) => {
                sleep.enter(self.lab);
                match sleep {
                    Sleep::Suspend => "suspend",
                    _ => "deep idle",
                }
            }
        };
        tally.add(kind, 1);
        tally.add(MOVES, (self.pmu.owner() != owner).into());
    }

    fn follow_owner(&self) {
        let owner = self.pmu.owner();
        self.owner.store(owner, SeqCst);
        kernel::pin(owner);
    }

    fn conduct(&self, rounds: usize, random: &mut Random, tally: &mut Tally) {
        let mut plan = vec![
            Some(Disturbance::Hotplug),
            Some(Disturbance::Sleep(Sleep::Suspend)),
            Some(Disturbance::Sleep(Sleep::PowerDown)),
        ];
        plan.resize(rounds.max(plan.len()), None);
        random.shuffle(&mut plan);

        let mut unread = 0;
        self.follow_owner();
        for disturbance in plan {
            self.offer(random, &mut unread, tally);
            self.moving.store(disturbance.is_some(), SeqCst);
            self.disturbed.store(disturbance.is_some(), SeqCst);
            self.barrier.wait();
            if let Some(disturbance) = disturbance {
                self.disturb(disturbance, random, tally);
                self.disturbed.store(false, SeqCst);
                self.follow_owner();
            }
            self.barrier.wait();
        }
        self.offer(random, &mut unread, tally);
        self.over.store(true, SeqCst);
        self.barrier.wait();
    }
}

/// Two outcomes that the tally keeps beside the operations.
const MOVES: &str = "(moves of the owner)";
const MULTIPLEXED: &str = "(bursts while multiplexed out)";

/// Shuffles the lines, and cuts or delays some.
fn rewire(pmu: &Pmu, random: &mut Random) {
    let mut spis = pmu.spis.to_vec();
    random.shuffle(&mut spis);
    for (output, spi) in spis.into_iter().enumerate() {
        pmu.model.route(output, (!random.one_in(4)).then_some(spi));
        pmu.model.delay(output, random.pick(&[0, 1, 5]) * 1_000_000);
    }
}

fn stress(lab: &Lab, pmu: Pmu, ops: u64, seed: u64) {
    let mut random = Random(seed);
    let mut ledgers = [(); THREADS].map(|()| Mutex::new(Ledger::new(random.fork())));
    let rounds =
        (ops / 2).min(MOST_OPS_IN_AN_EPOCH) as usize / (NEAR_STEPS + (THREADS - 1) * FAR_STEPS);
    let mut tally = Tally::default();

    for number in 0.. {
        pmu.reload_on(1 + random.below(THREADS - 1) as u32);
        tally.add("reload", 1);
        rewire(&pmu, &mut random);
        kernel::write(pmu.path("perf_event_mux_interval_ms"), 2);

        let crowded = number % 2 == 1;
        let mut configs = if crowded {
            pmu.events()
        } else {
            pmu.full_set()
        };
        random.shuffle(&mut configs);
        configs.truncate(3 * pmu.counters().max(THREADS));
        let epoch = Epoch {
            lab,
            pmu,
            crowded,
            configs,
            ledgers: &ledgers,
            barrier: Barrier::new(THREADS + 1),
            owner: 0.into(),
            disturbed: false.into(),
            moving: false.into(),
            over: false.into(),
        };
        thread::scope(|scope| {
            for thread in 0..THREADS {
                let (epoch, attr) = (&epoch, pmu.attr(0).on_cpu(thread as i32));
                scope.spawn(move || epoch.work(thread, attr));
            }
            epoch.conduct(rounds, &mut random, &mut tally);
        });

        for ledger in &mut ledgers {
            for (kind, times) in mem::take(&mut ledger.get_mut().unwrap().tally).0 {
                tally.add(kind, times);
            }
        }
        let operations = tally
            .0
            .iter()
            .filter(|(&kind, _)| kind != MOVES && kind != MULTIPLEXED);
        let done: u64 = operations.map(|(_, times)| times).sum();
        fact(format!(
            "{}, seed {seed}: {done} operations: {:?}",
            pmu.name(),
            tally.0
        ));
        if done >= ops && crowded {
            break;
        }
    }
}

fn stress_leaves_every_total_exact(lab: &Lab) {
    let setting = |name, default| env::var(name).map_or(default, |text| text.parse().expect(name));
    let (pmu, _limit) = (
        lab.pmus().next().unwrap(),
        kernel::Override::sample_rate(200),
    );
    stress(
        lab,
        pmu,
        setting("STRESS_OPS", DEFAULT_OPS),
        setting("STRESS_SEED", 1),
    );
}
