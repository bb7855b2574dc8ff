// SPDX-License-Identifier: GPL-2.0

//! A block as a test sees it: perf's PMU on one side, and the model on the other.

use super::{device, event::Group, kernel, sleep_ms, Attr, Event, Model};
use crate::{
    models::{Part, Stat, Totals},
    plan::{Block, Clock},
};
use std::path::PathBuf;

/// One block of the board.
#[derive(Clone, Copy)]
pub struct Pmu {
    pub part: Part,
    pub model: Model,
    /// The SPI that each interrupt output drives at boot.
    pub spis: &'static [u32],
    pub clock: Clock,
}

impl Pmu {
    /// The `config` of the CCI-400's cycle counter.
    pub const CCI_CYCLES: u64 = 0xff;

    pub(super) fn new(index: usize, block: &Block, clock: Clock) -> Self {
        Self {
            part: block.part,
            model: Model(index),
            spis: block.spis,
            clock,
        }
    }

    pub fn name(&self) -> &'static str {
        match self.part {
            Part::Scu => "scu",
            Part::L220 => "l2c_220",
            Part::L2c310 => "l2c_310",
            Part::Cci400R0 => "CCI_400",
            Part::Cci400R1 => "CCI_400_r1",
            Part::Cci500 => "CCI_500",
            Part::Cci550 => "CCI_550",
        }
    }

    pub fn module(&self) -> &'static str {
        match self.part {
            Part::Scu => "arm_scu_pmu",
            Part::L220 | Part::L2c310 => "arm_l2c_pmu",
            _ => "arm_cci_pmu",
        }
    }

    /// The most events a second that a real block can count.
    pub fn fastest_rate(&self) -> u64 {
        if self.part.is_l2c() {
            1_704_000_000
        } else {
            1_000_000_000
        }
    }

    /// The `config` of every event that takes one general counter.
    pub fn events(&self) -> Vec<u64> {
        let codes = (0..0x200).filter(|&code| self.part.has_event(code));
        codes.map(u64::from).collect()
    }

    /// The number of general counters.
    pub fn counters(&self) -> usize {
        match self.part {
            Part::L220 | Part::L2c310 => 2,
            Part::Cci400R0 | Part::Cci400R1 => 4,
            Part::Scu | Part::Cci500 | Part::Cci550 => 8,
        }
    }

    /// Different events that take every counter, the CCI-400's cycle counter last.
    pub fn full_set(&self) -> Vec<u64> {
        let mut configs = self.events();
        configs.truncate(self.counters());
        configs.extend(self.part.is_cci400().then_some(Self::CCI_CYCLES));
        configs
    }

    /// A path in the PMU's sysfs directory.
    pub fn path(&self, file: &str) -> PathBuf {
        format!("/sys/bus/event_source/devices/{}/{file}", self.name()).into()
    }

    pub fn read(&self, file: &str) -> String {
        kernel::read(self.path(file))
    }

    /// Whether perf has this PMU.
    pub fn exists(&self) -> bool {
        self.path("type").exists()
    }

    /// The name and the text of each file in `events/`, but for units and scales.
    pub fn named_events(&self) -> Vec<(String, String)> {
        let names = kernel::list(self.path("events")).into_iter();
        let names = names.filter(|name| !name.contains('.'));
        names
            .map(|name| (name.clone(), self.read(&format!("events/{name}"))))
            .collect()
    }

    /// The config that the text of a file in `events/` stands for, with 0 for each `?`.
    pub fn encode(&self, terms: &str) -> u64 {
        let bits = |term: &str| {
            let (name, value) = term.split_once('=').unwrap();
            let value = value
                .strip_prefix("0x")
                .map_or(0, |hex| u64::from_str_radix(hex, 16).unwrap());
            if name == "config" {
                return value;
            }
            let field = self.read(&format!("format/{name}"));
            value
                << field
                    .split([':', '-'])
                    .nth(1)
                    .unwrap()
                    .parse::<u32>()
                    .unwrap()
        };
        terms.split(',').map(bits).sum()
    }

    pub fn attr(&self, config: u64) -> Attr {
        let attr = Attr::new(self.read("type").parse().unwrap(), config);
        attr.on_cpu(self.read("cpumask").parse().unwrap())
    }

    /// Opens an event, which starts at once.
    pub fn open(&self, config: u64) -> Event {
        let event = self.attr(config).open();
        event.unwrap_or_else(|errno| panic!("{}/{config:#x}/: errno {errno}", self.name()))
    }

    /// Opens a group, which starts when its leader is enabled.
    pub fn group(&self, configs: &[u64]) -> Result<Group, i32> {
        let attr = self.attr(0);
        Group::open(configs.iter().map(|&config| Attr { config, ..attr }))
    }

    /// Unloads the driver, lets `change` alter the chip, and loads the driver again.
    pub fn reload(&self, change: impl FnOnce(Model)) {
        kernel::unload(self.module()).unwrap();
        change(self.model);
        kernel::load(self.module(), "").unwrap();
    }

    /// Offers each event for a while, all at different rates just below the fastest.
    pub fn run_traffic(&self, configs: &[u64], ms: u64) {
        for (rank, &config) in (0..).zip(configs) {
            let rate = self.fastest_rate() - 10_000_019 * rank;
            self.model.set_rate(config, rate);
        }
        // The kernel's clock runs fast on QEMU's Exynos4210.
        let end = device::now() + ms * 1_000_000;
        while let Some(left) = end.checked_sub(device::now()) {
            sleep_ms(left.div_ceil(1_000_000));
        }
        self.model.stop_traffic();
    }

    /// The events that the model saw go uncounted or be erased, if this is an L2.
    ///
    /// Its counters saturate, so they must be reset as they run. The others have no such excuse.
    /// A reset is a few accesses, so under `-icount` each excuses at most a microsecond of traffic.
    pub fn lost_in_resets(&self, config: u64) -> u64 {
        let Totals { missed, erased, .. } = self.model.totals(config);
        let most = match (self.part.is_l2c(), self.clock) {
            (false, _) => 0,
            (true, Clock::Icount) => {
                self.model.stat(Stat::Resets) * self.fastest_rate() / 1_000_000
            }
            (true, Clock::Free) => u64::MAX,
        };
        most.min(missed + erased)
    }

    /// Checks the count of an event that ran throughout its traffic, which has stopped.
    #[track_caller]
    pub fn assert_exact(&self, config: u64, count: u64) {
        let (name, totals) = (self.name(), self.model.totals(config));
        let expected = totals.offered - self.lost_in_resets(config);
        assert_eq!(count, expected, "{name}/{config:#x}/: {totals:?}");
    }

    /// The same, for the totals of a group.
    #[track_caller]
    pub fn assert_all_exact(&self, configs: &[u64], counts: &[u64]) {
        assert_eq!(configs.len(), counts.len());
        for (&config, &count) in configs.iter().zip(counts) {
            self.assert_exact(config, count);
        }
    }
}
