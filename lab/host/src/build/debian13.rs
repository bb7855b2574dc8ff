// SPDX-License-Identifier: GPL-2.0

//! A Debian 13 system in the cache, set up as the install page tells its users to.

use super::{
    debian::{host_architecture, source_line, KERNEL_SUITE},
    kernel::Tools,
};
use crate::{
    lab::Lab,
    process::{cmd, output},
};
use anyhow::{Context, Result};
use std::{
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

const PACKAGES: &[&str] = &[
    // For the modules.
    "make gcc libc6-dev rustc rust-src rustfmt bindgen libclang-dev cargo",
    // For the package.
    "debhelper device-tree-compiler python3-sphinx",
    "gcc-aarch64-linux-gnu libc6-dev-arm64-cross libstd-rust-dev:arm64",
    // For the checks, and their 32-bit kernel.
    "lintian kmod gcc-arm-linux-gnueabi bc bison flex lz4",
];

pub(crate) struct Debian13 {
    pub(crate) root: PathBuf,
    /// The release of Debian's arm64 kernel, whose image and headers are installed.
    pub(crate) release: String,
    /// Runs a program of the system, which it cannot change, on the lab's files.
    pub(crate) tools: Tools,
}

impl Debian13 {
    /// The kernel's headers, as programs of the system see them.
    pub(crate) fn headers(&self) -> String {
        format!("/lib/modules/{}/build", self.release)
    }
}

impl Lab {
    pub(crate) fn debian13(&self) -> Result<Debian13> {
        let source = self.kernel_source()?.dir;
        let version = output(&mut cmd!("make", "-sC", source, "kernelversion"))?;
        let release = format!("{}+deb13-arm64", version.trim());
        let kernel = format!("linux-headers-{release}:arm64 linux-binary-{release}:arm64");
        let packages = format!("{} {kernel}", PACKAGES.join(" "));

        let entry = self.cache.lock("debian13", &packages)?;
        entry.ensure(0, |entry| {
            // By way of an archive, the files become the user's own even without root.
            let archive = entry.dir.join("root.tar");
            let mut bootstrap = cmd!("mmdebstrap", "--variant=apt");
            bootstrap.arg(format!("--architectures={},arm64", host_architecture()?));
            bootstrap.arg(format!("--include={packages}"));
            bootstrap.arg(format!("--aptopt={}", apt_settings()?));
            bootstrap.arg("trixie").arg(&archive);
            for suite in ["trixie", KERNEL_SUITE] {
                bootstrap.arg(source_line("deb", suite)?);
            }
            entry.run(&mut bootstrap).with_context(|| {
                format!("if Debian no longer has {release}, delete linux-source-* from the cache")
            })?;
            let mut tar = cmd!("tar", "-xf", archive, "-C", entry.fresh_dir("root")?);
            entry.run(tar.args(["--no-same-owner", "--exclude=./dev/*"]))?;
            Ok(fs::remove_file(archive)?)
        })?;

        let root = entry.dir.join("root");
        Ok(Debian13 {
            tools: self.sandbox(&root, "--ro-bind")?,
            root,
            release,
        })
    }

    /// Runs programs of the system in `root`, which is mounted with bubblewrap's option `bind`.
    pub(crate) fn sandbox(&self, root: &Path, bind: &str) -> Result<Tools> {
        let mut words: Vec<OsString> = Vec::new();
        let mut add = |more: &str| words.extend(more.split(' ').map(OsString::from));
        add("bwrap --die-with-parent --unshare-user --uid 0 --gid 0 --unshare-net");
        add("--proc /proc --dev /dev --tmpfs /tmp --unsetenv TMPDIR");
        add("--setenv PATH /usr/bin:/usr/sbin --setenv LC_ALL C.UTF-8");
        for folder in ["bin", "lib", "lib64", "sbin"] {
            add(&format!("--symlink usr/{folder} /{folder}"));
        }
        for folder in ["boot", "etc", "usr", "var"] {
            words.extend([
                bind.into(),
                root.join(folder).into(),
                format!("/{folder}").into(),
            ]);
        }

        // Cargo finds there the crates that this system's has fetched.
        let home = env::var_os("HOME").context("HOME")?;
        let cargo = env::var_os("CARGO_HOME").map_or(Path::new(&home).join(".cargo"), Into::into);
        let source = self.kernel_source()?.dir;
        for folder in [
            &self.checkout,
            &self.cache.0,
            &source,
            &cargo.join("registry"),
        ] {
            words.extend(["--bind".into(), folder.into(), folder.into()]);
        }
        let target = self.target_dir.join("debian13");
        words.extend(["--setenv".into(), "CARGO_TARGET_DIR".into(), target.into()]);
        words.extend(["--setenv", "CARGO_NET_OFFLINE", "true"].map(Into::into));
        Ok(Tools(words))
    }
}

/// How this system reaches its mirror, which mmdebstrap would not ask.
fn apt_settings() -> Result<String> {
    let mut dump = cmd!("apt-config", "dump", "--no-empty", "--format=%f \"%v\";");
    let topics = [
        "Retries",
        "http",
        "https",
        "Check-Valid-Until",
        "Check-Date",
    ];
    let settings = output(dump.args(topics.map(|topic| format!("Acquire::{topic}"))))?;
    Ok(format!("Acquire::Retries \"3\";{settings}"))
}
