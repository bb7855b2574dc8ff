// SPDX-License-Identifier: GPL-2.0

//! QEMU, cut down to the lab's boards, with the device that loads the models.

use super::kernel::copy_once;
use crate::{
    cache::Entry,
    lab::Lab,
    process::{cmd, jobs, output},
};
use anyhow::Result;
use std::{
    fs,
    path::{Path, PathBuf},
};

/// It runs the 32-bit boards too.
const PROGRAM: &str = "qemu-system-aarch64";

/// Debian's tarball lacks the wheels that QEMU's `configure` would install.
const PYTHON_PACKAGES: &[&str] = &["meson==1.5.0", "pycotap==1.3.1"];

const CONFIGURE: &[&str] = &[
    "--target-list=aarch64-softmmu",
    "--without-default-features",
    "--without-default-devices",
    "--with-devices-aarch64=uncore-lab",
    "--enable-fdt=system",
    "--enable-plugins",
    // For the ZynqMP's display, which cannot be left out.
    "--enable-pixman",
    "--disable-debug-info",
    "--disable-qom-cast-debug",
    "--disable-stack-protector",
    "--disable-werror",
    "--enable-trace-backends=nop",
    // Guests spend their time in generated code, so more would only slow the build.
    "-Doptimization=1",
];

/// Changes to QEMU's source, as file, old text and new text.
const EDITS: &[(&str, &str, &str)] = &[
    // Debian leaves out the ROMs.
    ("meson.build", "subdir('pc-bios')", "roms = []"),
    // Hardening slows every call, and the plugin makes six for each of the guest's accesses.
    (
        "meson.build",
        "qemu_common_flags += cc.get_supported_arguments(hardening_flags)",
        "",
    ),
    // A flush of one page searches all sixteen TLBs, though most have never had an entry. That
    // would be most of the time that the tests take on ARM11.
    (
        "accel/tcg/cputlb.c",
        "(idxmap >> mmu_idx) & 1",
        "((idxmap & cpu->neg.tlb.c.dirty) >> mmu_idx) & 1",
    ),
    // The Zynq boots with one CPU only. A GIC for one drops the IPIs of a kernel that expects two.
    (
        "hw/arm/xilinx_zynq.c",
        "\"num-cpu\", smp_cpus",
        "\"num-cpu\", 2",
    ),
];

impl Lab {
    pub(crate) fn qemu(&self) -> Result<PathBuf> {
        let source = self.qemu_source()?;
        let devices = self.settings("lab/qemu/devices.mak")?;
        let glue = fs::read(self.checkout.join("lab/qemu/uncore-lab.c"))?;
        let inputs = (&source.dir, source.revision, &devices, CONFIGURE, EDITS);

        let qemu = self
            .cache
            .lock("qemu", (inputs, &glue))?
            .ensure(0, |qemu| {
                // Every version of the glue is linked with the same objects.
                let entry = self.cache.lock("qemu-objects", inputs)?;
                let (tree, build) = (entry.dir.join("tree"), entry.dir.join("build"));
                copy_once(&entry, &source.dir, &tree)?;
                fs::write(tree.join("hw/misc/uncore-lab.c"), &glue)?;
                if !build.join("build.ninja").exists() {
                    adapt(&source.dir, &tree, &devices)?;
                    configure(&entry, &tree)?;
                }
                entry.run(&mut cmd!(
                    "ninja",
                    "-C",
                    build,
                    format!("-j{}", jobs()),
                    PROGRAM
                ))?;
                fs::copy(build.join(PROGRAM), qemu.dir.join(PROGRAM))?;
                Ok(())
            })?;
        Ok(qemu.dir.join(PROGRAM))
    }

    /// The cache simulator that comes with QEMU, as a plugin.
    pub(crate) fn cache_plugin(&self) -> Result<PathBuf> {
        let source = self.qemu_source()?;
        let entry = self.cache.lock("qemu-cache-plugin", &source.dir)?;
        let plugin = entry.ensure(source.revision, |entry| {
            let glib = output(&mut cmd!("pkg-config", "--cflags", "--libs", "glib-2.0"))?;
            let mut gcc = cmd!("gcc", "-O2", "-shared", "-fPIC", "-o", "cache.so");
            gcc.arg("-I").arg(source.dir.join("include/qemu"));
            gcc.arg(source.dir.join("contrib/plugins/cache.c"));
            entry.run(gcc.args(glib.split_whitespace()))
        })?;
        Ok(plugin.dir.join("cache.so"))
    }
}

/// Adds the glue and the list of boards to `tree`, and makes the [`EDITS`].
fn adapt(stock: &Path, tree: &Path, devices: &[String]) -> Result<()> {
    let edit = |file: &str, change: &dyn Fn(String) -> String| {
        fs::write(
            tree.join(file),
            change(fs::read_to_string(stock.join(file))?),
        )
    };
    for (file, _, _) in EDITS {
        let of_file = EDITS.iter().filter(|(other, _, _)| other == file);
        edit(file, &|text| {
            of_file
                .clone()
                .fold(text, |text, (_, old, new)| text.replace(old, new))
        })?;
    }
    edit("hw/misc/meson.build", &|text| {
        text + "system_ss.add(files('uncore-lab.c'))\n"
    })?;
    let list = tree.join("configs/devices/aarch64-softmmu/uncore-lab.mak");
    Ok(fs::write(list, devices.join("\n") + "\n")?)
}

fn configure(entry: &Entry, tree: &Path) -> Result<()> {
    let venv = entry.fresh_dir("venv")?;
    entry.run(&mut cmd!("python3", "-m", "venv", venv))?;
    entry.run(cmd!(venv.join("bin/pip"), "install").args(PYTHON_PACKAGES))?;

    let python = format!("--python={}", venv.join("bin/python").display());
    let mut configure = cmd!(tree.join("configure"), python);
    entry.run(
        configure
            .args(CONFIGURE)
            .current_dir(entry.fresh_dir("build")?),
    )
}
