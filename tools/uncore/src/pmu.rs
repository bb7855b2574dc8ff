// SPDX-License-Identifier: GPL-2.0

//! The PMUs that the kernel offers, matched with the catalog.

use crate::system::{self, entries, read};
use anyhow::{ensure, Result};
use catalog::{
    engine::table::Event,
    formula::{Metric, Scope, Term},
    Part, PARTS,
};
use std::{collections::BTreeMap, ops::RangeInclusive, path::PathBuf};

const DEVICES: &str = "/sys/bus/event_source/devices";

/// A block that has a driver, be it this project's or mainline's.
pub(crate) struct Pmu {
    pub(crate) name: String,
    pub(crate) part: &'static Part,
    /// Whether the driver is this project's.
    pub(crate) is_ours: bool,
    /// What perf_event_open() knows it by.
    pub(crate) kind: u32,
    /// The list of CPUs on each slave port that the devicetree gives any.
    pub(crate) cpu_ports: BTreeMap<u8, String>,
    dir: PathBuf,
}

/// An event that a PMU offers by name.
pub(crate) struct Offered {
    pub(crate) name: String,
    /// The catalog's row, for its description and unit.
    pub(crate) row: &'static Event,
    /// The text of its file in `events/`.
    pub(crate) encoding: String,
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

    fn find(name: &str) -> Option<Self> {
        let dir = PathBuf::from(DEVICES).join(name);
        // Mainline's drivers have no identifier.
        let identifier = read(dir.join("identifier"));
        let named = || PARTS.iter().filter(|part| part.model.name == name);
        let exact = named().find(|part| Some(part.model.identifier) == identifier.as_deref());
        let port =
            |(file, path): (String, _)| Some((file.strip_prefix('s')?.parse().ok()?, read(path)?));
        Some(Self {
            name: name.into(),
            part: exact.or_else(|| named().next())?,
            is_ours: identifier.is_some(),
            kind: read(dir.join("type"))?.parse().ok()?,
            cpu_ports: entries(dir.join("ports"))
                .into_iter()
                .filter_map(port)
                .collect(),
            dir,
        })
    }

    /// Reads one of its files in sysfs.
    pub(crate) fn read(&self, file: &str) -> Option<String> {
        read(self.dir.join(file))
    }

    /// Fails once the PMU has been removed, even if another has taken its name.
    pub(crate) fn ensure_present(&self) -> Result<()> {
        let is_same = self.read("type") == Some(self.kind.to_string());
        ensure!(is_same, "{} has gone away", self.name);
        Ok(())
    }

    /// Its name and its part, and where its CPUs sit.
    pub(crate) fn heading(&self) -> String {
        let ports = self.cpu_ports.iter();
        let ports = ports.map(|(port, cpus)| format!(", CPU {cpus} on s{port}"));
        format!(
            "{}: {}{}",
            self.name,
            self.part.title,
            String::from_iter(ports)
        )
    }

    /// The events in sysfs: those of each cluster, and then the rest in the catalog's order.
    pub(crate) fn events(&self) -> Vec<Offered> {
        let files = entries(self.dir.join("events")).into_iter();
        let of_clusters = files.filter_map(|(name, _)| self.cluster_event(name));
        let plain = self.part.model.events().filter_map(|(encoding, row)| {
            Some(Offered {
                name: row.name.into(),
                row,
                encoding: self.read(&format!("events/{}", row.name))?,
                term: Term::new(row.name),
                ports: catalog::ports(encoding),
            })
        });
        of_clusters.chain(plain).collect()
    }

    fn cluster_event(&self, name: String) -> Option<Offered> {
        let (_, kind) = name.strip_prefix("cluster")?.split_once('_')?;
        let encoding = self.read(&format!("events/{name}"))?;
        let port = encoding
            .split(',')
            .find_map(|t| t.strip_prefix("source="))?;
        Some(Offered {
            row: self
                .part
                .cluster_events
                .iter()
                .find(|row| row.name == kind)?,
            term: Term::on(self.part.slave_event(kind)?.1.name, parse_port(port)?),
            ports: None,
            encoding,
            name,
        })
    }

    /// The metrics of this chip, with the ports that have CPUs first.
    pub(crate) fn metrics(&self) -> Vec<Metric> {
        let cpus = system::parse_cpus(&system::cpus("present")).len();
        let mut metrics = self.part.metrics();
        metrics.retain(|metric| !matches!(metric.scope, Scope::Cpu(n) if usize::from(n) >= cpus));
        metrics.sort_by_key(|metric| {
            matches!(metric.scope, Scope::SlavePort(port) if !self.cpu_ports.contains_key(&port))
        });
        metrics
    }

    /// The one of `ports` that is likeliest to have traffic.
    pub(crate) fn likely_port(&self, ports: &RangeInclusive<u8>) -> u8 {
        // A CCI-400 can have CPUs on no ports but 3 and 4.
        let usual = self.name.starts_with("CCI_400").then_some(3);
        let mut likely = self.cpu_ports.keys().copied().chain(usual);
        likely
            .find(|port| ports.contains(port))
            .unwrap_or(*ports.start())
    }
}

/// The value of `source=`, in decimal or hexadecimal.
pub(crate) fn parse_port(text: &str) -> Option<u8> {
    match text.strip_prefix("0x") {
        Some(digits) => u8::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}
