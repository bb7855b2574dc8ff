// SPDX-License-Identifier: GPL-2.0

//! The PMUs that the kernel offers, matched with the catalog.

use crate::{
    ports::Ports,
    system::{self, entries, read},
};
use anyhow::{ensure, Result};
use catalog::{
    engine::table::Event,
    formula::{Metric, Scope, Term},
    Block, Part, PARTS,
};
use std::{ops::RangeInclusive, path::PathBuf};

const DEVICES: &str = "/sys/bus/event_source/devices";

/// A block that has a driver, be it this project's or mainline's.
pub(crate) struct Pmu {
    pub(crate) name: &'static str,
    pub(crate) part: &'static Part,
    /// Whether the driver is this project's.
    pub(crate) is_ours: bool,
    /// What perf_event_open() knows it by.
    pub(crate) kind: u32,
    /// The number of counters, a CCI-400's cycle counter included.
    pub(crate) counters: usize,
    pub(crate) ports: Ports,
    /// The number of CPUs on the chip.
    cpus: usize,
    dir: PathBuf,
}

/// An event that can be counted by name.
pub(crate) struct Offered {
    pub(crate) name: String,
    /// The catalog's row, for its description and unit.
    pub(crate) row: &'static Event,
    /// What it counts. The port is missing if it is the user's to pick.
    pub(crate) term: Term,
    /// The ports to pick from.
    pub(crate) ports: Option<RangeInclusive<u8>>,
}

impl Pmu {
    /// Every PMU that the catalog knows, in the catalog's order.
    pub(crate) fn present() -> Vec<Self> {
        let mut names: Vec<_> = PARTS.iter().map(|part| part.model.name).collect();
        names.dedup();
        names.into_iter().filter_map(Self::find).collect()
    }

    /// The same, but there must be one.
    pub(crate) fn required() -> Result<Vec<Self>> {
        let pmus = Self::present();
        ensure!(
            !pmus.is_empty(),
            "the kernel offers no SCU, L2 or CCI counters; `uncore doctor` says why"
        );
        Ok(pmus)
    }

    fn find(name: &'static str) -> Option<Self> {
        let dir = PathBuf::from(DEVICES).join(name);
        let kind = read(dir.join("type"))?.parse().ok()?;
        // Mainline's drivers have neither an identifier nor `health/`.
        let identifier = read(dir.join("identifier"));
        let health = entries(dir.join("health")).into_iter();
        let shown =
            health.filter(|(file, _)| file.starts_with("counter") && file.ends_with("_interrupt"));

        let named = || PARTS.iter().filter(|part| part.model.name == name);
        let exact = named().find(|part| Some(part.model.identifier) == identifier.as_deref());
        let part = exact.or_else(|| named().next())?;
        Some(Self {
            name,
            part,
            is_ours: identifier.is_some(),
            kind,
            counters: match shown.count() {
                0 => most_counters(part),
                counters => counters,
            },
            ports: match part.block {
                Block::Cci => Ports::find(),
                _ => Ports::default(),
            },
            cpus: system::parse_cpus(&system::cpus("present")).len(),
            dir,
        })
    }

    /// The part with this identifier, as a chip with four CPUs would have it.
    #[cfg(test)]
    pub(crate) fn example(identifier: &str) -> Self {
        let place = PARTS.iter().position(|p| p.model.identifier == identifier);
        let part = &PARTS[place.unwrap()];
        let clusters = vec![(3, vec![0, 1]), (4, vec![2, 3])];
        Self {
            name: part.model.name,
            part,
            is_ours: true,
            kind: place.unwrap() as u32,
            counters: most_counters(part),
            ports: Ports {
                clusters: part.cycle_counter().map_or(Vec::new(), |_| clusters),
                ..Ports::default()
            },
            cpus: 4,
            dir: PathBuf::new(),
        }
    }

    /// Reads one of its files in sysfs.
    pub(crate) fn read(&self, file: &str) -> Option<String> {
        read(self.dir.join(file))
    }

    /// The name and the text of each file in one of its folders in sysfs.
    pub(crate) fn read_all(&self, folder: &str) -> impl Iterator<Item = (String, String)> {
        let files = entries(self.dir.join(folder)).into_iter();
        files.filter_map(|(name, path)| Some((name, read(path)?)))
    }

    /// Fails once the PMU has been removed, even if another has taken its name.
    pub(crate) fn ensure_present(&self) -> Result<()> {
        let is_same = self.read("type") == Some(self.kind.to_string());
        ensure!(is_same, "{} has gone away", self.name);
        Ok(())
    }

    /// Whether a user's `name` is its own or its block's.
    pub(crate) fn is_called(&self, name: &str) -> bool {
        let names = [self.name, self.part.block.name()];
        names.iter().any(|own| own.eq_ignore_ascii_case(name))
    }

    /// Its name and its part, and what is known to be on its ports.
    pub(crate) fn heading(&self) -> String {
        let ports = self.ports.known().into_iter();
        let ports = ports.filter_map(|n| Some(format!(", {} on s{n}", self.ports.label(n)?)));
        let ports = String::from_iter(ports);
        format!("{}: {}{ports}", self.name, self.part.title)
    }

    /// The events of each cluster, and then the rest in the catalog's order.
    ///
    /// Mainline's drivers do not offer all of them to perf.
    pub(crate) fn events(&self) -> Vec<Offered> {
        let mut events = Vec::new();
        for (number, &(port, _)) in self.ports.clusters.iter().enumerate() {
            events.extend(self.part.cluster_events.iter().filter_map(|row| {
                Some(Offered {
                    name: format!("cluster{number}_{}", row.name),
                    row,
                    term: Term::on(self.part.slave_event(row.name)?.1.name, port),
                    ports: None,
                })
            }));
        }
        events.sort_by(|a, b| a.name.cmp(&b.name));
        events.extend(self.part.model.events().map(|(encoding, row)| Offered {
            name: row.name.into(),
            row,
            term: Term::new(row.name),
            ports: catalog::ports(encoding),
        }));
        events
    }

    /// The metrics of this chip, with the ports that have CPUs first.
    pub(crate) fn metrics(&self) -> Vec<Metric> {
        let mut metrics = self.part.metrics_for(self.cpus);
        metrics.sort_by_key(|metric| match metric.scope {
            Scope::SlavePort(port) => self.ports.cpus(port).is_none(),
            scope => matches!(scope, Scope::MasterPort(_)),
        });
        metrics
    }

    /// The slave ports that are likeliest to have traffic, or none if there is no telling.
    pub(crate) fn likely_ports(&self) -> Vec<u8> {
        match self.ports.known() {
            // A CCI-400 can have CPUs on no ports but these.
            known if known.is_empty() && self.name.starts_with("CCI_400") => vec![3, 4],
            known => known,
        }
    }

    /// The one of `ports` to use in an example.
    pub(crate) fn likely_port(&self, ports: &RangeInclusive<u8>) -> u8 {
        let likely = self.likely_ports().into_iter().find(|n| ports.contains(n));
        likely.unwrap_or(*ports.start())
    }
}

/// The counters of the largest build of `part`.
fn most_counters(part: &Part) -> usize {
    match (part.block, part.cycle_counter()) {
        (Block::L2c, _) => 2,
        (_, Some(_)) => 5,
        (_, None) => 8,
    }
}
