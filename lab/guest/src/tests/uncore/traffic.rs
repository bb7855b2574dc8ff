// SPDX-License-Identifier: GPL-2.0

//! Steady traffic, and the metrics that must follow from it. Both are written out by hand.

use crate::{
    guest::{Lab, Pmu},
    models::Part,
};
use std::{collections::BTreeMap, ops::Range};

const M: u64 = 1_000_000;

/// Where a CCI-400's clusters sit.
pub(super) const CLUSTER_PORTS: Range<u64> = 3..5;

pub(super) fn slave_ports(pmu: &Pmu) -> Range<u64> {
    0..if pmu.part.is_cci400() { 5 } else { 7 }
}

/// Those that count data, from 0.
fn master_ports(pmu: &Pmu) -> Range<u64> {
    match pmu.part {
        Part::Cci500 => 0..6,
        Part::Cci550 => 0..7,
        _ => 0..0,
    }
}

/// Each config with its rate. A CCI has traffic on `ports`, and the higher the port, the more.
pub(super) fn rates(pmu: &Pmu, ports: Range<u64>) -> Vec<(u64, u64)> {
    let in_millions = |rates: &[(u64, u64)]| rates.iter().map(|&(c, rate)| (c, rate * M)).collect();
    match pmu.part {
        Part::Scu => {
            let linefills = [
                (1, 1),
                (2, 2),
                (3, 3),
                (4, 8),
                (5, 3),
                (6, 2),
                (7, 1),
                (8, 2),
            ];
            let rest = [(0x0d, 5), (0x12, 18), (0x13, 6), (0x1f, 400)];
            in_millions(&[&linefills[..], &rest].concat())
        }
        Part::L220 | Part::L2c310 => {
            let lookups = [(2, 45), (3, 50), (4, 15), (5, 20), (7, 7), (8, 10)];
            let lines = [(1, 2), (9, 3), (0xa, 1), (0xc, 1)];
            let lines = &lines[..if pmu.part == Part::L220 { 2 } else { 4 }];
            in_millions(&[&lookups[..], lines].concat())
        }
        _ => {
            // For each port's number plus one. Some reads are barriers, and some writes are evicts.
            #[rustfmt::skip]
            let (snoop_hits, others): (_, &[_]) = match pmu.part.is_cci400() {
                true => (0x0a, &[
                    (0x00, 10), (0x02, 1), (0x03, 8), (0x09, 8), (0x0c, 4), (0x12, 1), (0x13, 2),
                ]),
                false => (0x09, &[
                    (0x00, 10), (0x03, 3), (0x04, 5), (0x08, 36), (0x17, 8),
                    (0x0a, 4), (0x10, 1), (0x12, 12), (0x19, 2),
                ]),
            };
            let mut rates = Vec::new();
            for (port, n) in ports.map(|port| (port << 5, port + 1)) {
                rates.push((port | snoop_hits, n * n * M / 2));
                rates.extend(
                    others
                        .iter()
                        .map(|(code, rate)| (port | code, rate * n * M)),
                );
            }
            for (port, n) in master_ports(pmu).map(|port| ((8 + port) << 5, port + 1)) {
                rates.extend([(port, 20 * n * M), (port | 1, 5 * n * M)]);
            }
            rates.extend(pmu.part.is_cci400().then_some((Pmu::CCI_CYCLES, 400 * M)));
            rates
        }
    }
}

pub(super) fn offer_on(pmu: &Pmu, ports: Range<u64>) {
    for (config, rate) in rates(pmu, ports) {
        pmu.model.set_rate(config, rate);
    }
}

/// Offers the traffic of an ordinary board, where some ports of a CCI-400 are empty.
pub(crate) fn offer(lab: &Lab) {
    for pmu in lab.pmus() {
        let ports = pmu.part.is_cci400().then_some(CLUSTER_PORTS);
        offer_on(&pmu, ports.unwrap_or(slave_ports(&pmu)));
    }
}

/// The value and unit of each metric, by name.
pub(super) type Metrics = BTreeMap<String, (f64, String)>;

/// Offers traffic on every port, and returns every metric of the board.
pub(super) fn offer_everywhere(lab: &Lab) -> Metrics {
    let mut all = Metrics::new();
    let mut expect =
        |name: &str, value: f64, unit: &str| all.insert(name.into(), (value, unit.into()));
    for pmu in lab.pmus().filter(Pmu::exists) {
        offer_on(&pmu, slave_ports(&pmu));
        if pmu.part == Part::Scu {
            expect("scu_peer_share", 100.0 * 8.0 / 22.0, "%");
            expect("scu_migrations", 5e6, "/s");
            expect("scu_external_reads", 18e6, "/s");
            expect("scu_external_writes", 6e6, "/s");
            for (cpu, linefills, share) in
                [(0, 4e6, 75.), (1, 4e6, 50.), (2, 4e6, 25.), (3, 10e6, 20.)]
            {
                expect(&format!("scu_cpu{cpu}_linefills"), linefills, "/s");
                expect(&format!("scu_cpu{cpu}_peer_share"), share, "%");
            }
        } else if pmu.part.is_l2c() {
            expect("l2c_reads", 50e6, "/s");
            expect("l2c_read_hit_rate", 90.0, "%");
            expect("l2c_writes", 20e6, "/s");
            expect("l2c_write_hit_rate", 75.0, "%");
            expect("l2c_instruction_reads", 10e6, "/s");
            expect("l2c_instruction_hit_rate", 70.0, "%");
            expect("l2c_eviction_bandwidth", 64.0, "MB/s");
            expect("l2c_read_miss_rate", 10.0, "%");
            let prefetches = if pmu.part == Part::L220 { 0.0 } else { 2.0 };
            expect(
                "l2c_fill_bandwidth",
                32.0 * (5.0 + 3.0 + 3.0 + prefetches),
                "MB/s",
            );
        } else {
            for port in slave_ports(&pmu) {
                let (n, name) = (port as f64 + 1.0, |what| format!("cci_s{port}_{what}"));
                expect(&name("reads"), 10e6 * n, "/s");
                expect(&name("writes"), 3e6 * n, "/s");
                expect(&name("snoop_hit_rate"), 6.25 * n, "%");
                expect(&name("read_bandwidth"), 576.0 * n, "MB/s");
                expect(&name("write_bandwidth"), 192.0 * n, "MB/s");
                if pmu.part.is_cci400() {
                    expect(&name("read_stall_share"), 2.0 * n, "%");
                    expect(&name("write_stall_share"), 0.5 * n, "%");
                } else {
                    expect(&name("stall_per_read"), 0.8, "cycles");
                    expect(&name("stall_per_write"), 0.5, "cycles");
                }
            }
            for port in master_ports(&pmu) {
                let n = port as f64 + 1.0;
                expect(&format!("cci_m{port}_read_bandwidth"), 320.0 * n, "MB/s");
                expect(&format!("cci_m{port}_write_bandwidth"), 80.0 * n, "MB/s");
            }
        }
    }
    all
}

/// Allows 1% for the moments between reading a count and reading the clock.
#[track_caller]
pub(super) fn assert_near(name: &str, seen: f64, expected: f64) {
    assert!(
        (seen - expected).abs() <= expected / 100.0,
        "{name} is {seen}, not {expected}"
    );
}

#[track_caller]
pub(super) fn assert_metrics(seen: &Metrics, expected: &Metrics) {
    assert_eq!(Vec::from_iter(seen.keys()), Vec::from_iter(expected.keys()));
    for (name, (value, unit)) in expected {
        assert_near(name, seen[name].0, *value);
        assert_eq!(&seen[name].1, unit, "{name}");
    }
}
