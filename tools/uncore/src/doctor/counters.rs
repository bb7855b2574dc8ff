// SPDX-License-Identifier: GPL-2.0

//! Exercises each counter, and its interrupt.
//!
//! The driver does the judging. At the first open it starts each wrapping counter whose line is
//! unproven just below its overflow, and it then shows in `health/` whether the line fired.

use super::{report::Section, traffic::Traffic};
use crate::{measure::group::Group, output::commas, pmu::Pmu};
use catalog::{formula::Term, Block};
use std::{
    io::{self, ErrorKind},
    thread,
    time::{Duration, Instant},
};

/// The driver starts counter `n` at `n + 1` times this many events below its overflow.
const PRELOAD_STEP: u64 = 1 << 16;
/// A counter that has counted nothing in this time stands still.
const TURN: Duration = Duration::from_millis(200);
const POLL: Duration = Duration::from_millis(50);

/// How a counter's turn ended.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Crowded,
    Still,
    Counted,
    Overflowed,
}

fn health(pmu: &Pmu, counter: usize) -> Option<String> {
    pmu.read(&format!("health/counter{counter}_interrupt"))
}

/// Whether an early overflow of `counter` would tell something.
fn awaits_proof(pmu: &Pmu, counter: usize) -> bool {
    pmu.part.block != Block::L2c && health(pmu, counter).as_deref() == Some("unproven")
}

/// Starts a group whose last event is `busy`, and lands on `counter`.
fn start_on(pmu: &Pmu, counter: usize, busy: u64) -> io::Result<Group> {
    let fixed = pmu.part.cycle_counter();
    if let (Some(cycles), 0) = (fixed, counter) {
        return Group::start(pmu, &[cycles]);
    }
    let skip = usize::from(fixed.is_some());
    let is_filler = |&config: &u64| config != busy && pmu.part.model.parse(config).is_some();
    let mut fillers = (1..0x20).filter(is_filler);

    // An event returns to the counter that last had it, so first give them all something else.
    let others: Vec<_> = fillers.by_ref().take(pmu.counters - skip).collect();
    drop(Group::start(pmu, &others)?);
    // New events take the free counters from the lowest up.
    let configs: Vec<_> = fillers.take(counter - skip).chain([busy]).collect();
    Group::start(pmu, &configs)
}

/// Goes on until the counter's line is proven or it has overflowed, however slow the traffic.
fn exercise(
    pmu: &Pmu,
    counter: usize,
    busy: u64,
    traffic: &mut Traffic,
    deadline: Instant,
) -> io::Result<Outcome> {
    let group = start_on(pmu, counter, busy)?;
    let start = Instant::now();
    loop {
        traffic.sweep();
        let reading = group.read()?;
        let count = reading.counts[group.len() - 1];
        if reading.running_ns < reading.enabled_ns {
            return Ok(Outcome::Crowded);
        } else if count > (counter as u64 + 1) * PRELOAD_STEP {
            return Ok(Outcome::Overflowed);
        } else if count == 0 && start.elapsed() > TURN {
            return Ok(Outcome::Still);
        } else if count > 0 && (!awaits_proof(pmu, counter) || Instant::now() > deadline) {
            return Ok(Outcome::Counted);
        }
    }
}

/// Makes each counter count `busy`, and gives the driver time to judge its line.
pub(super) fn check(
    pmu: &Pmu,
    busy: Term,
    traffic: &mut Traffic,
    deadline: Instant,
    section: &mut Section,
) -> io::Result<()> {
    if let Some(cpus) = busy.port.and_then(|port| pmu.ports.cpus(port)) {
        traffic.confine(cpus);
    }
    let busy = pmu.part.config(busy).ok_or(ErrorKind::InvalidInput)?;
    let all = Vec::from_iter(0..pmu.counters);

    // It takes no counter, but keeps the driver from resetting the block between turns.
    let holder = Group::open(pmu, &[busy])?;
    let outcomes = all
        .iter()
        .map(|&counter| exercise(pmu, counter, busy, traffic, deadline));
    let outcomes = outcomes.collect::<io::Result<Vec<_>>>()?;
    let with = |outcome| Vec::from_iter(all.iter().copied().filter(|&n| outcomes[n] == outcome));

    if !with(Outcome::Crowded).is_empty() {
        section.untested("counters", "Another program is using the counters.");
        return Ok(());
    }
    match &with(Outcome::Still)[..] {
        [] => section.ok("counters", format!("All {} counters count.", all.len())),
        still => section.fault(
            "counters",
            format!(
                "These counters stood still under traffic: {}.",
                commas(still)
            ),
            "Their counts cannot be trusted. Check the node's compatible and reg.",
        ),
    }

    // A missed interrupt is declared two ticks later, at best 7.6 s from the start. The flag that
    // it leaves set keeps later lines from being proven, so they get another turn after that.
    let suspects = with(Outcome::Overflowed);
    let dead = || {
        all.iter()
            .filter(|&&n| health(pmu, n).as_deref() == Some("not working"))
            .count()
    };
    let dead_before = dead();
    while suspects.iter().any(|&n| awaits_proof(pmu, n))
        && dead() == dead_before
        && Instant::now() < deadline
    {
        thread::sleep(POLL);
    }
    drop(holder);
    for counter in suspects {
        if awaits_proof(pmu, counter) && Instant::now() < deadline + TURN {
            exercise(pmu, counter, busy, traffic, deadline)?;
        }
    }
    Ok(())
}

/// Passes on what the driver knows of each interrupt, and of lost events.
pub(super) fn report_health(pmu: &Pmu, section: &mut Section) {
    if !pmu.is_ours {
        return section.untested(
            "interrupt",
            "The C driver does not say which interrupts work.",
        );
    }

    // Counters that share a line and a verdict are reported together.
    let mut verdicts: Vec<(_, Vec<usize>)> = Vec::new();
    for counter in 0..pmu.counters {
        let line = pmu.read(&format!("health/counter{counter}_line"));
        let verdict = (
            health(pmu, counter).unwrap_or_default(),
            line.unwrap_or_default(),
        );
        match verdicts.iter_mut().find(|(known, _)| *known == verdict) {
            Some((_, counters)) => counters.push(counter),
            None => verdicts.push((verdict, vec![counter])),
        }
    }
    for ((state, line), counters) in verdicts {
        let plural = if counters.len() > 1 { "s" } else { "" };
        let whose = format!("Counter{plural} {}", commas(counters));
        report_line(pmu, &whose, &state, &line, section);
    }

    if let Some(times) = pmu.read("health/saturations").filter(|times| times != "0") {
        section.fault(
            "saturation",
            format!("Events were lost: a counter has stuck at its maximum {times} time(s)."),
            "Find what kept the driver's timer from running for over half a second.",
        );
    }
}

fn report_line(pmu: &Pmu, whose: &str, state: &str, line: &str, section: &mut Section) {
    let is_closed = pmu.read("health/aux_nonsecure_interrupts").as_deref() == Some("0");
    let why_untested = match state {
        "working" => return section.ok("interrupt", format!("{whose}: interrupt {line} works.")),
        "not working" => {
            return section.fault(
                "interrupt",
                format!("{whose}: interrupt {line} does not work."),
                "The kernel's log says how it failed. Correct or remove it in the devicetree. \
                 Meanwhile the driver's timer keeps the totals right.",
            )
        }
        "absent" if is_closed => "aux control bit 27 is clear, so no interrupt can be used".into(),
        "absent" => "there is no interrupt to use, and the timer does without".into(),
        _ if pmu.part.block == Block::L2c => {
            format!("interrupt {line} fires only once events are being lost")
        }
        _ => format!(
            "interrupt {line} was neither seen to fire nor missed in the time allowed. Stop \
             other programs that use the counters and run this again: what is proven stays so"
        ),
    };
    section.untested("interrupt", format!("{whose}: {why_untested}."));
}
