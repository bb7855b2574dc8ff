// SPDX-License-Identifier: GPL-2.0

//! The lab device, as the guest drives it.

use crate::{
    control::{self, Op},
    models::{Rule, Setting, Stat, Switch, Totals, Violation},
};
use rustix::{
    fs::{Mode, OFlags},
    mm::{mmap, MapFlags, ProtFlags},
};
use std::{
    io::{self, Write},
    ptr,
    sync::{Mutex, OnceLock},
    thread,
};

/// The address at which the control page is mapped for good.
static PAGE: OnceLock<usize> = OnceLock::new();

/// Maps the control page.
pub(super) fn open(address: u64) {
    let flags = OFlags::RDWR | OFlags::SYNC | OFlags::CLOEXEC;
    let memory = rustix::fs::open("/dev/mem", flags, Mode::empty()).expect("/dev/mem");
    let (size, access) = (control::SIZE as usize, ProtFlags::READ | ProtFlags::WRITE);
    // SAFETY: A mapping at an address of the kernel's choice disturbs no other.
    let page = unsafe {
        mmap(
            ptr::null_mut(),
            size,
            access,
            MapFlags::SHARED,
            memory,
            address,
        )
    };
    let page = page.expect("the control page");
    PAGE.set(page as usize).unwrap();
}

fn register(offset: u64) -> *mut u32 {
    (PAGE.get().unwrap() + offset as usize) as *mut u32
}

fn read(offset: u64) -> u32 {
    // SAFETY: Callers pass a register of the control page, which is never unmapped.
    unsafe { register(offset).read_volatile() }
}

pub(super) fn write(offset: u64, value: u32) {
    // SAFETY: Callers pass a register of the control page, which is never unmapped.
    unsafe { register(offset).write_volatile(value) }
}

/// Writes `request` to the register at `offset`, and gives the answer, unless it is refused.
pub(super) fn ask(offset: u64, request: u32, subject: u32, value: u64) -> Option<u64> {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap();
    write(control::SUBJECT, subject);
    write(control::VALUE_LOW, value as u32);
    write(control::VALUE_HIGH, (value >> 32) as u32);
    write(offset, request);
    (read(control::REFUSED) == 0)
        .then(|| u64::from(read(control::VALUE_LOW)) | (u64::from(read(control::VALUE_HIGH)) << 32))
}

/// QEMU's standard output.
pub(super) struct Output;

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (words, rest) = bytes.as_chunks();
        for &word in words {
            write(control::SEND, u32::from_le_bytes(word));
        }
        for &byte in rest {
            // SAFETY: The control page is never unmapped, and this register takes bytes too.
            unsafe { register(control::SEND).cast::<u8>().write_volatile(byte) }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        write(control::FLUSH, 0);
        Ok(())
    }
}

/// Ends the run of QEMU.
pub fn exit(status: u32) -> ! {
    write(control::EXIT, status);
    loop {
        thread::park();
    }
}

/// Stops every CPU for a while, as a debugger or firmware may. It needs `-icount`.
pub fn freeze(ms: u64) {
    write(control::FREEZE, ms.try_into().unwrap());
}

/// Virtual time, in nanoseconds.
pub fn now() -> u64 {
    Model(0).run(Op::Now, 0, 0)
}

/// The host's CPU time so far, in nanoseconds, if all CPUs are on one of its threads.
pub fn host_cpu_time() -> u64 {
    ask(control::HOST_CPU_TIME, 0, 0, 0).unwrap()
}

/// The nanoseconds, below 2^32, that `work` takes.
pub fn time(work: impl FnOnce()) -> u32 {
    growth(control::CLOCK, work)
}

/// The instructions, below 2^32, that all CPUs run during `work`. It needs `-icount`.
pub fn instructions(work: impl FnOnce()) -> u32 {
    growth(control::INSTRUCTIONS, work)
}

fn growth(offset: u64, work: impl FnOnce()) -> u32 {
    let start = read(offset);
    work();
    read(offset).wrapping_sub(start)
}

/// The register model of one block. See [`crate::models::Model`] for what each method does.
///
/// An event goes by its perf `config`. Threads may share a model, but processes must take turns.
#[derive(Clone, Copy)]
pub struct Model(pub(super) usize);

impl Model {
    pub(super) fn run(self, op: Op, subject: u64, value: u64) -> u64 {
        let command = op as u32 | ((self.0 as u32) << 8);
        let answer = ask(
            control::COMMAND,
            command,
            subject.try_into().unwrap(),
            value,
        );
        answer.unwrap_or_else(|| panic!("the model refused {op:?}({subject:#x}, {value})"))
    }

    /// Returns the model and its wiring to their state at boot.
    pub fn restore(self) {
        self.run(Op::Restore, 0, 0);
    }

    pub fn burst(self, event: u64, count: u64) {
        self.run(Op::Burst, event, count);
    }

    pub fn set_rate(self, event: u64, per_second: u64) {
        self.run(Op::Rate, event, per_second);
    }

    pub fn stop_traffic(self) {
        self.run(Op::StopTraffic, 0, 0);
    }

    pub fn clear_traffic(self) {
        self.run(Op::ClearTraffic, 0, 0);
    }

    /// The true total of an event.
    pub fn offered(self, event: u64) -> u64 {
        self.run(Op::Offered, event, 0)
    }

    /// The three figures agree only while the event's traffic is stopped.
    pub fn totals(self, event: u64) -> Totals {
        Totals {
            offered: self.offered(event),
            missed: self.run(Op::Missed, event, 0),
            erased: self.run(Op::Erased, event, 0),
        }
    }

    pub fn counters_on(self, event: u64) -> u32 {
        self.run(Op::CountersOn, event, 0) as u32
    }

    pub fn stat(self, stat: Stat) -> u64 {
        self.run(Op::Stat, stat as u64, 0)
    }

    /// The register reads and writes so far.
    pub fn accesses(self) -> u64 {
        self.stat(Stat::Reads) + self.stat(Stat::Writes)
    }

    /// The first access that broke a rule.
    pub fn violation(self) -> Option<Violation> {
        (self.stat(Stat::Violations) != 0).then(|| {
            let packed = self.run(Op::Violation, 0, 0);
            Violation {
                rule: Rule::ALL[(packed >> 24) as usize & 0x7f],
                offset: packed as u32 & 0xff_ffff,
                written: (packed & (1 << 31) != 0).then_some((packed >> 32) as u32),
            }
        })
    }

    pub fn set(self, setting: Setting, value: u32) {
        self.run(Op::Set, setting as u64, value.into());
    }

    pub fn flip(self, switch: Switch, on: bool) {
        self.run(Op::Flip, switch as u64, on.into());
    }

    pub fn peek(self, offset: u64) -> u32 {
        self.run(Op::Peek, offset, 0) as u32
    }

    pub fn poke(self, offset: u64, value: u32) {
        self.run(Op::Poke, offset, value.into());
    }

    pub fn lose_power(self) {
        self.run(Op::LosePower, 0, 0);
    }

    pub fn leave_running(self, event: u64) {
        self.run(Op::LeaveRunning, event, 0);
    }

    /// Wires an interrupt output to an SPI, or cuts it.
    pub fn route(self, output: usize, spi: Option<u32>) {
        match spi {
            Some(spi) => self.run(Op::Route, output as u64, spi.into()),
            None => self.run(Op::Cut, output as u64, 0),
        };
    }

    /// Holds the line of an output high, or lets it go.
    pub fn stick(self, output: usize, stuck: bool) {
        self.run(Op::Stick, output as u64, stuck.into());
    }

    /// Makes the line of an output rise late.
    pub fn delay(self, output: usize, ns: u64) {
        self.run(Op::Delay, output as u64, ns);
    }
}
