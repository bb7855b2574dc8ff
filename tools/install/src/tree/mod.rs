// SPDX-License-Identifier: GPL-2.0

//! A kernel source tree, with or without the project in it.

mod disk;
pub(crate) mod record;

use std::cmp::Ordering;
use std::fs;
use std::path::Path;

use anyhow::{bail, Context, Result};

use crate::change::{Change, Files};
pub(crate) use disk::Disk;
use record::{traces, Trace, FIRST_RECORD, RECORD};

/// The Linux series that the drivers are for. The `kernel` crate changes with each.
pub(crate) const SERIES: &str = include_str!("../../../../scripts/series").trim_ascii();

pub(crate) struct Tree(Disk);

/// The files that an install touches or has touched.
struct Survey {
    installed: Vec<Trace>,
    present: Files,
    /// With every change of ours undone.
    pristine: Files,
}

impl Tree {
    pub(crate) fn open(root: &Path) -> Result<Self> {
        if !root.join("drivers/perf/Kconfig").is_file() {
            match root.join("source").canonicalize() {
                Ok(source) if source.join("drivers/perf/Kconfig").is_file() => {
                    bail!("it is a build folder; use KDIR={}", source.display())
                }
                _ => bail!("it is not a kernel source tree"),
            }
        }
        Disk::lock(root).map(Self)
    }

    pub(crate) fn root(&self) -> &Path {
        &self.0.root
    }

    /// Makes `changes` the ones that are installed, and returns the number of files affected.
    pub(crate) fn install(&self, changes: &[Change]) -> Result<usize> {
        self.check_series()?;
        self.converge(self.survey(changes)?, changes)
    }

    /// Only a tree without a record needs to be compared with the project's `changes`.
    pub(crate) fn uninstall(&self, changes: impl FnOnce() -> Result<Vec<Change>>) -> Result<usize> {
        let has_record = !record::load(&self.0)?.is_empty();
        let changes = if has_record { Vec::new() } else { changes()? };
        self.converge(self.survey(&changes)?, &[])
    }

    /// The files that `changes` touch, as they are without the project.
    pub(crate) fn pristine(&self, changes: &[Change]) -> Result<Files> {
        self.check_series()?;
        Ok(self.survey(changes)?.pristine)
    }

    fn check_series(&self) -> Result<()> {
        let version = version_of(self.root())?;
        let numbers = |version: &str| -> Vec<u32> {
            let numbers = version.split('.').take(2);
            numbers.map_while(|n| n.parse().ok()).collect()
        };
        match numbers(&version).cmp(&numbers(SERIES)) {
            Ordering::Less => bail!("it is Linux {version}, and the drivers need {SERIES}"),
            Ordering::Equal => {}
            Ordering::Greater => {
                eprintln!("warning: Linux {version} is untested: the drivers are for {SERIES}");
            }
        }
        Ok(())
    }

    fn survey(&self, changes: &[Change]) -> Result<Survey> {
        let (recorded, ours) = (record::load(&self.0)?, traces(changes));
        let mut present = Files::new();
        for trace in recorded.iter().chain(&ours) {
            present.insert(trace.path.clone(), self.0.read(&trace.path)?);
        }
        // `git am` leaves no record. If the files are this version's, none is needed.
        let is_unrecorded = recorded.is_empty() && ours.iter().any(|t| t.is_line_in(&present));
        let installed = if is_unrecorded { ours } else { recorded };

        let mut pristine = present.clone();
        for trace in installed.iter().rev() {
            match trace.undo(&mut pristine) {
                Err(_) if is_unrecorded => bail!(
                    "it has another version of arm-uncore ({} differs), and no record of it; \
                     revert the commits that added it, or copy {FIRST_RECORD} from the tree in \
                     which it was installed",
                    trace.path.display()
                ),
                result => result?,
            }
        }
        Ok(Survey {
            installed,
            present,
            pristine,
        })
    }

    /// Nothing is written until all of it is known to fit.
    fn converge(&self, survey: Survey, wanted: &[Change]) -> Result<usize> {
        let (present, pristine) = (&survey.present, &survey.pristine);
        let mut target = pristine.clone();
        wanted.iter().try_for_each(|c| c.apply(&mut target))?;
        let paths = || present.keys().map(|path| path.as_path());
        let stale: Vec<_> = paths().filter(|&p| present[p] != target[p]).collect();
        let tidy = || {
            let all = paths().chain([Path::new(RECORD)]);
            all.for_each(|path| self.0.tidy(path));
        };

        // In this order the record covers whatever is in the tree, wherever a run is cut short.
        tidy();
        record::store(&self.0, &survey.installed)?;
        for &path in &stale {
            self.0.write(path, &pristine[path])?;
        }
        tidy();
        record::store(&self.0, &traces(wanted))?;
        for &path in &stale {
            self.0.write(path, &target[path])?;
        }
        Ok(stale.len())
    }
}

/// The version of the kernel source in `root`, as `make kernelversion` gives it.
pub(crate) fn version_of(root: &Path) -> Result<String> {
    let makefile = fs::read_to_string(root.join("Makefile")).context("cannot read Makefile")?;
    let [major, minor, stable, extra] =
        ["VERSION", "PATCHLEVEL", "SUBLEVEL", "EXTRAVERSION"].map(|name| {
            let mut assignments = makefile.lines().filter_map(|line| line.split_once('='));
            let found = assignments.find(|(key, _)| key.trim() == name);
            found.map_or("", |(_, value)| value.trim())
        });
    Ok(format!("{major}.{minor}.{stable}{extra}"))
}
