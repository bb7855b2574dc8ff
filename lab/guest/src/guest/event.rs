// SPDX-License-Identifier: GPL-2.0

//! `perf_event_open`, for which no crate builds on 32-bit Arm.

use std::{
    fs::File,
    io::{self, Read},
    os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd},
};

/// Bits of [`Attr::flags`].
pub mod flag {
    pub const DISABLED: u64 = 1 << 0;
    pub const PINNED: u64 = 1 << 2;
    pub const EXCLUDE_USER: u64 = 1 << 4;
    pub const EXCLUDE_KERNEL: u64 = 1 << 5;
    pub const EXCLUDE_HV: u64 = 1 << 6;
    pub const EXCLUDE_IDLE: u64 = 1 << 7;
    pub const FREQUENCY: u64 = 1 << 10;
    pub const EXCLUDE_HOST: u64 = 1 << 19;
    pub const EXCLUDE_GUEST: u64 = 1 << 20;
}

const TYPE_SOFTWARE: u32 = 1;
const TYPE_TRACEPOINT: u32 = 2;
const SOFTWARE_CPU_CLOCK: u64 = 0;
const SOFTWARE_DUMMY: u64 = 9;

const SAMPLE_READ: u64 = 1 << 4;
const FORMAT_TIMES: u64 = 0b11;
const FORMAT_GROUP: u64 = 1 << 3;
const PID_CGROUP: libc::c_ulong = 1 << 2;
const FD_CLOEXEC: libc::c_ulong = 1 << 3;

const IOC_ENABLE: libc::Ioctl = 0x2400;
const IOC_DISABLE: libc::Ioctl = 0x2401;
const IOC_RESET: libc::Ioctl = 0x2403;

/// What to open, and where.
#[derive(Clone, Copy, Debug)]
pub struct Attr {
    pub pmu_type: u32,
    pub config: u64,
    pub sample_period: u64,
    pub flags: u64,
    pub pid: i32,
    pub cpu: i32,
    /// Whether `pid` is the descriptor of a cgroup.
    pub cgroup: bool,
}

/// The first published size of `struct perf_event_attr`.
#[repr(C)]
struct RawAttr {
    pmu_type: u32,
    size: u32,
    config: u64,
    sample_period: u64,
    sample_type: u64,
    read_format: u64,
    flags: u64,
    rest: [u64; 2],
}

impl Attr {
    /// A system-wide counting event on CPU 0, which starts at once.
    pub fn new(pmu_type: u32, config: u64) -> Self {
        Self {
            pmu_type,
            config,
            sample_period: 0,
            flags: 0,
            pid: -1,
            cpu: 0,
            cgroup: false,
        }
    }

    /// The software event that counts nothing.
    pub fn dummy() -> Self {
        Self::new(TYPE_SOFTWARE, SOFTWARE_DUMMY)
    }

    /// The software event that counts nanoseconds.
    pub fn cpu_clock() -> Self {
        Self::new(TYPE_SOFTWARE, SOFTWARE_CPU_CLOCK)
    }

    /// The tracepoint that tracefs numbers `id`.
    pub fn tracepoint(id: u64) -> Self {
        Self::new(TYPE_TRACEPOINT, id)
    }

    /// Takes a sample each `period` events, or that often a second. It holds what a read gives.
    pub fn sampling(self, period: u64) -> Self {
        Self {
            sample_period: period,
            ..self
        }
    }

    pub fn with(mut self, flags: u64) -> Self {
        self.flags |= flags;
        self
    }

    pub fn disabled(self) -> Self {
        self.with(flag::DISABLED)
    }

    pub fn on_cpu(self, cpu: i32) -> Self {
        Self { cpu, ..self }
    }

    /// Opens an event of its own. The error is the `errno`.
    pub fn open(self) -> Result<Event, i32> {
        self.open_raw(-1, FORMAT_TIMES)
    }

    /// Opens an event whose reads give its whole group.
    pub fn lead(self) -> Result<Event, i32> {
        self.open_raw(-1, FORMAT_TIMES | FORMAT_GROUP)
    }

    /// Opens a member of a group.
    pub fn join(self, leader: &Event) -> Result<Event, i32> {
        self.open_raw(leader.0.as_raw_fd(), FORMAT_TIMES)
    }

    fn open_raw(self, leader: i32, read_format: u64) -> Result<Event, i32> {
        let attr = RawAttr {
            pmu_type: self.pmu_type,
            size: size_of::<RawAttr>() as u32,
            config: self.config,
            sample_period: self.sample_period,
            sample_type: if self.sample_period == 0 {
                0
            } else {
                SAMPLE_READ
            },
            read_format,
            flags: self.flags,
            rest: [0; 2],
        };
        let call = libc::SYS_perf_event_open;
        let flags = FD_CLOEXEC | if self.cgroup { PID_CGROUP } else { 0 };
        // SAFETY: `attr` is as long as its `size` says, and the other arguments are integers.
        match unsafe { libc::syscall(call, &attr, self.pid, self.cpu, leader, flags) } {
            -1 => Err(io::Error::last_os_error().raw_os_error().unwrap()),
            // SAFETY: The descriptor is new, so nothing else owns it.
            fd => Ok(Event(unsafe { File::from_raw_fd(fd as i32) })),
        }
    }
}

/// An open event.
#[derive(Debug)]
pub struct Event(File);

impl AsFd for Event {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// The nanoseconds for which an event has been enabled, and for which it has had a counter.
#[derive(Clone, Copy, Debug)]
pub struct Times {
    pub enabled: u64,
    pub running: u64,
}

impl Event {
    /// Starts the event, and the enabled members of its group if it leads one.
    pub fn enable(&self) {
        self.ioctl(IOC_ENABLE);
    }

    pub fn disable(&self) {
        self.ioctl(IOC_DISABLE);
    }

    /// Zeroes the event's total.
    pub fn reset(&self) {
        self.ioctl(IOC_RESET);
    }

    /// The total of an event that [`Attr::lead`] did not open.
    pub fn count(&self) -> u64 {
        self.read::<3>()[0]
    }

    /// The totals of a group that [`Attr::lead`] opened, from one read.
    pub fn counts(&self) -> Vec<u64> {
        let words = self.read::<32>();
        words[3..][..words[0] as usize].to_vec()
    }

    pub fn times(&self) -> Times {
        let [_, enabled, running, ..] = self.read::<32>();
        Times { enabled, running }
    }

    fn read<const WORDS: usize>(&self) -> [u64; WORDS] {
        let mut words = [[0; 8]; WORDS];
        let length = (&self.0).read(words.as_flattened_mut()).unwrap();
        assert_ne!(length, 0, "the event is in the error state");
        words.map(u64::from_ne_bytes)
    }

    /// Whether the kernel has cut it off from its PMU. Asking resets it.
    pub fn is_revoked(&self) -> bool {
        let result = self.try_ioctl(IOC_RESET);
        result.is_err_and(|error| error.raw_os_error() == Some(libc::ENODEV))
    }

    fn ioctl(&self, request: libc::Ioctl) {
        self.try_ioctl(request).unwrap();
    }

    fn try_ioctl(&self, request: libc::Ioctl) -> io::Result<()> {
        // SAFETY: These requests take flags, not a pointer.
        match unsafe { libc::ioctl(self.0.as_raw_fd(), request, 0) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }
}

/// Events that start and stop together.
pub struct Group {
    pub leader: Event,
    pub members: Vec<Event>,
}

impl Group {
    /// Opens a group, with its leader disabled.
    pub fn open(attrs: impl IntoIterator<Item = Attr>) -> Result<Self, i32> {
        let mut attrs = attrs.into_iter();
        let leader = attrs.next().expect("an empty group").disabled().lead()?;
        let members = attrs.map(|attr| attr.join(&leader));
        let members = members.collect::<Result<_, _>>()?;
        Ok(Self { leader, members })
    }
}
