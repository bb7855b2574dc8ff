// SPDX-License-Identifier: GPL-2.0

//! Hotplug, suspend and idle.

use crate::{
    control,
    guest::{
        kernel::{self, online_file, write},
        timers, Lab,
    },
};
use std::path::Path;

/// CPU 0 of the 32-bit boards cannot.
pub(super) fn can_go_offline(cpu: u32) -> bool {
    Path::new(&online_file(cpu)).exists()
}

/// Runs `work` while `cpu` is offline.
pub(super) fn without_cpu(cpu: u32, work: impl FnOnce()) {
    write(online_file(cpu), 0);
    work();
    write(online_file(cpu), 1);
}

/// The CPUs on which a timer of the drivers is queued.
pub(super) fn timer_cpus() -> Vec<u32> {
    timers::armed().iter().map(|timer| timer.cpu).collect()
}

/// A state of low power, from which the board wakes by itself.
#[derive(Clone, Copy, Debug)]
pub(super) enum Sleep {
    /// Suspend to RAM, which wipes the registers.
    Suspend,
    /// Suspend to idle, which lasts 20 s and then wipes the registers.
    SuspendToIdle,
    /// Every CPU is in deep idle, and the registers are wiped.
    PowerDown,
    /// Every CPU is in deep idle, and the registers survive.
    Retention,
    /// One CPU is in deep idle.
    OneCpu,
}

impl Sleep {
    /// The states that wipe the registers and end at once.
    pub(super) const WIPING: [Self; 2] = [Self::Suspend, Self::PowerDown];

    pub(super) fn enter(self, lab: &Lab) {
        if !kernel::is_loaded("lab_power") {
            let switch = lab.board.control + control::POWER_LOSS;
            kernel::load("lab_power", &format!("switch={switch}")).unwrap();
            write("/sys/power/mem_sleep", "deep");
        }
        match self {
            Self::Suspend => write("/sys/power/state", "mem"),
            Self::SuspendToIdle => write("/sys/kernel/debug/lab_power/to_idle", 1),
            Self::PowerDown => write("/sys/kernel/debug/lab_power/power_down", 1),
            Self::Retention => write("/sys/kernel/debug/lab_power/retention", 1),
            Self::OneCpu => write("/sys/kernel/debug/lab_power/one_cpu", 1),
        }
    }
}
