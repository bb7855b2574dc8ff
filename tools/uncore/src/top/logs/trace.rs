// SPDX-License-Identifier: GPL-2.0

//! Counter tracks in Chrome's trace format.
//!
//! The file is one JSON array. The format lets its last bracket be missing, so a trace that was
//! cut off still opens.

use crate::{
    measure::Gauge,
    replace::Replacement,
    top::{Sample, View},
};
use anyhow::Result;
use serde::Serialize;
use serde_json::json;
use std::{path::Path, time::Duration};

/// Each PMU poses as a process. No real one has a number this high, so traces can be merged.
const FIRST_PID: u32 = 1 << 22;

pub(super) struct Trace {
    file: Replacement,
    tracks: Vec<Track>,
    /// What is yet to be written.
    text: Vec<u8>,
    /// The length of the file, which ends with a whole sample.
    length: u64,
    /// The end of the last sample.
    end: Duration,
}

struct Track {
    pid: u32,
    name: String,
    latest: Option<f64>,
}

#[derive(Serialize)]
struct Counter<'a> {
    ph: &'static str,
    pid: u32,
    name: &'a str,
    /// In microseconds.
    ts: u64,
    args: Value,
}

#[derive(Serialize)]
struct Value {
    value: f64,
}

impl Trace {
    pub(super) fn create(path: &Path, gauges: &[Gauge<'_>]) -> Result<Self> {
        let (mut tracks, mut processes) = (Vec::new(), Vec::new());
        for (pid, gauges) in (FIRST_PID..).zip(gauges.chunk_by(|a, b| a.pmu.kind == b.pmu.kind)) {
            let args = json!({"name": gauges[0].pmu.heading()});
            let process = json!({"ph": "M", "pid": pid, "name": "process_name", "args": args});
            processes.push(process.to_string());
            tracks.extend(gauges.iter().map(|gauge| Track {
                pid,
                name: gauge.title(),
                latest: None,
            }));
        }
        Ok(Self {
            file: Replacement::create(path)?,
            tracks,
            text: format!("[{}", processes.join(",\n")).into(),
            length: 0,
            end: Duration::ZERO,
        })
    }

    /// Writes the tracks' latest values as of `time`, and then `ending`.
    fn write(&mut self, time: Duration, ending: &[u8]) -> Result<()> {
        let ts = time.as_secs() * 1_000_000 + u64::from(time.subsec_micros());
        for track in &self.tracks {
            let Some(value) = track.latest else { continue };
            let counter = Counter {
                ph: "C",
                pid: track.pid,
                name: &track.name,
                ts,
                args: Value { value },
            };
            self.text.extend(b",\n");
            serde_json::to_writer(&mut self.text, &counter)?;
        }
        self.text.extend(ending);

        if let Err(error) = self.file.write(&self.text) {
            // Half a sample would make the rest unreadable. A pipe cannot take it back.
            let _ = self.file.file.set_len(self.length);
            return Err(error);
        }
        self.length += self.text.len() as u64;
        self.text.clear();
        self.file.commit()
    }
}

impl View for Trace {
    fn show(&mut self, sample: &Sample) -> Result<bool> {
        for (track, figure) in self.tracks.iter_mut().zip(&sample.figures) {
            track.latest = figure.value;
        }
        self.end = sample.times.monotonic;
        // A viewer holds a value until the next, so it belongs at the start of its interval.
        self.write(sample.start, b"").map(|()| true)
    }

    fn finish(&mut self) -> Result<()> {
        match self.length {
            0 => Ok(()),
            // This gives the last interval its width.
            _ => self.write(self.end, b"\n]\n"),
        }
    }
}
