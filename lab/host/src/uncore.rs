// SPDX-License-Identifier: GPL-2.0

//! The `uncore` command, the generated files and the manual.

use crate::{
    build::{initramfs, kernel::DEFAULT},
    lab::Lab,
    process::{both, cmd, output},
    rig::Rig,
    test::{checks::Check, guest::judge_boot},
};
use anyhow::{anyhow, ensure, Context, Result};
use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};
use suite::{
    boards,
    plan::{self, Board},
    protocol::{Job, UNCORE_DIR},
};

pub(crate) const MATRIX: &[Check] = &[Check {
    name: "promtool_accepts_the_prometheus_file",
    run: promtool_accepts_the_prometheus_file,
}];

pub(crate) const RELEASE: &[Check] = &[
    Check {
        name: "uncore_logs_for_a_day_in_constant_memory",
        run: uncore_logs_for_a_day_in_constant_memory,
    },
    Check {
        name: "uncore_runs_without_sockets",
        run: uncore_runs_without_sockets,
    },
];

impl Lab {
    pub(crate) fn uncore(&self) -> Result<PathBuf> {
        self.guest_program("uncore", "uncore", "board")
    }

    /// Gives the user the very program that the tests run.
    pub(crate) fn export_uncore(&self) -> Result<()> {
        let copy = self.checkout.join("out/uncore");
        output(&mut cmd!("install", "-D", self.uncore()?, copy)).map(drop)
    }

    /// Returns a copy of the initramfs `plain`, with [`UNCORE_DIR`] filled.
    pub(crate) fn add_uncore(&self, plain: &Path) -> Result<PathBuf> {
        let (uncore, perf) = both(
            || self.uncore(),
            || self.installed_perf(&self.kernel_source()?),
        )?;
        let scratch = self.scratch_dir()?;
        let (root, archive) = (scratch.join("root"), scratch.join("initramfs"));
        let dir = root.join(UNCORE_DIR.trim_start_matches('/'));
        fs::create_dir_all(dir.join("bin"))?;
        output(&mut cmd!("cp", uncore, perf, dir.join("bin")))?;
        let mut documents = cmd!("cp", "-R", "README.rst", "Documentation", dir);
        output(documents.current_dir(&self.checkout))?;

        fs::copy(plain, &archive)?;
        initramfs::append(&root, &archive)?;
        Ok(archive)
    }
}

/// Runs the suite's test `name`, which must pass, and gives its facts.
fn facts(rig: &Rig<'_>, board: &'static Board, name: &str) -> Result<Vec<String>> {
    let test = plan::tests().find(|test| test.name == name);
    let test = test.with_context(|| format!("the suite has no {name}"))?;
    let mut facts = Err(anyhow!("{name} did not run"));
    judge_boot(rig, board, test.clock, Job::Tests(vec![test]), |outcome| {
        if outcome.test == name || outcome.verdict.is_err() && facts.is_ok() {
            facts = outcome.verdict;
        }
    });
    facts
}

fn promtool_accepts_the_prometheus_file(lab: &Lab) -> Result<()> {
    let (promtool, rig) = both(|| lab.promtool(), || Rig::new(lab, &DEFAULT))?;
    let file = lab.scratch_dir()?.join("uncore.prom");
    // Between them, these have every unit and every label.
    for board in [&boards::CCI400_R0, &boards::CCI550] {
        let lines = facts(&rig, board, "uncore_top_gives_prometheus_every_figure")?;
        fs::write(&file, lines.join("\n") + "\n")?;
        output(cmd!(promtool, "check", "metrics").stdin(File::open(&file)?))?;
    }
    Ok(())
}

fn uncore_logs_for_a_day_in_constant_memory(lab: &Lab) -> Result<()> {
    let mut rig = Rig::new(lab, &DEFAULT)?;
    rig.options.push("log_hours=24".into());
    let hours = facts(
        &rig,
        &boards::VEXPRESS_A9,
        "uncore_top_logs_in_constant_memory",
    )?;
    ensure!(hours.len() == 24, "it logged only {hours:#?}");
    Ok(())
}

/// The lab's kernel has no sockets but Unix ones.
fn uncore_runs_without_sockets(lab: &Lab) -> Result<()> {
    let mut rig = Rig::new(lab, &DEFAULT)?;
    rig.options.push("initcall_blacklist=af_unix_init".into());
    for test in [
        "uncore_top_writes_a_trace",
        "uncore_stat_picks_the_main_figures",
    ] {
        facts(&rig, &boards::REALVIEW, test)?;
    }
    Ok(())
}

pub(crate) fn generated_files_are_fresh(lab: &Lab) -> Result<()> {
    let check = ["run", "--quiet", "--package=catalog", "--", "--check"];
    output(lab.cargo("cargo").args(check)).map(drop)
}

pub(crate) fn manual_builds(lab: &Lab) -> Result<()> {
    let mut sphinx = cmd!("sphinx-build", "-q", "-n", "-W", "--keep-going");
    sphinx.arg(lab.checkout.join("Documentation"));
    output(sphinx.arg(lab.scratch_dir()?)).map(drop)
}
