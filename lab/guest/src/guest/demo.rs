// SPDX-License-Identifier: GPL-2.0

//! `make demo`: a story from a real program, and then perf's counts beside the true totals.

use super::{examples, perf, stories, Lab, Pmu};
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

/// Shows the board's first block, and says whether every count was right.
pub(super) fn run(lab: &Lab) -> bool {
    let pmu = lab.pmus().next().expect("a block");
    let story = stories::of(pmu.part).expect("a story");
    let is_told = story.tell(lab.board.name);
    pmu.model.clear_traffic();
    show(lab, &pmu) && is_told
}

fn show(lab: &Lab, pmu: &Pmu) -> bool {
    let (names, configs): (Vec<_>, Vec<_>) = events(pmu.part).iter().copied().unzip();
    let args = format!("-a -e {}", names.join(" -e "));
    let board = lab.board.name;
    println!("\n== Exact counts past 2^32 ({board}, synthetic traffic) ==\n");
    println!("$ perf stat {args}");
    let traffic = || pmu.run_traffic(&configs, TRAFFIC_MS);
    let text = perf::stat_text(&args, traffic).unwrap_or_else(|text| panic!("{text}"));

    println!("{:>18} {:>14}  event", "perf", "true total");
    let mut right = pmu.model.violation().is_none();
    let counts = examples::counts_in(&text, &names);
    for ((name, config), count) in names.into_iter().zip(configs).zip(counts) {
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
