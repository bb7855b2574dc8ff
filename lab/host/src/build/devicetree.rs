// SPDX-License-Identifier: GPL-2.0

//! A board's devicetree: mainline's, or QEMU's own, with the board's overlays.

use crate::{
    lab::Lab,
    process::{cmd, output},
    rig::Rig,
};
use anyhow::Result;
use std::path::Path;
use suite::plan::Board;

/// Writes the devicetree of `board` to `dtb`.
pub(crate) fn build(rig: &Rig<'_>, board: &Board, dtb: &Path) -> Result<()> {
    let kernel = &rig.kernel;
    if let Some(name) = board.dtb {
        let source = format!("arch/{}/boot/dts/{name}.dts", kernel.flavour.arch_name());
        compile(&kernel.source, &kernel.source.join(source), dtb)?;
    } else {
        let dump = dtb.with_extension("dump");
        let option = format!("dumpdtb={}", dump.display());
        output(rig.machine(board).args(["-machine", &option]))?;
        output(&mut cmd!("dtc", "-q@", "-Idtb", "-Odtb", "-o", dtb, dump))?;
    }
    apply_overlays(rig.lab, &kernel.source, board, dtb)
}

/// Merges the overlays of `board` into `dtb`.
pub(crate) fn apply_overlays(lab: &Lab, kernel: &Path, board: &Board, dtb: &Path) -> Result<()> {
    let dtbo = dtb.with_extension("dtbo");
    for overlay in board.overlays {
        compile(kernel, &lab.checkout.join(overlay), &dtbo)?;
        output(&mut cmd!("fdtoverlay", "-i", dtb, "-o", dtb, dtbo))?;
    }
    Ok(())
}

/// Compiles `source` as Kbuild would, keeping its labels for overlays to name.
pub(crate) fn compile(kernel: &Path, source: &Path, blob: &Path) -> Result<()> {
    let expanded = blob.with_extension("dts");
    let includes = kernel.join("scripts/dtc/include-prefixes");
    let mut cpp = cmd!("cpp", "-nostdinc", "-undef", "-D__DTS__", "-I", includes);
    output(cpp.arg("-xassembler-with-cpp").arg(source).arg(&expanded))?;
    let siblings = source.with_file_name("");
    output(&mut cmd!(
        "dtc", "-q@", "-Odtb", "-i", siblings, "-o", blob, expanded
    ))?;
    Ok(())
}
