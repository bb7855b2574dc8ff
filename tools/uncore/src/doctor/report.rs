// SPDX-License-Identifier: GPL-2.0

//! The doctor's findings, with what a bug report needs beside them.

use crate::{devicetree::Node, output::paragraph, pmu::Pmu, system};
use catalog::Block;
use serde::Serialize;
use std::{collections::BTreeMap, fs::File, io::Read, os::unix::fs::OpenOptionsExt};

const INDENT: usize = 12;
const LOG_LINES: usize = 20;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    Fault,
    Untested,
}

#[derive(Serialize)]
struct Finding {
    /// What was looked at. The manual lists these names.
    check: &'static str,
    status: Status,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    cure: Option<String>,
}

/// The findings on one PMU, or on a block that should have one.
#[derive(Serialize)]
pub(super) struct Section {
    subject: String,
    #[serde(skip)]
    heading: String,
    findings: Vec<Finding>,
}

impl Section {
    pub(super) fn new(subject: &str, heading: String) -> Self {
        Self {
            subject: subject.into(),
            heading,
            findings: Vec::new(),
        }
    }

    pub(super) fn ok(&mut self, check: &'static str, message: impl Into<String>) {
        self.add(check, Status::Ok, message.into(), None);
    }

    pub(super) fn untested(&mut self, check: &'static str, message: impl Into<String>) {
        self.add(check, Status::Untested, message.into(), None);
    }

    pub(super) fn fault(
        &mut self,
        check: &'static str,
        message: impl Into<String>,
        cure: impl Into<String>,
    ) {
        self.add(check, Status::Fault, message.into(), Some(cure.into()));
    }

    fn add(&mut self, check: &'static str, status: Status, message: String, cure: Option<String>) {
        self.findings.push(Finding {
            check,
            status,
            message,
            cure,
        });
    }
}

/// What the kernel shows of a PMU.
#[derive(Serialize)]
struct Facts {
    pmu: &'static str,
    part: &'static str,
    c_driver: bool,
    cpu_ports: BTreeMap<u8, String>,
    port_names: BTreeMap<u8, &'static str>,
    health: BTreeMap<String, String>,
}

impl Facts {
    fn new(pmu: &Pmu) -> Self {
        Self {
            pmu: pmu.name,
            part: pmu.part.title,
            c_driver: !pmu.is_ours,
            cpu_ports: pmu.ports.cpu_lists(),
            port_names: pmu.ports.names.clone(),
            health: pmu.read_all("health").collect(),
        }
    }
}

#[derive(Serialize)]
pub(super) struct Report {
    version: &'static str,
    kernel: Option<String>,
    board: Option<String>,
    compatible: Vec<String>,
    cpus: String,
    faults: usize,
    untested: usize,
    sections: Vec<Section>,
    kernel_log: Vec<String>,
    pmus: Vec<Facts>,
}

impl Report {
    pub(super) fn new(pmus: &[Pmu], sections: Vec<Section>) -> Self {
        let findings = || sections.iter().flat_map(|section| &section.findings);
        let count = |status| findings().filter(|f| f.status == status).count();
        let (root, faults) = (Node::root(), count(Status::Fault));
        Self {
            version: env!("CARGO_PKG_VERSION"),
            kernel: system::read("/proc/sys/kernel/osrelease"),
            board: root.property("model"),
            compatible: root.compatible(),
            cpus: system::cpus("online"),
            faults,
            untested: count(Status::Untested),
            sections,
            kernel_log: if faults > 0 { kernel_log() } else { Vec::new() },
            pmus: pmus.iter().map(Facts::new).collect(),
        }
    }

    pub(super) fn is_sound(&self) -> bool {
        self.faults == 0
    }

    pub(super) fn describe(&self) -> String {
        let [kernel, board] =
            [&self.kernel, &self.board].map(|f| f.as_deref().unwrap_or("unknown"));
        let mut text = format!(
            "uncore {}, Linux {kernel}, CPUs {}\n",
            self.version, self.cpus
        );
        text += &paragraph(
            "Board:",
            7,
            &format!("{board} ({})", self.compatible.join(" ")),
        );

        for section in &self.sections {
            text += &format!("\n{}\n", section.heading);
            for finding in &section.findings {
                let label = match finding.status {
                    Status::Ok => "  ok",
                    Status::Fault => "  FAULT",
                    Status::Untested => "  untested",
                };
                text += &paragraph(label, INDENT, &finding.message);
                if let Some(cure) = &finding.cure {
                    text += &paragraph("    cure", INDENT, cure);
                }
            }
        }
        if !self.kernel_log.is_empty() {
            text += &format!("\nKernel log:\n  {}\n", self.kernel_log.join("\n  "));
        }
        text + &format!("\nFaults: {}. Untested: {}.\n", self.faults, self.untested)
    }
}

/// The last that the drivers logged, if this user may read it.
fn kernel_log() -> Vec<String> {
    let mut options = File::options();
    let Ok(mut log) = options
        .read(true)
        .custom_flags(libc::O_NONBLOCK)
        .open("/dev/kmsg")
    else {
        return Vec::new();
    };
    let drivers = Block::ALL.map(Block::driver);
    let (mut lines, mut buffer) = (Vec::new(), [0; 8192]);
    // Each read gives one record: its header, `;`, its message, and lines of other data.
    while let Ok(length @ 1..) = log.read(&mut buffer) {
        let record = String::from_utf8_lossy(&buffer[..length]);
        let message = record
            .split_once(';')
            .and_then(|(_, rest)| rest.lines().next());
        let ours = message.filter(|text| drivers.iter().any(|driver| text.contains(driver)));
        lines.extend(ours.map(String::from));
    }
    lines.dedup();
    lines.split_off(lines.len().saturating_sub(LOG_LINES))
}
