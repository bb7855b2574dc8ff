// SPDX-License-Identifier: GPL-2.0

//! `FILES=`: the user's files, on their way into the guest.

use anyhow::{anyhow, ensure, Context, Result};
use elf::{abi, endian::AnyEndian, to_str::e_machine_to_human_str, ElfBytes};
use std::{
    ffi::{OsStr, OsString},
    fs,
    os::unix::{
        ffi::{OsStrExt, OsStringExt},
        fs::PermissionsExt,
    },
    path::{Path, PathBuf},
};
use suite::plan::{Arch, Board};
use walkdir::WalkDir;

/// The guest holds its files in memory, and twice over while it boots.
const MOST_MIB: u64 = 64;

/// Makes the folder `work`, with a copy of each file or folder in `list` under its own name.
pub(super) fn copy(list: &[u8], board: &Board, work: &Path) -> Result<()> {
    fs::create_dir_all(work)?;
    let mut bytes = 0;
    for path in paths(list)? {
        let about = |path: &Path| format!("FILES: {}", path.display());
        let real = path.canonicalize().with_context(|| about(&path))?;
        let name = path.file_name().or(real.file_name());
        let top = work.join(name.with_context(|| format!("{} has no name", about(&path)))?);
        ensure!(!top.exists(), "{}: another has that name", about(&path));

        for entry in WalkDir::new(&path).follow_links(true) {
            let entry = entry.map_err(|error| anyhow!("FILES: {error}"))?;
            let mut copy = top.clone();
            copy.extend(entry.path().strip_prefix(&path)?);
            if entry.file_type().is_dir() {
                fs::create_dir(copy)?;
                continue;
            }
            bytes += entry.metadata()?.len();
            ensure!(
                bytes <= MOST_MIB << 20,
                "FILES: a board has room for {MOST_MIB} MiB in all"
            );
            copy_file(entry.path(), board, &copy).with_context(|| about(entry.path()))?;
        }
    }
    Ok(())
}

/// Splits `list` as a shell would, without expanding anything. One name alone needs no quotes.
fn paths(list: &[u8]) -> Result<Vec<PathBuf>> {
    let whole = Path::new(OsStr::from_bytes(list));
    if whole.exists() {
        return Ok(vec![whole.into()]);
    }
    let words = shlex::bytes::split(list).context("FILES: a quote is not closed")?;
    Ok(Vec::from_iter(
        words
            .into_iter()
            .map(|word| OsString::from_vec(word).into()),
    ))
}

fn copy_file(file: &Path, board: &Board, copy: &Path) -> Result<()> {
    let metadata = file.metadata()?;
    ensure!(metadata.is_file(), "it is neither a file nor a folder");
    if metadata.permissions().mode() & 0o111 != 0 {
        check_program(&fs::read(file)?, board)?;
    }
    fs::copy(file, copy)?;
    Ok(())
}

/// Refuses an ELF program that `board` cannot run. Its shell would only say "syntax error" or "not
/// found".
fn check_program(bytes: &[u8], board: &Board) -> Result<()> {
    let Ok(program) = ElfBytes::<AnyEndian>::minimal_parse(bytes) else {
        return Ok(());
    };
    let machine = program.ehdr.e_machine;
    ensure!(
        machine == abi::EM_ARM || machine == abi::EM_AARCH64 && board.arch == Arch::Arm64,
        "it is for {}, which {} cannot run; build it with arm-linux-gnueabi-gcc -static",
        e_machine_to_human_str(machine).unwrap_or("another architecture"),
        board.name
    );
    let mut segments = program.segments().into_iter().flatten();
    ensure!(
        segments.all(|segment| segment.p_type != abi::PT_INTERP),
        "it needs shared libraries, and the boards have none; link it with -static"
    );
    Ok(())
}
