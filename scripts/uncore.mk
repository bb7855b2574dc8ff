# SPDX-License-Identifier: GPL-2.0

.PHONY: generate

generate: setup ## Write perf's JSON and the manual's tables from the event tables and metrics
	@PATH="/usr/bin:$$PATH" cargo run --quiet --manifest-path tools/catalog/Cargo.toml \
		--target-dir '$(LAB_TARGET)'
