// SPDX-License-Identifier: GPL-2.0

//! `uncore top`.

mod gauge;
mod records;
mod sampler;
mod screen;
mod terminal;

use crate::pmu::Pmu;
use anyhow::{ensure, Result};
use ratatui::crossterm::event::Event;
use sampler::{Sample, Sampler};
use signal_hook::{
    consts::{SIGINT, SIGQUIT, SIGTERM},
    iterator::Signals,
};
use std::{
    io::{self, IsTerminal},
    num::NonZeroU64,
    ops::RangeInclusive,
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

const INTERVALS: RangeInclusive<f64> = 0.01..=86400.0;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Metrics, groups of them (l2c, scu_cpu0, cci_s3) or events [default: every metric]
    ///
    /// The fewer there are, the fewer must take turns at the counters.
    names: Vec<String>,
    /// Seconds between samples
    #[arg(short, long, value_name = "SECONDS", default_value = "1", value_parser = interval)]
    interval: Duration,
    /// Stop after this many samples
    #[arg(short = 'n', long)]
    count: Option<NonZeroU64>,
    /// Print a line of JSON for each sample
    #[arg(long)]
    json: bool,
    /// Print a line of CSV for each sample
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

fn interval(text: &str) -> Result<Duration> {
    let seconds = text.parse()?;
    let (least, most) = (INTERVALS.start(), INTERVALS.end());
    ensure!(
        INTERVALS.contains(&seconds),
        "it must be from {least} to {most}"
    );
    Ok(Duration::from_secs_f64(seconds))
}

/// What ends the wait for the next sample.
enum Wake {
    Quit,
    Terminal(Event),
}

/// Where the samples go. Each method returns whether to go on.
trait View {
    fn show(&mut self, sample: &Sample) -> Result<bool>;

    fn react(&mut self, _event: &Event) -> Result<bool> {
        Ok(true)
    }
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let pmus = Pmu::required()?;
    let gauges = gauge::select(&pmus, &options.names)?;
    ensure!(
        options.json || options.csv || io::stdout().is_terminal(),
        "the output is not a terminal; use --json or --csv"
    );

    let (wake, wakes) = mpsc::channel();
    let (mut signals, quit) = (Signals::new([SIGINT, SIGQUIT, SIGTERM])?, wake.clone());
    thread::spawn(move || signals.forever().try_for_each(|_| quit.send(Wake::Quit)));

    let sampler = Sampler::start(&gauges)?;
    let mut view: Box<dyn View> = if options.json {
        Box::new(records::Json(&gauges))
    } else if options.csv {
        Box::new(records::Csv::new(&gauges))
    } else {
        let screen = screen::Screen::new(&gauges, options.interval);
        Box::new(terminal::Live::open(screen, wake)?)
    };
    watch(options, sampler, &mut *view, &wakes)
}

fn watch(
    options: &Options,
    mut sampler: Sampler<'_>,
    view: &mut dyn View,
    wakes: &Receiver<Wake>,
) -> Result<()> {
    let mut due = Instant::now();
    for _ in 0..options.count.map_or(u64::MAX, NonZeroU64::get) {
        due += options.interval;
        if due < Instant::now() {
            // After a stall, samples in a burst would each cover next to no time.
            due = Instant::now() + options.interval;
        }
        while let Ok(wake) = wakes.recv_timeout(due.saturating_duration_since(Instant::now())) {
            match wake {
                Wake::Terminal(event) if view.react(&event)? => {}
                _ => return Ok(()),
            }
        }
        if !view.show(&sampler.sample()?)? {
            break;
        }
    }
    Ok(())
}
