// SPDX-License-Identifier: GPL-2.0

//! Groups of perf events.
//!
//! The system call is made here because no perf crate builds for 32-bit Arm.

use crate::{pmu::Pmu, system};
use std::{
    array,
    fs::File,
    io::{self, ErrorKind, Read},
    mem,
    os::fd::{AsRawFd, FromRawFd},
};

const FORMAT_TOTAL_TIME_ENABLED: u64 = 1 << 0;
const FORMAT_TOTAL_TIME_RUNNING: u64 = 1 << 1;
const FORMAT_GROUP: u64 = 1 << 3;
const ATTR_DISABLED: u64 = 1 << 0;
const FLAG_FD_CLOEXEC: libc::c_ulong = 1 << 3;
const IOC_ENABLE: libc::Ioctl = 0x2400;
const IOC_DISABLE: libc::Ioctl = 0x2401;

/// No block has more counters.
const MOST_EVENTS: usize = 8;

/// The first version of `struct perf_event_attr`.
#[derive(Default)]
#[repr(C)]
struct Attr {
    kind: u32,
    size: u32,
    config: u64,
    sampling: [u64; 2],
    read_format: u64,
    flags: u64,
    rest: [u64; 2],
}

/// Events that count together, on the whole system.
pub(crate) struct Group {
    /// The leader is first.
    events: Vec<File>,
}

/// The totals of a group.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reading {
    pub(crate) enabled_ns: u64,
    /// The part of that time for which it had counters.
    pub(crate) running_ns: u64,
    /// In the order of opening, and then zeros.
    pub(crate) counts: [u64; MOST_EVENTS],
}

impl Reading {
    /// What has been added since `earlier`.
    pub(crate) fn since(&self, earlier: &Self) -> Self {
        Self {
            enabled_ns: self.enabled_ns.saturating_sub(earlier.enabled_ns),
            running_ns: self.running_ns.saturating_sub(earlier.running_ns),
            counts: array::from_fn(|n| self.counts[n].saturating_sub(earlier.counts[n])),
        }
    }
}

impl Group {
    /// Opens one event or more, which do not count yet.
    pub(crate) fn open(pmu: &Pmu, configs: &[u64]) -> io::Result<Self> {
        let owner = system::parse_cpus(&pmu.read("cpumask").unwrap_or_default());
        let cpu = *owner.first().ok_or(ErrorKind::NotFound)? as libc::c_int;

        let mut events: Vec<File> = Vec::new();
        for &config in configs {
            let attr = Attr {
                kind: pmu.kind,
                size: mem::size_of::<Attr>() as u32,
                config,
                read_format: FORMAT_GROUP | FORMAT_TOTAL_TIME_ENABLED | FORMAT_TOTAL_TIME_RUNNING,
                flags: if events.is_empty() { ATTR_DISABLED } else { 0 },
                ..Attr::default()
            };
            let (any_task, leader) = (-1, events.first().map_or(-1, File::as_raw_fd));
            let call = libc::SYS_perf_event_open;
            // SAFETY: The one pointer is to as many bytes as its `size` says.
            let fd = unsafe { libc::syscall(call, &attr, any_task, cpu, leader, FLAG_FD_CLOEXEC) };
            if fd < 0 {
                return Err(io::Error::last_os_error());
            }
            // SAFETY: The descriptor is new, so nothing else owns it.
            events.push(unsafe { File::from_raw_fd(fd as libc::c_int) });
        }
        Ok(Self { events })
    }

    /// Opens the events and starts them.
    pub(crate) fn start(pmu: &Pmu, configs: &[u64]) -> io::Result<Self> {
        let group = Self::open(pmu, configs)?;
        group.request(IOC_ENABLE).map(|()| group)
    }

    pub(crate) fn len(&self) -> usize {
        self.events.len()
    }

    /// Takes the events off their counters for an instant.
    pub(crate) fn restart(&self) -> io::Result<()> {
        self.request(IOC_DISABLE)?;
        self.request(IOC_ENABLE)
    }

    fn request(&self, request: libc::Ioctl) -> io::Result<()> {
        // SAFETY: Neither of this file's requests takes a pointer.
        match unsafe { libc::ioctl(self.events[0].as_raw_fd(), request, 0) } {
            0 => Ok(()),
            _ => Err(io::Error::last_os_error()),
        }
    }

    pub(crate) fn read(&self) -> io::Result<Reading> {
        // The number of events and the two times come before the counts.
        let mut words = [[0; 8]; 3 + MOST_EVENTS];
        (&self.events[0]).read_exact(words[..3 + self.events.len()].as_flattened_mut())?;
        let [_, enabled_ns, running_ns, counts @ ..] = words.map(u64::from_ne_bytes);
        Ok(Reading {
            enabled_ns,
            running_ns,
            counts,
        })
    }
}

/// What to do about an open that was refused for lack of permission.
pub(crate) fn permission_cure() -> String {
    let level = system::read("/proc/sys/kernel/perf_event_paranoid");
    format!(
        "Run as root or with CAP_PERFMON, or set kernel.perf_event_paranoid to 0 (it is {}).",
        level.as_deref().unwrap_or("unknown")
    )
}
