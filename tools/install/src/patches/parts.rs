// SPDX-License-Identifier: GPL-2.0

//! The order of the series, and its messages.

/// A step of the series. A change goes to the part with the longest path that it lies under.
pub(crate) enum Part {
    /// One patch, of our files and of the lines that list them.
    Files {
        paths: &'static [&'static str],
        /// The Kconfig option that this patch brings, with its line of Kbuild.
        option: Option<&'static str>,
        message: &'static str,
    },
    /// Each of `patches/` that changes a file under this path, with its own message.
    Patches(&'static str),
}

impl Part {
    pub(super) fn option(&self) -> Option<&'static str> {
        match self {
            Self::Files { option, .. } => *option,
            Self::Patches(_) => None,
        }
    }
}

pub(crate) const PARTS: &[Part] = &[
    Part::Patches("Documentation/devicetree"),
    Part::Files {
        paths: &[
            "drivers/perf/arm_uncore/abstractions",
            "drivers/perf/arm_uncore/sys",
            "drivers/perf/arm_uncore/perf",
        ],
        option: None,
        message: "\
perf: arm_uncore: Add Rust abstractions for uncore PMUs

The kernel crate has no way to register a PMU, and lacks several things
that a PMU driver needs around it, such as CPU hotplug states and power
notifiers.

Add safe wrappers for them, with the C helpers for what is inline or a
macro. This is the only unsafe code in the series. It stays beside its
one user for now, and is built as a part of the library that the next
patch adds.
",
    },
    Part::Files {
        paths: &[
            "drivers/perf/arm_uncore",
            "drivers/perf/Kconfig",
            "drivers/perf/Makefile",
        ],
        option: None,
        message: "\
perf: arm_uncore: Add a library for small counter blocks

The ARM11 MPCore SCU, the L220 and L2C-310 and the CCI each have a few
32-bit counters that all CPUs share. Their overflow interrupts are often
undocumented, shared or not wired, and their registers may be lost in
deep idle. A driver for each would solve the same problems three times.

Add a library that schedules events on counters, keeps 64-bit totals
with or without interrupts, follows CPU hotplug and power transitions,
and registers the PMU. A driver supplies register accesses and a table
of events. The counting logic imports nothing from the kernel, so that
it can also be tested on a host.

Kbuild knows of no dependency between crates outside rust/, so the rules
for the library's metadata, bindings and exports are spelled out.
",
    },
    Part::Files {
        paths: &["drivers/perf/arm_scu_pmu"],
        option: Some("ARM_SCU_PMU"),
        message: "\
perf: Add a driver for the ARM11 MPCore SCU's counters

The Snoop Control Unit of an ARM11 MPCore has two counters for each CPU.
They count linefills, the migration of lines between CPUs and transfers
to memory, none of which the CPUs' own counters can see. Expose them as
the PMU \"scu\". The SCU of a Cortex-A9 has no counters, and is not bound.

Tested under QEMU with a model of the registers, and not on hardware.
",
    },
    Part::Files {
        paths: &["drivers/perf/arm_l2c_pmu"],
        option: Some("ARM_L2C_PMU"),
        message: "\
perf: Add a Rust driver for the L220 and L2C-310 counters

CACHE_L2X0_PMU cannot be a module, and offers only raw events. Add a
driver on the uncore library which can, and which also provides perf's
generic last-level cache events. It keeps the PMU names, event names and
encodings of the C driver, and Kconfig allows only one of the two.

Tested under QEMU with a model of the registers, and not on hardware.
",
    },
    Part::Files {
        paths: &["drivers/perf/arm_cci_pmu"],
        option: Some("ARM_CCI_UNCORE_PMU"),
        message: "\
perf: Add a Rust driver for the CCI-400, CCI-500 and CCI-550 PMU

ARM_CCI_PMU needs an overflow interrupt for each counter, and on several
SoCs those are not documented. Add a driver on the uncore library, whose
totals are right without them. It keeps the PMU names, event names and
encodings of the C driver, and Kconfig allows only one of the two.

Tested under QEMU with a model of the registers, and not on hardware.
",
    },
    Part::Patches("drivers"),
    Part::Files {
        paths: &["drivers/perf/arm_uncore_kunit"],
        option: Some("ARM_UNCORE_KUNIT_TEST"),
        message: "\
perf: arm_uncore: Add KUnit tests

Few people have these boards. Run each driver against a model of its
block's registers, so that a change can be checked on any Arm kernel.
The models share no code with the drivers, and record each access that
breaks a rule of the hardware.
",
    },
    Part::Patches("arch/arm/mach-versatile"),
    Part::Files {
        paths: &["arch/arm/boot/dts"],
        option: None,
        message: "\
ARM: dts: Add overlays for the uncore PMUs of Exynos and RealView

The Exynos542x devicetrees leave out the CCI's PMU, and those of the
Exynos4 and the RealView ARM11 MPCore boards leave out the interrupts of
the L2's and the SCU's counters. Describe them, and build a merged DTB
for each board that an overlay fits.

These are overlays because none of the interrupts has been seen to fire
on hardware. Each file says where its numbers come from.
",
    },
    Part::Files {
        paths: &["arch/arm64/boot/dts"],
        option: None,
        message: "\
arm64: dts: Add overlays for the CCI PMUs of ZynqMP and RK3399

The ZynqMP's devicetree disables its CCI-400, and the RK3399's leaves
out its CCI-500. Turn on the one and describe the other, and build a
merged DTB for each of their boards.

These are overlays because the ZynqMP counts events only with the help
of its firmware, and nobody has confirmed that non-secure code may touch
the RK3399's CCI.
",
    },
    Part::Files {
        paths: &["kernel/configs"],
        option: None,
        message: "\
kernel/configs: Add fragments for the Arm uncore PMUs

The drivers stay hidden until Rust is on, the matching C driver is off,
and several options that rule out Rust modules are off too. Add a
fragment for each family of boards that sees to all of it.
",
    },
    Part::Patches("tools"),
    Part::Files {
        paths: &["tools/perf"],
        option: None,
        message: "\
perf vendor events arm: Add the SCU, L2 and CCI events and metrics

Describe the events of these blocks for perf list, and add metrics such
as hit rates and bandwidths for perf stat -M. They are system events,
matched by each PMU's identifier. The CCI is also found in arm64 SoCs,
so its files are added for both architectures.
",
    },
    Part::Files {
        paths: &["Documentation"],
        option: None,
        message: "\
Documentation: perf: Describe the Arm SCU, L2 and CCI PMUs

Add a page for each block, the rules of counting that they share, the
sysfs files, and the design of the library for those who would add
another block.
",
    },
];
