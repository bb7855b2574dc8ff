# SPDX-License-Identifier: GPL-2.0

.PHONY: generate survey uncore htmldocs

generate: setup ## Write perf's JSON and the manual's tables from the event tables and metrics
	@PATH="/usr/bin:$$PATH" cargo run --quiet --manifest-path tools/catalog/Cargo.toml \
		--target-dir '$(LAB_TARGET)'

survey: setup ## Write the manual's table of boards from the kernel's devicetrees
	@$(LAB) survey

uncore: setup ## Build the uncore command for 32-bit Arm boards, as out/uncore
	@$(LAB) uncore

htmldocs: setup ## Build the manual, in out/html
	sphinx-build -q -W --keep-going -d out/doctrees Documentation out/html
