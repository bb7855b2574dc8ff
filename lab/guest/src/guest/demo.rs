// SPDX-License-Identifier: GPL-2.0

//! `make demo`: perf's counts beside the true totals.

use super::{perf, Lab, Pmu};
use crate::models::Part;

/// Long enough for every event to pass 2^32.
const TRAFFIC_MS: u64 = 6000;

/// What to ask perf for, and the `config` of the traffic that each should report.
fn events(part: Part) -> &'static [(&'static str, u64)] {
    match part {
        Part::Scu => &[
            ("scu/scu_cycles/", 0x1f),
            ("scu/cpu0_linefill_miss/", 0x01),
            ("scu/external_read/", 0x12),
        ],
        Part::L2c310 => &[("l2c_310/drreq/", 0x3), ("l2c_310/drhit/", 0x2)],
        Part::Cci400R0 => &[
            ("CCI_400/cycles/", Pmu::CCI_CYCLES),
            ("CCI_400/cluster0_reads/", 0x60),
            ("CCI_400/si_rrq_hs_any,source=4/", 0x80),
        ],
        _ => &[],
    }
}

/// Shows the blocks of the board that have [`events`], and says whether every count was right.
pub(super) fn run(lab: &Lab) -> bool {
    let shown = lab.pmus().filter(|pmu| !events(pmu.part).is_empty());
    shown.filter(|pmu| !show(lab, pmu)).count() == 0
}

fn show(lab: &Lab, pmu: &Pmu) -> bool {
    let (names, configs): (Vec<_>, Vec<_>) = events(pmu.part).iter().copied().unzip();
    let args = format!("-a -e {}", names.join(" -e "));
    let (name, board) = (pmu.name(), lab.board.name);
    println!("\n== {name} on {board}: emulated hardware, synthetic traffic ==\n");
    println!("$ perf stat {args}");
    let traffic = || pmu.run_traffic(&configs, TRAFFIC_MS);
    let text = perf::stat_text(&args, traffic).unwrap_or_else(|text| panic!("{text}"));
    println!("{}\n", text.trim_end());

    println!("{:>18} {:>14}  event", "perf", "true total");
    let mut right = pmu.model.violation().is_none();
    for (name, config) in names.into_iter().zip(configs) {
        let line = text.lines().find(|line| line.contains(name));
        let count = line.and_then(|line| line.split_whitespace().next()?.parse::<u64>().ok());
        let count = count.expect("perf printed no count");
        let offered = pmu.model.offered(config);
        let note = match offered.checked_sub(count) {
            Some(0) => "exact".into(),
            Some(lost) if lost == pmu.lost_in_resets(config) => {
                format!("{lost} passed while the counter was being reset")
            }
            _ => {
                right = false;
                "WRONG".into()
            }
        };
        println!("{count:>18} {offered:>14}  {name} ({note})");
    }
    right
}
