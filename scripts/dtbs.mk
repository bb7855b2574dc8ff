# SPDX-License-Identifier: GPL-2.0
#
# The overlays and the merged board DTBs, built by the kernel in KDIR.

DTBS_OUT ?= out/dts

.PHONY: dtbs
dtbs: ## Build the overlays and the merged board DTBs in out/dts (needs KDIR)
	$(if $(KDIR),,$(error Set KDIR to a configured kernel build))
	$(if $(wildcard $(KDIR)/scripts/dtc/fdtoverlay),, \
		$(error $(KDIR) has no devicetree tools: run "make scripts_dtc" there))
	$(if $(wildcard $(KDIR)/arch/arm/boot/dts/Makefile $(KDIR)/source/arch/arm/boot/dts/Makefile),, \
		$(error $(KDIR) has no board sources: dtbs needs a whole kernel tree))
	@mkdir -p $(DTBS_OUT)
	$(MAKE) -C $(KDIR) M=$(CURDIR)/dts MO=$(abspath $(DTBS_OUT)) ./
