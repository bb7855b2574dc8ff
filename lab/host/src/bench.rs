// SPDX-License-Identifier: GPL-2.0

//! `make bench`: mainline's drivers and ours on the same boards, in one table.

use crate::{
    build::kernel::{DEFAULT, MAINLINE},
    lab::Lab,
    process::{both, cmd, in_parallel, output},
    rig::Rig,
    test::guest::judge_boot,
};
use anyhow::{ensure, Context, Result};
use std::{iter, path::Path, sync::Mutex};
use suite::{
    bench::{self, Figure},
    models::Part,
    plan::{self, Board, Boot, Clock, Drivers},
    protocol::Job,
};

const CAVEAT: &str = "Counts of instructions and register accesses under emulation, with \
                      synthetic traffic. They are not times on silicon. Beside uncore, \
                      Mainline is perf on mainline's drivers.";

/// Each driver's module, and the object of the C driver that it replaces.
const OBJECTS: &[(&str, Option<&str>)] = &[
    ("arm_l2c_pmu", Some("arch/arm/mm/cache-l2x0-pmu.o")),
    ("arm_cci_pmu", Some("drivers/perf/arm-cci.o")),
    ("arm_scu_pmu", None),
    ("arm_uncore", None),
];

/// One figure, for both kinds of drivers.
struct Row {
    block: String,
    ours: Figure,
    mainline: Option<u64>,
}

impl Row {
    /// Ours to mainline's or, where there is no C driver, to the floor.
    fn ratio(&self) -> Option<f64> {
        let base = self.mainline.or(self.ours.floor).filter(|&base| base > 0)?;
        Some((self.ours.value as f64 / base as f64 * 100.0).round() / 100.0)
    }
}

/// Runs the cases whose `board/case` holds `filter`, and prints their figures.
pub(crate) fn run(lab: &Lab, filter: &str, json: bool) -> Result<()> {
    let mut boots = plan::boots(|test, board| {
        bench::is_case(test) && format!("{}/{}", board.name, test.name).contains(filter)
    });
    boots.retain(|boot| boot.drivers == Drivers::Ours || part(boot.board) != Part::Scu);
    let with_sizes = "cost_of_size".contains(filter);
    ensure!(
        !boots.is_empty() || with_sizes,
        "no case has {filter} in its name"
    );

    let (mut ours, mut mainline) = both(|| Rig::new(lab, &DEFAULT), || Rig::new(lab, &MAINLINE))?;
    for rig in [&mut ours, &mut mainline] {
        // The probe is timed from the log. Writing to the console would be most of its cost.
        rig.options
            .push("initcall_debug log_buf_len=1M loglevel=4".into());
    }
    let runs: Vec<_> = boots
        .iter()
        .map(|boot| (boot, Mutex::new(Vec::new())))
        .collect();
    let measure = |(boot, outcomes): &&(&Boot, Mutex<Vec<_>>)| {
        let rig = match boot.drivers {
            Drivers::Ours => &ours,
            Drivers::Mainline => &mainline,
        };
        let job = Job::Tests(boot.tests.clone());
        let mut outcomes = outcomes.lock().expect("no holder panics");
        judge_boot(rig, boot.board, boot.clock, job, |outcome| {
            outcomes.push(outcome)
        });
    };
    // A figure in the host's time would suffer from a board that ran beside it.
    let (counted, timed): (Vec<_>, Vec<_>) = runs
        .iter()
        .partition(|(boot, _)| boot.clock == Clock::Icount);
    in_parallel(&counted, measure);
    timed.iter().for_each(measure);

    let (mut rows, mut theirs) = (Vec::new(), Vec::new());
    for (boot, outcomes) in runs {
        let block = match part(boot.board) {
            Part::Scu => "SCU".into(),
            Part::L2c310 => "L2C-310".into(),
            Part::Cci400R0 => "CCI-400".into(),
            Part::Cci550 => "CCI-550".into(),
            other => format!("{other:?}"),
        };
        for outcome in outcomes.into_inner().expect("no holder panics") {
            let name = format!("{}/{} ({:?})", boot.board.name, outcome.test, boot.drivers);
            for fact in outcome.verdict.context(name)? {
                let figure = Figure::parse(&fact).with_context(|| format!("no figure: {fact}"))?;
                match boot.drivers {
                    Drivers::Ours => rows.push(Row {
                        block: block.clone(),
                        ours: figure,
                        mainline: None,
                    }),
                    Drivers::Mainline => theirs.push((block.clone(), figure)),
                }
            }
        }
    }
    let key = |figure: &Figure| (figure.path.clone(), figure.events, figure.unit.clone());
    for row in &mut rows {
        let twin = theirs
            .iter()
            .find(|(b, f)| *b == row.block && key(f) == key(&row.ours));
        row.mainline = twin.map(|(_, figure)| figure.value);
    }
    if with_sizes {
        rows.extend(sizes(&ours, &mainline)?);
    }

    if json {
        print_json(&rows);
    } else {
        print_table(&rows);
    }
    Ok(())
}

/// The block that is measured on `board`.
fn part(board: &Board) -> Part {
    board.blocks[0].part
}

fn sizes(ours: &Rig<'_>, mainline: &Rig<'_>) -> Result<Vec<Row>> {
    let modules = ours.lab.scratch_dir()?;
    ours.lab.modules(&ours.kernel, &modules)?;
    let mut rows = Vec::new();
    for (module, object) in OBJECTS {
        let our_sizes = size(&modules.join(module).with_extension("ko"))?;
        let object = object.map(|object| size(&mainline.kernel.build.dir.join(object)));
        let their_sizes = object.transpose()?;
        for (index, unit) in ["text bytes", "data bytes"].into_iter().enumerate() {
            rows.push(Row {
                block: (*module).into(),
                ours: Figure::new("size", 0, unit, our_sizes[index]),
                mainline: their_sizes.map(|sizes| sizes[index]),
            });
        }
    }

    let texts = || rows.iter().filter(|row| row.ours.unit == "text bytes");
    let total = Row {
        block: "all".into(),
        ours: Figure::new(
            "size",
            0,
            "text bytes",
            texts().map(|row| row.ours.value).sum(),
        ),
        mainline: Some(texts().filter_map(|row| row.mainline).sum()),
    };
    rows.push(total);
    Ok(rows)
}

/// The read-only and the writable bytes that `object` takes once loaded.
fn size(object: &Path) -> Result<[u64; 2]> {
    let table = output(&mut cmd!("llvm-size-19", object))?;
    let mut numbers = table
        .split_whitespace()
        .filter_map(|n| n.parse::<u64>().ok());
    let mut next = || numbers.next().context("llvm-size gave too few sizes");
    Ok([next()?, next()? + next()?])
}

fn print_json(rows: &[Row]) {
    let figures = rows.iter().map(|row| {
        serde_json::json!({
            "block": row.block,
            "path": row.ours.path,
            "events": row.ours.events,
            "unit": row.ours.unit,
            "floor": row.ours.floor,
            "mainline": row.mainline,
            "ours": row.ours.value,
            "ratio": row.ratio(),
        })
    });
    let figures: Vec<_> = figures.collect();
    println!(
        "{:#}",
        serde_json::json!({ "note": CAVEAT, "figures": figures })
    );
}

/// The table is valid reStructuredText, so that the manual can take it as it is.
fn print_table(rows: &[Row]) {
    let number = |value: Option<u64>| value.map(|v| v.to_string()).unwrap_or_default();
    let heading = [
        "Block", "Path", "Unit", "Events", "Floor", "Mainline", "Ours", "Ratio",
    ];
    let cells = rows.iter().map(|row| {
        [
            row.block.clone(),
            row.ours.path.clone(),
            row.ours.unit.clone(),
            number(Some(row.ours.events as u64).filter(|&events| events > 0)),
            number(row.ours.floor),
            number(row.mainline),
            number(Some(row.ours.value)),
            row.ratio().map(|r| format!("{r:.2}")).unwrap_or_default(),
        ]
    });
    let mut lines: Vec<_> = iter::once(heading.map(String::from)).chain(cells).collect();
    let widths: [usize; 8] = std::array::from_fn(|column| {
        lines
            .iter()
            .map(|line| line[column].len())
            .max()
            .unwrap_or(0)
    });
    for at in [lines.len(), 1, 0] {
        lines.insert(at, widths.map(|width| "=".repeat(width)));
    }
    for line in lines {
        let cells = line.iter().zip(widths).enumerate();
        let cells = cells.map(|(column, (cell, width))| match column {
            ..3 => format!("{cell:<width$}"),
            _ => format!("{cell:>width$}"),
        });
        println!("{}", cells.collect::<Vec<_>>().join(" ").trim_end());
    }
    println!("\n{CAVEAT}");
}
