// SPDX-License-Identifier: GPL-2.0

//! The overlays, merged into mainline's devicetrees by `make dtbs`.

use super::includes::Includes;
use crate::{
    build::{devicetree, kernel::DEFAULT},
    cache::files_in,
    lab::Lab,
    process::{cmd, output},
};
use anyhow::{bail, ensure, Context, Result};
use std::{
    fs,
    path::{Path, PathBuf},
};
use suite::boards::EXYNOS542X_CCI;

const CCI: &str = "/soc/cci@10d20000";
const PMU: &str = "/soc/cci@10d20000/pmu@9000";
const ODROID_XU3: &str = "exynos5422-odroidxu3-uncore.dtb";

/// The start of a family's board names, the node that gains interrupts, and their cells.
const FAMILIES: &[(&str, &str, usize)] = &[
    ("exynos4", "/soc/cache-controller@10502000", 2),
    ("exynos5", PMU, 5 * 3),
    ("arm-realview-eb-11mp", "/soc/scu@1f000000", 8 * 3),
    ("arm-realview-pb11mp", "/scu@1f000000", 8 * 3),
];

/// An arm64 vendor's folder, the compatible of a SoC in it, and the CCI that its boards gain.
const ARM64_FAMILIES: &[(&str, &str, &str)] = &[
    ("rockchip", "rockchip,rk3399", "/cci@ffb00000"),
    ("xilinx", "xlnx,zynqmp", "/axi/cci@fd6e0000"),
];

/// Runs `make dtbs`, and returns a copy of its output.
pub(super) fn dtbs(lab: &Lab) -> Result<PathBuf> {
    let kernel = lab.kernel(&DEFAULT)?;
    let table = fs::read(lab.checkout.join("dts/Kbuild"))?;
    let inputs = (&lab.checkout, &kernel.build.dir, table);
    let entry = lab.cache.lock("dtbs", inputs)?;
    let (out, copy) = (entry.dir.join("out"), lab.scratch_dir()?);
    let mut make = kernel.make(&lab.checkout);
    make.arg(format!("KDIR={}", kernel.build.dir.display()));
    entry.run(make.arg(format!("DTBS_OUT={}", out.display())).arg("dtbs"))?;
    output(&mut cmd!("cp", "-aT", out, copy))?;
    Ok(copy)
}

/// Each board's own DTB in `dir`, and its merged one.
pub(super) fn pairs(dir: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
    let pair = |merged: PathBuf| {
        let board = merged.to_str()?.strip_suffix("-uncore.dtb")?;
        Some((format!("{board}.dtb").into(), merged))
    };
    let pairs: Vec<_> = files_in(dir)?.into_iter().filter_map(pair).collect();
    ensure!(!pairs.is_empty(), "no merged DTB in {}", dir.display());
    Ok(pairs)
}

fn cells(dtb: &Path, node: &str, property: &str) -> Result<Vec<u64>> {
    let text = output(&mut cmd!("fdtget", "-tu", dtb, node, property))?;
    text.split_whitespace().map(|n| Ok(n.parse()?)).collect()
}

pub(super) fn each_overlay_changes_each_of_its_boards(lab: &Lab) -> Result<()> {
    let pairs = pairs(&dtbs(lab)?)?;
    for (family, node, count) in FAMILIES {
        let in_family = |base: &Path| {
            let name = base.file_name().unwrap_or_default();
            name.to_string_lossy().starts_with(family)
        };
        let boards: Vec<_> = pairs.iter().filter(|(base, _)| in_family(base)).collect();
        ensure!(!boards.is_empty(), "no {family} board was built");
        for (base, merged) in boards {
            let is_new = cells(base, node, "interrupts").is_err();
            ensure!(is_new, "{} has the interrupts already", base.display());
            let found = cells(merged, node, "interrupts")?;
            ensure!(found.len() == *count, "{}: {found:?}", merged.display());
        }
    }
    Ok(())
}

pub(super) fn has_enabled(dtb: &Path, node: &str) -> bool {
    let get = |property| output(&mut cmd!("fdtget", dtb, node, property));
    get("compatible").is_ok() && get("status").ok().is_none_or(|status| status == "okay\n")
}

pub(super) fn every_rk3399_and_zynqmp_board_gains_its_cci(lab: &Lab) -> Result<()> {
    let (dir, source) = (dtbs(lab)?, lab.kernel_source()?.dir);
    let mut includes = Includes::new(&source);
    for (vendor, soc, cci) in ARM64_FAMILIES {
        // Found by what they include, since the rules find them by their names.
        let soc = format!("compatible = \"{soc}\";");
        let mut boards = 0;
        for dts in files_in(&source.join("arch/arm64/boot/dts").join(vendor))? {
            let is_board = dts.extension().is_some_and(|extension| extension == "dts");
            if is_board && includes.find(&dts, &[&soc])?.is_some() {
                let board = dts.file_stem().unwrap_or_default().display();
                let [base, merged] =
                    ["", "-uncore"].map(|end| dir.join(format!("{board}{end}.dtb")));
                ensure!(has_enabled(&merged, cci), "{board} has not gained {cci}");
                ensure!(!has_enabled(&base, cci), "{board} has {cci} already");
                boards += 1;
            }
        }
        ensure!(boards > 0, "no board has {soc}");
    }
    let kria = dir.join("zynqmp-smk-k26-revA-sck-kv-g-revB-uncore.dtb");
    let model = output(&mut cmd!("fdtget", kria, "/", "model"))?;
    ensure!(model.contains("KV260"), "{model} has lost its carrier");
    Ok(())
}

pub(super) fn arm64_overlays_fit_stock_dtbs_of_their_soc_alone(lab: &Lab) -> Result<()> {
    let (dir, source) = (dtbs(lab)?, lab.kernel_source()?.dir);
    let dtb = dir.join("stock.dtb");
    for (board, fitting) in [
        ("rockchip/rk3399-rockpro64", "rk3399"),
        ("rockchip/rk3368-r88", ""),
        ("xilinx/zynqmp-zcu102-rev1.0", "zynqmp"),
    ] {
        let dts = source.join(format!("arch/arm64/boot/dts/{board}.dts"));
        devicetree::compile(&source, &dts, &dtb)?;
        output(&mut cmd!("fdtput", "-r", dtb, "/__symbols__"))?;
        for soc in ["rk3399", "zynqmp"] {
            let (overlay, merged) = (format!("{soc}-cci-pmu.dtbo"), "merged.dtb");
            let mut merge = cmd!("fdtoverlay", "-i", dtb, "-o", merged, overlay);
            let result = output(merge.current_dir(&dir));
            ensure!(
                result.is_ok() == (soc == fitting),
                "{overlay} on {board}: {result:?}"
            );
        }
    }
    Ok(())
}

pub(super) fn odroid_xu3_pmu_translates_whole(lab: &Lab) -> Result<()> {
    let dtb = dtbs(lab)?.join(ODROID_XU3);
    ensure!(cells(&dtb, "/soc", "ranges")?.is_empty(), "/soc translates");
    let (reg, ranges) = (cells(&dtb, PMU, "reg")?, cells(&dtb, CCI, "ranges")?);
    let (&[start, size], &[child, parent, length]) = (&reg[..], &ranges[..]) else {
        bail!("reg is {reg:x?} and ranges is {ranges:x?}");
    };
    ensure!(
        child <= start && start + size <= child + length,
        "{ranges:x?}"
    );
    ensure!((start - child + parent, size) == (0x10d2_9000, 0x5000));
    Ok(())
}

/// The CCI's subtree as text, and the registers of the port that each CPU names.
fn cci_layout(dtb: &Path) -> Result<(Vec<String>, Vec<Vec<u64>>)> {
    let source = output(&mut cmd!("dtc", "-qs", "-Idtb", "-Odts", dtb))?;
    let lines = source
        .lines()
        .skip_while(|l| !l.ends_with("cci@10d20000 {"));
    let subtree = lines
        .take_while(|&line| line != "\t\t};")
        .filter(|line| !line.contains("phandle"));

    let children = |node| output(&mut cmd!("fdtget", "-l", dtb, node));
    let mut ports = Vec::new();
    for cpu in children("/cpus")?.lines().filter(|n| n.starts_with("cpu@")) {
        let phandle = cells(dtb, &format!("/cpus/{cpu}"), "cci-control-port")?;
        let port = children(CCI)?
            .lines()
            .map(|child| format!("{CCI}/{child}"))
            .find(|node| cells(dtb, node, "phandle").is_ok_and(|found| found == phandle));
        ports.push(cells(dtb, &port.context("a CPU names no port")?, "reg")?);
    }
    ports.sort();
    ports.dedup();
    Ok((subtree.map(String::from).collect(), ports))
}

pub(super) fn lab_cci_node_is_the_odroid_xu3s(lab: &Lab) -> Result<()> {
    let (source, dtb) = (lab.kernel_source()?.dir, lab.scratch_dir()?.join("lab.dtb"));
    let base = EXYNOS542X_CCI.dtb.context("the board has no base")?;
    let base = source.join(format!("arch/arm/boot/dts/{base}.dts"));
    devicetree::compile(&source, &base, &dtb)?;
    devicetree::apply_overlays(lab, &source, &EXYNOS542X_CCI, &dtb)?;

    let (ours, real) = (cci_layout(&dtb)?, cci_layout(&dtbs(lab)?.join(ODROID_XU3))?);
    ensure!(real.0.iter().any(|line| line.contains("pmu@9000")));
    ensure!(ours == real, "the lab has {ours:#x?}, the board {real:#x?}");
    Ok(())
}

pub(super) fn cci_overlay_fits_stock_dtbs_and_enables_no_cci(lab: &Lab) -> Result<()> {
    let (dir, source) = (dtbs(lab)?, lab.kernel_source()?.dir);
    let overlay = dir.join("exynos542x-cci-pmu.dtbo");
    let merged = |board: &str| {
        let dts = source.join(format!("arch/arm/boot/dts/samsung/{board}.dts"));
        let dtb = dir.join("stock.dtb");
        devicetree::compile(&source, &dts, &dtb)?;
        output(&mut cmd!("fdtput", "-r", dtb, "/__symbols__"))?;
        output(&mut cmd!("fdtoverlay", "-i", dtb, "-o", dtb, overlay)).map(|_| dtb)
    };
    cells(&merged("exynos5422-odroidxu4")?, PMU, "reg")?;
    let status = output(&mut cmd!(
        "fdtget",
        merged("exynos5420-arndale-octa")?,
        CCI,
        "status"
    ))?;
    ensure!(status == "disabled\n", "Arndale Octa's CCI is {status}");
    let error = merged("exynos5410-odroidxu").err();
    let refused = error.is_some_and(|error| error.to_string().contains("FDT_ERR_NOTFOUND"));
    ensure!(refused, "it was not refused by a SoC that has no CCI node");
    Ok(())
}
