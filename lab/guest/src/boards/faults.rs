// SPDX-License-Identifier: GPL-2.0

//! Boards with other numbers of CPUs, and boards whose devicetrees are at fault.

use super::{CCI400_R0, CCI550, REALVIEW, VEXPRESS_A9, VEXPRESS_A9_STOCK, VIRT};
use crate::plan::Board;

/// Declares a board that is `$base` with so many CPUs, and with further overlays after its one.
macro_rules! variant {
    ($board:ident, $name:literal, $base:ident, $cpus:literal $(, $overlay:literal)*) => {
        pub const $board: Board = Board {
            name: $name,
            cpus: $cpus,
            overlays: &[
                $base.overlays[0],
                $(concat!("lab/guest/overlays/", $overlay, ".dtso")),*
            ],
            ..$base
        };
    };
}

/// RealView without the L220, which would be a second driver to reload for each test.
const SCU_ALONE: Board = Board {
    blocks: REALVIEW.blocks.split_at(1).0,
    ..REALVIEW
};

// Under `-icount` a CPU that waits for another spins for long, above all as modules load.
variant!(
    REALVIEW_SOLO,
    "realview-solo",
    REALVIEW,
    1,
    "one-cpu-of-four"
);
variant!(SCU_SOLO, "scu-solo", SCU_ALONE, 1, "one-cpu-of-four");
variant!(L2C_SOLO, "l2c-solo", VEXPRESS_A9, 1, "one-cpu-of-four");
variant!(CCI400_SOLO, "cci400-solo", CCI400_R0, 1, "one-cpu-of-two");
variant!(CCI550_SOLO, "cci550-solo", CCI550, 1, "one-cpu-of-two");

variant!(SCU_QUAD, "scu-quad", SCU_ALONE, 4);
variant!(L2C_QUAD, "l2c-quad", VEXPRESS_A9, 4);
variant!(CCI_QUAD, "cci-quad", CCI400_R0, 4, "two-more-cpus");

/// Each block, and each architecture, with four CPUs.
pub const FOUR_CPUS: &[&Board] = &[&SCU_QUAD, &L2C_QUAD, &CCI_QUAD, &VIRT];

variant!(
    REALVIEW_BAD_LINES,
    "realview-bad-lines",
    REALVIEW,
    1,
    "one-cpu-of-four",
    "realview-bad-lines"
);
variant!(
    L2C_BAD_LINE,
    "l2c-bad-line",
    VEXPRESS_A9,
    1,
    "one-cpu-of-four",
    "l2c-bad-line"
);
variant!(
    CCI_BAD_LINES,
    "cci-bad-lines",
    CCI550,
    1,
    "one-cpu-of-two",
    "cci-bad-lines"
);

/// Its probe does not wait for an interrupt controller that only a test registers.
const UNLINKED_A9: Board = Board {
    options: "fw_devlink=off",
    ..VEXPRESS_A9
};

variant!(
    L2C_NO_GIC,
    "l2c-no-gic",
    UNLINKED_A9,
    1,
    "one-cpu-of-four",
    "l2c-no-gic"
);

/// Boards that list interrupts which cannot or must not be used.
pub const BAD_LINES: &[&Board] = &[
    &REALVIEW_BAD_LINES,
    &L2C_BAD_LINE,
    &VEXPRESS_A9_STOCK,
    &CCI_BAD_LINES,
];

variant!(
    REALVIEW_BAD_NODES,
    "realview-bad-nodes",
    REALVIEW,
    1,
    "one-cpu-of-four",
    "realview-bad-nodes"
);
variant!(
    CCI_BAD_NODES,
    "cci-bad-nodes",
    CCI400_R0,
    2,
    "cci-bad-nodes"
);
variant!(VIRT_BAD_NODES, "virt-bad-nodes", VIRT, 1, "virt-bad-nodes");

/// Boards with malformed and repeated nodes beside each block's own.
pub const BAD_NODES: &[&Board] = &[&REALVIEW_BAD_NODES, &CCI_BAD_NODES, &VIRT_BAD_NODES];
