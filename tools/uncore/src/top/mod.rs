// SPDX-License-Identifier: GPL-2.0

//! `uncore top`.

mod average;
mod keys;
mod logs;
mod screen;
mod series;
mod table;
mod terminal;
mod wake;

use crate::{
    measure::{select, Figure, Plan, Reading, Sampler},
    pmu::Pmu,
    record::Times,
    signals::{Signals, ENDINGS},
};
use anyhow::{ensure, Result};
use keys::Key;
use nix::sys::signal::Signal;
use std::{
    io::{self, IsTerminal},
    num::NonZeroU64,
    ops::RangeInclusive,
    process, thread,
    time::Duration,
};
use wake::{Sleeper, Wake, Waker};

const INTERVALS: RangeInclusive<f64> = 0.01..=86400.0;

/// How long after a signal a write may go on waiting for its reader.
const GRACE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Metrics, groups of them (l2c, cci_s3), events or patterns [default: every metric]
    ///
    /// The fewer there are, the fewer must take turns at the counters.
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Seconds between samples
    #[arg(short, long, value_name = "SECONDS", default_value = "1", value_parser = interval)]
    interval: Duration,
    /// Stop after this many samples
    #[arg(short = 'n', long)]
    count: Option<NonZeroU64>,
    #[command(flatten)]
    logs: logs::Options,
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

/// One interval. The same one is filled again for the next.
struct Sample {
    times: Times,
    /// When the interval began, on the monotonic clock.
    start: Duration,
    /// One for each gauge.
    figures: Vec<Figure>,
    /// What each of the plan's batches has counted in all the intervals so far.
    totals: Vec<Reading>,
}

/// Where the samples go.
trait View {
    /// Returns whether to go on.
    fn show(&mut self, sample: &Sample) -> Result<bool>;

    /// Takes a key, or else a change of size. Returns whether to go on.
    fn react(&mut self, _key: Option<Key>) -> Result<bool> {
        Ok(true)
    }

    /// Comes after the last sample, unless there was an error.
    fn finish(&mut self) -> Result<()> {
        Ok(())
    }
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let pmus = Pmu::required()?;
    let is_live = options.logs.is_empty();
    let names = match &options.names[..] {
        [] => pmus.iter().map(|pmu| pmu.name.into()).collect(),
        names => Vec::from(names),
    };
    let gauges = select(
        &pmus,
        &names,
        if is_live {
            table::has_room_for
        } else {
            |_| true
        },
    )?;
    ensure!(
        !is_live || io::stdout().is_terminal(),
        "the output is not a terminal; use --json or --csv"
    );

    let (waker, sleeper) = wake::channel();
    let signals = Signals::hold(ENDINGS.into_iter().chain([Signal::SIGWINCH]))?;
    let relay = waker.clone();
    thread::Builder::new().spawn(move || relay_signals(&signals, &relay))?;

    let plan = Plan::new(&gauges);
    let sampler = Sampler::start(&plan, None)?;
    let mut views = options.logs.open(&gauges)?;
    if is_live {
        let screen = screen::Screen::new(&plan, options.interval);
        views.push(Box::new(terminal::Live::open(screen, waker)?));
    }
    watch(options, &plan, sampler, &mut views, &sleeper)?;
    views.iter_mut().try_for_each(|view| view.finish())
}

fn relay_signals(signals: &Signals, waker: &Waker) {
    let next = || signals.wait(None).map(|received| received.signal);
    while next() == Some(Signal::SIGWINCH) {
        waker.wake(Wake::Resize);
    }
    waker.wake(Wake::Quit);
    thread::sleep(GRACE);
    terminal::restore_settings();
    process::exit(0)
}

fn watch(
    options: &Options,
    plan: &Plan<'_>,
    mut sampler: Sampler<'_>,
    views: &mut [Box<dyn View + '_>],
    sleeper: &Sleeper,
) -> Result<()> {
    let mut sample = Sample {
        times: Times::default(),
        start: sampler.start,
        figures: Vec::new(),
        totals: plan.blank(),
    };
    let (mut gains, mut due) = (plan.blank(), sampler.start);

    for _ in 0..options.count.map_or(u64::MAX, NonZeroU64::get) {
        due += options.interval;
        if due <= sample.start {
            // After a stall, samples in a burst would each cover next to no time.
            due = sample.start + options.interval;
        }
        while let Some(wake) = sampler.wait(Some(due), |until| sleeper.sleep(until))? {
            let goes_on = match wake {
                Wake::Quit => false,
                Wake::Resize => each(views, |view| view.react(None))?,
                Wake::Key(key) => each(views, |view| view.react(Some(key)))?,
            };
            if !goes_on {
                return Ok(());
            }
        }

        gains.copy_from_slice(&sample.totals);
        sample.times = sampler.read(&mut sample.totals)?;
        for (gain, total) in gains.iter_mut().zip(&sample.totals) {
            *gain = total.since(gain);
        }
        sample.figures.clear();
        sample.figures.extend(plan.figures(&gains));
        if !each(views, |view| view.show(&sample))? {
            break;
        }
        sample.start = sample.times.monotonic;
    }
    Ok(())
}

/// Returns whether all want to go on.
fn each(
    views: &mut [Box<dyn View + '_>],
    call: impl Fn(&mut dyn View) -> Result<bool>,
) -> Result<bool> {
    let mut views = views.iter_mut();
    views.try_fold(true, |goes_on, view| Ok(call(&mut **view)? && goes_on))
}
