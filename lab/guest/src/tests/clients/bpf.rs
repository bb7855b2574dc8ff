// SPDX-License-Identifier: GPL-2.0

//! A BPF program that reads an event.

use super::SOLO;
use crate::{
    guest::{sleep_ms, Event, Lab},
    models::Stat,
    plan::Test,
    test,
};
use std::{
    ffi::CStr,
    io,
    os::fd::{AsFd, AsRawFd, FromRawFd, OwnedFd},
};

pub(crate) const TESTS: &[Test] = &[
    test!(bpf_program_reads_the_true_total, SOLO, with_clients: true),
    test!(bpf_program_may_read_under_the_kernels_own_locks, SOLO, with_clients: true),
];

/// A command of `bpf(2)`.
#[derive(Clone, Copy)]
enum Command {
    MapCreate = 0,
    MapUpdate = 2,
    ProgramLoad = 5,
    TestRun = 10,
    TracepointOpen = 17,
}

const PERF_EVENT_ARRAY: u32 = 4;
const RAW_TRACEPOINT: u32 = 17;
const HELPER_PERF_EVENT_READ: u64 = 22;

/// `words` start a `union bpf_attr`. An address takes two, the second zero.
fn bpf(command: Command, words: &mut [u32]) -> i32 {
    // SAFETY: `words` is as long as the call is told, and any address in it is of a live value.
    let result = unsafe {
        libc::syscall(
            libc::SYS_bpf,
            command as u32,
            words.as_mut_ptr(),
            size_of_val(words),
        )
    };
    assert!(result >= 0, "{}", io::Error::last_os_error());
    result as i32
}

fn create(command: Command, words: &mut [u32]) -> OwnedFd {
    // SAFETY: Callers pass a command that returns a new descriptor.
    unsafe { OwnedFd::from_raw_fd(bpf(command, words)) }
}

fn address<T>(value: *const T) -> u32 {
    value.expose_provenance() as u32
}

/// `return bpf_perf_event_read(&map, 0)`, for a map that holds one event.
struct Reader {
    program: OwnedFd,
    _map: OwnedFd,
}

impl Reader {
    fn new(event: &Event) -> Self {
        let map = create(Command::MapCreate, &mut [PERF_EVENT_ARRAY, 4, 4, 1]);
        let (fd, key, value) = (map.as_raw_fd() as u32, 0u32, event.as_fd().as_raw_fd());
        bpf(
            Command::MapUpdate,
            &mut [fd, 0, address(&key), 0, address(&value), 0],
        );

        let code: [u64; 5] = [
            // r1 = map, which takes two instructions
            0x1118 | u64::from(fd) << 32,
            0,
            // r2 = 0
            0x02b7,
            // call
            0x85 | HELPER_PERF_EVENT_READ << 32,
            // exit
            0x95,
        ];
        let (length, licence) = (code.len() as u32, address(c"GPL".as_ptr()));
        let mut load = [RAW_TRACEPOINT, length, address(&code), 0, licence, 0];
        Self {
            program: create(Command::ProgramLoad, &mut load),
            _map: map,
        }
    }

    fn run(&self) -> u32 {
        let mut words = [self.program.as_raw_fd() as u32, 0];
        bpf(Command::TestRun, &mut words);
        words[1]
    }

    /// Runs at each hit of `tracepoint`, until the result is dropped.
    fn attach(&self, tracepoint: &CStr) -> OwnedFd {
        let (name, program) = (
            address(tracepoint.as_ptr()),
            self.program.as_raw_fd() as u32,
        );
        create(Command::TracepointOpen, &mut [name, 0, program])
    }
}

fn bpf_program_reads_the_true_total(lab: &Lab) {
    let pmu = lab.pmus().next().unwrap();
    let event = pmu.open(1);
    let reader = Reader::new(&event);

    for round in 1..=3 {
        pmu.model.burst(1, 1000);
        assert_eq!(reader.run(), round * 1000);
    }
}

/// These fire under the locks of the scheduler and of the timers. Lockdep's own tracepoints are of
/// no use: in Linux 7.3 any BPF program on them recurses without end.
fn bpf_program_may_read_under_the_kernels_own_locks(lab: &Lab) {
    let pmu = lab.pmus().next().unwrap();

    for tracepoint in [c"sched_switch", c"hrtimer_start"] {
        let (event, other) = (pmu.open(1), pmu.open(2));
        let reader = Reader::new(&event);
        let _attached = reader.attach(tracepoint);

        for round in 1..=3 {
            pmu.model.burst(1, 1000);
            other.disable();
            other.enable();

            let before = pmu.model.stat(Stat::Samples);
            sleep_ms(1);
            assert_ne!(pmu.model.stat(Stat::Samples), before, "it did not read");
            assert_eq!(event.count(), round * 1000);
        }
    }
}
