.. SPDX-License-Identifier: GPL-2.0
.. Written by "make survey" from the kernel's devicetrees. Do not edit.

.. list-table::
   :header-rows: 1

   * - Family
     - Block
     - Boards
     - Does it work?
   * - Actions S500
     - L2C-310
     - 5
     - As it is.
   * - Allwinner A80
     - CCI-400
     - 2
     - As it is.
   * - Allwinner A83T
     - CCI-400
     - 4
     - As it is.
   * - Altera Arria 10
     - L2C-310
     - 13
     - As it is.
   * - Altera Cyclone V, Arria V
     - L2C-310
     - 26
     - As it is.
   * - Amlogic Meson8, Meson8b, Meson8m2 (S802, S805, S812)
     - L2C-310
     - 6
     - As it is.
   * - Arm RealView EB, with an MPCore tile
     - L220
     - 6
     - As it is. See :doc:`arm-uncore-realview`.
   * - Arm RealView EB, with an MPCore tile
     - SCU
     - 4
     - As it is. See :doc:`arm-uncore-realview`.
   * - Arm RealView EB, with an MPCore tile
     - SCU
     - 2
     - Cannot work: the CPU is no ARM11 MPCore. This is so on arm-realview-eb-a9mp,
       arm-realview-eb-a9mp-bbrevd.
   * - Arm RealView PB1176
     - L220
     - 1
     - As it is. The kernel must be built for ARMv7 too.
   * - Arm RealView PB11MPCore
     - L220
     - 1
     - As it is. See :doc:`arm-uncore-realview`.
   * - Arm RealView PB11MPCore
     - SCU
     - 1
     - As it is. See :doc:`arm-uncore-realview`.
   * - Arm RealView PBX-A9
     - L2C-310
     - 1
     - As it is.
   * - Arm Versatile Express A5
     - L2C-310
     - 1
     - As it is.
   * - Arm Versatile Express A9
     - L2C-310
     - 1
     - As it is.
   * - Arm Versatile Express TC2
     - CCI-400
     - 1
     - As it is.
   * - Axis ARTPEC-6
     - L2C-310
     - 1
     - As it is.
   * - Broadcom BCM11351 (BCM281xx)
     - L2C-310
     - 1
     - As it is.
   * - Broadcom BCM21664
     - L2C-310
     - 1
     - Cannot work: the devicetree puts its address outside its bus.
   * - Broadcom BCM63138
     - L2C-310
     - 2
     - As it is. But Linux never turns this cache on, so the boot loader must.
   * - Broadcom Cygnus
     - L2C-310
     - 4
     - As it is.
   * - Broadcom Hurricane 2
     - L2C-310
     - 1
     - As it is.
   * - Broadcom Northstar (BCM4708, BCM4709, BCM5301x)
     - L2C-310
     - 48
     - As it is.
   * - Broadcom Northstar 2
     - CCI-400
     - 2
     - As it is.
   * - Broadcom Northstar Plus
     - L2C-310
     - 14
     - As it is.
   * - Calxeda Highbank
     - L2C-310
     - 1
     - As it is.
   * - HPE GXP
     - L2C-310
     - 1
     - As it is.
   * - HiSilicon Hi3620
     - L2C-310
     - 1
     - As it is. But Linux never turns this cache on, so the boot loader must.
   * - HiSilicon HiX5HD2
     - L2C-310
     - 1
     - As it is.
   * - Marvell Armada 375
     - L2C-310
     - 1
     - As it is.
   * - Marvell Armada 380, 385, 388
     - L2C-310
     - 20
     - As it is.
   * - Marvell Armada 390, 395, 398
     - L2C-310
     - 3
     - As it is.
   * - Marvell Berlin BG2
     - L2C-310
     - 1
     - As it is. Unconfirmed: a Marvell Tauros3 only claims to be an L2C-310.
   * - Marvell Berlin BG2CD, BG2Q
     - L2C-310
     - 3
     - As it is.
   * - Marvell MMP3
     - L2C-310
     - 1
     - As it is. Unconfirmed: a Marvell Tauros3 only claims to be an L2C-310.
   * - Marvell MMP3
     - SCU
     - 1
     - Cannot work: the CPU is no ARM11 MPCore.
   * - MediaTek MT6795 (Helio X10)
     - CCI-400
     - 2
     - As it is.
   * - MediaTek MT7622
     - CCI-400
     - 2
     - As it is.
   * - MediaTek MT7629
     - CCI-400
     - 1
     - As it is.
   * - Microchip SAMA5D2
     - L2C-310
     - 7
     - As it is.
   * - Microchip SAMA5D4
     - L2C-310
     - 4
     - As it is.
   * - NVIDIA Tegra 2
     - L2C-310
     - 13
     - As it is.
   * - NVIDIA Tegra 3
     - L2C-310
     - 20
     - As it is.
   * - NXP Vybrid VF610
     - L2C-310
     - 11
     - As it is.
   * - NXP i.MX6 Solo, DualLite, Dual, Quad, QuadPlus
     - L2C-310
     - 231
     - As it is. See :doc:`arm-uncore-imx6-zynq`.
   * - NXP i.MX6 SoloLite, SLL, SoloX
     - L2C-310
     - 22
     - As it is. See :doc:`arm-uncore-imx6-zynq`.
   * - Nuvoton NPCM730, NPCM750
     - L2C-310
     - 5
     - As it is.
   * - Qualcomm MDM9615
     - L2C-310
     - 1
     - As it is.
   * - RDA8810PL
     - L2C-310
     - 2
     - As it is.
   * - Renesas R-Mobile A1
     - L2C-310
     - 1
     - As it is.
   * - Renesas RZ/A1H
     - L2C-310
     - 3
     - As it is.
   * - Renesas RZ/A2M
     - L2C-310
     - 1
     - As it is.
   * - Renesas SH-Mobile AG5
     - L2C-310
     - 1
     - As it is.
   * - Rockchip RK3066, RK3188
     - L2C-310
     - 7
     - As it is.
   * - Rockchip RK3399, RK3399Pro
     - CCI-500
     - 43
     - Needs an overlay, which the project has. Unconfirmed: read :doc:`arm-uncore-rk3399` first.
   * - ST SPEAr1310, SPEAr1340
     - L2C-310
     - 2
     - As it is.
   * - ST STiH407, STiH410, STiH418
     - L2C-310
     - 3
     - As it is.
   * - ST-Ericsson U8500 (Ux500)
     - L2C-310
     - 13
     - As it is.
   * - Samsung Exynos4210, Exynos4212, Exynos4412
     - L2C-310
     - 20
     - As it is. See :doc:`arm-uncore-exynos4`.
   * - Samsung Exynos5260
     - CCI-400
     - 1
     - Needs an overlay with a PMU node, which nobody has written.
   * - Samsung Exynos5420, Exynos5422, Exynos5800
     - CCI-400
     - 8
     - Needs an overlay, which the project has. See :doc:`arm-uncore-exynos542x`.
   * - Samsung Exynos5420, Exynos5422, Exynos5800
     - CCI-400
     - 3
     - Cannot work: the devicetree disables it. This is so on exynos5420-arndale-octa,
       exynos5420-chagall-wifi, exynos5420-klimt-wifi.
   * - TI AM437x
     - L2C-310
     - 6
     - As it is.
   * - TI OMAP4430, OMAP4460
     - L2C-310
     - 16
     - As it is.
   * - WonderMedia WM8850
     - L2C-310
     - 2
     - As it is. But Linux never turns this cache on, so the boot loader must.
   * - Xilinx Zynq UltraScale+ MPSoC (ZynqMP), Kria
     - CCI-400
     - 22
     - Needs an overlay, which the project has. The firmware must help: see
       :doc:`arm-uncore-zynqmp`.
   * - Xilinx Zynq-7000
     - L2C-310
     - 15
     - As it is. See :doc:`arm-uncore-imx6-zynq`.

The boards of each family
=========================

Actions S500
  owl-s500-cubieboard6, owl-s500-guitar-bb-rev-b, owl-s500-labrador-base-m, owl-s500-roseapplepi,
  owl-s500-sparky
Allwinner A80
  sun9i-a80-cubieboard4, sun9i-a80-optimus
Allwinner A83T
  sun8i-a83t-allwinner-h8homlet-v2, sun8i-a83t-bananapi-m3, sun8i-a83t-cubietruck-plus,
  sun8i-a83t-tbs-a711
Altera Arria 10
  socfpga_arria10_chameleonv3, socfpga_arria10_mercury_aa1_pe1_emmc,
  socfpga_arria10_mercury_aa1_pe1_qspi, socfpga_arria10_mercury_aa1_pe1_sdmmc,
  socfpga_arria10_mercury_aa1_pe3_emmc, socfpga_arria10_mercury_aa1_pe3_qspi,
  socfpga_arria10_mercury_aa1_pe3_sdmmc, socfpga_arria10_mercury_aa1_st1_emmc,
  socfpga_arria10_mercury_aa1_st1_qspi, socfpga_arria10_mercury_aa1_st1_sdmmc,
  socfpga_arria10_socdk_nand, socfpga_arria10_socdk_qspi, socfpga_arria10_socdk_sdmmc
Altera Cyclone V, Arria V
  socfpga_arria5_socdk, socfpga_cyclone5_chameleon96, socfpga_cyclone5_de0_nano_soc,
  socfpga_cyclone5_de10nano, socfpga_cyclone5_mcvevk, socfpga_cyclone5_mercury_sa1_pe1_emmc,
  socfpga_cyclone5_mercury_sa1_pe1_qspi, socfpga_cyclone5_mercury_sa1_pe1_sdmmc,
  socfpga_cyclone5_mercury_sa1_pe3_emmc, socfpga_cyclone5_mercury_sa1_pe3_qspi,
  socfpga_cyclone5_mercury_sa1_pe3_sdmmc, socfpga_cyclone5_mercury_sa1_st1_emmc,
  socfpga_cyclone5_mercury_sa1_st1_qspi, socfpga_cyclone5_mercury_sa1_st1_sdmmc,
  socfpga_cyclone5_mercury_sa2_pe1_qspi, socfpga_cyclone5_mercury_sa2_pe1_sdmmc,
  socfpga_cyclone5_mercury_sa2_pe3_qspi, socfpga_cyclone5_mercury_sa2_pe3_sdmmc,
  socfpga_cyclone5_mercury_sa2_st1_qspi, socfpga_cyclone5_mercury_sa2_st1_sdmmc,
  socfpga_cyclone5_socdk, socfpga_cyclone5_sockit, socfpga_cyclone5_socrates,
  socfpga_cyclone5_sodia, socfpga_cyclone5_vining_fpga, socfpga_vt
Amlogic Meson8, Meson8b, Meson8m2 (S802, S805, S812)
  meson8-fernsehfee3, meson8-minix-neo-x8, meson8b-ec100, meson8b-mxq, meson8b-odroidc1,
  meson8m2-mxiii-plus
Arm RealView EB, with an MPCore tile
  arm-realview-eb-11mp, arm-realview-eb-11mp-bbrevd, arm-realview-eb-11mp-bbrevd-ctrevb,
  arm-realview-eb-11mp-ctrevb, arm-realview-eb-a9mp, arm-realview-eb-a9mp-bbrevd
Arm RealView PB1176
  arm-realview-pb1176
Arm RealView PB11MPCore
  arm-realview-pb11mp
Arm RealView PBX-A9
  arm-realview-pbx-a9
Arm Versatile Express A5
  vexpress-v2p-ca5s
Arm Versatile Express A9
  vexpress-v2p-ca9
Arm Versatile Express TC2
  vexpress-v2p-ca15_a7
Axis ARTPEC-6
  artpec6-devboard
Broadcom BCM11351 (BCM281xx)
  bcm28155-ap
Broadcom BCM21664
  bcm21664-garnet
Broadcom BCM63138
  bcm963138, bcm963138dvt
Broadcom Cygnus
  bcm911360_entphn, bcm911360k, bcm958300k, bcm958305k
Broadcom Hurricane 2
  bcm53340-ubnt-unifi-switch8
Broadcom Northstar (BCM4708, BCM4709, BCM5301x)
  bcm4708-asus-rt-ac56u, bcm4708-asus-rt-ac68u, bcm4708-buffalo-wxr-1750dhp,
  bcm4708-buffalo-wzr-1166dhp, bcm4708-buffalo-wzr-1166dhp2, bcm4708-buffalo-wzr-1750dhp,
  bcm4708-linksys-ea6300-v1, bcm4708-linksys-ea6500-v2, bcm4708-luxul-xap-1510,
  bcm4708-luxul-xwc-1000, bcm4708-netgear-r6250, bcm4708-netgear-r6300-v2, bcm4708-smartrg-sr400ac,
  bcm47081-asus-rt-n18u, bcm47081-buffalo-wzr-600dhp2, bcm47081-buffalo-wzr-900dhp,
  bcm47081-luxul-xap-1410, bcm47081-luxul-xwr-1200, bcm47081-tplink-archer-c5-v2,
  bcm4709-asus-rt-ac3200, bcm4709-asus-rt-ac87u, bcm4709-buffalo-wxr-1900dhp,
  bcm4709-linksys-ea9200, bcm4709-netgear-r7000, bcm4709-netgear-r8000, bcm4709-tplink-archer-c9-v1,
  bcm47094-asus-rt-ac3100, bcm47094-asus-rt-ac5300, bcm47094-asus-rt-ac88u, bcm47094-dlink-dir-885l,
  bcm47094-dlink-dir-890l, bcm47094-linksys-panamera, bcm47094-luxul-abr-4500,
  bcm47094-luxul-xap-1610, bcm47094-luxul-xbr-4500, bcm47094-luxul-xwc-2000,
  bcm47094-luxul-xwr-3100, bcm47094-luxul-xwr-3150-v1, bcm47094-netgear-r8500, bcm47094-phicomm-k3,
  bcm53015-meraki-mr26, bcm53016-dlink-dwl-8610ap, bcm53016-meraki-mr32, bcm94708, bcm94709,
  bcm953012er, bcm953012hr, bcm953012k
Broadcom Northstar 2
  ns2-svk, ns2-xmc
Broadcom Northstar Plus
  bcm958522er, bcm958525er, bcm958525xmc, bcm958622hr, bcm958623hr, bcm958625-meraki-mx64,
  bcm958625-meraki-mx64-a0, bcm958625-meraki-mx64w, bcm958625-meraki-mx64w-a0,
  bcm958625-meraki-mx65, bcm958625-meraki-mx65w, bcm958625hr, bcm958625k, bcm988312hr
Calxeda Highbank
  highbank
HPE GXP
  hpe-bmc-dl360gen10
HiSilicon Hi3620
  hi3620-hi4511
HiSilicon HiX5HD2
  hisi-x5hd2-dkb
Marvell Armada 375
  armada-375-db
Marvell Armada 380, 385, 388
  armada-381-netgear-gs110emx, armada-382-rd-ac3x-48g4x2xl, armada-385-atl-x530,
  armada-385-clearfog-gtr-l8, armada-385-clearfog-gtr-s4, armada-385-db-88f6820-amc,
  armada-385-db-ap, armada-385-linksys-caiman, armada-385-linksys-cobra, armada-385-linksys-rango,
  armada-385-linksys-shelby, armada-385-synology-ds116, armada-385-turris-omnia,
  armada-388-clearfog, armada-388-clearfog-base, armada-388-clearfog-pro, armada-388-db,
  armada-388-gp, armada-388-helios4, armada-388-rd
Marvell Armada 390, 395, 398
  armada-390-db, armada-395-gp, armada-398-db
Marvell Berlin BG2
  berlin2-sony-nsz-gs7
Marvell Berlin BG2CD, BG2Q
  berlin2cd-google-chromecast, berlin2cd-valve-steamlink, berlin2q-marvell-dmp
Marvell MMP3
  mmp3-dell-ariel
MediaTek MT6795 (Helio X10)
  mt6795-evb, mt6795-sony-xperia-m5
MediaTek MT7622
  mt7622-bananapi-bpi-r64, mt7622-rfb1
MediaTek MT7629
  mt7629-rfb
Microchip SAMA5D2
  at91-kizbox3-hs, at91-sama5d27_som1_ek, at91-sama5d27_wlsom1_ek, at91-sama5d29_curiosity,
  at91-sama5d2_icp, at91-sama5d2_ptc_ek, at91-sama5d2_xplained
Microchip SAMA5D4
  at91-sama5d4_ma5d4evk, at91-sama5d4_xplained, at91-sama5d4ek, at91-vinco
NVIDIA Tegra 2
  tegra20-acer-a500-picasso, tegra20-asus-sl101, tegra20-asus-tf101, tegra20-colibri-eval-v3,
  tegra20-colibri-iris, tegra20-harmony, tegra20-medcom-wide, tegra20-paz00, tegra20-plutux,
  tegra20-seaboard, tegra20-tec, tegra20-trimslice, tegra20-ventana
NVIDIA Tegra 3
  tegra30-apalis-eval, tegra30-apalis-v1.1-eval, tegra30-asus-nexus7-grouper-E1565,
  tegra30-asus-nexus7-grouper-PM269, tegra30-asus-nexus7-tilapia-E1565, tegra30-asus-p1801-t,
  tegra30-asus-tf201, tegra30-asus-tf300t, tegra30-asus-tf300tg, tegra30-asus-tf300tl,
  tegra30-asus-tf600t, tegra30-asus-tf700t, tegra30-beaver, tegra30-cardhu-a02, tegra30-cardhu-a04,
  tegra30-colibri-eval-v3, tegra30-lg-p880, tegra30-lg-p895, tegra30-ouya, tegra30-pegatron-chagall
NXP Vybrid VF610
  vf610-bk4, vf610-colibri-eval-v3, vf610-cosmic, vf610-twr, vf610-zii-cfu1, vf610-zii-dev-rev-b,
  vf610-zii-dev-rev-c, vf610-zii-scu4-aib, vf610-zii-spb4, vf610-zii-ssmb-dtu, vf610-zii-ssmb-spu3
NXP i.MX6 Solo, DualLite, Dual, Quad, QuadPlus
  imx6dl-alti6p, imx6dl-apf6dev, imx6dl-aristainetos2_4, imx6dl-aristainetos2_7,
  imx6dl-aristainetos_4, imx6dl-aristainetos_7, imx6dl-b105pv2, imx6dl-b105v2, imx6dl-b125pv2,
  imx6dl-b125v2, imx6dl-b155v2, imx6dl-colibri-aster, imx6dl-colibri-eval-v3, imx6dl-colibri-iris,
  imx6dl-colibri-iris-v2, imx6dl-colibri-v1.2-aster, imx6dl-colibri-v1.2-eval-v3,
  imx6dl-colibri-v1.2-iris, imx6dl-colibri-v1.2-iris-v2, imx6dl-cubox-i,
  imx6dl-cubox-i-emmc-som-v15, imx6dl-cubox-i-som-v15, imx6dl-dfi-fs700-m60, imx6dl-dhcom-pdk2,
  imx6dl-dhcom-picoitx, imx6dl-eckelmann-ci4x10, imx6dl-emcon-avari, imx6dl-gw51xx, imx6dl-gw52xx,
  imx6dl-gw53xx, imx6dl-gw54xx, imx6dl-gw551x, imx6dl-gw552x, imx6dl-gw553x, imx6dl-gw560x,
  imx6dl-gw5903, imx6dl-gw5904, imx6dl-gw5907, imx6dl-gw5910, imx6dl-gw5912, imx6dl-gw5913,
  imx6dl-hummingboard, imx6dl-hummingboard-emmc-som-v15, imx6dl-hummingboard-som-v15,
  imx6dl-hummingboard2, imx6dl-hummingboard2-emmc-som-v15, imx6dl-hummingboard2-som-v15,
  imx6dl-icore, imx6dl-icore-mipi, imx6dl-icore-rqs, imx6dl-kontron-samx6i-ads2, imx6dl-lanmcu,
  imx6dl-mamoj, imx6dl-mba6a, imx6dl-mba6b, imx6dl-nit6xlite, imx6dl-nitrogen6x,
  imx6dl-phytec-mira-rdk-nand, imx6dl-phytec-pbab01, imx6dl-pico-dwarf, imx6dl-pico-hobbit,
  imx6dl-pico-nymph, imx6dl-pico-pi, imx6dl-plybas, imx6dl-plym2m, imx6dl-prtmvt, imx6dl-prtrvt,
  imx6dl-prtvt7, imx6dl-rex-basic, imx6dl-riotboard, imx6dl-sabreauto, imx6dl-sabrelite,
  imx6dl-sabresd, imx6dl-savageboard, imx6dl-sielaff, imx6dl-skov-revc-lt2, imx6dl-skov-revc-lt6,
  imx6dl-solidsense, imx6dl-ts4900, imx6dl-ts7970, imx6dl-tx6dl-comtft, imx6dl-tx6s-8034,
  imx6dl-tx6s-8034-mb7, imx6dl-tx6s-8035, imx6dl-tx6s-8035-mb7, imx6dl-tx6u-801x, imx6dl-tx6u-8033,
  imx6dl-tx6u-8033-mb7, imx6dl-tx6u-80xx-mb7, imx6dl-tx6u-811x, imx6dl-tx6u-81xx-mb7, imx6dl-udoo,
  imx6dl-victgo, imx6dl-vicut1, imx6dl-wandboard, imx6dl-wandboard-revb1, imx6dl-wandboard-revd1,
  imx6dl-yapp4-draco, imx6dl-yapp4-hydra, imx6dl-yapp4-lynx, imx6dl-yapp4-orion,
  imx6dl-yapp4-phoenix, imx6dl-yapp4-ursa, imx6q-apalis-eval, imx6q-apalis-eval-v1.2,
  imx6q-apalis-ixora, imx6q-apalis-ixora-v1.1, imx6q-apalis-ixora-v1.2, imx6q-apalis-v1.2-eval,
  imx6q-apalis-v1.2-eval-v1.2, imx6q-apalis-v1.2-ixora, imx6q-apalis-v1.2-ixora-v1.1,
  imx6q-apalis-v1.2-ixora-v1.2, imx6q-apf6dev, imx6q-arm2, imx6q-b450v3, imx6q-b650v3, imx6q-b850v3,
  imx6q-bosch-acc, imx6q-cm-fx6, imx6q-cubox-i, imx6q-cubox-i-emmc-som-v15, imx6q-cubox-i-som-v15,
  imx6q-dfi-fs700-m60, imx6q-dhcom-pdk2, imx6q-display5-tianma-tm070-1280x768, imx6q-dmo-edmqmx6,
  imx6q-dms-ba16, imx6q-ds, imx6q-emcon-avari, imx6q-evi, imx6q-gk802, imx6q-gw51xx, imx6q-gw52xx,
  imx6q-gw53xx, imx6q-gw5400-a, imx6q-gw54xx, imx6q-gw551x, imx6q-gw552x, imx6q-gw553x,
  imx6q-gw560x, imx6q-gw5903, imx6q-gw5904, imx6q-gw5907, imx6q-gw5910, imx6q-gw5912, imx6q-gw5913,
  imx6q-h100, imx6q-hummingboard, imx6q-hummingboard-emmc-som-v15, imx6q-hummingboard-som-v15,
  imx6q-hummingboard2, imx6q-hummingboard2-emmc-som-v15, imx6q-hummingboard2-som-v15, imx6q-icore,
  imx6q-icore-mipi, imx6q-icore-ofcap10, imx6q-icore-ofcap12, imx6q-icore-rqs,
  imx6q-kontron-samx6i-ads2, imx6q-kp-tpc, imx6q-logicpd, imx6q-lxr, imx6q-marsboard, imx6q-mba6a,
  imx6q-mba6b, imx6q-mccmon6, imx6q-nitrogen6_max, imx6q-nitrogen6_som2, imx6q-nitrogen6x,
  imx6q-novena, imx6q-phytec-mira-rdk-emmc, imx6q-phytec-mira-rdk-nand, imx6q-phytec-pbab01,
  imx6q-pico-dwarf, imx6q-pico-hobbit, imx6q-pico-nymph, imx6q-pico-pi, imx6q-pistachio,
  imx6q-prti6q, imx6q-prtwd2, imx6q-rex-pro, imx6q-sabreauto, imx6q-sabrelite, imx6q-sabresd,
  imx6q-savageboard, imx6q-sbc6x, imx6q-skov-revc-lt2, imx6q-skov-revc-lt6,
  imx6q-skov-reve-mi1010ait-1cp1, imx6q-solidsense, imx6q-tbs2910, imx6q-ts4900, imx6q-ts7970,
  imx6q-tx6q-1010, imx6q-tx6q-1010-comtft, imx6q-tx6q-1020, imx6q-tx6q-1020-comtft, imx6q-tx6q-1036,
  imx6q-tx6q-1036-mb7, imx6q-tx6q-10x0-mb7, imx6q-tx6q-1110, imx6q-tx6q-11x0-mb7, imx6q-udoo,
  imx6q-utilite-pro, imx6q-var-dt6customboard, imx6q-var-mx6customboard, imx6q-vicut1,
  imx6q-wandboard, imx6q-wandboard-revb1, imx6q-wandboard-revd1, imx6q-yapp4-crux,
  imx6q-yapp4-pegasus, imx6q-zii-rdu2, imx6qp-mba6b, imx6qp-nitrogen6_max, imx6qp-nitrogen6_som2,
  imx6qp-phytec-mira-rdk-nand, imx6qp-prtwd3, imx6qp-sabreauto, imx6qp-sabresd, imx6qp-tx6qp-8037,
  imx6qp-tx6qp-8037-mb7, imx6qp-tx6qp-8137, imx6qp-tx6qp-8137-mb7, imx6qp-vicutp,
  imx6qp-wandboard-revd1, imx6qp-yapp4-crux-plus, imx6qp-yapp4-pegasus-plus, imx6qp-zii-rdu2,
  imx6s-dhcom-drc02
NXP i.MX6 SoloLite, SLL, SoloX
  imx6sl-evk, imx6sl-kobo-aura2, imx6sl-tolino-shine2hd, imx6sl-tolino-shine3, imx6sl-tolino-vision,
  imx6sl-tolino-vision5, imx6sl-warp, imx6sll-evk, imx6sll-kobo-clara2e-a, imx6sll-kobo-clara2e-b,
  imx6sll-kobo-clarahd, imx6sll-kobo-librah2o, imx6sx-nitrogen6sx, imx6sx-sabreauto, imx6sx-sdb,
  imx6sx-sdb-mqs, imx6sx-sdb-reva, imx6sx-sdb-sai, imx6sx-softing-vining-2000,
  imx6sx-udoo-neo-basic, imx6sx-udoo-neo-extended, imx6sx-udoo-neo-full
Nuvoton NPCM730, NPCM750
  nuvoton-npcm730-gbs, nuvoton-npcm730-gsj, nuvoton-npcm730-kudo, nuvoton-npcm750-evb,
  nuvoton-npcm750-runbmc-olympus
Qualcomm MDM9615
  qcom-mdm9615-wp8548-mangoh-green
RDA8810PL
  rda8810pl-orangepi-2g-iot, rda8810pl-orangepi-i96
Renesas R-Mobile A1
  r8a7740-armadillo800eva
Renesas RZ/A1H
  r7s72100-genmai, r7s72100-gr-peach, r7s72100-rskrza1
Renesas RZ/A2M
  r7s9210-rza2mevb
Renesas SH-Mobile AG5
  sh73a0-kzm9g
Rockchip RK3066, RK3188
  rk3066a-bqcurie2, rk3066a-marsboard, rk3066a-mk808, rk3066a-rayeager, rk3188-bqedison2qc,
  rk3188-px3-evb, rk3188-radxarock
Rockchip RK3399, RK3399Pro
  rk3399-eaidk-610, rk3399-evb, rk3399-evb-ind, rk3399-ficus, rk3399-firefly, rk3399-gru-bob,
  rk3399-gru-kevin, rk3399-gru-scarlet-dumo, rk3399-gru-scarlet-inx, rk3399-gru-scarlet-kd,
  rk3399-hugsun-x99, rk3399-khadas-edge, rk3399-khadas-edge-captain, rk3399-khadas-edge-v,
  rk3399-kobol-helios64, rk3399-leez-p710, rk3399-nanopc-t4, rk3399-nanopi-m4, rk3399-nanopi-m4b,
  rk3399-nanopi-neo4, rk3399-nanopi-r4s, rk3399-nanopi-r4s-enterprise, rk3399-orangepi,
  rk3399-pinebook-pro, rk3399-pinephone-pro, rk3399-puma-haikou, rk3399-roc-pc,
  rk3399-roc-pc-mezzanine, rk3399-roc-pc-plus, rk3399-rock-4c-plus, rk3399-rock-4se,
  rk3399-rock-pi-4a, rk3399-rock-pi-4a-plus, rk3399-rock-pi-4b, rk3399-rock-pi-4b-plus,
  rk3399-rock-pi-4c, rk3399-rock960, rk3399-rockpro64, rk3399-rockpro64-v2, rk3399-sapphire,
  rk3399-sapphire-excavator, rk3399-vicharak-vaaman, rk3399pro-rock-pi-n10
ST SPEAr1310, SPEAr1340
  spear1310-evb, spear1340-evb
ST STiH407, STiH410, STiH418
  stih410-b2260, stih418-b2199, stih418-b2264
ST-Ericsson U8500 (Ux500)
  ste-href520-tvk, ste-hrefprev60-stuib, ste-hrefprev60-tvk, ste-hrefv60plus-stuib,
  ste-hrefv60plus-tvk, ste-snowball, ste-ux500-samsung-codina, ste-ux500-samsung-codina-tmo,
  ste-ux500-samsung-gavini, ste-ux500-samsung-golden, ste-ux500-samsung-janice,
  ste-ux500-samsung-kyle, ste-ux500-samsung-skomer
Samsung Exynos4210, Exynos4212, Exynos4412
  exynos4210-i9100, exynos4210-origen, exynos4210-smdkv310, exynos4210-trats,
  exynos4210-universal_c210, exynos4212-tab3-3g8, exynos4212-tab3-lte8, exynos4212-tab3-wifi8,
  exynos4412-i9300, exynos4412-i9305, exynos4412-itop-elite, exynos4412-n710x, exynos4412-odroidu3,
  exynos4412-odroidx, exynos4412-odroidx2, exynos4412-origen, exynos4412-p4note-n8010,
  exynos4412-smdk4412, exynos4412-tiny4412, exynos4412-trats2
Samsung Exynos5260
  exynos5260-xyref5260
Samsung Exynos5420, Exynos5422, Exynos5800
  exynos5420-arndale-octa, exynos5420-chagall-wifi, exynos5420-klimt-wifi, exynos5420-peach-pit,
  exynos5420-smdk5420, exynos5422-odroidhc1, exynos5422-odroidxu3, exynos5422-odroidxu3-lite,
  exynos5422-odroidxu4, exynos5422-samsung-k3g, exynos5800-peach-pi
TI AM437x
  am437x-cm-t43, am437x-gp-evm, am437x-idk-evm, am437x-sbc-t43, am437x-sk-evm, am43x-epos-evm
TI OMAP4430, OMAP4460
  omap4-droid-bionic-xt875, omap4-droid4-xt894, omap4-duovero-parlor, omap4-epson-embt2ws,
  omap4-kc1, omap4-panda, omap4-panda-a4, omap4-panda-es, omap4-samsung-espresso10,
  omap4-samsung-espresso7, omap4-sdp, omap4-sdp-es23plus, omap4-var-dvk-om44, omap4-var-stk-om44,
  omap4-xyboard-mz609, omap4-xyboard-mz617
WonderMedia WM8850
  wm8850-w70v2, wm8950-apc-rock
Xilinx Zynq UltraScale+ MPSoC (ZynqMP), Kria
  avnet-ultra96-rev1, zynqmp-sm-k24-revA, zynqmp-sm-k26-revA, zynqmp-smk-k24-revA,
  zynqmp-smk-k26-revA, zynqmp-zc1232-revA, zynqmp-zc1254-revA, zynqmp-zc1751-xm015-dc1,
  zynqmp-zc1751-xm016-dc2, zynqmp-zc1751-xm017-dc3, zynqmp-zc1751-xm018-dc4,
  zynqmp-zc1751-xm019-dc5, zynqmp-zcu100-revC, zynqmp-zcu102-rev1.0, zynqmp-zcu102-rev1.1,
  zynqmp-zcu102-revA, zynqmp-zcu102-revB, zynqmp-zcu104-revA, zynqmp-zcu104-revC,
  zynqmp-zcu106-revA, zynqmp-zcu111-revA, zynqmp-zcu1275-revA
Xilinx Zynq-7000
  zynq-cc108, zynq-ebaz4205, zynq-microzed, zynq-parallella, zynq-zc702, zynq-zc706,
  zynq-zc770-xm010, zynq-zc770-xm011, zynq-zc770-xm012, zynq-zc770-xm013, zynq-zed, zynq-zturn,
  zynq-zturn-v5, zynq-zybo, zynq-zybo-z7
