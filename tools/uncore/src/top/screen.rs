// SPDX-License-Identifier: GPL-2.0

//! What `uncore top` draws.

use super::{
    gauge::Gauge,
    sampler::{Figure, Sample},
};
use catalog::formula::Scale;
use ratatui::{
    layout::{
        Constraint::{Fill, Length},
        Layout, Rect,
    },
    style::Stylize,
    symbols::bar,
    text::Line,
    widgets::Sparkline,
    Frame,
};
use std::{collections::VecDeque, env, time::Duration};

/// More samples than any terminal has columns for.
const HISTORY: usize = 1000;
const VALUE_WIDTH: u16 = 14;
const BAR_LEVELS: f64 = 8.0;

const ASCII_BARS: bar::Set<'_> = bar::Set {
    full: "#",
    seven_eighths: "#",
    three_quarters: "*",
    five_eighths: "+",
    half: "=",
    three_eighths: "-",
    one_quarter: ".",
    one_eighth: "_",
    empty: " ",
};

#[derive(Clone, Copy)]
enum Row {
    /// Comes before the first gauge of a PMU.
    Heading(usize),
    Gauge(usize),
}

/// The gauges, a row each, with their recent figures.
pub(super) struct Screen<'a> {
    gauges: &'a [Gauge<'a>],
    interval: Duration,
    bars: bar::Set<'static>,
    rows: Vec<Row>,
    /// The figures of each sample, the newest last.
    history: VecDeque<Vec<Figure>>,
    first_row: usize,
    visible_rows: usize,
}

impl<'a> Screen<'a> {
    pub(super) fn new(gauges: &'a [Gauge<'a>], interval: Duration) -> Self {
        let mut rows = Vec::new();
        for (index, gauge) in gauges.iter().enumerate() {
            if index == 0 || gauges[index - 1].pmu.kind != gauge.pmu.kind {
                rows.push(Row::Heading(index));
            }
            rows.push(Row::Gauge(index));
        }
        Self {
            gauges,
            interval,
            bars: if is_utf8() {
                bar::NINE_LEVELS
            } else {
                ASCII_BARS
            },
            rows,
            history: VecDeque::new(),
            first_row: 0,
            visible_rows: 0,
        }
    }

    pub(super) fn record(&mut self, sample: &Sample) {
        if self.history.len() == HISTORY {
            self.history.pop_front();
        }
        self.history.push_back(sample.figures.clone());
    }

    pub(super) fn page(&self) -> isize {
        self.visible_rows as isize
    }

    pub(super) fn scroll(&mut self, rows: isize) {
        self.first_row = self.first_row.saturating_add_signed(rows);
    }

    pub(super) fn draw(&mut self, frame: &mut Frame<'_>) {
        let [title, body, footer] =
            Layout::vertical([Length(1), Fill(1), Length(1)]).areas(frame.area());
        self.visible_rows = self.rows.len().min(body.height.into());
        self.first_row = self.first_row.min(self.rows.len() - self.visible_rows);

        let seconds = self.interval.as_secs_f64();
        let text = format!("uncore top, every {seconds} s");
        frame.render_widget(Line::from(text).reversed(), title);
        frame.render_widget(Line::from(self.footer()).reversed(), footer);

        let longest = self.gauges.iter().map(|gauge| gauge.name.len()).max();
        let name_width = longest.unwrap_or(0) as u16 + 1;
        let name_width = name_width.min(body.width.saturating_sub(VALUE_WIDTH + 1));
        let columns = Layout::horizontal([Length(name_width), Length(VALUE_WIDTH), Fill(1)]);
        let columns: [Rect; 3] = columns.spacing(1).areas(body);
        for (&row, area) in self.rows[self.first_row..].iter().zip(body.rows()) {
            match row {
                Row::Heading(index) => {
                    frame.render_widget(self.gauges[index].pmu.heading().bold(), area);
                }
                Row::Gauge(index) => {
                    self.draw_gauge(frame, index, columns.map(|c| c.intersection(area)));
                }
            }
        }
    }

    fn footer(&self) -> String {
        let mut text = String::from("q quit   ~ estimate (multiplexed)");
        if self.visible_rows < self.rows.len() {
            let (first, all) = (self.first_row, self.rows.len());
            let last = first + self.visible_rows;
            text += &format!("   Up/Down rows {}-{last} of {all}", first + 1);
        }
        text
    }

    fn draw_gauge(&self, frame: &mut Frame<'_>, index: usize, [name, value, graph]: [Rect; 3]) {
        let gauge = &self.gauges[index];
        let scale = gauge.formula.scale;
        frame.render_widget(format!(" {}", gauge.name), name);
        let latest = self.history.back().map(|figures| figures[index]);
        frame.render_widget(Line::from(reading(latest, scale)).right_aligned(), value);

        let hidden = self.history.len().saturating_sub(graph.width.into());
        let shown = self.history.range(hidden..);
        let values: Vec<_> = shown.map(|all| all[index].value.unwrap_or(0.0)).collect();
        let full = match scale {
            Scale::PERCENT => 100.0,
            _ => values.iter().copied().fold(f64::MIN_POSITIVE, f64::max),
        };
        // Anything above zero leaves a mark.
        let level = |v: &f64| ((v / full * BAR_LEVELS).round() as u64).max((*v > 0.0).into());
        let levels = values.iter().map(level);
        let sparkline = Sparkline::default().bar_set(self.bars.clone());
        frame.render_widget(sparkline.max(BAR_LEVELS as u64).data(levels), graph);
    }
}

/// Whether the locale promises that block characters will show.
fn is_utf8() -> bool {
    let mut settings = ["LC_ALL", "LC_CTYPE", "LANG"]
        .into_iter()
        .flat_map(env::var);
    let locale = settings.find(|value| !value.is_empty()).unwrap_or_default();
    locale.to_lowercase().replace('-', "").contains("utf8")
}

/// A figure and its unit, such as `~12.3 M/s`, padded so that the numbers line up.
fn reading(figure: Option<Figure>, scale: Scale) -> String {
    let Some((figure, mut value)) = figure.and_then(|figure| Some((figure, figure.value?))) else {
        return format!("- {:6}", "");
    };
    let mut prefix = "";
    for larger in ["k", "M", "G"] {
        if scale == Scale::PER_SECOND && value >= 999.95 {
            (value, prefix) = (value / 1000.0, larger);
        }
    }
    let mark = if figure.is_estimate() { "~" } else { "" };
    format!("{mark}{value:.1} {:6}", format!("{prefix}{}", scale.unit))
}
