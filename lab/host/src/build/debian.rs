// SPDX-License-Identifier: GPL-2.0

//! Sources and programs from newer Debian suites, fetched without touching the system's lists.

use crate::{
    cache::{revision_of, Entry, Tree},
    lab::{user_path, Lab},
    process::{cmd, output},
};
use anyhow::{ensure, Context, Result};
use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

/// The Linux series that the drivers are for.
const SERIES: &str = include_str!("../../../../scripts/series").trim_ascii();

/// The suite that has that series.
pub(super) const KERNEL_SUITE: &str = "trixie-backports";

/// Debian's name for what runs on every board.
const BOARDS: &str = "armel";

const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

impl Lab {
    /// The kernel's source. Builds never write to it.
    pub(crate) fn kernel_source(&self) -> Result<Tree> {
        if let Some(tree) = user_tree("KERNEL_SRC", "rust/kernel/lib.rs")? {
            return Ok(tree);
        }
        let name = format!("linux-source-{SERIES}");
        let package = Package {
            list: "deb",
            suite: KERNEL_SUITE,
            names: &[&name],
        };
        let tree = self.fetch("linux-source", package, |entry, download, tree| {
            unpack_deb(entry, download, download)?;
            untar(entry, &find(&download.join("usr/src"), ".tar.xz")?, tree)
        });
        tree.with_context(|| {
            format!(
                "cannot get {name} from Debian's {KERNEL_SUITE}. If it is no longer there, unpack \
                 any Linux {SERIES} release from kernel.org, and pass its folder as KERNEL_SRC="
            )
        })
    }

    pub(super) fn qemu_source(&self) -> Result<Tree> {
        if let Some(tree) = user_tree("QEMU_SRC", "qemu-options.hx")? {
            return Ok(tree);
        }
        let package = Package {
            list: "deb-src",
            suite: "trixie",
            names: &["qemu"],
        };
        self.fetch("qemu-source", package, |entry, download, tree| {
            untar(entry, &find(download, ".orig.tar.xz")?, tree)
        })
    }

    /// A static BusyBox. Debian's armel runs on ARMv6, which its armhf does not.
    pub(crate) fn busybox(&self) -> Result<PathBuf> {
        if let Some(path) = user_path("BUSYBOX")? {
            return Ok(path);
        }
        let package = Package {
            list: "deb",
            suite: "trixie",
            names: &["busybox-static"],
        };
        let tree = self.fetch("busybox", package, unpack_deb)?;
        Ok(tree.dir.join("usr/bin/busybox"))
    }

    /// A `usr` with the boards' static libelf, from which perf learns the names of functions.
    pub(super) fn libelf(&self) -> Result<PathBuf> {
        // The suite of the cross compiler's C library.
        let package = Package {
            list: "deb",
            suite: "bookworm",
            names: &["libelf-dev", "zlib1g-dev"],
        };
        let tree = self.fetch("libelf", package, |entry, download, tree| {
            let unpack = r#"for deb in *.deb; do dpkg-deb -x "$deb" "$0"; done"#;
            entry.run(cmd!("sh", "-ec", unpack, tree).current_dir(download))
        })?;
        Ok(tree.dir.join("usr"))
    }

    /// Prometheus's checker. Installing its package would start a server.
    pub(crate) fn promtool(&self) -> Result<PathBuf> {
        let package = Package {
            list: "deb",
            suite: "bookworm",
            names: &["prometheus"],
        };
        let arch = host_architecture()?;
        let tree = self.fetch_for(&arch, "promtool", package, unpack_deb)?;
        Ok(tree.dir.join("usr/bin/promtool"))
    }

    /// Downloads the boards' `package`, and has `unpack` fill the second folder from the first.
    fn fetch(
        &self,
        name: &str,
        package: Package<'_>,
        unpack: impl FnOnce(&Entry, &Path, &Path) -> Result<()>,
    ) -> Result<Tree> {
        self.fetch_for(BOARDS, name, package, unpack)
    }

    fn fetch_for(
        &self,
        arch: &str,
        name: &str,
        package: Package<'_>,
        unpack: impl FnOnce(&Entry, &Path, &Path) -> Result<()>,
    ) -> Result<Tree> {
        let entry = self.cache.lock(name, &package)?;
        entry.ensure(0, |entry| {
            let download = entry.fresh_dir("download")?;
            package.download(entry, arch, &download)?;
            unpack(entry, &download, &entry.fresh_dir("tree")?)?;
            Ok(fs::remove_dir_all(download)?)
        })?;
        // A download that was deleted and made again may be a later release.
        let unpacked = entry.dir.join("lab.stamp").metadata()?.modified()?;
        Ok(Tree {
            dir: entry.dir.join("tree"),
            revision: crate::cache::digest(unpacked),
        })
    }
}

#[derive(Hash)]
struct Package<'a> {
    /// `deb` or `deb-src`.
    list: &'static str,
    suite: &'static str,
    names: &'a [&'a str],
}

impl Package<'_> {
    fn download(&self, entry: &Entry, arch: &str, dir: &Path) -> Result<()> {
        let Self { list, suite, names } = *self;
        fs::create_dir_all(dir.join("lists/partial"))?;
        fs::write(dir.join("sources.list"), source_line(list, suite)?)?;
        entry.run(apt_get(arch, dir).args(["update", "--error-on=any"]))?;
        match list {
            "deb" => entry.run(apt_get(arch, dir).arg("download").args(names)),
            _ => entry.run(
                apt_get(arch, dir)
                    .args(["source", "--download-only"])
                    .args(names),
            ),
        }
    }
}

/// An `apt-get` for `arch` that keeps all its state in `dir`.
fn apt_get(arch: &str, dir: &Path) -> Command {
    let mut apt = cmd!("apt-get");
    for (option, path) in [
        ("Dir::Etc::SourceList", "sources.list"),
        ("Dir::State::Lists", "lists"),
        ("Dir::Cache", "."),
    ] {
        apt.arg(format!("-o{option}={}", dir.join(path).display()));
    }
    apt.args([
        "-oDir::Etc::SourceParts=-",
        "-oDir::State::Status=/dev/null",
        &format!("-oAPT::Architecture={arch}"),
        &format!("-oAPT::Architectures={arch}"),
        "-oAcquire::Languages=none",
        "-oAcquire::IndexTargets::deb::DEP-11::DefaultEnabled=false",
        "-oAcquire::Retries=3",
    ]);
    apt.current_dir(dir);
    apt
}

/// The line of a `sources.list` for `suite`.
pub(super) fn source_line(list: &str, suite: &str) -> Result<String> {
    let mirror = mirror()?;
    Ok(format!(
        "{list} [signed-by={KEYRING}] {mirror} {suite} main\n"
    ))
}

pub(super) fn host_architecture() -> Result<String> {
    let name = output(&mut cmd!("dpkg", "--print-architecture"))?;
    Ok(name.trim().into())
}

/// The Debian mirror that this system uses.
fn mirror() -> Result<String> {
    const ADVICE: &str = "no Debian mirror is known: run apt-get update or, on another system, \
                          set KERNEL_SRC, QEMU_SRC and BUSYBOX";
    let mut query = cmd!("apt-get", "indextargets", "--format", "$(REPO_URI)");
    let mirrors = output(query.arg("Label: Debian")).context(ADVICE)?;
    Ok(mirrors.lines().next().context(ADVICE)?.into())
}

/// The source tree that the user gave in `variable`, if any. It must hold `landmark`.
fn user_tree(variable: &str, landmark: &str) -> Result<Option<Tree>> {
    let Some(dir) = user_path(variable)? else {
        return Ok(None);
    };
    ensure!(
        dir.join(landmark).exists(),
        "{variable}={} is not the right source tree: it has no {landmark}",
        dir.display()
    );
    let revision = revision_of(&dir)?;
    Ok(Some(Tree { dir, revision }))
}

fn unpack_deb(entry: &Entry, download: &Path, tree: &Path) -> Result<()> {
    entry.run(&mut cmd!("dpkg-deb", "-x", find(download, ".deb")?, tree))
}

pub(crate) fn find(dir: &Path, suffix: &str) -> Result<PathBuf> {
    fs::read_dir(dir)?
        .filter_map(|entry| Some(entry.ok()?.path()))
        .find(|path| path.to_string_lossy().ends_with(suffix))
        .with_context(|| format!("no *{suffix} in {}", dir.display()))
}

/// Unpacks with the present time on each file, so that no earlier build looks up to date.
fn untar(entry: &Entry, archive: &Path, dir: &Path) -> Result<()> {
    let mut tar = cmd!("tar", "-xf", archive, "-C", dir, "--touch", "-Ixz -T0");
    entry.run(tar.args(["--strip-components=1", "--no-same-owner"]))
}
