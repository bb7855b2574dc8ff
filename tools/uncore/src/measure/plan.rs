// SPDX-License-Identifier: GPL-2.0

//! Which events are counted together, and how their counts become figures.

use super::{gauge::Kind, packing::pack, Figure, Gauge, Reading};
use crate::pmu::Pmu;
use catalog::{
    formula::{Formula, Term},
    Block,
};
use std::cmp;

/// Events to open as one group.
pub(super) struct Batch<'a> {
    pub(super) pmu: &'a Pmu,
    /// The batches of one pass fit the counters together.
    pub(super) pass: usize,
    pub(super) configs: Vec<u64>,
}

/// Where an event's count is found.
#[derive(Clone, Copy)]
struct Slot {
    batch: usize,
    place: usize,
}

pub(crate) struct Plan<'a> {
    pub(crate) gauges: &'a [Gauge<'a>],
    pub(super) batches: Vec<Batch<'a>>,
    /// One for each gauge.
    formulas: Vec<Formula<Slot>>,
}

impl<'a> Plan<'a> {
    /// The gauges of a PMU must be next to each other.
    pub(crate) fn new(gauges: &'a [Gauge<'a>]) -> Self {
        let mut plan = Self {
            gauges,
            batches: Vec::new(),
            formulas: Vec::new(),
        };
        for gauges in gauges.chunk_by(|a, b| a.pmu.kind == b.pmu.kind) {
            plan.add_batches(gauges);
        }
        plan.formulas = gauges.iter().map(|gauge| plan.bind(gauge)).collect();
        plan
    }

    fn add_batches(&mut self, gauges: &[Gauge<'a>]) {
        let pmu = gauges[0].pmu;
        let cycles = pmu.part.cycle_counter();
        let capacity = (pmu.counters - usize::from(cycles.is_some())).max(1);

        let (mut sets, mut needs_cycles) = (Vec::new(), false);
        for mut set in gauges.iter().flat_map(simultaneous) {
            needs_cycles |= set.iter().any(|&config| Some(config) == cycles);
            set.retain(|&config| Some(config) != cycles);
            let size = if set.len() > capacity { 1 } else { capacity };
            sets.extend(set.chunks(size).map(Vec::from));
        }
        let mut passes = pack(&sets, capacity);
        if needs_cycles {
            // Their counter is good for nothing else, so they cost no pass anything.
            passes.resize(passes.len().max(1), Vec::new());
            passes.iter_mut().for_each(|pass| pass.extend(cycles));
        }

        // When a group does not fit, the C driver adds 2^31 to the members that it had accepted.
        let may_group = pmu.is_ours || pmu.part.block != Block::Cci;
        for (pass, configs) in passes.iter().enumerate() {
            let groups = configs.chunks(if may_group { configs.len() } else { 1 });
            self.batches.extend(groups.map(|configs| Batch {
                pmu,
                pass,
                configs: configs.into(),
            }));
        }
    }

    fn bind(&self, gauge: &Gauge<'_>) -> Formula<Slot> {
        let (pmu, formula) = (gauge.pmu, &gauge.formula);
        let find = |pass: Option<usize>, config: u64| {
            self.batches.iter().enumerate().find_map(|(index, batch)| {
                let is_eligible =
                    batch.pmu.kind == pmu.kind && pass.is_none_or(|n| n == batch.pass);
                let place = batch.configs.iter().position(|&known| known == config);
                place.filter(|_| is_eligible).map(|place| Slot {
                    batch: index,
                    place,
                })
            })
        };
        // For each set, a pass that has it all, unless it is too large for any.
        let passes: Vec<_> = simultaneous(gauge)
            .iter()
            .map(|set| {
                (0..self.passes()).find(|&n| set.iter().all(|&c| find(Some(n), c).is_some()))
            })
            .collect();
        let slot = |set: usize, term| {
            let pass = passes[set.min(passes.len() - 1)];
            find(pass, config(pmu, term)).expect("every event has been packed")
        };

        let counts = formula.dividend.iter().enumerate();
        let divisor = formula.divisor.as_ref();
        Formula {
            dividend: counts
                .map(|(n, count)| count.map(|term| slot(n, term)))
                .collect(),
            divisor: divisor.map(|terms| terms.iter().map(|&term| slot(0, term)).collect()),
            scale: formula.scale,
        }
    }

    /// The number of runs that it takes to count every event all the time.
    pub(crate) fn passes(&self) -> usize {
        let passes = self.batches.iter().map(|batch| batch.pass + 1);
        passes.max().unwrap_or(1)
    }

    /// A reading for each batch, in which nothing has been counted.
    pub(crate) fn blank(&self) -> Vec<Reading> {
        vec![Reading::default(); self.batches.len()]
    }

    /// The figure of each gauge, given a reading for each batch.
    pub(crate) fn figures<'b>(
        &'b self,
        readings: &'b [Reading],
    ) -> impl Iterator<Item = Figure> + 'b {
        let turns: Vec<_> = readings.iter().map(Turns::new).collect();
        let gauges = self.gauges.iter().zip(&self.formulas);
        gauges.map(move |(gauge, formula)| figure(gauge, formula, &turns))
    }
}

fn config(pmu: &Pmu, term: Term) -> u64 {
    pmu.part
        .config(term)
        .expect("a gauge has its part's events")
}

/// The sets of configs that must be counted at the same time.
///
/// A ratio is one set. A rate is a sum with a set for each addend, since a small difference would
/// drown in the changes from one turn to the next.
fn simultaneous(gauge: &Gauge<'_>) -> Vec<Vec<u64>> {
    let set = |terms: &mut dyn Iterator<Item = Term>| {
        let mut configs: Vec<_> = terms.map(|term| config(gauge.pmu, term)).collect();
        configs.sort_unstable();
        configs.dedup();
        configs
    };
    let formula = &gauge.formula;
    match formula.divisor {
        Some(_) => vec![set(&mut formula.terms())],
        None => Vec::from_iter(formula.dividend.iter().map(|count| set(&mut count.terms()))),
    }
}

/// A batch's reading, with the quotients that its gauges share. The boards divide in software.
struct Turns<'a> {
    reading: &'a Reading,
    coverage: f64,
    /// Makes a rate of a count.
    per_second: f64,
}

impl<'a> Turns<'a> {
    fn new(reading: &'a Reading) -> Self {
        let running = reading.running_ns as f64;
        Self {
            reading,
            coverage: running / reading.enabled_ns.max(1) as f64,
            per_second: 1e9 / running,
        }
    }
}

fn figure(gauge: &Gauge<'_>, formula: &Formula<Slot>, turns: &[Turns<'_>]) -> Figure {
    let value = formula.evaluate(|slot| {
        let Turns {
            reading,
            per_second,
            ..
        } = turns[slot.batch];
        let over = |span_ns: u64| span_ns as f64 / reading.running_ns as f64;
        let scale = match (gauge.kind, &formula.divisor) {
            _ if reading.running_ns == 0 => return None,
            (Kind::Total, _) => over(reading.enabled_ns),
            // Any span would do, and this one leaves the counts of one batch as they are.
            (_, Some(divisor)) => over(turns[divisor[0].batch].reading.running_ns),
            (_, None) => per_second,
        };
        Some(reading.counts[slot.place] as f64 * scale)
    });
    let coverages = formula.terms().map(|slot| turns[slot.batch].coverage);
    Figure {
        value,
        coverage: coverages.fold(1.0, |a, b| cmp::min_by(a, b, f64::total_cmp)),
        is_approximate: matches!(
            gauge.kind,
            Kind::Metric {
                is_approximate: true,
                ..
            }
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measure::select;

    #[test]
    fn the_passes_are_the_fewest_that_the_counters_allow() {
        for (parts, names, passes) in [
            (
                &["pl310"][..],
                "l2c_read_miss_rate,l2c_reads,llc-load-misses",
                1,
            ),
            (&["pl310"], "co,l2c_read_miss_rate,wa", 2),
            (&["pl310"], "l2c", 5),
            // Ten events of a CCI-5xx's port, two of a master port, or eight of a CCI-400's port.
            (&["cci550"], "cci", 11),
            (&["cci500"], "cci", 11),
            (&["cci400_r1"], "cci", 10),
            (&["cci400_r0"], "cycles", 1),
            (&["cci400_r0"], "cycles,si_rrq_hs_any,source=0..3", 1),
            // Three events each, of which only two sets fit eight counters.
            (&["cci500"], "*snoop_hit_rate", 4),
            // The blocks count side by side.
            (&["arm11mp_scu", "l220"], "scu,l2c", 4),
        ] {
            let pmus: Vec<_> = parts.iter().map(|part| Pmu::example(part)).collect();
            let gauges = select(&pmus, &[names], |_| true).unwrap();
            assert_eq!(Plan::new(&gauges).passes(), passes, "{parts:?} {names}");
        }
    }

    #[test]
    fn both_sides_of_a_ratio_or_a_difference_are_counted_in_one_pass() {
        for (part, is_ours) in catalog::PARTS.iter().flat_map(|p| [(p, true), (p, false)]) {
            let mut pmus = [Pmu::example(part.model.identifier)];
            pmus[0].is_ours = is_ours;
            let gauges = select(&pmus, &[part.block.name()], |_| true).unwrap();
            let plan = Plan::new(&gauges);
            for (gauge, formula) in gauges.iter().zip(&plan.formulas) {
                let pass = |slot: Slot| plan.batches[slot.batch].pass;
                let configs = formula
                    .terms()
                    .map(|s| plan.batches[s.batch].configs[s.place]);
                assert!(configs.eq(gauge.formula.terms().map(|term| config(&pmus[0], term))));
                for count in &formula.dividend {
                    let mut others = count.less.iter().chain(formula.divisor.iter().flatten());
                    assert!(others.all(|&s| pass(s) == pass(count.of)), "{}", gauge.name);
                }
            }
        }
    }

    #[test]
    fn a_count_that_took_turns_is_scaled_and_marked() {
        let pmus = [Pmu::example("pl310")];
        let gauges = select(&pmus, &["llc-load-misses,l2c_reads"], |_| true).unwrap();
        let gauges: Vec<_> = gauges.into_iter().map(Gauge::totalled).collect();
        let reading = Reading {
            enabled_ns: 2_000_000_000,
            running_ns: 500_000_000,
            counts: [90, 100, 0, 0, 0, 0, 0, 0],
        };
        let (plan, readings) = (Plan::new(&gauges), [reading]);
        let figures = plan.figures(&readings).map(|f| (f.value, f.coverage));
        assert!(figures.eq([(Some(40.0), 0.25), (Some(200.0), 0.25)]));
    }
}
