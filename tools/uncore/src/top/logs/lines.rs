// SPDX-License-Identifier: GPL-2.0

//! A line on standard output for each sample.

use crate::{
    measure::{Figure, Gauge},
    output::print,
    record::{csv_header, csv_row, NamedFigure, Record},
    top::{Sample, View},
};
use anyhow::Result;
use serde::{Serialize, Serializer};

pub(super) struct Json<'a> {
    gauges: &'a [Gauge<'a>],
    line: Vec<u8>,
}

struct Figures<'a>(&'a [Gauge<'a>], &'a [Figure]);

impl Serialize for Figures<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let pairs = self.0.iter().zip(self.1);
        serializer.collect_seq(pairs.map(|(gauge, &figure)| NamedFigure::new(gauge, figure)))
    }
}

impl<'a> Json<'a> {
    pub(super) fn new(gauges: &'a [Gauge<'a>]) -> Self {
        let line = Vec::new();
        Self { gauges, line }
    }
}

impl View for Json<'_> {
    fn show(&mut self, sample: &Sample) -> Result<bool> {
        let record = Record::new(sample.times, Figures(self.gauges, &sample.figures));
        self.line.clear();
        serde_json::to_writer(&mut self.line, &record)?;
        self.line.push(b'\n');
        print(&self.line)
    }
}

pub(super) struct Csv {
    /// The header waits here for the first row.
    text: Vec<u8>,
}

impl Csv {
    pub(super) fn new(gauges: &[Gauge<'_>]) -> Result<Self> {
        let mut text = Vec::new();
        csv_header(&mut text, gauges, &[])?;
        Ok(Self { text })
    }
}

impl View for Csv {
    fn show(&mut self, sample: &Sample) -> Result<bool> {
        csv_row(&mut self.text, sample.times, &sample.figures, &[]);
        let goes_on = print(&self.text);
        self.text.clear();
        goes_on
    }
}
