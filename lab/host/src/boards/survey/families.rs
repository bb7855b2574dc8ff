// SPDX-License-Identifier: GPL-2.0

//! What a devicetree cannot tell: the name under which a SoC is sold, and where to read on.

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Family<'a> {
    pub(super) name: &'a str,
    /// What to add where its block works.
    pub(super) remark: &'a str,
}

impl<'a> Family<'a> {
    /// The family whose blocks are in the devicetree `file`. A new one goes by that name.
    pub(super) fn of(file: &'a str) -> Self {
        let mut rows = FAMILIES.iter();
        let row = rows.find(|(files, ..)| files.split(' ').any(|known| known == file));
        let (name, remark) = row.map_or((file, ""), |&(_, name, remark)| (name, remark));
        Self { name, remark }
    }
}

const IMX6: &str = "See :doc:`arm-uncore-imx6-zynq`.";
const REALVIEW: &str = "See :doc:`arm-uncore-realview`.";
/// Their machine descriptors give no `l2c_aux_mask`, so `init_IRQ()` skips the L2.
const LEFT_OFF: &str = "But Linux never turns this cache on, so the boot loader must.";
const TAUROS3: &str = "Unconfirmed: a Marvell Tauros3 only claims to be an L2C-310.";

#[rustfmt::skip]
const FAMILIES: &[(&str, &str, &str)] = &[
    ("owl-s500", "Actions S500", ""),
    ("sun9i-a80", "Allwinner A80", ""),
    ("sun8i-a83t", "Allwinner A83T", ""),
    ("socfpga_arria10", "Altera Arria 10", ""),
    ("socfpga", "Altera Cyclone V, Arria V", ""),
    ("meson", "Amlogic Meson8, Meson8b, Meson8m2 (S802, S805, S812)", ""),
    ("arm-realview-eb-mp", "Arm RealView EB, with an MPCore tile", REALVIEW),
    ("arm-realview-pb1176", "Arm RealView PB1176", "The kernel must be built for ARMv7 too."),
    ("arm-realview-pb11mp", "Arm RealView PB11MPCore", REALVIEW),
    ("arm-realview-pbx-a9", "Arm RealView PBX-A9", ""),
    ("vexpress-v2p-ca5s", "Arm Versatile Express A5", ""),
    ("vexpress-v2p-ca9", "Arm Versatile Express A9", ""),
    ("vexpress-v2p-ca15_a7", "Arm Versatile Express TC2", ""),
    ("artpec6", "Axis ARTPEC-6", ""),
    ("bcm11351", "Broadcom BCM11351 (BCM281xx)", ""),
    ("bcm21664", "Broadcom BCM21664", ""),
    ("bcm63138", "Broadcom BCM63138", LEFT_OFF),
    ("bcm-cygnus", "Broadcom Cygnus", ""),
    ("bcm-hr2", "Broadcom Hurricane 2", ""),
    ("bcm-ns", "Broadcom Northstar (BCM4708, BCM4709, BCM5301x)", ""),
    ("ns2", "Broadcom Northstar 2", ""),
    ("bcm-nsp", "Broadcom Northstar Plus", ""),
    ("highbank", "Calxeda Highbank", ""),
    ("hpe-gxp", "HPE GXP", ""),
    ("hi3620", "HiSilicon Hi3620", LEFT_OFF),
    ("hisi-x5hd2", "HiSilicon HiX5HD2", ""),
    ("armada-375", "Marvell Armada 375", ""),
    ("armada-38x", "Marvell Armada 380, 385, 388", ""),
    ("armada-39x", "Marvell Armada 390, 395, 398", ""),
    ("berlin2", "Marvell Berlin BG2", TAUROS3),
    ("berlin2cd berlin2q", "Marvell Berlin BG2CD, BG2Q", ""),
    ("mmp3", "Marvell MMP3", TAUROS3),
    ("mt6795", "MediaTek MT6795 (Helio X10)", ""),
    ("mt7622", "MediaTek MT7622", ""),
    ("mt7629", "MediaTek MT7629", ""),
    ("sama5d2", "Microchip SAMA5D2", ""),
    ("sama5d4", "Microchip SAMA5D4", ""),
    ("tegra20", "NVIDIA Tegra 2", ""),
    ("tegra30", "NVIDIA Tegra 3", ""),
    ("vf610", "NXP Vybrid VF610", ""),
    ("imx6qdl", "NXP i.MX6 Solo, DualLite, Dual, Quad, QuadPlus", IMX6),
    ("imx6sl imx6sll imx6sx", "NXP i.MX6 SoloLite, SLL, SoloX", IMX6),
    ("nuvoton-common-npcm7xx", "Nuvoton NPCM730, NPCM750", ""),
    ("qcom-mdm9615", "Qualcomm MDM9615", ""),
    ("rda8810pl", "RDA8810PL", ""),
    ("r8a7740", "Renesas R-Mobile A1", ""),
    ("r7s72100", "Renesas RZ/A1H", ""),
    ("r7s9210", "Renesas RZ/A2M", ""),
    ("sh73a0", "Renesas SH-Mobile AG5", ""),
    ("rk3xxx", "Rockchip RK3066, RK3188", ""),
    ("rk3399 rk3399pro", "Rockchip RK3399, RK3399Pro",
     "Unconfirmed: read :doc:`arm-uncore-rk3399` first."),
    ("spear13xx", "ST SPEAr1310, SPEAr1340", ""),
    ("stih407-family", "ST STiH407, STiH410, STiH418", ""),
    ("ste-dbx5x0", "ST-Ericsson U8500 (Ux500)", ""),
    ("exynos4210 exynos4x12", "Samsung Exynos4210, Exynos4212, Exynos4412",
     "See :doc:`arm-uncore-exynos4`."),
    ("exynos5260", "Samsung Exynos5260", ""),
    ("exynos5420", "Samsung Exynos5420, Exynos5422, Exynos5800",
     "See :doc:`arm-uncore-exynos542x`."),
    ("am4372", "TI AM437x", ""),
    ("omap4", "TI OMAP4430, OMAP4460", ""),
    ("wm8850", "WonderMedia WM8850", LEFT_OFF),
    ("zynqmp", "Xilinx Zynq UltraScale+ MPSoC (ZynqMP), Kria",
     "The firmware must help: see :doc:`arm-uncore-zynqmp`."),
    ("zynq-7000", "Xilinx Zynq-7000", IMX6),
];
