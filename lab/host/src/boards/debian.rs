// SPDX-License-Identifier: GPL-2.0

//! `make deb` on Debian 13, and its package on Debian's own arm64 kernel.

use super::{
    boots::{console_of, modprobe_and_count, pass},
    refusal, INPUTS,
};
use crate::{
    build::{debian::find, debian13::Debian13, initramfs::Root, kernel::DEBIAN},
    cache::{digest, files_in, revision_of},
    lab::Lab,
    process::{cmd, output},
    rig::Rig,
};
use anyhow::{ensure, Result};
use std::{
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::Command,
};
use suite::{
    boards::VIRT,
    plan::{Clock, Drivers},
};

/// What keeps the image's built-in C driver off the CCI.
const PARAMETER: &str = "initcall_blacklist=cci_pmu_driver_init";

/// The project's Makefile on Debian 13, with its kernel's headers.
fn make(lab: &Lab, debian: &Debian13, objects: &Path) -> Result<Command> {
    output(lab.cargo("cargo").args(["fetch", "--locked"]))?;
    let mut make = debian.tools.make(&lab.checkout);
    make.arg(format!("KDIR={}", debian.headers()));
    make.arg(format!("MO={}", objects.display()));
    make.arg(format!("CACHE={}", lab.cache.0.display()));
    make.env_remove("KERNEL_SRC");
    Ok(make)
}

struct Package {
    debian: Debian13,
    deb: PathBuf,
    /// The package, unpacked.
    files: PathBuf,
}

impl Package {
    fn build(lab: &Lab) -> Result<Self> {
        let (debian, source) = (lab.debian13()?, lab.kernel_source()?.dir);
        let inputs = INPUTS.iter().chain(&["Cargo.lock", "scripts", "tools"]);
        let revisions = inputs.map(|input| revision_of(&lab.checkout.join(input)));
        let revision = digest(revisions.collect::<Result<Vec<_>>>()?);

        let entry = lab.cache.lock("deb", (&lab.checkout, &debian.root))?;
        let (out, files) = (entry.dir.join("out"), entry.dir.join("files"));
        entry.ensure(revision, |entry| {
            let mut make = make(lab, &debian, &entry.dir.join("objects"))?;
            make.arg(format!("KERNEL_SRC={}", source.display()));
            make.arg(format!("DEB_OUT={}", entry.fresh_dir("out")?.display()));
            entry.run(make.arg("deb"))?;
            let deb = find(&out, ".deb")?;
            entry.run(&mut cmd!("dpkg-deb", "-x", deb, entry.fresh_dir("files")?))
        })?;
        let deb = find(&out, ".deb")?;
        Ok(Self { debian, deb, files })
    }

    /// Gives a guest the package's modules and command, and the C library that it depends on.
    fn fill(&self, root: &Root) -> Result<()> {
        let release = &self.debian.release;
        let modules = self.files.join("usr/lib/modules").join(release);
        output(&mut cmd!("cp", "-aT", modules, root.modules()))?;
        root.add(
            "usr/bin/uncore",
            &self.files.join(format!("usr/bin/uncore-{release}")),
        )?;

        let libraries = self.debian.root.join("usr/lib/aarch64-linux-gnu");
        for name in [
            "ld-linux-aarch64.so.1",
            "libc.so.6",
            "libm.so.6",
            "libgcc_s.so.1",
        ] {
            root.add(&format!("lib/{name}"), &libraries.join(name))?;
        }
        Ok(())
    }
}

pub(super) fn debians_image_counts_exactly_with_the_package(lab: &Lab) -> Result<()> {
    let package = Package::build(lab)?;
    let mut rig = Rig::with(lab, &DEBIAN, |_, root| {
        package.fill(root)?;
        // Where the suite looks for the modules.
        for module in files_in(&root.modules().join("updates"))? {
            let link = root.modules().join(module.file_name().unwrap_or_default());
            symlink(module.strip_prefix(root.modules())?, link)?;
        }
        Ok(())
    })?;
    rig.options.push(PARAMETER.into());
    modprobe_and_count(&rig, &[&VIRT])?;

    // The others need the lab's own modules, programs or debugging options.
    pass(&rig, &VIRT, |test| {
        test.boards.iter().any(|board| board.name == VIRT.name)
            && test.drivers.contains(&Drivers::Ours)
            && test.clock == Clock::Icount
            && !(test.modular || test.own_boot || test.with_uncore)
    })
}

pub(super) fn debians_c_driver_is_named_with_the_way_to_free_its_device(lab: &Lab) -> Result<()> {
    let package = Package::build(lab)?;
    let script = "modprobe arm_cci_pmu";
    let console = console_of(lab, &DEBIAN, &VIRT, "", script, |_, root| {
        package.fill(root)
    })?;
    console.expect(&["KASLR enabled", PARAMETER])
}

pub(super) fn packaged_command_runs_on_debians_image(lab: &Lab) -> Result<()> {
    let package = Package::build(lab)?;
    let script = "modprobe arm_cci_pmu && uncore list && echo listed on $(uname -r)";
    let console = console_of(lab, &DEBIAN, &VIRT, PARAMETER, script, |_, root| {
        package.fill(root)
    })?;
    console.expect(&[
        "si_rrq_hs_any",
        &format!("listed on {}", package.debian.release),
    ])
}

pub(super) fn package_passes_lintian(lab: &Lab) -> Result<()> {
    let package = Package::build(lab)?;
    let mut lintian = package.debian.tools.command("lintian");
    output(
        lintian
            .args(["--allow-root", "--fail-on=error"])
            .arg(package.deb),
    )
    .map(drop)
}

pub(super) fn package_changes_no_boot_setting_and_leaves_nothing_behind(lab: &Lab) -> Result<()> {
    let Package { debian, deb, .. } = Package::build(lab)?;
    // dpkg replaces files under /usr, and never writes into them.
    let root = lab.scratch_dir()?;
    output(cmd!("cp", "-al", "usr", root).current_dir(&debian.root))?;
    output(cmd!("cp", "-a", "boot", "etc", "var", root).current_dir(&debian.root))?;
    let system = lab.sandbox(&root, "--bind")?;
    let run = |script: &str| {
        let mut shell = system.command("sh");
        output(
            shell
                .args(["-ec", script])
                .arg(&deb)
                .env("R", &debian.release),
        )
    };
    let settings = "find /boot /etc -type f -exec cksum {} + | sort";
    let state = "find /boot /etc /usr /var/lib/dpkg/alternatives /var/lib/dpkg/info | sort
        cksum /lib/modules/$R/modules.*";

    // As the kernel's own package does.
    run("depmod $R")?;
    let before = (run(settings)?, run(state)?);
    let message = run(r#"dpkg --install "$0""#)?;
    ensure!(message.contains(PARAMETER), "it says:\n{message}");
    ensure!(
        run(settings)? == before.0,
        "a file in /boot or /etc changed"
    );
    run(
        "modprobe --set-version $R --show-depends of:NpmuTCarm,cci-400-pmu,r1 | grep arm_cci_pmu
        test -x /usr/bin/uncore
        zcat /usr/share/man/man1/uncore.1.gz | grep doctor
        fdtget -l /usr/lib/arm-uncore-$R/overlays/exynos542x-cci-pmu.dtbo / | grep fragment",
    )?;

    run("dpkg --purge arm-uncore-$R")?;
    let after = run(state)?;
    let is_new = |line: &&str| !before.1.contains(line);
    let left: Vec<_> = after.lines().filter(is_new).collect();
    ensure!(after == before.1, "the system differs: {left:#?}");
    Ok(())
}

pub(super) fn headers_without_metadata_need_their_own_source(lab: &Lab) -> Result<()> {
    let (debian, source) = (lab.debian13()?, lab.scratch_dir()?);
    let modules = |with_source: bool| {
        let mut make = make(lab, &debian, &lab.scratch_dir()?)?;
        make.args(with_source.then(|| format!("KERNEL_SRC={}", source.display())));
        make.arg("modules");
        anyhow::Ok(make)
    };
    refusal(
        &mut modules(false)?,
        &["lack Rust's metadata", "KERNEL_SRC="],
    )?;
    refusal(
        &mut modules(true)?,
        &["not the unpacked source", "no rust/kernel"],
    )?;

    let mut copy = cmd!("cp", "-a", "--parents", "-t", source);
    copy.args(["Makefile", "rust", "include", "arch/arm64/include"]);
    output(copy.current_dir(lab.kernel_source()?.dir))?;
    fs::write(source.join("include/linux/perf_event.h"), "")?;
    refusal(&mut modules(true)?, &["perf_event.h is not the kernel's"])?;
    fs::write(
        source.join("Makefile"),
        "VERSION = 6\nPATCHLEVEL = 1\nSUBLEVEL = 0\n",
    )?;
    refusal(&mut modules(true)?, &["it is Linux 6.1.0, not"])
}
