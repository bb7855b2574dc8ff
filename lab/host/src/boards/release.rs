// SPDX-License-Identifier: GPL-2.0

//! The modules as a user gets them: from an archive or a clone, far from the checkout.

use super::modprobe_and_count;
use crate::{
    build::kernel::DEFAULT,
    cache::digest,
    lab::Lab,
    process::{cmd, output},
    rig::Rig,
};
use anyhow::Result;
use std::{path::Path, process::Command};
use suite::boards::{CCI400_R0, REALVIEW};

/// What the modules are built from.
const INPUTS: &[&str] = &["Makefile", "Kbuild", "scripts", "drivers", ".gitattributes"];

pub(super) fn modules_from_an_archive_load_and_count(lab: &Lab) -> Result<()> {
    load_and_count(lab, "archive", |repository, dir| {
        let tarball = repository.join("arm-uncore.tar");
        output(
            git(repository)
                .args(["archive", "HEAD", "-o"])
                .arg(&tarball),
        )?;
        output(&mut cmd!("tar", "-xf", tarball, "-C", dir))
    })
}

pub(super) fn modules_from_a_clone_load_and_count(lab: &Lab) -> Result<()> {
    load_and_count(lab, "clone", |repository, dir| {
        let url = format!("file://{}", repository.display());
        output(git(repository).args(["clone", &url]).arg(dir))
    })
}

fn load_and_count(lab: &Lab, name: &str, fetch: fn(&Path, &Path) -> Result<String>) -> Result<()> {
    let repository = lab.scratch_dir()?;
    commit_checkout(lab, &repository)?;
    let sources = output(git(&repository).args(["ls-tree", "HEAD"]).args(INPUTS))?;

    let rig = Rig::with(lab, &DEFAULT, |kernel, root| {
        let build = &kernel.build;
        let name = format!("modules-{name}");
        let entry = lab.cache.lock(&name, (&lab.checkout, &build.dir))?;
        entry.ensure(digest((sources, build.revision)), |entry| {
            let project = entry.fresh_dir("project")?;
            fetch(&repository, &project)?;
            let mut make = kernel.make(&project);
            make.arg(format!("KDIR={}", build.dir.display()));
            make.arg(format!(
                "INSTALL_MOD_PATH={}",
                entry.fresh_dir("root")?.display()
            ));
            entry.run(make.args(["modules", "modules_install"]))
        })?;
        let installed = entry.dir.join("root/lib/modules");
        let modules = root.modules().with_file_name("");
        output(&mut cmd!("cp", "-aT", installed, modules)).map(drop)
    })?;
    modprobe_and_count(&rig, &[&REALVIEW, &CCI400_R0])
}

/// Commits the checkout, as it is now, to a new repository. It need not be in one itself.
fn commit_checkout(lab: &Lab, repository: &Path) -> Result<()> {
    output(git(repository).args(["init", "--bare"]))?;
    for words in [["add", "--all"], ["commit", "--message=Snapshot"]] {
        let mut git = git(&lab.checkout);
        git.env("GIT_DIR", repository).env("GIT_WORK_TREE", ".");
        output(git.args(words))?;
    }
    Ok(())
}

/// Git, without the user's hooks and settings.
pub(super) fn git(dir: &Path) -> Command {
    let mut git = cmd!("git", "-C", dir);
    git.env("GIT_CONFIG_GLOBAL", "/dev/null");
    git.args([
        "-c",
        "user.name=lab",
        "-c",
        "user.email=",
        "-c",
        "gc.auto=0",
    ]);
    for variable in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"] {
        git.env_remove(variable);
    }
    git
}
