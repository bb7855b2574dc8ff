// SPDX-License-Identifier: GPL-2.0

//! What a board and a test are, and which boots a set of tests needs.

use crate::guest::Lab;
use std::fmt::Write;

pub use crate::{boards::BOARDS, models::Part};

/// The architecture of a board's kernel and user space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arch {
    Arm,
    Arm64,
}

/// A register model on a board.
#[derive(Debug)]
pub struct Block {
    pub part: Part,
    /// The physical address of its registers.
    pub base: u64,
    /// The SPI that each interrupt output drives, whatever the devicetree claims.
    pub spis: &'static [u32],
}

/// An emulated board.
#[derive(Debug)]
pub struct Board {
    pub name: &'static str,
    pub arch: Arch,
    /// QEMU's `-machine`.
    pub machine: &'static str,
    /// QEMU's `-cpu`.
    pub cpu: &'static str,
    /// QEMU's `-smp`, and the kernel's `maxcpus=`.
    pub cpus: u32,
    /// The base devicetree, under `arch/<arch>/boot/dts/` and without its extension. `None` is
    /// the one that QEMU generates.
    pub dtb: Option<&'static str>,
    /// Overlay sources, from the root of the project, in the order in which they apply.
    pub overlays: &'static [&'static str],
    /// The QOM type of the device whose GPIO inputs are the SPIs.
    pub gic: &'static str,
    /// The kernel's `console=`.
    pub console: &'static str,
    /// Which of QEMU's serial ports that is, from 0.
    pub serial: usize,
    /// More words for the kernel's command line, to get round a fault of the emulated machine.
    pub options: &'static str,
    /// The physical address of the lab device's control page.
    pub control: u64,
    pub blocks: &'static [Block],
}

impl Board {
    /// Finds a board by its name.
    pub fn named(name: &str) -> Option<&'static Board> {
        BOARDS.iter().copied().find(|board| board.name == name)
    }

    /// The `spec` property of the lab device.
    pub fn device_spec(&self) -> String {
        let mut spec = format!("{:x}", self.control);
        for block in self.blocks {
            write!(spec, "+{:?}:{:x}", block.part, block.base).unwrap();
            for spi in block.spis {
                write!(spec, ":{spi}").unwrap();
            }
        }
        spec
    }
}

/// Whose drivers a kernel has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Drivers {
    /// This project's.
    Ours,
    /// Mainline's C drivers, built in.
    Mainline,
}

/// How time passes in the guest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Clock {
    /// `-icount`: one instruction to a nanosecond, and idle time is skipped.
    Icount,
    /// Real time. With synthetic traffic, the CPUs run in parallel.
    Free,
}

/// Where the blocks' events come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Traffic {
    /// From the rates and bursts that the guest asks the models for.
    Synthetic,
    /// From every memory access, through the simulated caches.
    Programs,
}

impl Traffic {
    /// Finds a kind of traffic by its name.
    pub fn named(name: &str) -> Option<Self> {
        [Self::Synthetic, Self::Programs]
            .into_iter()
            .find(|traffic| traffic.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Synthetic => "synthetic",
            Self::Programs => "programs",
        }
    }
}

/// A test that runs in the guest, once on each of its boards. It fails by panicking.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    pub name: &'static str,
    pub run: fn(&Lab),
    pub boards: &'static [&'static Board],
    /// With both kinds, the test is differential: see [`crate::protocol::missing_facts`].
    pub drivers: &'static [Drivers],
    pub clock: Clock,
    /// With the programs' traffic, the caches start empty just before the test.
    pub traffic: Traffic,
    /// Whether it leaves the guest unfit for other tests.
    pub own_boot: bool,
    /// Whether it needs the drivers as modules: it reloads them, wants them freshly loaded, or
    /// alters a chip or its wiring.
    pub modular: bool,
    /// Whether it needs what [`crate::protocol::UNCORE_DIR`] holds.
    pub with_uncore: bool,
    /// Whether it needs tracepoints, BPF or cgroups, which only the `lockdep` kernel has.
    pub with_clients: bool,
    /// Whether `make test` leaves it to the matrix, unless it is asked for by name.
    pub slow: bool,
}

/// Makes a [`Test`] of a function and its boards: our drivers, `-icount`, synthetic traffic and
/// a shared boot.
///
/// Other fields may follow, as in `test!(races, [REALVIEW], clock: Clock::Free)`.
#[macro_export]
macro_rules! test {
    ($run:ident, [$($board:ident),+ $(,)?] $(, $field:ident: $value:expr)* $(,)?) => {
        $crate::test!($run, &[$(&$crate::boards::$board),+] $(, $field: $value)*)
    };
    ($run:ident, $boards:expr $(, $field:ident: $value:expr)* $(,)?) => {
        $crate::plan::Test {
            $($field: $value,)*
            ..$crate::plan::Test::new(stringify!($run), $run, $boards)
        }
    };
}

impl Test {
    /// The defaults behind [`test!`](crate::test).
    pub const fn new(name: &'static str, run: fn(&Lab), boards: &'static [&'static Board]) -> Self {
        Self {
            name,
            run,
            boards,
            drivers: &[Drivers::Ours],
            clock: Clock::Icount,
            traffic: Traffic::Synthetic,
            own_boot: false,
            with_uncore: false,
            with_clients: false,
            slow: false,
            modular: false,
        }
    }

    /// Whether it runs with both kinds of drivers, to compare them.
    pub fn is_differential(&self) -> bool {
        self.drivers.len() > 1
    }
}

/// Every test.
pub fn tests() -> impl Iterator<Item = &'static Test> {
    crate::tests::ALL.iter().copied().flatten()
}

/// One run of QEMU.
#[derive(Debug)]
pub struct Boot {
    pub board: &'static Board,
    pub drivers: Drivers,
    pub clock: Clock,
    pub tests: Vec<&'static Test>,
}

/// The fewest boots that run each `wanted` pair of a test and a board.
pub fn boots(wanted: impl Fn(&Test, &Board) -> bool) -> Vec<Boot> {
    let mut boots: Vec<Boot> = Vec::new();
    for test in tests() {
        for &board in test.boards.iter().filter(|board| wanted(test, board)) {
            for &drivers in test.drivers {
                let shared = boots.iter_mut().find(|boot| {
                    (boot.board.name, boot.drivers, boot.clock) == (board.name, drivers, test.clock)
                        // In real time, the traffic decides whether the CPUs run in parallel.
                        && (test.clock == Clock::Icount || test.traffic == boot.tests[0].traffic)
                        && !test.own_boot
                        && !boot.tests[0].own_boot
                });
                match shared {
                    Some(boot) => boot.tests.push(test),
                    None => boots.push(Boot {
                        board,
                        drivers,
                        clock: test.clock,
                        tests: vec![test],
                    }),
                }
            }
        }
    }
    boots
}
