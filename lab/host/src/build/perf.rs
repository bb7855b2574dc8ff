// SPDX-License-Identifier: GPL-2.0

//! The kernel's own perf, for the guests.

use crate::{
    cache::{files_in, Entry, Tree},
    lab::Lab,
    process::{cmd, jobs, output},
};
use anyhow::Result;
use std::{fs, path::PathBuf};

/// A static 32-bit perf whose only optional library is libelf. It serves arm64 guests too.
const OPTIONS: &[&str] = &[
    "ARCH=arm",
    "CROSS_COMPILE=arm-linux-gnueabi-",
    "WERROR=0",
    "NO_LIBBPF=1",
    "NO_LIBDW=1",
    "NO_LIBTRACEEVENT=1",
    "NO_LIBPYTHON=1",
    "NO_RUST=1",
    "NO_SHELLCHECK=1",
];

/// Where perf keeps its JSON, in the kernel tree and in this project.
const JSON: &str = "tools/perf/pmu-events/arch";

impl Lab {
    /// Builds the perf of the kernel tree `source`, unpatched.
    pub(crate) fn perf(&self, source: &Tree) -> Result<PathBuf> {
        let objects = self.perf_objects(source)?;
        objects.ensure(source.revision, |entry| {
            self.link_perf(entry, source, entry, &[])
        })?;
        Ok(objects.dir.join("perf"))
    }

    /// The same with this project's events and metrics, for which the same objects serve.
    pub(crate) fn perf_with_json(&self, source: &Tree) -> Result<PathBuf> {
        let ours = self.checkout.join(JSON).join("arm");
        let mut contents = Vec::new();
        for file in files_in(&ours)? {
            contents.push((file.strip_prefix(&ours)?.to_owned(), fs::read(&file)?));
        }
        let entry = self
            .cache
            .lock("perf-json", (self.perf(source)?, contents))?;
        entry.ensure(source.revision, |entry| {
            let (json, theirs) = (entry.fresh_dir("arch")?, source.dir.join(JSON));
            let (common, test) = (theirs.join("common"), theirs.join("test"));
            entry.run(&mut cmd!("cp", "-R", common, test, ours, json))?;
            // This leaves the source as it is.
            let options = ["NO_JEVENTS=0", &format!("SRC_DIR={}", json.display())];
            self.link_perf(entry, source, &self.perf_objects(source)?, &options)
        })?;
        Ok(entry.dir.join("perf"))
    }

    fn perf_objects(&self, source: &Tree) -> Result<Entry> {
        let gcc = output(&mut cmd!("arm-linux-gnueabi-gcc", "--version"))?;
        self.cache.lock("perf", (&source.dir, OPTIONS, gcc))
    }

    /// Builds perf among `objects`, and leaves a stripped copy in `entry`.
    fn link_perf(
        &self,
        entry: &Entry,
        source: &Tree,
        objects: &Entry,
        options: &[&str],
    ) -> Result<()> {
        let build = objects.dir.join("build");
        // make cannot tell which JSON the last build had.
        objects.fresh_dir("build/pmu-events")?;
        let mut make = cmd!("make", "-C", source.dir.join("tools/perf"));
        make.args(["-f", "Makefile.perf", &format!("-j{}", jobs())]);
        make.arg(format!("O={}", build.display()));
        let libelf = self.libelf()?;
        let libelf = libelf.display();
        make.arg(format!("EXTRA_CFLAGS=-g0 -O1 -I{libelf}/include"));
        make.arg(format!("LDFLAGS=-static -L{libelf}/lib/arm-linux-gnueabi"));
        // Its generators are in Python, which would leave byte code in the source.
        make.env("PYTHONDONTWRITEBYTECODE", "1");
        entry.run(make.args(OPTIONS).args(options).arg(build.join("perf")))?;
        let strip = "arm-linux-gnueabi-strip";
        entry.run(&mut cmd!(strip, "-o", "perf", build.join("perf")))
    }
}
