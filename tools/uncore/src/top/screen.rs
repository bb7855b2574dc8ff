// SPDX-License-Identifier: GPL-2.0

//! What `uncore top` draws.

use super::{
    average::Average,
    keys::{Key, HELP},
    series::{self, Series, Statistic},
    table::Table,
    Sample,
};
use crate::{measure::Plan, units};
use std::{mem, time::Duration};

/// The widths of a number, of the unit after the first, and of each later one with its prefix.
const NUMBER: usize = 8;
const UNIT: usize = 6;
const LATER: usize = 9;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Line {
    Status(String),
    Heading(String),
    Plain(String),
}

impl Line {
    pub(super) fn text(&self) -> &str {
        let (Self::Status(text) | Self::Heading(text) | Self::Plain(text)) = self;
        text
    }
}

/// A status line, and below it the gauges of each PMU.
pub(super) struct Screen<'a> {
    plan: &'a Plan<'a>,
    interval: Duration,
    bars: &'static [char; 9],
    table: Table,
    series: Vec<Series>,
    /// One for each of the plan's batches.
    averages: Vec<Average>,
    /// The series as they were when the screen was paused.
    paused: Option<Vec<Series>>,
    statistic: Statistic,
    shows_help: bool,
    first_row: usize,
    visible_rows: usize,
}

impl<'a> Screen<'a> {
    pub(super) fn new(plan: &'a Plan<'a>, interval: Duration) -> Self {
        let table = Table::new(plan.gauges);
        Self {
            plan,
            interval,
            bars: series::bars(),
            series: vec![Series::default(); plan.gauges.len() + table.total_count()],
            averages: vec![Average::default(); plan.blank().len()],
            table,
            paused: None,
            statistic: Statistic::Now,
            shows_help: false,
            first_row: 0,
            visible_rows: 0,
        }
    }

    pub(super) fn record(&mut self, sample: &Sample) {
        let now = self.table.with_totals(sample.figures.clone());
        let batches = self.averages.iter_mut().zip(&sample.totals);
        let readings = Vec::from_iter(batches.map(|(average, totals)| average.update(totals)));
        let averages = self.plan.figures(&readings).collect();
        let figures = now.into_iter().zip(self.table.with_totals(averages));
        for (series, (now, average)) in self.series.iter_mut().zip(figures) {
            series.record(now, average);
        }
    }

    /// Returns whether to go on.
    pub(super) fn press(&mut self, key: Key) -> bool {
        let scrolled = |rows| self.first_row.saturating_add_signed(rows);
        match key {
            Key::Quit => return false,
            Key::Help => (self.shows_help, self.first_row) = (!self.shows_help, 0),
            Key::Pause => self.paused = self.paused.is_none().then(|| self.series.clone()),
            Key::Statistic => self.statistic = self.statistic.next(),
            Key::Rows(rows) => self.first_row = scrolled(rows),
            Key::Pages(pages) => self.first_row = scrolled(pages * self.visible_rows as isize),
        }
        true
    }

    /// The lines from the top of a terminal of this size. Some may be too long for it.
    pub(super) fn draw(&mut self, width: usize, height: usize) -> Vec<Line> {
        let lines = match self.shows_help {
            true => HELP.lines().map(|line| Line::Plain(line.into())).collect(),
            false => self.lines(width),
        };
        self.visible_rows = lines.len().min(height.saturating_sub(1));
        self.first_row = self.first_row.min(lines.len() - self.visible_rows);

        let status = Line::Status(self.status(lines.len()));
        let body = lines
            .into_iter()
            .skip(self.first_row)
            .take(self.visible_rows);
        [status].into_iter().chain(body).collect()
    }

    fn status(&self, rows: usize) -> String {
        let mut text = match self.paused {
            Some(_) => "uncore top, PAUSED".into(),
            None => format!("uncore top, every {} s", self.interval.as_secs_f64()),
        };
        text += "   q quit   h help   ~ estimate";
        if self.visible_rows < rows {
            let (first, last) = (self.first_row + 1, self.first_row + self.visible_rows);
            text += &format!("   rows {first}-{last} of {rows}");
        }
        text
    }

    fn lines(&self, width: usize) -> Vec<Line> {
        let series = self.paused.as_ref().unwrap_or(&self.series);
        let gauges: Vec<_> = self.plan.gauges.iter().enumerate().collect();
        let listed = gauges.iter().filter(|(index, _)| !self.table.shows(*index));
        let longest = listed
            .map(|(_, gauge)| gauge.name.len())
            .fold(0, usize::max);
        // A short heading leaves room for the columns' titles.
        let names = longest.max(20) + 1;
        // Half a number would mislead.
        let later = width.saturating_sub(names + NUMBER + 1 + UNIT) / LATER;
        let row = |name: &str, unit: &str, [now, rest @ ..]: [String; 3]| {
            let rest = rest
                .iter()
                .take(later)
                .map(|cell| format!("{cell:>LATER$}"));
            format!(
                "{name:names$}{now:>NUMBER$} {unit:UNIT$}{}  ",
                String::from_iter(rest)
            )
        };

        let mut lines = Vec::new();
        for gauges in gauges.chunk_by(|(_, a), (_, b)| a.pmu.kind == b.pmu.kind) {
            let mut heading = gauges[0].1.pmu.heading();
            let (tabled, listed): (Vec<_>, Vec<_>) = gauges
                .iter()
                .partition(|(index, _)| self.table.shows(*index));
            if !tabled.is_empty() || heading.len() > names {
                lines.push(Line::Heading(mem::take(&mut heading)));
            }
            if !tabled.is_empty() {
                lines.extend(
                    self.table
                        .lines(series, self.statistic)
                        .into_iter()
                        .map(Line::Plain),
                );
            }
            if !listed.is_empty() {
                let titles = Statistic::ALL.map(|statistic| statistic.name().into());
                lines.push(Line::Heading(row(&heading, "", titles)));
            }
            for (index, gauge) in listed {
                let (series, scale): (&Series, _) = (&series[index], gauge.formula.scale);
                let [(now, prefix), rest @ ..] =
                    Statistic::ALL.map(|statistic| units::marked(series.get(statistic), scale));
                let [average, peak] = rest.map(|(number, prefix)| number + prefix);
                let unit = format!("{prefix}{}", scale.unit);
                let text = row(&format!(" {}", gauge.name), &unit, [now, average, peak]);
                let graph = series.graph(scale, width.saturating_sub(text.len()), self.bars);
                lines.push(Line::Plain(text + &graph));
            }
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        measure::{select, Reading},
        pmu::Pmu,
        record::Times,
        top::table::has_room_for,
    };

    /// Records one more second, in which every counter of a batch counted `count`.
    fn record(screen: &mut Screen<'_>, totals: &mut [Reading], count: u64) {
        let before = totals.to_vec();
        for total in totals.iter_mut() {
            total.enabled_ns += 1_000_000_000;
            total.running_ns += 1_000_000_000;
            total.counts = total.counts.map(|so_far| so_far + count);
        }
        let gains: Vec<_> = totals
            .iter()
            .zip(&before)
            .map(|(a, b)| a.since(b))
            .collect();
        screen.record(&Sample {
            times: Times::default(),
            start: Duration::ZERO,
            figures: screen.plan.figures(&gains).collect(),
            totals: totals.into(),
        });
    }

    /// The words of the row that starts with `name`, on a serial console.
    fn row(screen: &mut Screen<'_>, name: &str) -> String {
        let lines = screen.draw(80, 24);
        let row = lines
            .iter()
            .map(Line::text)
            .find(|row| row.trim_start().starts_with(name));
        Vec::from_iter(row.unwrap().split_whitespace()).join(" ")
    }

    #[test]
    fn every_board_fits_80_by_24() {
        let boards = catalog::PARTS
            .iter()
            .map(|part| vec![part.model.identifier]);
        for parts in boards.chain([vec!["arm11mp_scu", "l220"]]) {
            let mut pmus: Vec<_> = parts.iter().map(|part| Pmu::example(part)).collect();
            if !pmus[0].ports.clusters.is_empty() {
                pmus[0].ports.names = crate::ports::names(&["samsung,exynos5800".into()]);
            }
            let names: Vec<_> = pmus.iter().map(|pmu| pmu.name).collect();
            let gauges = select(&pmus, &names, has_room_for).unwrap();
            let plan = Plan::new(&gauges);
            let mut screen = Screen::new(&plan, Duration::from_secs(1));
            record(&mut screen, &mut plan.blank(), 999_000_000);

            let lines = screen.lines(80);
            assert!(lines.len() < 24, "{lines:#?}");
            assert!(
                lines.iter().all(|line| line.text().chars().count() <= 80),
                "{lines:#?}"
            );
        }
        assert!(HELP.lines().count() < 24 && HELP.lines().all(|line| line.len() <= 80));
    }

    #[test]
    fn averages_peaks_and_totals_follow_the_samples_even_while_paused() {
        let pmus = [Pmu::example("pl310"), Pmu::example("cci500")];
        let gauges = select(&pmus, &["drreq,cci"], has_room_for).unwrap();
        let plan = Plan::new(&gauges);
        let (mut screen, mut totals) = (Screen::new(&plan, Duration::ZERO), plan.blank());

        record(&mut screen, &mut totals, 2_000_000);
        screen.press(Key::Pause);
        for count in [9_000_000, 1_000_000] {
            record(&mut screen, &mut totals, count);
        }
        assert!(row(&mut screen, "drreq").starts_with("drreq 2.0 M/s 2.0M 2.0M"));
        screen.press(Key::Pause);
        assert!(row(&mut screen, "drreq").starts_with("drreq 1.0 M/s 4.0M 9.0M"));

        // Seven slave ports and six master ports, at 16 bytes a beat.
        for (port, slaves, masters) in [(16, 112, 96), (64, 448, 384), (144, 1008, 864)] {
            assert_eq!(
                row(&mut screen, "s6"),
                format!("s6 {port}.0 {port}.0 50.0 1.0 1.0")
            );
            assert_eq!(
                row(&mut screen, "total"),
                format!("total {slaves}.0 {slaves}.0")
            );
            assert!(row(&mut screen, "total of").ends_with(&format!(" {masters}.0")));
            screen.press(Key::Statistic);
        }
    }
}
