// SPDX-License-Identifier: GPL-2.0

//! `make survey`: which of mainline's boards have a block, and whether the drivers can use it.

mod families;
mod page;
mod verdict;

use super::{includes::Includes, overlays::dtbs};
use crate::{build::devicetree, cache::files_in, lab::Lab, process::in_parallel};
use anyhow::{ensure, Context, Result};
use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::Mutex,
};
use verdict::{Block, Verdict, COMPATIBLES};

const TABLE: &str = "Documentation/admin-guide/perf/arm-uncore-boards.inc";

/// What one board's devicetree says.
struct Board {
    name: String,
    /// The name of the file that describes its blocks, without the extension.
    family: String,
    blocks: BTreeMap<Block, Verdict>,
}

fn stem(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default();
    stem.to_string_lossy().into_owned()
}

/// The sources that name a block or have an overlay in `merged`, each with its family.
fn candidates(kernel: &Path, merged: &Path) -> Result<Vec<(PathBuf, String)>> {
    let (mut includes, mut found) = (Includes::new(kernel), Vec::new());
    for arch in ["arm", "arm64"] {
        for dts in files_in(&kernel.join(format!("arch/{arch}/boot/dts")))? {
            if dts.extension().is_none_or(|extension| extension != "dts") {
                continue;
            }
            let name = stem(&dts);
            if let Some(file) = includes.find(&dts, COMPATIBLES)? {
                found.push((dts, stem(&file)));
            } else if merged.join(format!("{name}-uncore.dtb")).exists() {
                let soc = name.split('-').next().unwrap_or_default();
                found.push((dts, soc.into()));
            }
        }
    }
    Ok(found)
}

fn examine(lab: &Lab, kernel: &Path, merged: &Path, dts: &Path, family: &str) -> Result<Board> {
    let (name, dtb) = (stem(dts), lab.scratch_dir()?.join("board.dtb"));
    devicetree::compile(kernel, dts, &dtb)?;
    let mut blocks = verdict::judge(&fs::read(&dtb)?)?;
    fs::remove_dir_all(dtb.with_file_name(""))?;

    let merged = merged.join(format!("{name}-uncore.dtb"));
    if merged.exists() {
        for (block, verdict) in verdict::judge(&fs::read(merged)?)? {
            if verdict == Verdict::Works && blocks.get(&block) != Some(&verdict) {
                blocks.insert(block, Verdict::NeedsOurOverlay);
            }
        }
    }
    Ok(Board {
        name,
        family: family.into(),
        blocks,
    })
}

fn table(lab: &Lab) -> Result<String> {
    let (kernel, merged) = (lab.kernel_source()?.dir, dtbs(lab)?);
    let boards = Mutex::new(Vec::new());
    in_parallel(&candidates(&kernel, &merged)?, |(dts, family)| {
        let board = examine(lab, &kernel, &merged, dts, family);
        let board = board.with_context(|| dts.display().to_string());
        boards.lock().expect("no holder panics").push(board);
    });
    let boards = boards.into_inner().expect("no holder panics");
    let boards: Vec<_> = boards.into_iter().collect::<Result<_>>()?;
    Ok(page::render(&boards))
}

pub(crate) fn write(lab: &Lab) -> Result<()> {
    Ok(fs::write(lab.checkout.join(TABLE), table(lab)?)?)
}

pub(super) fn table_of_boards_is_fresh(lab: &Lab) -> Result<()> {
    let is_fresh = fs::read_to_string(lab.checkout.join(TABLE))? == table(lab)?;
    ensure!(is_fresh, "run `make survey` for {TABLE}");
    Ok(())
}
