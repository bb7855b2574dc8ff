// SPDX-License-Identifier: GPL-2.0

//! What is particular to the SCU.

use super::overflow::count_past_2_32;
use crate::{
    guest::{kernel, perf, Lab},
    models::Setting,
    plan::Test,
    test,
};

pub(super) const TESTS: &[Test] = &[
    test!(scu_has_one_format_field_and_one_cpu, [REALVIEW]),
    test!(perf_counts_each_scu_event_by_name, [REALVIEW]),
    test!(perf_counts_scu_events_past_2_32, [REALVIEW]),
    test!(scu_counters_are_found_in_the_hardware, [REALVIEW], modular: true),
    test!(scu_driver_leaves_other_cpus_alone, [A9_AS_11MP]),
];

/// The names of the events, in the order of their codes.
fn names() -> Vec<String> {
    let each = |unit: &str, count, what: &str| -> Vec<_> {
        (0..count).map(|n| format!("{unit}{n}_{what}")).collect()
    };
    [
        each("cpu", 4, "linefill_miss"),
        each("cpu", 4, "linefill_hit"),
        each("cpu", 4, "line_absent"),
        vec!["line_migration".into()],
        each("port", 2, "read_busy"),
        each("port", 2, "write_busy"),
        ["external_read", "external_write", "scu_cycles"]
            .map(String::from)
            .into(),
    ]
    .concat()
}

fn scu_has_one_format_field_and_one_cpu(lab: &Lab) {
    let scu = lab.scu();
    assert_eq!(kernel::list(scu.path("format")), ["event"]);
    assert_eq!(scu.read("format/event"), "config:0-7");
    assert!(scu.read("cpumask").parse::<u32>().unwrap() < lab.board.cpus);
}

fn perf_counts_each_scu_event_by_name(lab: &Lab) {
    let (scu, names) = (lab.scu(), names());
    assert_eq!(scu.named_events().len(), scu.events().len());
    for (names, configs) in names.chunks(8).zip(scu.events().chunks(8)) {
        let args: Vec<_> = names.iter().map(|name| format!("-e scu/{name}/")).collect();
        let counts = perf::counts(&args.join(" "), || scu.run_traffic(configs, 1));
        scu.assert_all_exact(configs, &counts);
    }
}

fn perf_counts_scu_events_past_2_32(lab: &Lab) {
    let (scu, configs) = (lab.scu(), [0x1f, 0x12]);
    let args = "-a -e {scu/scu_cycles/,scu/event=0x12/}";
    let counts = perf::counts(args, || scu.run_traffic(&configs, 5000));
    scu.assert_all_exact(&configs, &counts);
    assert!(counts.iter().all(|&count| count > 1 << 32));
}

fn scu_counters_are_found_in_the_hardware(lab: &Lab) {
    let (scu, events) = (lab.scu(), lab.scu().events());
    for counters in [2, 4, 6] {
        scu.reload(|model| model.set(Setting::Counters, counters as u32));
        scu.model.clear_traffic();
        count_past_2_32(&scu, &events[..counters]);
        assert_eq!(scu.group(&events[..=counters]).err(), Some(libc::EINVAL));
    }
}

fn scu_driver_leaves_other_cpus_alone(lab: &Lab) {
    assert!(kernel::list("/sys/bus/platform/devices").contains(&"1fe00000.scu".into()));
    assert!(!lab.scu().exists());
    assert_eq!(lab.scu().model.accesses(), 0);
}
