// SPDX-License-Identifier: GPL-2.0

//! perf driver for the CCI-400, CCI-500 and CCI-550 interconnects.
//!
//! It binds the `pmu` node, whose device `drivers/bus/arm-cci.c` creates.
//!
//! Limits of the hardware:
//! - The CCI-400 has a cycle counter and four event counters; the others have eight event counters.
//! - The register that enables them all lies outside the node, in its parent's `reg`.
//! - The ID registers may be secure-only, so the revision must come from the compatible.
//! - The interrupts have no mask.
//! - While the NIDEN input is low, only cycles are counted.

#![forbid(unsafe_code)]

mod cci;
mod clusters;
mod events;
mod regs;

use arm_uncore::{
    abstractions::{
        mmio::{
            Mapping,
            Range, //
        },
        of::Node,
        sysfs::Files, //
    },
    engine::Model,
    platform, //
};
use cci::{
    Cci,
    Variant, //
};
use kernel::{
    device::{
        Bound,
        Device, //
    },
    of,
    prelude::*, //
};

const PARENTS: [&CStr; 3] = [c"arm,cci-400", c"arm,cci-500", c"arm,cci-550"];

struct CciDriver;

kernel::of_device_table!(
    OF_TABLE,
    Option<&'static Variant>,
    [
        (
            of::DeviceId::new(c"arm,cci-400-pmu,r0"),
            Some(&cci::CCI400_R0)
        ),
        (
            of::DeviceId::new(c"arm,cci-400-pmu,r1"),
            Some(&cci::CCI400_R1)
        ),
        (of::DeviceId::new(c"arm,cci-500-pmu,r0"), Some(&cci::CCI500)),
        (of::DeviceId::new(c"arm,cci-550-pmu,r0"), Some(&cci::CCI550)),
        (of::DeviceId::new(c"arm,cci-400-pmu"), None),
    ]
);

impl platform::Driver for CciDriver {
    type Module = LocalModule;
    type IdInfo = Option<&'static Variant>;
    type Hardware = Cci<Mapping<{ regs::SIZE }>>;

    const OF_ID_TABLE: of::IdTable<Self::IdInfo> = &OF_TABLE;

    const C_INITCALL: Option<&str> = Some("cci_pmu_driver_init");

    fn probe(
        device: &Device<Bound>,
        variant: &Self::IdInfo,
        files: &mut Files,
    ) -> Result<(Self::Hardware, &'static Model)> {
        let refuse = |advice: &str| {
            dev_err!(device, "{advice}\n");
            EINVAL
        };

        let variant = variant
            .ok_or_else(|| refuse("give the revision: \"arm,cci-400-pmu,r0\" or \",r1\""))?;
        let parent = Node::of_device(device)
            .and_then(|node| node.parent())
            .filter(|parent| PARENTS.iter().any(|name| parent.is_compatible(name)))
            .ok_or_else(|| refuse("the node must be a child of the CCI's"))?;
        let control =
            Range::of_parent(device).ok_or_else(|| refuse("the CCI's node needs a reg"))?;
        // Northstar2's `reg` is one block short. The compatible fixes where the blocks are.
        let blocks = Range::from_device_on(device)
            .ok_or_else(|| refuse("reg is missing, or outside the CCI's ranges"))?;

        let cci = Cci::new(variant, control.map(regs::CONTROL_OFFSET)?, |offset| {
            blocks.map(offset)
        })
        .inspect_err(|error| dev_err!(device, "cannot reach the counters: {error:?}\n"))?;

        clusters::add_files(files, variant, &parent)?;
        Ok((cci, variant.model))
    }
}

arm_uncore::module_uncore_driver! {
    type: CciDriver,
    name: "arm_cci_pmu",
    description: "Arm CCI-400, CCI-500 and CCI-550 PMU driver",
    license: "GPL v2",
}
