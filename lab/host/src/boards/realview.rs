// SPDX-License-Identifier: GPL-2.0

//! What the RealView's page promises: no streaming DMA, and all of a PB11MPCore's CPUs.

use super::{
    boots::pass,
    console_of,
    partial::{Build, ARM},
};
use crate::{
    build::kernel::{Flavour, Kernel, BUILTIN, DEFAULT},
    lab::Lab,
    process::{cmd, output},
    rig::Rig,
};
use anyhow::{ensure, Result};
use std::{collections::BTreeSet, fs};
use suite::boards::{EB_AS_PB11MP, REALVIEW};

const PAGE: &str = "Documentation/admin-guide/perf/arm-uncore-realview.rst";

const PAGES_KERNEL: Flavour = Flavour {
    name: "realview",
    toolchain: "CROSS_COMPILE=arm-linux-gnueabi-",
    fragments: &[],
    config_targets: &["realview_defconfig", "arm-uncore-realview-11mp.config"],
    // The lab tells the kernel's messages from a program's by their times.
    options: |_| "printk.time=1",
    seed: None,
    ..BUILTIN
};

/// The options with which a device on these boards can do DMA.
const BUS_MASTERS: [&str; 4] = ["DMA_ENGINE", "PCI", "DRM_PL111", "MMC_STM32_SDMMC"];

/// The start of the name of each function that starts or syncs a streaming transfer.
const STREAMING: [&str; 4] = [
    "dma_map_",
    "__dma_sync_",
    "dma_iova_link",
    "dma_alloc_noncontiguous",
];

/// The code that may call them. None of it drives a device, and it maps only when a driver asks.
const LIBRARIES: &[&str] = &[
    "block/blk-mq-dma.o",
    "drivers/iommu/iommu-pages.o",
    "drivers/scsi/scsi_lib_dma.o",
    // For a controller with `can_dma`, which the PL022 lacks.
    "drivers/spi/spi.o",
    // For a controller with `HCD_DMA`, which the ISP1760 lacks.
    "drivers/usb/core/",
    "kernel/dma/",
    "net/core/tso.o",
    "rust/",
    "sound/core/memalloc.o",
];

pub(super) fn realview_fragment_turns_off_every_bus_master(lab: &Lab) -> Result<()> {
    let build = Build::installed(lab, "kconfig", ARM)?;
    let enabled = || {
        let config = build.config()?;
        let is_on = |option: &&str| config.contains(&format!("\nCONFIG_{option}="));
        anyhow::Ok(Vec::from_iter(BUS_MASTERS.into_iter().filter(is_on)))
    };
    build.make(&["realview_defconfig"])?;
    build.alter(&["CONFIG_DMADEVICES=y", "CONFIG_AMBA_PL08X=y", "CONFIG_PCI=y"])?;
    ensure!(enabled()? == BUS_MASTERS, "only {:?} were on", enabled()?);
    build.add_fragments(lab, &["realview-11mp"])?;
    ensure!(enabled()?.is_empty(), "it leaves on {:?}", enabled()?);
    Ok(())
}

/// The objects of `kernel` and its modules that call a function of [`STREAMING`].
fn streaming_objects(kernel: &Kernel) -> Result<BTreeSet<String>> {
    let dir = &kernel.build.dir;
    let built_in = output(cmd!("ar", "t", "vmlinux.a").current_dir(dir))?;
    let modules = fs::read_to_string(dir.join("modules.order"))?;
    let mut nm = cmd!(
        "arm-linux-gnueabi-nm",
        "--undefined-only",
        "--print-file-name"
    );
    nm.args(built_in.lines().chain(modules.lines()));
    let symbols = output(nm.current_dir(dir))?;
    let callers = symbols.lines().filter_map(|line| {
        let (object, symbol) = (line.split(':').next()?, line.rsplit(' ').next()?);
        let streams = STREAMING.iter().any(|start| symbol.starts_with(start));
        streams.then(|| object.trim_start_matches("./").to_owned())
    });
    Ok(callers.collect())
}

pub(super) fn realview_pages_kernel_maps_no_dma_and_counts(lab: &Lab) -> Result<()> {
    let targets = PAGES_KERNEL.config_targets.join(" ");
    let page = fs::read_to_string(lab.checkout.join(PAGE))?;
    ensure!(
        page.contains(&format!("linux {targets}\n")),
        "the page configures otherwise"
    );

    let rig = Rig::with(lab, &PAGES_KERNEL, |kernel, root| {
        let mut make = kernel.kbuild();
        make.arg(format!("MODLIB={}", root.modules().display()));
        output(make.args(["DEPMOD=true", "dtbs", "modules_install"])).map(drop)
    })?;

    let mut callers = streaming_objects(&rig.kernel)?;
    ensure!(!callers.is_empty(), "the DMA functions have other names");
    callers.retain(|object| !LIBRARIES.iter().any(|library| object.starts_with(library)));
    ensure!(callers.is_empty(), "{callers:#?} can do streaming DMA");

    pass(&rig, &REALVIEW, |test| {
        ["driver_loads_from_its_devices_alias_and_counts"].contains(&test.name)
    })
}

pub(super) fn pb11mpcore_starts_its_cpus_only_with_the_install(lab: &Lab) -> Result<()> {
    let script = "echo online: $(cat /sys/devices/system/cpu/online).; grep Hardware /proc/cpuinfo";
    let boot =
        |flavour, options| console_of(lab, flavour, &EB_AS_PB11MP, options, script, |_, _| Ok(()));
    // It would spin for a second on each of the others, which takes minutes to emulate.
    boot(&DEFAULT, "maxcpus=1")?.expect(&["No syscon match"])?;
    boot(&PAGES_KERNEL, "")?.expect(&["online: 0-3.", "ARM RealView Machine"])
}
