# SPDX-License-Identifier: GPL-2.0
#
# The ordinary out-of-tree build. ARCH=, LLVM=, MO= and the like go on to Kbuild.

KBUILD = $(if $(KDIR),,$(error Set KDIR to a configured Linux 7.3 build)) \
	$(if $(wildcard $(KDIR)/include/config/auto.conf),, \
		$(error $(KDIR) is not a configured kernel build: run "make modules_prepare" there)) \
	$(MAKE) -C '$(KDIR)' M='$(CURDIR)' $(if $(MO),MO='$(abspath $(MO))')

.PHONY: modules modules_install clean

modules: ## Build the modules for the kernel in KDIR (ARCH=, LLVM=, MO=)
	+@$(KBUILD) modules

modules_install: $(filter modules,$(MAKECMDGOALS)) ## Install them (needs KDIR; INSTALL_MOD_PATH=)
	+@$(KBUILD) modules_install

clean: ## Remove what "make modules" built (needs KDIR)
	+@$(KBUILD) clean
