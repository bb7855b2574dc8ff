# SPDX-License-Identifier: GPL-2.0
#
# The overlays and the merged board DTBs, built by the kernel in KDIR.

DTBS_OUT ?= out/dts

# A distribution's headers come without dtc.
SYSTEM_DTC = $(or $(shell command -v dtc), \
	$(error $(KDIR) has no dtc: run "make scripts_dtc" there, or install device-tree-compiler))

.PHONY: dtbs
dtbs: ## Build the overlays and the merged board DTBs in out/dts (needs KDIR)
	+@$(call need-kdir,Makefile,defconfig) $(call need-plain,DTBS_OUT) \
		$(MAKE) -C $(call path,$(KDIR)) M=$(call path,$(CURDIR)/dts) \
		MO=$(call path,$(abspath $(call untilde,$(DTBS_OUT)))) \
		$(if $(wildcard $(KDIR)/scripts/dtc/dtc),,DTC=$(call path,$(SYSTEM_DTC))) \
		DTC_INCLUDE='$$(or $$(wildcard $$(srctree)/scripts/dtc/include-prefixes),$$(srctree)/include)' ./
