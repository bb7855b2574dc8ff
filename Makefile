# SPDX-License-Identifier: GPL-2.0

.DEFAULT_GOAL := help
MAKEFLAGS += --no-print-directory

# The targets for a kernel of your own. They need nothing from the lab.
include $(sort $(wildcard scripts/*.mk))

CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/arm-uncore
LAB_TARGET = $(CACHE)/cargo-$(firstword $(shell pwd -P | cksum))
BOARD ?= realview

# Debian's Rust comes first, since a rustup toolchain may lack the library's source.
LAB = PATH="/usr/bin:$$PATH" cargo run --quiet --manifest-path lab/host/Cargo.toml \
	--target-dir '$(LAB_TARGET)' -- --cache '$(CACHE)' --target-dir '$(LAB_TARGET)' \
	--filter '$(T)' $(addprefix --kernel=,$(KERNEL))

.PHONY: demo test test-matrix bench shell lint kernel setup help

demo: setup ## Count on emulated boards, and show the true totals beside perf's
	@$(LAB) demo

test: setup ## Run the host, KUnit and perf tests (T=part of a name, KERNEL=)
	@$(LAB) test

test-matrix: MORE_PACKAGES := gcc-aarch64-linux-gnu libdw-dev libssl-dev python3-dev
test-matrix: setup ## Run the tests on the debug kernels and other builds (T=)
	@$(LAB) test-matrix

bench: setup ## Compare the overhead with mainline's C drivers (T=, JSON=1)
	@$(LAB) bench $(if $(JSON),--json)

shell: setup ## Give a prompt on an emulated board (BOARD=, KERNEL=)
	@$(LAB) shell '$(BOARD)'

lint: setup ## Run rustfmt, Clippy, ShellCheck and checkpatch (T=)
	@$(LAB) lint

kernel: setup ## Build a lab kernel and print its folder, for KDIR (KERNEL=)
	@$(LAB) kernel

setup: ## Install the packages that the lab needs, if any is missing
	@scripts/setup.sh $(MORE_PACKAGES)

help: ## List these targets
	@sed -n 's/^\([a-z_ -]*\):.*## /\1|/p' $(MAKEFILE_LIST) | \
		awk -F '|' '{ printf "  %-16s %s\n", $$1, $$2 }'
	@echo
	@echo 'The lab keeps its downloads and builds in $(CACHE).'
	@echo 'KERNEL_SRC=, QEMU_SRC= and BUSYBOX= replace the downloads.'
