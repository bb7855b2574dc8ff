// SPDX-License-Identifier: GPL-2.0

//! The output of an earlier `uncore stat --json`.

use crate::{
    devicetree::Node,
    measure::{Figure, Gauge},
    output::commas,
    pmu::Pmu,
};
use anyhow::{anyhow, bail, ensure, Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::{
    fmt,
    fs::File,
    io::{BufReader, Read},
    path::Path,
};

/// The version of the format. It rises only if a field changes its meaning, and every later
/// `uncore` must then still read the earlier ones.
pub(super) const VERSION: u64 = 1;

/// What tells one kind of board from another. The kernel and the drivers may differ.
#[derive(Serialize, Deserialize)]
pub(super) struct Board {
    board: Option<String>,
    compatible: Vec<String>,
    pmus: Vec<String>,
}

impl Board {
    pub(super) fn this(pmus: &[Pmu]) -> Self {
        let root = Node::root();
        Self {
            board: root.property("model"),
            compatible: root.compatible(),
            pmus: pmus.iter().map(|pmu| pmu.name.into()).collect(),
        }
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.compatible.first().map_or("a board", String::as_str);
        write!(f, "{name} with {}", commas(&self.pmus))
    }
}

#[derive(Deserialize)]
pub(super) struct Baseline {
    #[serde(flatten)]
    board: Board,
    figures: Vec<Stored>,
}

#[derive(Deserialize)]
struct Stored {
    name: String,
    /// It may be null, but not absent.
    #[serde(deserialize_with = "Option::deserialize")]
    value: Option<f64>,
    estimate: bool,
    coverage: f64,
}

impl Baseline {
    pub(super) fn read(path: &Path, board: &Board) -> Result<Self> {
        let file = File::open(path).map_err(Into::into);
        let baseline = file.and_then(|file| Self::parse(BufReader::new(file), board));
        baseline.with_context(|| format!("cannot use {} as a baseline", path.display()))
    }

    fn parse(text: impl Read, board: &Board) -> Result<Self> {
        let damaged = |error: serde_json::Error| match error.is_io() {
            true => anyhow!(error),
            false => anyhow!("it is damaged, or not from `uncore stat --json -o FILE` ({error})"),
        };
        let json: Value = serde_json::from_reader(text).map_err(damaged)?;
        match json["version"].as_u64() {
            Some(VERSION) => {}
            Some(version) => bail!("it has version {version}, and this uncore reads {VERSION}"),
            None => bail!("it has no version, so it is not from `uncore stat --json`"),
        }

        let baseline = Self::deserialize(json).map_err(damaged)?;
        let theirs = &baseline.board;
        ensure!(
            (&theirs.compatible, &theirs.pmus) == (&board.compatible, &board.pmus),
            "it is from another board: {theirs}, and this is {board}"
        );
        let is_sound = |figure: &Stored| figure.value.is_none_or(|value| value >= 0.0);
        ensure!(
            !baseline.figures.is_empty() && baseline.figures.iter().all(is_sound),
            "it is damaged: its figures are missing or below 0"
        );
        Ok(baseline)
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.figures.iter().map(|f| f.name.clone()).collect()
    }

    pub(super) fn figure(&self, name: &str) -> Option<Figure> {
        let stored = self.figures.iter().find(|figure| figure.name == name)?;
        Some(Figure {
            value: stored.value,
            coverage: stored.coverage,
            is_approximate: stored.estimate,
        })
    }

    pub(super) fn ensure_has_any(&self, gauges: &[Gauge<'_>]) -> Result<()> {
        ensure!(
            gauges
                .iter()
                .any(|gauge| self.figure(&gauge.name).is_some()),
            "the baseline has none of these figures; it has {}",
            commas(self.names())
        );
        Ok(())
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// As the first version wrote it.
    const STORED: &str = include_str!("../../stored/stat-1.json");

    fn parse(text: &str) -> Result<Baseline> {
        let board = Board {
            board: None,
            compatible: vec!["arm,vexpress,v2p-ca9".into(), "arm,vexpress".into()],
            pmus: vec!["l2c_310".into()],
        };
        Baseline::parse(text.as_bytes(), &board)
    }

    pub(in crate::stat) fn stored() -> Baseline {
        parse(STORED).unwrap()
    }

    #[test]
    fn a_baseline_of_version_1_opens_however_it_is_laid_out() {
        let pretty = format!("{:#}", STORED.parse::<Value>().unwrap());
        for text in [STORED, &pretty, &pretty.replace('\n', "\r\n")] {
            let baseline = parse(text).unwrap();
            let value = |name| baseline.figure(name).unwrap().value;
            assert_eq!(value("drreq"), Some(1000.0));
            assert_eq!(value("l2c_read_miss_rate"), Some(10.0));
        }
    }

    #[test]
    fn a_baseline_that_is_damaged_newer_or_from_another_board_is_refused() {
        let whole = STORED.trim_end();
        let cut = (0..whole.len()).map(|length| (whole[..length].into(), "damaged"));
        for (text, complaint) in cut.chain([
            (STORED.repeat(2), "damaged"),
            (STORED.replace("\"value\"", "\"valve\""), "damaged"),
            (STORED.replace(":1000,", ":-1000,"), "damaged"),
            (
                STORED.replace("\"version\":1", "\"version\":2"),
                "version 2",
            ),
            (r#"{"time":1.0,"figures":[]}"#.into(), "no version"),
            (STORED.replace("v2p-ca9", "v2p-ca5s"), "another board"),
            (STORED.replace("l2c_310", "l2c_220"), "another board"),
        ]) {
            let error = parse(&text).err().expect(&text).to_string();
            assert!(error.contains(complaint), "{error}: {text}");
        }
    }
}
