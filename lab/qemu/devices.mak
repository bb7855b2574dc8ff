# SPDX-License-Identifier: GPL-2.0
# The boards that the lab's QEMU has.
CONFIG_REALVIEW=y
CONFIG_VEXPRESS=y
CONFIG_EXYNOS4=y
CONFIG_SABRELITE=y
CONFIG_ZYNQ=y
CONFIG_XLNX_ZYNQMP_ARM=y
CONFIG_ARM_VIRT=y

# Devices that those boards create without selecting them.
CONFIG_SPLIT_IRQ=y
CONFIG_PL330=y
CONFIG_OR_IRQ=y
CONFIG_UNIMP=y
