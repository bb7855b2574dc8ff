// SPDX-License-Identifier: GPL-2.0

//! Our drivers against mainline's. The host checks that every fact of theirs is one of ours.

use crate::{
    guest::{fact, kernel, perf, sleep_ms, Attr, Lab, Pmu},
    models::{Part, Switch},
    plan::{Drivers, Test},
    test,
};

pub(super) const TESTS: &[Test] = &[test!(
    sysfs_and_counts_match_mainlines,
    [REALVIEW, VEXPRESS_A9, CCI400_R0, CCI400_R1, CCI500, CCI550],
    drivers: &[Drivers::Ours, Drivers::Mainline],
)];

fn sysfs_and_counts_match_mainlines(lab: &Lab) {
    for pmu in lab.pmus().filter(|pmu| pmu.part != Part::Scu) {
        // Mainline's L2 driver counts right only on such a chip.
        pmu.model
            .flip(Switch::L2TakesLiveWrites, lab.drivers == Drivers::Mainline);
        report_sysfs(lab, &pmu);
        report_counts(&pmu);
        report_perf(&pmu);
    }
}

fn report_sysfs(lab: &Lab, pmu: &Pmu) {
    let name = pmu.name();
    assert!(pmu.read("cpumask").parse::<u32>().unwrap() < lab.board.cpus);
    for (event, terms) in pmu.named_events() {
        let (config, blanks) = (pmu.encode(&terms), terms.matches("source=?").count());
        fact(format_args!(
            "{name}/{event}/ is {config:#x}, with {blanks} to fill in"
        ));
    }
    // Mainline's L2 has no `format/`.
    if pmu.path("format").exists() {
        for field in kernel::list(pmu.path("format")) {
            let bits = pmu.read(&format!("format/{field}"));
            fact(format_args!("{name}'s {field} is {bits}"));
        }
    }
}

/// Counts a burst of every event.
fn report_counts(pmu: &Pmu) {
    let attr = pmu.attr(0);
    let mut configs = pmu.events();
    configs.extend(pmu.part.is_cci400().then_some(Pmu::CCI_CYCLES));
    for configs in configs.chunks(pmu.counters()) {
        let open = |&config| Attr { config, ..attr }.open().unwrap();
        let events: Vec<_> = configs.iter().map(open).collect();
        for &config in configs {
            pmu.model.burst(config, 1000 + config);
        }
        let counts: Vec<_> = events.iter().map(|event| event.count()).collect();
        pmu.assert_all_exact(configs, &counts);
        fact(format_args!(
            "{} counts {counts:?} of {configs:x?}",
            pmu.name()
        ));
    }
}

/// Counts past 2^32 with a command that an existing script might hold.
fn report_perf(pmu: &Pmu) {
    let (event, config) = match pmu.part {
        Part::L220 | Part::L2c310 => ("drreq", 0x3),
        Part::Cci400R0 | Part::Cci400R1 => ("si_wrq_hs_any,source=4", 0x8c),
        _ => ("si_w_data_beat,source=2", 0x52),
    };
    let args = format!("-a -e {}/{event}/", pmu.name());
    let counts = perf::counts(&args, || {
        for _ in 0..10 {
            pmu.model.burst(config, 500_000_000);
            sleep_ms(500);
        }
    });
    assert_eq!(counts, [5_000_000_000]);
    fact(format_args!("perf stat {args} gives {counts:?}"));
}
