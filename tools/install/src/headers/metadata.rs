// SPDX-License-Identifier: GPL-2.0

//! Makes again what rustc knows of a kernel's crates, for headers that come without it.
//!
//! Only `rust/` is compiled, on the headers' own generated files. Kconfig is not run, since on
//! another machine it may decide otherwise, and so change the layout of structures.

use std::collections::BTreeSet;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use anyhow::{ensure, Context, Result};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;
use xshell::{cmd, Shell};

use super::Headers;
use crate::tree::{version_of, Disk};

/// The crates whose symbols the kernel exports.
const CRATES: [&str; 3] = ["rust/core.o", "rust/bindings.o", "rust/kernel.o"];

/// Returns the folder of the metadata, once it is known to fit the kernel.
pub(crate) fn remake(headers: &Headers, source: &Path, cache: &Path) -> Result<PathBuf> {
    ensure!(
        !headers.has("CONFIG_RUST_INLINE_HELPERS"),
        "with CONFIG_RUST_INLINE_HELPERS, KDIR must be the kernel's whole build folder"
    );
    let advice = || {
        let (source, release) = (source.display(), headers.get("KERNELRELEASE"));
        format!("KERNEL_SRC={source} is not the unpacked source of {release}")
    };
    let source = source.canonicalize().with_context(advice)?;
    check_source(headers, &source).with_context(advice)?;

    let sh = Shell::new()?;
    let exports = sh.read_file(headers.objects().join("Module.symvers"))?;
    let inputs = Sha256::new()
        .chain_update(&exports)
        .chain_update(sh.read_file(headers.objects().join("include/config/auto.conf"))?)
        .chain_update(source.as_os_str().as_encoded_bytes());
    let entry = path::absolute(cache)?.join(format!("metadata-{:.16x}", inputs.finalize()));
    sh.create_dir(&entry)?;
    let _lock = Disk::lock(&entry)?;

    let build = entry.join("build");
    if !build.exists() {
        copy_generated(headers, &entry.join("partial"), &build)?;
    }
    compile(headers, &source, &build)?;

    let (nm, objects) = (headers.get("NM"), CRATES.map(|object| build.join(object)));
    let made = cmd!(sh, "{nm} --defined-only --extern-only {objects...}").read()?;
    check_symbols(&exports, &made).with_context(advice)?;
    Ok(build.join("rust"))
}

/// A symbol's name says nothing of the structures that it uses, so compare the C headers too.
fn check_source(headers: &Headers, source: &Path) -> Result<()> {
    ensure!(source.join("rust/kernel").is_dir(), "it has no rust/kernel");
    let (found, wanted) = (version_of(source)?, headers.get("KERNELVERSION"));
    ensure!(found == wanted, "it is Linux {found}, not {wanted}");

    let arch = format!("arch/{}/include", headers.get("SRCARCH"));
    for file in [&arch, "include"]
        .map(|f| WalkDir::new(source.join(f)))
        .into_iter()
        .flatten()
    {
        let file = file?;
        let name = file.path().strip_prefix(source)?;
        if let Ok(theirs) = fs::read(headers.sources().join(name)) {
            let is_same = theirs == fs::read(file.path())?;
            ensure!(is_same, "its {} is not the kernel's", name.display());
        }
    }
    Ok(())
}

/// Makes `build` a build folder that is as good as prepared, all or nothing.
fn copy_generated(headers: &Headers, partial: &Path, build: &Path) -> Result<()> {
    let sh = Shell::new()?;
    sh.remove_path(partial)?;
    sh.create_dir(partial)?;
    sh.change_dir(headers.objects());
    let arch = format!("arch/{}/include/generated", headers.get("SRCARCH"));
    let parts = ["include/config", "include/generated", &arch, "scripts"];
    let copy = cmd!(
        sh,
        "cp -RL --parents --preserve=timestamps {parts...} {partial}"
    );
    copy.quiet().run()?;
    cmd!(sh, "chmod -R u+w {partial}").quiet().run()?;
    // It lists what would make Kconfig run again, and some headers lack it.
    sh.write_file(partial.join("include/config/auto.conf.cmd"), "")?;
    Ok(fs::rename(partial, build)?)
}

fn compile(headers: &Headers, source: &Path, build: &Path) -> Result<()> {
    let sh = Shell::new()?;
    sh.change_dir(build);
    let tools = ["ARCH", "CC", "CROSS_COMPILE"].map(|name| format!("{name}={}", headers.get(name)));
    let make = cmd!(
        sh,
        "make --no-print-directory -f {source}/Makefile O={build} {tools...}
            --assume-old=include/config/auto.conf --assume-old=include/config/auto.conf.cmd
            --assume-old=prepare {CRATES...}"
    );
    // Standard output is for the result.
    let status = Command::from(make).stdout(io::stderr()).status()?;
    ensure!(status.success(), "cannot build Rust's metadata");
    Ok(())
}

/// Compares the Rust symbols in the kernel's `Module.symvers` with `nm`'s of what was `made`.
fn check_symbols(symvers: &str, made: &str) -> Result<()> {
    fn rust_symbols<'a>(lines: impl Iterator<Item = &'a str>) -> BTreeSet<&'a str> {
        let words = lines.flat_map(str::split_whitespace);
        words.filter(|word| word.starts_with("_R")).collect()
    }
    let theirs = rust_symbols(symvers.lines().filter(|line| line.contains("\tvmlinux\t")));
    let ours = rust_symbols(made.lines());
    let odd: Vec<_> = theirs.symmetric_difference(&ours).collect();
    ensure!(
        odd.is_empty(),
        "{} Rust symbols differ from the kernel's, such as {}",
        odd.len(),
        odd[0]
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::check_symbols;

    #[test]
    fn symbol_that_only_one_side_has_is_named() {
        let symvers = "0x0\t_Ra\tvmlinux\tEXPORT_SYMBOL_GPL\t\n\
            0x0\tprintk\tvmlinux\tEXPORT_SYMBOL\t\n\
            0x0\t_Rm\tdrivers/module\tEXPORT_SYMBOL_GPL\t\n";
        let check = |made| check_symbols(symvers, made).map_err(|error| error.to_string());
        assert_eq!(check("kernel.o:\n00 T _Ra\n08 T plain\n"), Ok(()));
        assert!(check("").unwrap_err().ends_with("_Ra"));
        let more = check("00 T _Ra\n08 D _Rb\n");
        assert!(more.unwrap_err().ends_with("_Rb"));
    }
}
