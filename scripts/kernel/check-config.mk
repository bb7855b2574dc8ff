# SPDX-License-Identifier: GPL-2.0
#
# "make check-config": judges the kernel configuration in the file CONFIG.

include $(CONFIG)
include scripts/kernel/config.mk

options := $(shell sed -n 's/^config \(.*_PMU\)$$/CONFIG_\1/p' Kconfig)
drivers := $(strip $(foreach option,$(options),$(if $($(option)),$(option)=$($(option)))))

ifeq ($(drivers),)
$(error This kernel can have the drivers, but none is on: run "make install", then apply a fragment)
endif

.PHONY: all
all:
	@printf '%s\n' $(drivers)
