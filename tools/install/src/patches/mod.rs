// SPDX-License-Identifier: GPL-2.0

//! The install as a series of patches. Git makes them, in a repository of the touched files.

mod parts;
mod plan;

use std::fs;
use std::path::Path;

use anyhow::{ensure, Context, Result};
use xshell::{cmd, Shell};

use crate::change::{Change, Files};
use crate::tree::{Disk, Tree};
pub(crate) use parts::{Part, PARTS};

/// The first line of `series`, the list of the patches in the form that quilt reads.
const HEADING: &str = "# Written by arm-uncore's \"make patches\".";

/// Writes the series to the folder `out`, and returns its length.
pub(crate) fn write(parts: &[Part], changes: &[Change], tree: &Tree, out: &Path) -> Result<usize> {
    let pristine = tree.pristine(changes)?;
    let commits = plan::commits(parts, changes, &pristine)?;
    let repository = Repository::new(&author(tree.root())?)?;
    repository.commit("Linux", &pristine)?;
    for commit in &commits {
        repository.commit(&commit.message, &commit.files)?;
    }

    let (sh, count) = (&repository.sh, commits.len().to_string());
    let names = cmd!(sh, "git format-patch --no-signature --numbered -{count}").read()?;
    clear(out)?;
    for name in names.lines() {
        fs::copy(repository.disk.root.join(name), out.join(name))?;
    }
    fs::write(out.join("series"), format!("{HEADING}\n{names}\n"))?;
    Ok(commits.len())
}

/// The user's name and address, as Git has them in the `kernel`'s tree.
fn author(kernel: &Path) -> Result<(String, String)> {
    const ADVICE: &str = "the patches need an author: install git, and set user.name and \
        user.email with \"git config\"";
    let sh = Shell::new()?;
    let git = cmd!(
        sh,
        "git -C {kernel} -c user.useConfigOnly var GIT_AUTHOR_IDENT"
    );
    let identity = git.ignore_stderr().read().ok().context(ADVICE)?;
    let (name, rest) = identity.split_once(" <").context(ADVICE)?;
    let (email, _date) = rest.split_once('>').context(ADVICE)?;
    Ok((name.into(), email.into()))
}

/// Removes an earlier series from `out`, and nothing else.
fn clear(out: &Path) -> Result<()> {
    fs::create_dir_all(out).with_context(|| format!("cannot create {}", out.display()))?;
    let Ok(series) = fs::read_to_string(out.join("series")) else {
        return Ok(());
    };
    let ours = series.strip_prefix(HEADING);
    let ours = ours.with_context(|| format!("{} has a series of another's", out.display()))?;
    let names: Vec<_> = ours.lines().filter(|name| !name.is_empty()).collect();
    ensure!(
        names
            .iter()
            .all(|name| name.starts_with('0') && !name.contains('/')),
        "{}/series was edited; move it away",
        out.display()
    );
    let sh = Shell::new()?;
    Ok(names.iter().try_for_each(|n| sh.remove_path(out.join(n)))?)
}

struct Repository {
    sh: Shell,
    disk: Disk,
    _scratch: tempfile::TempDir,
}

impl Repository {
    fn new((name, email): &(String, String)) -> Result<Self> {
        let (sh, scratch) = (Shell::new()?, tempfile::tempdir()?);
        let root = scratch.path();
        sh.change_dir(root);
        // The user's settings could sign off, run hooks or change the format.
        sh.set_var("GIT_CONFIG_GLOBAL", "/dev/null");
        sh.set_var("GIT_CONFIG_SYSTEM", "/dev/null");
        sh.set_var("GIT_CONFIG_COUNT", "0");
        sh.set_var("GIT_DIR", root.join(".git"));
        sh.set_var("GIT_INDEX_FILE", root.join(".git/index"));
        sh.set_var("GIT_WORK_TREE", root);
        for role in ["AUTHOR", "COMMITTER"] {
            sh.set_var(format!("GIT_{role}_NAME"), name);
            sh.set_var(format!("GIT_{role}_EMAIL"), email);
        }
        cmd!(sh, "git init --quiet --template=").quiet().run()?;
        Ok(Self {
            sh,
            disk: Disk::lock(root)?,
            _scratch: scratch,
        })
    }

    fn commit(&self, message: &str, files: &Files) -> Result<()> {
        for (path, text) in files {
            self.disk.write(path, text)?;
        }
        let sh = &self.sh;
        cmd!(sh, "git add --all --force").quiet().run()?;
        let commit = cmd!(sh, "git commit --quiet --file=-");
        Ok(commit.stdin(message).quiet().run()?)
    }
}
