// SPDX-License-Identifier: GPL-2.0

//! What is installed, and where.

use crate::item::Item::{self, *};
use crate::item::Place::*;

/// Where the project's `Kbuild` and `Kconfig` go.
pub(crate) const KBUILD: &str = "drivers/perf/arm_uncore/Makefile.include";
pub(crate) const KCONFIG: &str = "drivers/perf/arm_uncore/Kconfig";

const DTS_RULES: &str = "include $(srctree)/arch/arm/boot/dts/Makefile.arm_uncore";
const DTS64_RULES: &str = "include $(srctree)/arch/arm64/boot/dts/Makefile.arm_uncore";

/// Sources are relative to the project, and destinations to the kernel tree.
#[rustfmt::skip]
pub(crate) const CONTENTS: &[Item] = &[
    CopyInto("drivers/perf/arm_*", "drivers/perf"),
    CopyAs("kunit", "drivers/perf/arm_uncore_kunit"),
    CopyAs("lab/models/src/registers", "drivers/perf/arm_uncore_kunit/models"),
    CopyAs("Kbuild", KBUILD),
    CopyAs("Kconfig", KCONFIG),
    Line("drivers/perf/Makefile", End, "include $(srctree)/drivers/perf/arm_uncore/Makefile.include"),
    Line("drivers/perf/Kconfig", EndOfMenu, "source \"drivers/perf/arm_uncore/Kconfig\""),
    CopyInto("configs/*.config", "kernel/configs"),

    CopyAs("dts/Kbuild", "arch/arm/boot/dts/Makefile.arm_uncore"),
    CopyInto("dts/exynos*.dtso", "arch/arm/boot/dts/samsung"),
    CopyInto("dts/realview*.dtso", "arch/arm/boot/dts/arm"),
    Line("arch/arm/boot/dts/samsung/Makefile", End, DTS_RULES),
    Line("arch/arm/boot/dts/arm/Makefile", End, DTS_RULES),

    CopyAs("dts/Kbuild", "arch/arm64/boot/dts/Makefile.arm_uncore"),
    CopyInto("dts/rk3399*.dtso", "arch/arm64/boot/dts/rockchip"),
    CopyInto("dts/zynqmp*.dtso", "arch/arm64/boot/dts/xilinx"),
    Line("arch/arm64/boot/dts/rockchip/Makefile", End, DTS64_RULES),
    Line("arch/arm64/boot/dts/xilinx/Makefile", End, DTS64_RULES),

    Patches("patches/*.patch"),

    CopyAs("tools/perf/pmu-events/arch/arm", "tools/perf/pmu-events/arch/arm"),
    // perf takes every folder in arm64/arm for a CPU.
    CopyInto("tools/perf/pmu-events/arch/arm/arm/cci*", "tools/perf/pmu-events/arch/arm64/arm_cci"),

    Manual("Documentation"),
];
