// SPDX-License-Identifier: GPL-2.0

//! What tests use in the guest. Anything unexpected panics, which fails the test.

pub mod caches;
mod demo;
pub mod device;
pub mod event;
pub mod examples;
pub mod kernel;
pub mod l2_aux;
pub mod l2_misses;
pub mod perf;
mod pmu;
pub mod runner;
mod session;
mod stories;
pub mod terminal;
pub mod timers;
pub mod uncore;

pub use self::{
    device::Model,
    event::{Attr, Event},
    pmu::Pmu,
};

use crate::{
    models::Part,
    plan::{Board, Clock, Drivers, Traffic},
    protocol::{Report, MODULE_DIR},
};
use std::{fmt::Display, path::Path, thread, time::Duration};

/// The board that a test runs on.
///
/// Each test starts with the chips and their wiring as they were at boot, and with no traffic or
/// totals. A `modular` one also gets freshly loaded drivers. A test fails if an access broke a
/// rule of the hardware.
pub struct Lab {
    pub board: &'static Board,
    pub drivers: Drivers,
    pub clock: Clock,
}

impl Lab {
    /// The PMU of each block on the board.
    pub fn pmus(&self) -> impl Iterator<Item = Pmu> {
        let (blocks, clock) = (self.board.blocks.iter().enumerate(), self.clock);
        blocks.map(move |(index, block)| Pmu::new(index, block, clock))
    }

    pub fn scu(&self) -> Pmu {
        self.pmu(|part| part == Part::Scu)
    }

    pub fn l2c(&self) -> Pmu {
        self.pmu(Part::is_l2c)
    }

    pub fn cci(&self) -> Pmu {
        self.pmu(Part::is_cci)
    }

    fn pmu(&self, wanted: impl Fn(Part) -> bool) -> Pmu {
        let pmu = self.pmus().find(|pmu| wanted(pmu.part));
        pmu.expect("the board has no such block")
    }

    /// Gives the board the traffic that the manual's examples of that kind show.
    pub fn switch_to(&self, traffic: Traffic) {
        self.pmus().for_each(|pmu| pmu.model.stop_traffic());
        match traffic {
            Traffic::Programs => caches::start(),
            Traffic::Synthetic => {
                caches::stop();
                crate::tests::uncore::offer(self);
            }
        }
    }

    /// Whether the drivers are modules, rather than part of the kernel.
    pub fn is_modular(&self) -> bool {
        self.drivers == Drivers::Ours && Path::new(MODULE_DIR).join("arm_uncore.ko").exists()
    }
}

/// Tells the host something that the test saw.
pub fn fact(fact: impl Display) {
    println!("{}", Report::Fact(fact.to_string()));
}

/// Lets guest time pass. Under `-icount` that costs little real time.
pub fn sleep_ms(ms: u64) {
    thread::sleep(Duration::from_millis(ms));
}
