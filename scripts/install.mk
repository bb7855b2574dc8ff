# SPDX-License-Identifier: GPL-2.0
#
# Puts the project into the kernel source tree in KDIR, and takes it out again.

.PHONY: install uninstall
install: ## Put the drivers, overlays, bindings and manual into the kernel source in KDIR
uninstall: ## Take them out again
install uninstall:
	$(if $(KDIR),,$(error Set KDIR to a kernel source tree))
	@cargo run --quiet --locked --manifest-path tools/install/Cargo.toml -- \
		$@ $(if $(filter install,$@),.) $(KDIR)
