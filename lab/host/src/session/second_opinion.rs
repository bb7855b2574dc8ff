// SPDX-License-Identifier: GPL-2.0

//! The simulated caches against QEMU's own cache plugin, with which they share no code.
//!
//! That plugin reports only a whole run, from reset. So both watch two boots, one with a workload
//! and one without, and the differences are compared. It knows no coherence, hence the one CPU.

use super::{execute, qemu_for, Ending, Sinks};
use crate::{build::kernel::DEFAULT, lab::Lab, process::both, rig::Rig};
use anyhow::{bail, ensure, Context, Result};
use std::{
    fs::{self, File},
    io::{self, Write},
};
use suite::{
    boards::faults::REALVIEW_SOLO,
    guest::examples::{count_in, stat_command},
    plan::Traffic,
    protocol::{Run, WORK_DIR},
};

/// The RealView's caches, in that plugin's words.
const GEOMETRY: &str = "dcachesize=32768,dassoc=4,dblksize=32,icachesize=32768,iassoc=4,\
                        iblksize=32,l2cachesize=1048576,l2assoc=8,l2blksize=32,limit=0";

/// Programs that nobody wrote for this test, and the kernel's work for them.
const WORKLOAD: &str = "head -c 60000 /usr/bin/perf | bzip2 | bunzip2 | od | sort | md5sum
                        cp /usr/bin/perf /tmp; rm /tmp/perf; ls -lR /sys/bus";

/// The L220 has two counters, so the workload runs twice: for its data, and for its instructions.
const EVENTS: [[&str; 4]; 2] = [
    [
        "scu/cpu0_linefill_miss/",
        "scu/external_read/",
        "l2c_220/drreq/",
        "l2c_220/drhit/",
    ],
    [
        "scu/cpu0_linefill_miss/",
        "scu/external_read/",
        "l2c_220/irreq/",
        "l2c_220/irhit/",
    ],
];
const BETWEEN: &str = "again";
const CACHES: [&str; 3] = ["L1 data", "L1 instruction", "L2"];

pub(super) fn check(lab: &Lab) -> Result<()> {
    let rig = Rig::new(lab, &DEFAULT)?;
    let (empty, full) = both(
        || misses(&rig, "empty", ""),
        || misses(&rig, "full", WORKLOAD),
    )?;
    let mut log = File::create(lab.logs.join("second-opinion.log"))?;
    for (index, cache) in CACHES.into_iter().enumerate() {
        let [ours, theirs] = [0, 1].map(|who| full[who][index].saturating_sub(empty[who][index]));
        let figures = format!("{cache} misses: perf counted {ours}, and the plugin {theirs}");
        writeln!(log, "{figures}")?;
        ensure!(ours.abs_diff(theirs) < theirs / 10, figures);
    }
    Ok(())
}

/// The misses in each of [`CACHES`]: perf's during `workload`, and the plugin's in the whole boot.
fn misses(rig: &Rig<'_>, name: &str, workload: &str) -> Result<[[u64; 3]; 2]> {
    let (lab, root) = (rig.lab, rig.lab.scratch_dir()?);
    let work = root.join(WORK_DIR.trim_start_matches('/'));
    fs::create_dir(&work)?;
    fs::write(work.join("workload"), workload)?;
    let [data, instructions] = EVENTS.map(|events| stat_command(&events, "sh -e workload"));
    let command = format!("/usr/bin/{data} && echo {BETWEEN} >&2 && /usr/bin/{instructions}");
    let run = Run {
        traffic: Traffic::Programs,
        seconds: 300,
        one_stream: false,
        brings_back: false,
    };
    let mut qemu = qemu_for(rig, &REALVIEW_SOLO, run, &root, command.as_bytes())?;
    // QEMU's options double a comma that is part of a value.
    let plugin = lab.cache_plugin()?.to_string_lossy().replace(',', ",,");
    let table = lab.scratch_dir()?.join("table");
    qemu.args(["-plugin", &format!("file={plugin},{GEOMETRY}")]);
    qemu.args(["-d", "plugin", "-D"]).arg(&table);
    // Both boots must take the same number of timer ticks.
    qemu.args(["-icount", "shift=0,sleep=off"]);

    let mut report = Vec::new();
    let sinks = Sinks {
        output: &mut io::sink(),
        errors: &mut report,
        archive: &mut io::sink(),
    };
    let log = lab.logs.join(format!("second-opinion-{name}.log"));
    let ending = execute(qemu, &log, run, sinks)?;
    let report = String::from_utf8_lossy(&report);
    ensure!(matches!(ending, Ending::Status(0)), "{ending:?}\n{report}");

    let mut ours = [0; 3];
    for (events, report) in EVENTS.iter().zip(report.split(BETWEEN)) {
        let counts = events.map(|event| count_in(report, event));
        let [Some(fills), Some(reads), Some(lookups), Some(hits)] = counts else {
            bail!("a count is missing from {report}");
        };
        ours[0] += fills;
        ours[1] += reads.saturating_sub(fills);
        // Each run's kind of miss happened in the other run too.
        ours[2] += 2 * lookups.saturating_sub(hits);
    }
    // The CPU's number, and then accesses, misses and their ratio for each cache.
    let table = fs::read_to_string(table)?;
    let row = Vec::from_iter(table.lines().nth(1).unwrap_or_default().split_whitespace());
    let theirs = || {
        Some([
            row.get(2)?.parse().ok()?,
            row.get(5)?.parse().ok()?,
            row.get(8)?.parse().ok()?,
        ])
    };
    Ok([
        ours,
        theirs().with_context(|| format!("the plugin said {table:?}"))?,
    ])
}
