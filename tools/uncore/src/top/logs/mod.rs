// SPDX-License-Identifier: GPL-2.0

//! The samples, for other programs.

mod lines;
mod prometheus;
mod trace;

use super::View;
use crate::measure::Gauge;
use anyhow::Result;
use std::path::PathBuf;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Logs, any of which takes the place of the screen")]
pub(super) struct Options {
    /// Print a line of JSON for each sample
    #[arg(long)]
    json: bool,
    /// Print a line of CSV for each sample
    #[arg(long, conflicts_with = "json")]
    csv: bool,
    /// Write counter tracks in the Chrome trace format, which Perfetto opens
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Keep the latest sample in a file, for node_exporter's textfile collector
    #[arg(long, value_name = "FILE")]
    prometheus: Option<PathBuf>,
}

impl Options {
    pub(super) fn is_empty(&self) -> bool {
        !self.json && !self.csv && self.trace.is_none() && self.prometheus.is_none()
    }

    /// No file is replaced before the first sample.
    pub(super) fn open<'a>(&self, gauges: &'a [Gauge<'a>]) -> Result<Vec<Box<dyn View + 'a>>> {
        let mut logs: Vec<Box<dyn View>> = Vec::new();
        if let Some(path) = &self.prometheus {
            logs.push(Box::new(prometheus::Textfile::new(path, gauges)?));
        }
        if let Some(path) = &self.trace {
            logs.push(Box::new(trace::Trace::create(path, gauges)?));
        }
        if self.json {
            logs.push(Box::new(lines::Json::new(gauges)));
        } else if self.csv {
            logs.push(Box::new(lines::Csv::new(gauges)?));
        }
        Ok(logs)
    }
}
