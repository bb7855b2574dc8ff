// SPDX-License-Identifier: GPL-2.0

//! Whether a block sees memory traffic at all, and if not, why.

use super::{report::Section, traffic::Traffic};
use crate::{devicetree::Node, measure::group::Group, output::commas, pmu::Pmu, system::list_cpus};
use catalog::{formula::Term, Block};
use std::io::{self, ErrorKind};

const RAISE_SPNIDEN: &str = "If Linux runs in secure state, have the firmware raise SPNIDEN.";

const RAISE_NIDEN: &str = "Have the firmware raise the CCI's NIDEN (non-invasive debug enable) \
                           input; no register of the PMU can.";
const RAISE_ZYNQMP_NIDEN: &str = "Have the firmware set bit 1 of the register at 0xfd5e0040 \
                                  before Linux starts, as the manual's ZynqMP page shows. Do not \
                                  write it from Linux: the access aborts.";

/// Counts one event at a time under traffic.
struct Probe<'a> {
    pmu: &'a Pmu,
    traffic: &'a mut Traffic,
    /// Whether an event had to wait for a counter.
    crowded: bool,
}

impl Probe<'_> {
    fn count(&mut self, term: Term) -> io::Result<u64> {
        let config = self.pmu.part.config(term).ok_or(ErrorKind::InvalidInput)?;
        let group = Group::start(self.pmu, &[config])?;
        self.traffic.sweep();
        let reading = group.read()?;
        self.crowded |= reading.running_ns < reading.enabled_ns;
        Ok(reading.counts[0])
    }

    /// Says so if a zero would prove nothing.
    fn is_crowded(&self, section: &mut Section) -> bool {
        if self.crowded {
            section.untested("events", "Another program is using the counters.");
        }
        self.crowded
    }
}

/// Returns an event that counts quickly under `traffic`, if there is one.
pub(super) fn check(
    pmu: &Pmu,
    traffic: &mut Traffic,
    section: &mut Section,
) -> io::Result<Option<Term>> {
    let probe = Probe {
        pmu,
        traffic,
        crowded: false,
    };
    match pmu.part.block {
        Block::Scu => scu(probe, section),
        Block::L2c => l2c(probe, section),
        Block::Cci => cci(probe, section),
    }
}

fn scu(mut probe: Probe<'_>, section: &mut Section) -> io::Result<Option<Term>> {
    let clock = Term::new("scu_cycles");
    let (cycles, reads) = (
        probe.count(clock)?,
        probe.count(Term::new("external_read"))?,
    );
    if probe.is_crowded(section) {
        return Ok(None);
    }
    if cycles > 0 && reads > 0 {
        section.ok("events", "Cycles and reads from memory are counted.");
    } else {
        section.fault(
            "events",
            format!("Under traffic it counted {cycles} cycles and {reads} reads from memory."),
            "Check the address in the SCU's devicetree node, and that the firmware lets every \
             CPU at the SCU's registers.",
        );
    }
    Ok((cycles > 0).then_some(clock))
}

fn l2c(mut probe: Probe<'_>, section: &mut Section) -> io::Result<Option<Term>> {
    if probe.pmu.read("health/cache_enabled").as_deref() == Some("0") {
        section.fault(
            "cache-off",
            "The cache is off, so it has nothing to count.",
            "Linux turns it on only on some boards, and only with CONFIG_CACHE_L2X0. Look for \
             the L2C lines in the boot log, or have the boot loader turn it on.",
        );
        return Ok(None);
    }
    let lookups = Term::new("drreq");
    let counts = probe.count(lookups)? > 0;
    if probe.is_crowded(section) {
        return Ok(None);
    }
    let bit = probe.pmu.read("health/aux_event_bus");
    let state = match bit.as_deref() {
        Some("0") => "Aux control bit 20 (event monitor bus) is clear.",
        Some(_) => "Aux control bit 20 (event monitor bus) is set.",
        None => "The C driver does not show aux control bit 20 (event monitor bus).",
    };
    let silent = format!("No lookup was counted under traffic. {state}");

    if counts {
        section.ok("events", format!("Lookups are counted. {state}"));
    } else if bit.as_deref() == Some("1") {
        section.fault("events", silent, RAISE_SPNIDEN);
    } else {
        let doubt = match probe.pmu.name {
            "l2c_220" => "An L220 needs it.",
            _ => "That an L2C-310 needs it is unconfirmed.",
        };
        let cure = format!(
            "Have the boot loader set the bit before the cache is enabled; a module cannot. \
             {doubt} {RAISE_SPNIDEN}"
        );
        section.fault("aux-bit-20", silent, cure);
    }
    Ok(counts.then_some(lookups))
}

fn cci(mut probe: Probe<'_>, section: &mut Section) -> io::Result<Option<Term>> {
    let part = probe.pmu.part;
    let cycles = part
        .cycle_counter()
        .map(|_| probe.count(Term::new("cycles")));
    let cycles = cycles.transpose()?;
    let mut reads = Vec::new();
    for term in part.port_reads() {
        reads.push((term, probe.count(term)?));
    }
    if probe.is_crowded(section) {
        return Ok(None);
    }

    reads.sort_by_key(|&(_, count)| count);
    let (idle, busy) = reads.split_at(reads.partition_point(|&(_, count)| count == 0));
    let [idle_ports, busy_ports] = [idle, busy].map(|reads| {
        let mut ports: Vec<_> = reads.iter().filter_map(|(term, _)| term.port).collect();
        ports.sort_unstable();
        ports
    });
    if !busy.is_empty() {
        check_ports(&probe, &busy_ports, &idle_ports, section);
    } else if cycles == Some(0) {
        let cure = "Check the addresses in the CCI's devicetree nodes, and that it has a clock.";
        section.fault("events", "Not even cycles are counted.", cure);
    } else {
        let seen = cycles.map_or("No", |_| "Cycles are counted, but no");
        let is_zynqmp = Node::root().compatible().contains(&"xlnx,zynqmp".into());
        let cure = if is_zynqmp {
            RAISE_ZYNQMP_NIDEN
        } else {
            RAISE_NIDEN
        };
        section.fault(
            "niden",
            format!("{seen} port counted a read under traffic: NIDEN is probably low."),
            format!("{cure} {RAISE_SPNIDEN}"),
        );
    }

    // Beats come several to a request, so they reach an overflow sooner.
    let Some(&(reads, _)) = busy.last() else {
        return Ok(None);
    };
    let beats = Term {
        event: "si_rrq_hs_rval",
        ..reads
    };
    let counts_beats = part.config(beats).is_some() && probe.count(beats)? > 0;
    Ok(Some(if counts_beats { beats } else { reads }))
}

fn check_ports(probe: &Probe<'_>, busy: &[u8], idle: &[u8], section: &mut Section) {
    let sources = |ports: &[u8]| format!("source={}", commas(ports));
    section.ok("events", format!("Reads are counted on {}.", sources(busy)));

    let mut empty = Vec::new();
    for &port in idle {
        let Some(cpus) = probe.pmu.ports.cpus(port) else {
            empty.push(port);
            continue;
        };
        let was_busy = cpus.iter().any(|cpu| probe.traffic.cpus().contains(cpu));
        let cpus = list_cpus(cpus);
        if was_busy {
            section.fault(
                "ports",
                format!("Port {port} seems empty, though the devicetree puts CPU {cpus} on it."),
                format!(
                    "Correct cci-control-port in the CPUs' nodes. Until then, use {} in place \
                     of the cluster's ready-made events.",
                    sources(busy)
                ),
            );
        } else {
            let message = format!("Port {port} had no traffic: this could not run on CPU {cpus}.");
            section.untested("ports", message);
        }
    }
    if !empty.is_empty() {
        let mut message = format!(
            "Empty or idle ports, which count zero: {}.",
            sources(&empty)
        );
        if empty.contains(&0) {
            message += " A raw event with no source= counts port 0.";
        }
        section.ok("ports", message);
    }
}
