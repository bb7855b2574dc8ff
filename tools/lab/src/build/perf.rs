// SPDX-License-Identifier: GPL-2.0

//! The kernel's own perf, for the guests.

use crate::{
    cache::Tree,
    lab::Lab,
    process::{cmd, jobs, output},
};
use anyhow::Result;
use std::{fs, path::PathBuf};

/// A static 32-bit perf with no optional library. It serves arm64 guests too.
const OPTIONS: &[&str] = &[
    "ARCH=arm",
    "CROSS_COMPILE=arm-linux-gnueabi-",
    "LDFLAGS=-static",
    "EXTRA_CFLAGS=-g0 -O1",
    "WERROR=0",
    "NO_LIBELF=1",
    "NO_LIBTRACEEVENT=1",
    "NO_LIBPYTHON=1",
    "NO_RUST=1",
    "NO_SHELLCHECK=1",
];

impl Lab {
    /// Builds the perf of the kernel tree `source`.
    pub(crate) fn perf(&self, source: &Tree) -> Result<PathBuf> {
        let gcc = output(&mut cmd!("arm-linux-gnueabi-gcc", "--version"))?;
        let entry = self.cache.lock("perf", (&source.dir, OPTIONS, gcc))?;
        let (build, perf) = (entry.dir.join("build"), entry.dir.join("perf"));
        entry.ensure(source.revision, |entry| {
            fs::create_dir_all(&build)?;
            let mut make = cmd!("make", "-C", source.dir.join("tools/perf"));
            make.args(["-f", "Makefile.perf", &format!("-j{}", jobs())]);
            make.arg(format!("O={}", build.display())).args(OPTIONS);
            // Its generators are in Python, which would leave byte code in the source.
            make.env("PYTHONDONTWRITEBYTECODE", "1");
            entry.run(make.arg(build.join("perf")))?;
            let strip = "arm-linux-gnueabi-strip";
            entry.run(&mut cmd!(strip, "-o", perf, build.join("perf")))
        })?;
        Ok(perf)
    }
}
