// SPDX-License-Identifier: GPL-2.0

//! What these tests ask of a block.

use crate::{
    guest::{event::Group, kernel, l2_aux::*, sleep_ms, Lab, Pmu},
    models::Part,
};
use std::{ops::Range, thread};

/// Time for three ticks of any block's timer, and two wraps at its fastest rate.
pub(super) const THREE_TICKS_MS: u64 = 12_000;

/// How long an interrupt is held back, so that a test can act before its handler.
pub(super) const HANDLER_DELAY_MS: u64 = 50;

/// The values of `health/counter<n>_interrupt`.
pub(super) const ABSENT: &str = "absent";
pub(super) const UNPROVEN: &str = "unproven";
pub(super) const WORKING: &str = "working";
pub(super) const NOT_WORKING: &str = "not working";

/// Every block, with the interrupts of an L220 opened to its driver like those of the others.
pub(super) fn wired(lab: &Lab) -> impl Iterator<Item = Pmu> {
    lab.pmus().inspect(|pmu| {
        if pmu.part == Part::L220 {
            pmu.reload(|model| set_aux(model, NON_SECURE_INTERRUPTS, true));
        }
    })
}

/// The blocks whose counters wrap.
pub(super) fn wrapping(lab: &Lab) -> impl Iterator<Item = Pmu> {
    lab.pmus().filter(|pmu| !pmu.part.is_l2c())
}

/// How sysfs and the log name a level-high SPI.
pub(super) fn specifier(spi: u32) -> String {
    format!("<0 {spi} 4>")
}

/// A place in the log after which earlier messages suppress none.
pub(super) fn mark_when_rate_limits_lapse() -> kernel::Log {
    sleep_ms(6000);
    kernel::Log::mark()
}

/// Checks that exactly one of `messages` has all the `words`.
#[track_caller]
pub(super) fn assert_said_once(messages: &[String], words: &[&str]) {
    let has_words = |message: &&String| words.iter().all(|word| message.contains(word));
    let times = messages.iter().filter(has_words).count();
    assert_eq!(times, 1, "{words:?} in {messages:#?}");
}

impl Pmu {
    pub(super) fn owner(&self) -> u32 {
        self.read("cpumask").parse().unwrap()
    }

    /// Loads the driver afresh on `cpu`, which then owns the block unless it is an L2.
    pub(super) fn reload_on(&self, cpu: u32) {
        thread::scope(|scope| {
            scope.spawn(|| {
                kernel::pin(cpu);
                self.reload(|_| ());
            });
        });
    }

    /// The counters, as sysfs and the log number them.
    pub(super) fn numbers(&self) -> Range<usize> {
        0..self.counters() + usize::from(self.part.is_cci400())
    }

    /// The model's interrupt outputs.
    pub(super) fn outputs(&self) -> Range<usize> {
        0..self.spis.len()
    }

    /// The output that a counter drives.
    pub(super) fn output(&self, counter: usize) -> usize {
        match self.part {
            part if part.is_l2c() => 0,
            part if part.is_cci400() => (counter + 4) % 5,
            _ => counter,
        }
    }

    /// The SPI that a counter drives at boot.
    pub(super) fn spi(&self, counter: usize) -> u32 {
        self.spis[self.output(counter)]
    }

    pub(super) fn cut_lines(&self) {
        self.outputs().for_each(|n| self.model.route(n, None));
    }

    pub(super) fn delay_lines(&self, ns: u64) {
        self.outputs().for_each(|n| self.model.delay(n, ns));
    }

    /// How many of the block's SPIs have a handler.
    pub(super) fn lines_held(&self) -> usize {
        let held = self.spis.iter().filter_map(|&spi| kernel::interrupts(spi));
        held.count()
    }

    /// What sysfs says of each counter's interrupt.
    pub(super) fn health(&self) -> Vec<String> {
        let state = |n| self.read(&format!("health/counter{n}_interrupt"));
        self.numbers().map(state).collect()
    }

    #[track_caller]
    pub(super) fn assert_health(&self, state: &str) {
        let expected = vec![state; self.numbers().len()];
        assert_eq!(self.health(), expected, "{}", self.name());
    }

    pub(super) fn line(&self, counter: usize) -> String {
        self.read(&format!("health/counter{counter}_line"))
    }

    pub(super) fn saturations(&self) -> u64 {
        self.read("health/saturations").parse().unwrap()
    }

    /// Starts an event on every counter, with the model's totals at zero.
    pub(super) fn occupy(&self) -> Occupied {
        self.model.clear_traffic();
        let configs = self.full_set();
        let group = self.group(&configs).unwrap();
        group.leader.enable();
        Occupied {
            pmu: *self,
            configs,
            group,
        }
    }
}

/// A block with an event on every counter.
pub(super) struct Occupied {
    pub(super) pmu: Pmu,
    pub(super) configs: Vec<u64>,
    pub(super) group: Group,
}

impl Occupied {
    /// Offers `count` of each event at once.
    pub(super) fn burst(&self, count: u64) -> &Self {
        for &config in &self.configs {
            self.pmu.model.burst(config, count);
        }
        self
    }

    pub(super) fn set_rates(&self, per_second: u64) {
        for &config in &self.configs {
            self.pmu.model.set_rate(config, per_second);
        }
    }

    /// Offers each event at one rate for a while.
    pub(super) fn flow(&self, per_second: u64, ms: u64) -> &Self {
        self.set_rates(per_second);
        sleep_ms(ms);
        self.pmu.model.stop_traffic();
        self
    }

    /// Offers a million of each event, slowly enough for each interrupt to be taken alone.
    pub(super) fn trickle(&self) -> &Self {
        self.flow(1_000_000, 1000)
    }

    /// Takes every counter twice past 2^32, unread.
    pub(super) fn flood(&self) -> &Self {
        self.pmu.run_traffic(&self.configs, THREE_TICKS_MS);
        self
    }

    /// Makes every counter raise its interrupt, yet lose nothing.
    pub(super) fn provoke(&self) -> &Self {
        if !self.pmu.part.is_l2c() {
            return self.trickle();
        }
        for &config in &self.configs {
            let room = u64::from(u32::MAX) - self.pmu.model.offered(config);
            self.pmu.model.burst(config, room);
            sleep_ms(1);
        }
        self
    }

    /// Checks every total. The traffic must have stopped.
    #[track_caller]
    pub(super) fn assert_exact(&self) {
        let pmu = self.pmu;
        pmu.assert_all_exact(&self.configs, &self.group.leader.counts());
        for &config in &self.configs {
            // An L2's resets are moments, seconds apart. They must not excuse more.
            let (lost, offered) = (pmu.lost_in_resets(config), pmu.model.offered(config));
            assert!(lost <= offered / 100_000, "{lost} of {offered} were lost");
        }
    }
}
