// SPDX-License-Identifier: GPL-2.0

//! What each part can count, and what can be worked out from the counts.
//!
//! The events are the drivers' own tables, compiled for user space.

extern crate self as arm_uncore;

#[path = "../../../drivers/perf/arm_cci_pmu/events.rs"]
mod cci;
#[path = "../../../drivers/perf/arm_uncore/engine/mod.rs"]
pub mod engine;
pub mod formula;
#[path = "../../../drivers/perf/arm_l2c_pmu/events.rs"]
mod l2c;
mod metrics;
#[path = "../../../drivers/perf/arm_scu_pmu/events.rs"]
mod scu;
#[cfg(test)]
mod table_tests;

use engine::table::{Encoding, Event, Model, Port, Unit};
use formula::{Count, Metric, Term};
use std::ops::RangeInclusive;

/// A kind of hardware, with one driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    Scu,
    L2c,
    Cci,
}

impl Block {
    pub const ALL: [Self; 3] = [Self::Scu, Self::L2c, Self::Cci];

    /// The name by which perf finds the PMU of any of its parts, and its metric group.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scu => "scu",
            Self::L2c => "l2c",
            Self::Cci => "cci",
        }
    }

    /// The name of its module, and of its platform driver.
    pub fn driver(self) -> String {
        format!("arm_{}_pmu", self.name())
    }

    pub fn parts(self) -> impl Iterator<Item = &'static Part> {
        PARTS.iter().filter(move |part| part.block == self)
    }
}

/// One model of a block.
#[derive(Debug)]
pub struct Part {
    pub block: Block,
    /// What Arm calls it.
    pub title: &'static str,
    pub model: &'static Model,
    /// The events that each cluster gets ready-made, as `cluster<N>_<name>`.
    pub cluster_events: &'static [Event],
}

/// Every part. Of those that share a PMU name, the one with the most events is first.
pub static PARTS: [Part; 8] = {
    const fn part(
        block: Block,
        title: &'static str,
        model: &'static Model,
        cluster_events: &'static [Event],
    ) -> Part {
        Part {
            block,
            title,
            model,
            cluster_events,
        }
    }
    use {cci::*, Block::*};
    [
        part(Scu, "ARM11 MPCore SCU", &scu::SCU, &[]),
        part(L2c, "L220", &l2c::L220, &[]),
        part(L2c, "L2C-310", &l2c::L310, &[]),
        part(L2c, "L2C-310 r0p0", &l2c::L310_R0P0, &[]),
        part(Cci, "CCI-400 r0", &CCI400_R0, &CCI400_CLUSTER),
        part(Cci, "CCI-400 r1", &CCI400_R1, &CCI400_CLUSTER),
        part(Cci, "CCI-500", &CCI500, &CCI5XX_CLUSTER),
        part(Cci, "CCI-550", &CCI550, &CCI5XX_CLUSTER),
    ]
};

impl Part {
    /// Finds an event by its name.
    pub fn event(&self, name: &str) -> Option<(Encoding, &'static Event)> {
        self.model.events().find(|(_, event)| event.name == name)
    }

    /// The config of `term`, unless the event is unknown, or its port is missing or wrong.
    pub fn config(&self, term: Term) -> Option<u64> {
        let (encoding, event) = self.event(term.event)?;
        let port = match (encoding, term.port) {
            (Encoding::AnyPort(..), Some(port)) if ports(encoding)?.contains(&port) => port,
            (Encoding::AnyPort(..), _) | (_, Some(_)) => return None,
            (Encoding::OnePort(Port(port)), None) => port,
            (_, None) => 0,
        };
        Some(u64::from(event.code) | u64::from(port) << (self.model.event.high + 1))
    }

    /// The config of an interconnect's fixed cycle counter, if it has one.
    pub fn cycle_counter(&self) -> Option<u64> {
        let config = cci::CYCLES_CODE.into();
        (self.config(Term::new("cycles")) == Some(config)).then_some(config)
    }

    /// The read requests on each slave port. Only an interconnect has any.
    pub fn port_reads(&self) -> Vec<Term> {
        let Some((encoding, event)) = self.slave_event("reads") else {
            return Vec::new();
        };
        let ports = ports(encoding).into_iter().flatten();
        ports.map(|port| Term::on(event.name, port)).collect()
    }

    /// The slave event behind one of [`Self::cluster_events`].
    pub fn slave_event(&self, name: &str) -> Option<(Encoding, &'static Event)> {
        let code = self.cluster_events.iter().find(|e| e.name == name)?.code;
        self.model.events().find(|(encoding, event)| {
            event.code == code && matches!(encoding, Encoding::AnyPort(Port(0), _))
        })
    }

    /// The first event whose config this is.
    pub fn decode(&self, config: u64) -> Option<Term> {
        let source = u8::try_from(config >> (self.model.event.high + 1)).ok()?;
        let mut terms = self.model.events().map(|(encoding, event)| Term {
            event: event.name,
            port: ports(encoding).map(|_| source),
        });
        terms.find(|&term| self.config(term) == Some(config))
    }

    /// What the hardware must count for `term`. It has no event for the L2's misses.
    pub fn count(&self, term: Term) -> Option<Count> {
        let (Encoding::Difference, event) = self.event(term.event)? else {
            return Some(term.into());
        };
        let (code, width) = (u64::from(event.code), self.model.event.high + 1);
        let (of, less) = (code % (1 << width), code >> width);
        Some(Count::difference(self.decode(of)?, self.decode(less)?))
    }

    /// The metrics of the largest chip that has this part.
    pub fn metrics(&self) -> Vec<Metric> {
        self.metrics_for(usize::MAX)
    }

    /// The metrics of a chip with so many CPUs.
    pub fn metrics_for(&self, cpus: usize) -> Vec<Metric> {
        match self.block {
            Block::Scu => metrics::scu(cpus),
            Block::L2c => metrics::l2c(self),
            Block::Cci => metrics::cci(self),
        }
    }
}

/// The values of `source=` from which the user must pick one, if any.
pub fn ports(encoding: Encoding) -> Option<RangeInclusive<u8>> {
    match encoding {
        Encoding::AnyPort(Port(first), Port(last)) => Some(first..=last),
        _ => None,
    }
}

/// What one count stands for, in the plural.
pub fn unit_name(unit: Unit) -> &'static str {
    match unit {
        Unit::Requests => "requests",
        Unit::Lines => "lines",
        Unit::Beats => "beats",
        Unit::Cycles => "cycles",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_metric_uses_only_configs_that_its_driver_accepts() {
        for part in &PARTS {
            assert!(!part.metrics().is_empty());
            for term in part.metrics().iter().flat_map(|m| m.formula.terms()) {
                let demand = part.config(term).and_then(|c| part.model.parse(c));
                assert!(demand.is_some(), "{}: {term}", part.title);
            }
        }
    }

    #[test]
    fn every_config_that_a_driver_accepts_decodes_to_itself() {
        for part in &PARTS {
            for config in (0..0x400).chain([1 << 40]) {
                let again = part.decode(config).and_then(|term| part.config(term));
                assert_eq!(again, part.model.parse(config).map(|_| config));
            }
        }
    }

    #[test]
    fn a_port_is_taken_only_where_the_event_exists() {
        let cci500 = PARTS.iter().find(|part| part.title == "CCI-500").unwrap();
        assert_eq!(cci500.config(Term::on("si_wrq_dev", 6)), Some(0xcb));
        assert_eq!(cci500.config(Term::on("si_wrq_dev", 8)), None);
        assert_eq!(cci500.config(Term::new("si_wrq_dev")), None);
        assert_eq!(cci500.config(Term::new("cci_wrq")), Some(0x1eb));
        assert_eq!(cci500.config(Term::on("cci_wrq", 0)), None);
    }
}
