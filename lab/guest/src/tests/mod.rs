// SPDX-License-Identifier: GPL-2.0

//! The tests. Each file lists its own in `TESTS`.

mod boards;
mod cci;
mod clients;
mod counting;
mod differential;
mod faults;
mod groups;
mod l2c;
mod llc;
mod overflow;
mod programs;
mod refusals;
mod scu;
pub(crate) mod uncore;

use crate::plan::Test;

pub(crate) const ALL: &[&[Test]] = &[
    boards::TESTS,
    counting::TESTS,
    groups::TESTS,
    overflow::TESTS,
    refusals::TESTS,
    scu::TESTS,
    l2c::TESTS,
    llc::TESTS,
    cci::TESTS,
    differential::TESTS,
    clients::bpf::TESTS,
    clients::core_faults::TESTS,
    clients::kernel::TESTS,
    clients::others::TESTS,
    clients::sampling::TESTS,
    programs::TESTS,
    uncore::TESTS,
    crate::bench::TESTS,
    crate::bench::CASES,
    faults::access::TESTS,
    faults::cpu_lists::TESTS,
    faults::devicetrees::TESTS,
    faults::freezes::TESTS,
    faults::hotplug::TESTS,
    faults::lifetime::TESTS,
    faults::lines::TESTS,
    faults::memory::TESTS,
    faults::power::TESTS,
    faults::races::TESTS,
    faults::stress::TESTS,
    faults::switches::TESTS,
    faults::totals::TESTS,
    faults::wiring::TESTS,
];
