// SPDX-License-Identifier: GPL-2.0

//! The lab's boards.

pub mod faults;

use crate::plan::{Arch, Block, Board, Part};

/// Every board.
pub const BOARDS: &[&Board] = &[
    &REALVIEW,
    &REALVIEW_STOCK,
    &VEXPRESS_A9,
    &VEXPRESS_A9_STOCK,
    &EXYNOS4_STOCK,
    &EXYNOS4,
    &EXYNOS542X_CCI,
    &CCI400_R0,
    &CCI400_R1,
    &CCI500,
    &CCI550,
    &VIRT,
    &IMX6,
    &ZYNQ7000,
    &ZYNQMP,
    &RK3399_CCI,
    &EB_AS_PB11MP,
    &REALVIEW_ONE_CPU,
    &CCI400_ONE_CPU,
    &A9_AS_11MP,
    &CCI_ONE_LINE,
    &CCI_TWO_LINES,
    &CCI_NO_LINES,
    &CCI_OVERLAPPING,
    &CCI_SHORT,
    &CCI_UNREACHABLE,
    &CCI_DISABLED,
    &CCI_UNVERSIONED,
    &CCI_NO_PMU,
    &CCI_NO_NODE,
    &faults::REALVIEW_SOLO,
    &faults::SCU_SOLO,
    &faults::SCU_QUAD,
    &faults::L2C_SOLO,
    &faults::CCI400_SOLO,
    &faults::CCI550_SOLO,
    &faults::L2C_QUAD,
    &faults::CCI_QUAD,
    &faults::REALVIEW_BAD_LINES,
    &faults::L2C_BAD_LINE,
    &faults::L2C_NO_GIC,
    &faults::CCI_BAD_LINES,
    &faults::REALVIEW_BAD_NODES,
    &faults::CCI_BAD_NODES,
    &faults::VIRT_BAD_NODES,
];

/// A board for each model, with its interrupts described and wired.
pub const EVERY_MODEL: &[&Board] = &[
    &REALVIEW,
    &VEXPRESS_A9,
    &CCI400_R0,
    &CCI400_R1,
    &CCI500,
    &CCI550,
    &VIRT,
];

/// A board for each model of CCI.
pub const EVERY_CCI: &[&Board] = &[&CCI400_R0, &CCI400_R1, &CCI500, &CCI550, &VIRT];

/// The boards on which `make demo` runs, in order.
pub const DEMO: &[&Board] = &[&REALVIEW, &VEXPRESS_A9, &CCI400_R0];

/// The board on which KUnit runs.
pub const KUNIT: &Board = &VEXPRESS_A9;

const fn block(part: Part, base: u64, spis: &'static [u32]) -> Block {
    Block { part, base, spis }
}

/// RealView EB with a rev B ARM11 MPCore tile. Its devicetree gives the SCU no interrupts.
pub const REALVIEW_STOCK: Board = Board {
    name: "realview-stock",
    arch: Arch::Arm,
    machine: "realview-eb-mpcore",
    cpu: "arm11mpcore",
    cpus: 4,
    dtb: Some("arm/arm-realview-eb-11mp-ctrevb"),
    overlays: &[],
    gic: "arm11mpcore_priv",
    console: "ttyAMA0",
    serial: 0,
    options: "",
    control: 0x1ff0_0000,
    blocks: &[
        block(Part::Scu, 0x1010_0000, &[21, 22, 23, 24, 25, 26, 27, 28]),
        block(Part::L220, 0x1010_2000, &[29]),
    ],
};

/// The same, with the overlay that users get.
pub const REALVIEW: Board = Board {
    name: "realview",
    overlays: &["dts/realview-eb-11mp-scu-pmu.dtso"],
    ..REALVIEW_STOCK
};

/// Versatile Express with a Cortex-A9 tile. QEMU gives the L2's interrupt to another device too.
pub const VEXPRESS_A9_STOCK: Board = Board {
    name: "vexpress-a9-stock",
    machine: "vexpress-a9",
    cpu: "cortex-a9",
    cpus: 2,
    dtb: Some("arm/vexpress-v2p-ca9"),
    gic: "a9mpcore_priv",
    blocks: &[block(Part::L2c310, 0x1e00_a000, &[43])],
    ..REALVIEW_STOCK
};

/// The same, with an interrupt that is the L2's alone.
pub const VEXPRESS_A9: Board = Board {
    name: "vexpress-a9",
    overlays: &["lab/guest/overlays/vexpress-a9.dtso"],
    blocks: &[block(Part::L2c310, 0x1e00_a000, &[47])],
    ..VEXPRESS_A9_STOCK
};

/// Exynos4210. Its devicetree gives the L2 no interrupt.
pub const EXYNOS4_STOCK: Board = Board {
    name: "exynos4-stock",
    machine: "smdkc210",
    dtb: Some("samsung/exynos4210-smdkv310"),
    console: "ttySAC0",
    blocks: &[block(Part::L2c310, 0x1050_2000, &[])],
    ..VEXPRESS_A9_STOCK
};

/// The same, with the overlay that users get. Its interrupt is not wired.
pub const EXYNOS4: Board = Board {
    name: "exynos4",
    overlays: &["dts/exynos4-l2c-pmu.dtso"],
    ..EXYNOS4_STOCK
};

/// An i.MX6 Quad on a SABRE Lite, with mainline's devicetree.
pub const IMX6: Board = Board {
    name: "imx6",
    machine: "sabrelite",
    cpus: 4,
    dtb: Some("nxp/imx/imx6q-sabrelite"),
    console: "ttymxc1",
    serial: 1,
    // QEMU's private timers run at 100 MHz whatever the clocks say, so a long timeout would be
    // seconds late. With a steady tick it is late by a tick.
    options: "nohz=off",
    control: 0x0800_0000,
    blocks: &[block(Part::L2c310, 0x00a0_2000, &[92])],
    ..VEXPRESS_A9_STOCK
};

/// A Zynq-7000 on a ZC702, with mainline's devicetree.
pub const ZYNQ7000: Board = Board {
    name: "zynq7000",
    machine: "xilinx-zynq-a9",
    // QEMU 10.0 loads the code for a second CPU over its own boot loader.
    cpus: 1,
    dtb: Some("xilinx/zynq-zc702"),
    console: "ttyPS0",
    serial: 1,
    // When instructions are counted, QEMU's triple timer waits for ever at its first wrap.
    options: "initcall_blacklist=ttc_timer_driver_init",
    control: 0x4000_0000,
    blocks: &[block(Part::L2c310, 0xf8f0_2000, &[2])],
    ..VEXPRESS_A9_STOCK
};

const CCI_BASE: u64 = 0x2c09_0000;
/// Devicetrees list the cycle counter first, and it is the last output.
const CCI400_SPIS: &[u32] = &[52, 53, 54, 55, 51];
const CCI5XX_SPIS: &[u32] = &[51, 52, 53, 54, 55, 56, 57, 58];

/// Versatile Express with a Cortex-A15 tile, and a CCI-400 r0 with one CPU on each ACE port.
pub const CCI400_R0: Board = Board {
    name: "cci400-r0",
    machine: "vexpress-a15",
    cpu: "cortex-a15",
    cpus: 2,
    dtb: Some("arm/vexpress-v2p-ca15-tc1"),
    overlays: &["lab/guest/overlays/cci400-r0.dtso"],
    gic: "a15mpcore_priv",
    control: 0x2ff0_0000,
    blocks: &[block(Part::Cci400R0, CCI_BASE, CCI400_SPIS)],
    ..REALVIEW_STOCK
};

/// The Exynos542x's CCI node on that board, with the overlay that users get. Its interrupts are
/// not wired: the GIC has too few.
pub const EXYNOS542X_CCI: Board = Board {
    name: "exynos542x-cci",
    overlays: &[
        "lab/guest/overlays/exynos542x.dtso",
        "dts/exynos542x-cci-pmu.dtso",
    ],
    blocks: &[block(Part::Cci400R0, 0x10d2_0000, &[])],
    ..CCI400_R0
};

pub const CCI400_R1: Board = Board {
    name: "cci400-r1",
    overlays: &["lab/guest/overlays/cci400-r1.dtso"],
    blocks: &[block(Part::Cci400R1, CCI_BASE, CCI400_SPIS)],
    ..CCI400_R0
};

pub const CCI500: Board = Board {
    name: "cci500",
    overlays: &["lab/guest/overlays/cci500.dtso"],
    blocks: &[block(Part::Cci500, CCI_BASE, CCI5XX_SPIS)],
    ..CCI400_R0
};

pub const CCI550: Board = Board {
    name: "cci550",
    overlays: &["lab/guest/overlays/cci550.dtso"],
    blocks: &[block(Part::Cci550, CCI_BASE, CCI5XX_SPIS)],
    ..CCI400_R0
};

/// For a kernel without SMP.
pub const REALVIEW_ONE_CPU: Board = Board {
    name: "realview-one-cpu",
    cpus: 1,
    overlays: &[
        "dts/realview-eb-11mp-scu-pmu.dtso",
        "lab/guest/overlays/one-cpu-of-four.dtso",
    ],
    ..REALVIEW
};

/// For a kernel without SMP.
pub const CCI400_ONE_CPU: Board = Board {
    name: "cci400-one-cpu",
    cpus: 1,
    overlays: &[
        "lab/guest/overlays/cci400-r0.dtso",
        "lab/guest/overlays/one-cpu-of-two.dtso",
    ],
    ..CCI400_R0
};

/// QEMU's generic arm64 board, with a CCI-400 r1.
pub const VIRT: Board = Board {
    name: "virt",
    arch: Arch::Arm64,
    machine: "virt,gic-version=2",
    cpu: "cortex-a53",
    cpus: 4,
    dtb: None,
    overlays: &["lab/guest/overlays/virt.dtso"],
    gic: "arm_gic",
    console: "ttyAMA0",
    serial: 0,
    options: "",
    control: 0x0b00_0000,
    blocks: &[block(
        Part::Cci400R1,
        0x0b10_0000,
        &[201, 202, 203, 204, 200],
    )],
};

/// A ZynqMP on a ZCU102, with the overlay that users get.
pub const ZYNQMP: Board = Board {
    name: "zynqmp",
    machine: "xlnx-zcu102",
    // The simulated caches would put a second CPU on port 4, and this SoC has all on port 3.
    cpus: 1,
    dtb: Some("xilinx/zynqmp-zcu102-rev1.0"),
    overlays: &["lab/guest/overlays/zynqmp.dtso", "dts/zynqmp-cci-pmu.dtso"],
    console: "ttyPS0",
    // A GIC for one CPU drops the IPIs of a kernel that expects more.
    options: "nr_cpus=1",
    control: 0xa000_0000,
    blocks: &[block(Part::Cci400R1, 0xfd6e_0000, &[123; 5])],
    ..VIRT
};

/// The RK3399's CCI on the generic board, from the overlay that users get.
pub const RK3399_CCI: Board = Board {
    name: "rk3399-cci",
    overlays: &["lab/guest/overlays/rk3399.dtso", "dts/rk3399-cci-pmu.dtso"],
    blocks: &[block(Part::Cci500, 0xffb0_0000, &[])],
    ..VIRT
};

/// A RealView EB whose devicetree calls it a PB11MPCore.
pub const EB_AS_PB11MP: Board = Board {
    name: "eb-as-pb11mp",
    overlays: &[
        "dts/realview-eb-11mp-scu-pmu.dtso",
        "lab/guest/overlays/eb-as-pb11mp.dtso",
    ],
    ..REALVIEW
};

/// A Cortex-A9 whose devicetree calls its SCU an ARM11 MPCore's.
///
/// The model lies at a spare address, where nothing but a misled driver would touch it.
pub const A9_AS_11MP: Board = Board {
    name: "a9-as-11mp",
    overlays: &["lab/guest/overlays/a9-as-11mp.dtso"],
    blocks: &[block(Part::Scu, 0x1fe0_0000, &[])],
    ..VEXPRESS_A9
};

/// Declares a CCI-400 r1 board whose overlay, named like the board, explains what is odd about it.
macro_rules! odd_cci {
    ($board:ident, $name:literal, $spis:expr) => {
        pub const $board: Board = Board {
            name: $name,
            overlays: &[concat!("lab/guest/overlays/", $name, ".dtso")],
            blocks: &[block(Part::Cci400R1, CCI_BASE, $spis)],
            ..CCI400_R0
        };
    };
}

odd_cci!(CCI_ONE_LINE, "cci-one-line", &[51; 5]);
odd_cci!(CCI_TWO_LINES, "cci-two-lines", CCI400_SPIS);
odd_cci!(CCI_NO_LINES, "cci-no-lines", CCI400_SPIS);
odd_cci!(CCI_OVERLAPPING, "cci-overlapping", CCI400_SPIS);
odd_cci!(CCI_SHORT, "cci-short", CCI400_SPIS);
odd_cci!(CCI_UNREACHABLE, "cci-unreachable", CCI400_SPIS);
odd_cci!(CCI_DISABLED, "cci-disabled", CCI400_SPIS);
odd_cci!(CCI_UNVERSIONED, "cci-unversioned", CCI400_SPIS);
odd_cci!(CCI_NO_PMU, "cci-no-pmu", CCI400_SPIS);

/// A CCI of which the devicetree says nothing.
pub const CCI_NO_NODE: Board = Board {
    name: "cci-no-node",
    overlays: &[],
    ..CCI400_R1
};
