# SPDX-License-Identifier: GPL-2.0
#
# What the targets for a kernel of your own share.

# A path as one word for the shell. Not every shell expands the ~ in KDIR=~/linux.
untilde = $(if $(filter ~/%,$(firstword $(1))),$(HOME)$(subst ^~,,^$(1)),$(1))
path = '$(subst ','\'',$(call untilde,$(1)))'

# Stops unless the variable $(1) is a path that Kbuild can take.
need-plain = $(if $(word 2,$($(1))),$(error Kbuild cannot work in "$($(1))": \
	give $(1) a path without spaces))

# Stops unless KDIR is a kernel build, or a kernel's headers, with the file $(1). $(2) makes it.
need-kdir = $(if $(KDIR),,$(error Set KDIR to a kernel's build folder or headers)) \
	$(call need-plain,KDIR) \
	$(if $(wildcard $(KDIR)/$(1)),, \
		$(error $(KDIR) is not a configured kernel build: run "make $(2)" there))

INSTALLER = $(if $(shell command -v cargo),,$(error "make $@" needs cargo: install it)) \
	cargo run --quiet --locked --manifest-path tools/install/Cargo.toml -- .
