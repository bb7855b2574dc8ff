// SPDX-License-Identifier: GPL-2.0

//! A CCI on the screen: a row for each port.

use super::series::{Series, Statistic};
use crate::{
    measure::{Figure, Gauge},
    units,
};
use catalog::formula::{Metric, Scale, Scope};

/// The quantities that a column can show, and its title.
const COLUMNS: [(&[&str], &str); 5] = [
    (&["read_bandwidth"], "read"),
    (&["write_bandwidth"], "write"),
    (&["snoop_hit_rate"], "snoop hits"),
    (&["read_stall_share", "stall_per_read"], "read stall"),
    (&["write_stall_share", "stall_per_write"], "write stall"),
];
const WIDTHS: [usize; 5] = [9, 9, 12, 12, 12];
const LABEL_WIDTH: usize = 25;
/// The first columns, which every port has and which add up.
const BANDWIDTHS: usize = 2;

/// Whether `metric` is on the screen when all of its block is asked for.
pub(super) fn has_room_for(metric: &Metric) -> bool {
    !matches!(metric.scope, Scope::SlavePort(_)) || column(metric.quantity).is_some()
}

fn column(quantity: &str) -> Option<usize> {
    COLUMNS
        .iter()
        .position(|(known, _)| known.contains(&quantity))
}

struct Row {
    label: String,
    /// The series in each column, from the first.
    cells: Vec<usize>,
}

/// Series are known by their places: each gauge's, and after those, each total's.
#[derive(Default)]
pub(super) struct Table {
    rows: Vec<Row>,
    units: Vec<&'static str>,
    /// The gauges that each total adds up.
    totals: Vec<Vec<usize>>,
}

impl Table {
    /// Has a row for each port that has a gauge in all of its columns.
    pub(super) fn new(gauges: &[Gauge<'_>]) -> Self {
        let mut table = Self::default();
        table.add_ports(gauges, Scope::SlavePort, COLUMNS.len(), "total");
        table.add_ports(
            gauges,
            Scope::MasterPort,
            BANDWIDTHS,
            "total of master ports",
        );
        table
    }

    fn add_ports(
        &mut self,
        gauges: &[Gauge<'_>],
        scope: fn(u8) -> Scope,
        columns: usize,
        total: &str,
    ) {
        let row = |port| {
            let find = |wanted| {
                let mut subjects = gauges.iter().map(Gauge::subject);
                subjects.position(|s| {
                    s.is_some_and(|s| s.0 == scope(port) && column(s.1) == Some(wanted))
                })
            };
            let cells: Vec<_> = Option::from_iter((0..columns).map(find))?;
            let side = if columns == BANDWIDTHS { 'm' } else { 's' };
            let name = gauges[cells[0]].port_label().unwrap_or_default();
            let label = format!("{side}{port} {name}");
            Some(Row { label, cells })
        };
        let mut rows: Vec<_> = (0..8).filter_map(row).collect();

        if let (Some(first), []) = (rows.first(), &self.units[..]) {
            self.units = Vec::from_iter(first.cells.iter().map(|&n| gauges[n].formula.scale.unit));
        }
        if rows.len() > 1 {
            let first = gauges.len() + self.totals.len();
            let addends = |column| rows.iter().map(|row| row.cells[column]).collect();
            self.totals.extend((0..BANDWIDTHS).map(addends));
            rows.push(Row {
                label: total.into(),
                cells: (first..first + BANDWIDTHS).collect(),
            });
        }
        self.rows.extend(rows);
    }

    pub(super) fn shows(&self, gauge: usize) -> bool {
        self.rows.iter().any(|row| row.cells.contains(&gauge))
    }

    pub(super) fn total_count(&self) -> usize {
        self.totals.len()
    }

    /// The figure of each gauge, and then of each total.
    pub(super) fn with_totals(&self, mut figures: Vec<Figure>) -> Vec<Figure> {
        for gauges in &self.totals {
            let addends = gauges.iter().map(|&gauge| figures[gauge]);
            let total = addends.reduce(|a, b| Figure {
                value: a.value.zip(b.value).map(|(a, b)| a + b),
                coverage: a.coverage.min(b.coverage),
                ..a
            });
            figures.extend(total);
        }
        figures
    }

    pub(super) fn lines(&self, series: &[Series], statistic: Statistic) -> Vec<String> {
        let line = |label: &str, cells: &mut dyn Iterator<Item = String>| {
            let cells = cells
                .zip(WIDTHS)
                .map(|(cell, width)| format!("{cell:>width$}"));
            format!(" {label:LABEL_WIDTH$}{}", String::from_iter(cells))
        };
        let titles = COLUMNS.iter().take(self.units.len());
        let hint = format!("{} (a: {})", statistic.name(), statistic.next().name());
        let mut lines = vec![
            line(&hint, &mut titles.map(|(_, title)| title.to_string())),
            line("port", &mut self.units.iter().map(|unit| unit.to_string())),
        ];
        for row in &self.rows {
            // No column's unit takes a prefix.
            let cell = |&n: &usize| units::marked(series[n].get(statistic), Scale::PERCENT).0;
            lines.push(line(&row.label, &mut row.cells.iter().map(cell)));
        }
        lines
    }
}
