// SPDX-License-Identifier: GPL-2.0

//! perf driver for the L220 and L2C-310 (PL310) cache controllers.
//!
//! It binds the cache controller's node, which `cache-l2x0.c` uses without being a platform driver.
//!
//! Limits of the hardware:
//! - It has two counters, which stick at their maximum instead of wrapping.
//! - They share one overflow flag, and often one interrupt line with the controller's errors.
//! - Unless aux control bit 27 is set, a non-secure access to the interrupt registers aborts.
//! - Aux control cannot be changed while the cache is on.

#![forbid(unsafe_code)]

mod events;
mod l2c;
mod regs;

use arm_uncore::{
    abstractions::{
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

/// The one release that is known to have every event.
const RELEASE_L310_R3P3: u32 = 9;

struct L2cDriver;

kernel::of_device_table!(
    OF_TABLE,
    (),
    [
        (of::DeviceId::new(c"arm,l220-cache"), ()),
        (of::DeviceId::new(c"arm,pl310-cache"), ()),
        (of::DeviceId::new(c"brcm,bcm11351-a2-pl310-cache"), ()),
    ]
);

impl platform::Driver for L2cDriver {
    type Module = LocalModule;
    type IdInfo = ();
    type Hardware = l2c::L2c<Mapping<{ regs::SIZE }>>;

    const OF_ID_TABLE: of::IdTable<()> = &OF_TABLE;

    // Scripts written for the C driver may count on it.
    const STARTS_ON_LOWEST_CPU: bool = true;

    const C_INITCALL: Option<&str> = Some("l2x0_pmu_init");

    fn probe(
        device: &Device<Bound>,
        _info: &(),
        _files: &mut Files,
    ) -> Result<(Self::Hardware, &'static Model)> {
        let l2c = l2c::L2c::new(Range::of_device(device).ok_or(EINVAL)?.map(0)?);
        let model = l2c.model().ok_or(ENODEV)?;

        explain_zeros(device, &l2c);
        Ok((l2c, model))
    }
}

/// Names what may make this controller count nothing, since a zero looks like any other count.
fn explain_zeros(device: &Device, l2c: &l2c::L2c<Mapping<{ regs::SIZE }>>) {
    const EVENT_BUS: &str =
        "aux control bit 20 is clear; if counts are zero, set it before the cache is on";

    let id = l2c.id();
    let is_l220 = id.part() == regs::PART_L220;

    // The L220 is reported to need the bit. The L2C-310 seems not to.
    match l2c.aux().event_bus() {
        false if is_l220 => dev_warn!(device, "{EVENT_BUS}\n"),
        false => dev_info!(device, "{EVENT_BUS}\n"),
        true => {}
    }

    if !is_l220 && (regs::RELEASE_L310_R0P0 + 1..RELEASE_L310_R3P3).contains(&id.release()) {
        dev_info!(
            device,
            "events 0xa to 0xf are unconfirmed on this release, and may read zero\n"
        );
    }
}

arm_uncore::module_uncore_driver! {
    type: L2cDriver,
    name: "arm_l2c_pmu",
    description: "Arm L220 and L2C-310 PMU driver",
    license: "GPL v2",
}
