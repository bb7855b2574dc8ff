// SPDX-License-Identifier: GPL-2.0

//! perf driver for the Snoop Control Unit of the ARM11 MPCore.
//!
//! Limits of the hardware:
//! - It has two counters for each CPU, though any counter takes any event.
//! - The counters share one enable. A counter with no event selected stands still.
//! - No mainline devicetree lists its interrupts, and some chips do not wire them all.

#![forbid(unsafe_code)]

mod events;
mod regs;
mod scu;

use arm_uncore::{
    abstractions::{
        cpu,
        mmio::{
            Mapping,
            Range, //
        },
        sysfs::Files, //
    },
    engine::Model,
    platform, //
};
use kernel::{
    device::{
        Bound,
        Device, //
    },
    of,
    prelude::*, //
};

const ARM11_MPCORE: u32 = 0x4100_b020;

struct ScuDriver;

kernel::of_device_table!(OF_TABLE, (), [(of::DeviceId::new(c"arm,arm11mp-scu"), ())]);

impl platform::Driver for ScuDriver {
    type Module = LocalModule;
    type IdInfo = ();
    type Hardware = scu::Scu<Mapping<{ regs::SIZE }>>;

    const OF_ID_TABLE: of::IdTable<()> = &OF_TABLE;

    fn probe(
        device: &Device<Bound>,
        _info: &(),
        _files: &mut Files,
    ) -> Result<(Self::Hardware, &'static Model)> {
        // The Cortex-A9 and the MMP3 use this compatible too, and have other registers there.
        if cpu::part() != ARM11_MPCORE {
            return Err(ENODEV);
        }

        let registers = Range::of_device(device).ok_or(EINVAL)?.map(0)?;
        Ok((scu::Scu::new(registers), &events::SCU))
    }
}

arm_uncore::module_uncore_driver! {
    type: ScuDriver,
    name: "arm_scu_pmu",
    description: "ARM11 MPCore SCU PMU driver",
    license: "GPL v2",
}
