// SPDX-License-Identifier: GPL-2.0

//! The kernel's own perf, for the guests.

use crate::{
    cache::{files_in, Entry, Tree},
    lab::Lab,
    process::{cmd, jobs, output},
};
use anyhow::Result;
use std::{
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
};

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

/// Our patches to perf, and the files that they change.
const PATCHES: [&str; 2] = [
    "patches/perf-metric-support.patch",
    "patches/perf-stat-record.patch",
];
const PATCHED: [&str; 2] = ["tools/perf/util/stat-shadow.c", "tools/perf/builtin-stat.c"];

impl Lab {
    /// Builds the perf of the kernel tree `source`, unpatched.
    pub(crate) fn perf(&self, source: &Tree) -> Result<PathBuf> {
        let objects = self.perf_objects(source)?;
        objects.ensure(source.revision, |entry| {
            self.link_perf(entry, &private_tools(entry, source)?, entry, &[])
        })?;
        Ok(objects.dir.join("perf"))
    }

    /// The same as `make install` leaves it, with our events, metrics and patches.
    pub(crate) fn installed_perf(&self, source: &Tree) -> Result<PathBuf> {
        let ours = self.checkout.join(JSON).join("arm");
        let patches = PATCHES.map(|patch| self.checkout.join(patch));
        let mut contents = Vec::new();
        for file in files_in(&ours)?.iter().chain(&patches) {
            let name = file.strip_prefix(&self.checkout)?.to_owned();
            contents.push((name, fs::read(file)?));
        }
        let entry = self
            .cache
            .lock("perf-installed", (self.perf(source)?, contents))?;
        entry.ensure(source.revision, |entry| {
            let (json, theirs) = (entry.fresh_dir("arch")?, source.dir.join(JSON));
            let (common, test) = (theirs.join("common"), theirs.join("test"));
            entry.run(&mut cmd!("cp", "-R", common, test, ours, json))?;

            let objects = self.perf_objects(source)?;
            let tree = private_tools(&objects, source)?;
            for patch in patches {
                entry.run(&mut cmd!("patch", "-p1", "-d", tree, "-i", patch))?;
            }
            let options = ["NO_JEVENTS=0", &format!("SRC_DIR={}", json.display())];
            self.link_perf(entry, &tree, &objects, &options)
        })?;
        Ok(entry.dir.join("perf"))
    }

    /// Both perfs are linked from one set of objects.
    fn perf_objects(&self, source: &Tree) -> Result<Entry> {
        let gcc = output(&mut cmd!("arm-linux-gnueabi-gcc", "--version"))?;
        self.cache
            .lock("perf", (&source.dir, OPTIONS, gcc, PATCHED))
    }

    /// Builds perf among `objects`, and leaves a stripped copy in `entry`.
    fn link_perf(
        &self,
        entry: &Entry,
        source: &Path,
        objects: &Entry,
        options: &[&str],
    ) -> Result<()> {
        let build = objects.dir.join("build");
        // make cannot tell which JSON the last build had.
        objects.fresh_dir("build/pmu-events")?;
        let mut make = cmd!("make", "-C", source.join("tools/perf"));
        make.args(["-f", "Makefile.perf", &format!("-j{}", jobs())]);
        make.arg(format!("O={}", build.display()));
        let libelf = self.libelf()?;
        let libelf = libelf.display();
        make.arg(format!("EXTRA_CFLAGS=-g0 -O1 -I{libelf}/include"));
        make.arg(format!("LDFLAGS=-static -L{libelf}/lib/arm-linux-gnueabi"));
        entry.run(make.args(OPTIONS).args(options).arg(build.join("perf")))?;
        let strip = "arm-linux-gnueabi-strip";
        entry.run(&mut cmd!(strip, "-o", "perf", build.join("perf")))
    }
}

/// Gives a stock tree whose `tools/` may be patched. The rest is links to `source`.
fn private_tools(objects: &Entry, source: &Tree) -> Result<PathBuf> {
    let tree = objects.fresh_dir("tree")?;
    for item in fs::read_dir(&source.dir)? {
        let item = item?;
        match item.file_name() == "tools" {
            true => objects.run(&mut cmd!("cp", "-a", "--reflink=auto", item.path(), tree))?,
            false => symlink(item.path(), tree.join(item.file_name()))?,
        }
    }
    // make cannot tell whether the last build had the patches.
    objects.run(cmd!("touch").args(PATCHED).current_dir(&tree))?;
    Ok(tree)
}
