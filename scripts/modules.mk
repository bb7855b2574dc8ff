# SPDX-License-Identifier: GPL-2.0
#
# The ordinary out-of-tree build. ARCH=, LLVM=, MO= and the like go on to Kbuild.

DEB_OUT ?= out

NEED_BUILD = $(call need-kdir,include/config/auto.conf,modules_prepare) \
	$(call need-plain,CURDIR) $(call need-plain,MO)
KBUILD = $(MAKE) -C $(call path,$(KDIR)) M=$(call path,$(CURDIR)) \
	$(if $(MO),MO=$(call path,$(abspath $(call untilde,$(MO)))))

# Some distributions leave Rust's metadata out of their headers.
REMAKE_METADATA = $(and $(KERNEL_SRC),$(if $(wildcard $(KDIR)/rust/libkernel.rmeta),,y))
METADATA = $(INSTALLER) metadata $(call path,$(KDIR)) $(call path,$(KERNEL_SRC)) $(call path,$(CACHE))

.PHONY: modules modules_install clean deb

modules: ## Build the modules for the kernel in KDIR (ARCH=, LLVM=, MO=, KERNEL_SRC=)
	+@$(NEED_BUILD) metadata=$(if $(REMAKE_METADATA),$$($(METADATA))) && \
		$(KBUILD) ARM_UNCORE_METADATA="$$metadata" modules

modules_install: $(filter modules,$(MAKECMDGOALS)) ## Install them (needs KDIR; INSTALL_MOD_PATH=)
	+@$(NEED_BUILD) $(KBUILD) modules_install

clean: ## Remove what "make modules" built (needs KDIR)
	+@$(NEED_BUILD) $(KBUILD) clean

deb: modules ## Build a Debian package for the kernel in KDIR, in out (as for modules)
	+@$(INSTALLER) deb $(call path,$(KDIR)) $(call path,$(DEB_OUT))
