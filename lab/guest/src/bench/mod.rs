// SPDX-License-Identifier: GPL-2.0

//! What the drivers and `uncore` cost, in instructions and register accesses.
//!
//! Each case runs with mainline's drivers and with ours, and reports [`Figure`]s as facts.

mod background;
mod caches;
mod calls;
mod command;
mod disturbance;
mod holds;
mod measure;
mod tools;

use crate::{
    boards::{CCI400_R0, CCI550, REALVIEW, VEXPRESS_A9},
    guest::{fact, kernel, Attr, Lab, Pmu},
    models::Switch,
    plan::{Board, Clock, Drivers, Test, Traffic},
    test,
};
use background::*;
use caches::*;
use calls::*;
use command::*;
use disturbance::*;
pub(crate) use holds::TESTS;
use std::fmt;

/// A board for each driver, whose first block is the one measured.
const BOARDS: &[&Board] = &[&VEXPRESS_A9, &CCI400_R0, &REALVIEW];

/// Those whose counters wrap. The L2's are reset by its timer, before they overflow.
const WRAPPING: &[&Board] = &[&CCI400_R0, &REALVIEW];

/// For `uncore`: the board with the fewest counters and metrics, and the one with the most.
const EXTREMES: &[&Board] = &[&VEXPRESS_A9, &CCI550];

/// A case starts with freshly loaded drivers, so that it does not depend on those before it.
const fn case(test: Test) -> Test {
    Test {
        drivers: &[Drivers::Mainline, Drivers::Ours],
        modular: true,
        ..test
    }
}

/// The cases of `make bench`. They are no part of `make test`.
pub const CASES: &[Test] = &[
    case(test!(cost_of_probe, BOARDS)),
    case(test!(cost_of_open_and_close, BOARDS)),
    case(test!(cost_of_the_first_open, BOARDS)),
    case(test!(cost_of_many_running_events, [VEXPRESS_A9])),
    case(test!(cost_of_enable_and_disable, BOARDS)),
    case(test!(cost_of_read, BOARDS)),
    test!(cost_of_misses, [VEXPRESS_A9], modular: true),
    case(test!(cost_of_overflow, WRAPPING)),
    case(test!(cost_of_timer_tick, BOARDS)),
    case(test!(cost_of_rotation, BOARDS)),
    case(test!(cost_of_stat_interval, BOARDS)),
    case(test!(cost_of_a_busy_minute, BOARDS)),
    case(test!(cost_of_an_idle_minute, BOARDS)),
    case(test!(cost_of_remote_read, BOARDS)),
    case(test!(cost_of_a_logged_sample, EXTREMES, with_uncore: true)),
    case(test!(cost_of_each_view, EXTREMES, with_uncore: true)),
    case(test!(cost_of_a_measured_command, EXTREMES, with_uncore: true)),
    case(test!(cost_of_list_and_doctor, EXTREMES, with_uncore: true)),
    case(test!(disturbance_by_logging, EXTREMES, with_uncore: true)),
    test!(speed_with_the_caches, BOARDS, clock: Clock::Free, traffic: Traffic::Programs),
];

/// Whether `test` is one of the [`CASES`].
pub fn is_case(test: &Test) -> bool {
    CASES.iter().any(|case| case.name == test.name)
}

/// The PMU to measure. The caller moves to its owner CPU.
fn measured(lab: &Lab) -> Pmu {
    let pmu = lab.pmus().next().unwrap();
    if lab.drivers == Drivers::Mainline {
        // Its L2 driver writes a counter that has a source, which the manual forbids.
        pmu.model.flip(Switch::L2TakesLiveWrites, true);
    }
    // From any other CPU, most calls would wait for an IPI.
    let attr = pmu.attr(pmu.events()[0]);
    kernel::pin(attr.cpu as u32);
    // The core walks past every PMU that a CPU has ever used. Let the floor's and ours both be.
    for attr in [attr, Attr::dummy().on_cpu(attr.cpu)] {
        drop(attr.open().unwrap());
    }
    pmu
}

/// The same, with only the first `cpus` CPUs online. The others' work would be counted too.
fn measured_with(lab: &Lab, cpus: u32) -> Pmu {
    // Losing the others can leave the scheduler balancing CPU 0 at every idle, which would add some
    // 250 instructions to each wake-up in some boots only. It does not if a move seems this dear.
    kernel::write("/sys/kernel/debug/sched/migration_cost_ns", 1_000_000_000);
    for cpu in 1..lab.board.cpus {
        kernel::write(kernel::online_file(cpu), u8::from(cpu < cpus));
    }
    measured(lab)
}

/// One measurement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Figure {
    /// What the user, or the hardware, did.
    pub path: String,
    /// How many events were open.
    pub events: usize,
    pub unit: String,
    pub value: u64,
    /// The same for software events that count nothing, or for a tool that does nothing.
    pub floor: Option<u64>,
}

impl Figure {
    pub fn new(path: &str, events: usize, unit: &str, value: u64) -> Self {
        Self {
            path: path.into(),
            events,
            unit: unit.into(),
            value,
            floor: None,
        }
    }

    /// Reads what [`Display`](fmt::Display) wrote.
    pub fn parse(text: &str) -> Option<Self> {
        let [path, events, unit, value, floor] = text.split('|').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(Self {
            floor: floor.parse().ok(),
            ..Self::new(path, events.parse().ok()?, unit, value.parse().ok()?)
        })
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}|{}|{}|{}|",
            self.path, self.events, self.unit, self.value
        )?;
        self.floor.map_or(Ok(()), |floor| write!(f, "{floor}"))
    }
}

fn report(path: &str, events: usize, unit: &str, value: u64) {
    fact(Figure::new(path, events, unit, value));
}
