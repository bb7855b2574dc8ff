# SPDX-License-Identifier: GPL-2.0
#
# The ways into the kernel source tree in KDIR.

PATCHES_OUT ?= out/patches

SOURCE_TREE = $(if $(KDIR),$(call path,$(KDIR)),$(error Set KDIR to a kernel source tree))

.PHONY: install uninstall patches check-config
install: ## Put the drivers, overlays, bindings and manual into the kernel source in KDIR
uninstall: ## Take them out again
install uninstall:
	@$(INSTALLER) $@ $(SOURCE_TREE)

patches: ## Write the install as a series for "git am", in out/patches (needs KDIR)
	@$(INSTALLER) $@ $(SOURCE_TREE) $(call path,$(PATCHES_OUT))

check-config: ## Say which drivers the .config in KDIR has, or why it has none
	@$(call need-kdir,.config,defconfig) \
		$(MAKE) -f scripts/kernel/check-config.mk CONFIG=$(call path,$(KDIR)/.config)
