# SPDX-License-Identifier: GPL-2.0

.DEFAULT_GOAL := help
MAKEFLAGS += --no-print-directory

# The targets for a kernel of your own. They need nothing from the lab.
include $(sort $(wildcard scripts/*.mk))

CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/arm-uncore
LAB_TARGET = $(CACHE)/cargo-$(firstword $(shell pwd -P | cksum))
BOARD ?= realview
TRAFFIC ?= programs

# Debian's Rust comes first, since a rustup toolchain may lack the library's source.
LAB = PATH="/usr/bin:$$PATH" cargo run --quiet --manifest-path lab/host/Cargo.toml \
	--target-dir '$(LAB_TARGET)' -- --cache '$(CACHE)' --target-dir '$(LAB_TARGET)' \
	--filter '$(T)' $(addprefix --kernel=,$(KERNEL))

# The user's own text goes through the environment, where neither make nor the
# shell expands it. Make would expand these three if it passed them on itself.
unexport CMD FILES OUT
run shell: export LAB_FILES := $(value FILES)
run: export LAB_CMD := $(value CMD)
run: export LAB_OUT := $(value OUT)
SESSION = --board='$(BOARD)' --traffic='$(TRAFFIC)' --files="$$LAB_FILES"

.PHONY: demo run test test-matrix test-release bench shell lint kernel setup help

demo: setup ## Show what the counters tell about three small programs, on emulated boards
	@$(LAB) demo

run: setup ## Run CMD= on an emulated board (BOARD=, FILES=, OUT=, TRAFFIC=)
	@$(LAB) run $(SESSION) --command="$$LAB_CMD" --out="$$LAB_OUT"

test: setup ## Run the host, KUnit and perf tests (T=part of a name, KERNEL=)
	@$(LAB) test

test-matrix: MORE_PACKAGES += gcc-aarch64-linux-gnu libdw-dev libssl-dev python3-dev
test-matrix: setup ## Run the slow tests, and the tests on the debug kernels (T=)
	@$(LAB) test-matrix

test-release: setup ## Run the slow checks that come before a release (T=)
	@$(LAB) test-release

bench: setup ## Compare the overhead with mainline's C drivers (T=, JSON=1)
	@$(LAB) bench $(if $(JSON),--json)

shell: setup ## Give a prompt on an emulated board (BOARD=, FILES=, TRAFFIC=)
	$(if $(findstring command,$(origin OUT)),$(error Only "make run" brings files back to OUT))
	@$(LAB) shell $(SESSION)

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
