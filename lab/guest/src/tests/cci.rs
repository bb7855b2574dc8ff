// SPDX-License-Identifier: GPL-2.0

//! What is particular to the CCIs, and to their devicetrees.

use super::overflow::count_past_2_32;
use crate::{
    boards::EVERY_CCI,
    guest::{kernel, perf, Lab, Pmu},
    models::Setting,
    plan::Test,
    test,
};

pub(super) const TESTS: &[Test] = &[
    test!(odroid_command_gives_the_models_figures, [CCI400_R0]),
    test!(cci_names_whichever_model_is_present, EVERY_CCI),
    test!(clusters_have_ready_made_events, [CCI400_R0, CCI400_R1]),
    test!(no_cluster_events_without_control_ports, [CCI500, VIRT]),
    test!(cci_counters_are_found_in_the_hardware, [CCI400_R1, CCI500], modular: true),
    test!(gated_counters_start_from_nothing, [CCI500, CCI550], modular: true),
    test!(
        odd_devicetree_is_exact_with_interrupts,
        [CCI_ONE_LINE, CCI_OVERLAPPING, CCI_SHORT]
    ),
    test!(
        devicetree_short_of_interrupts_is_exact,
        [CCI_TWO_LINES, CCI_NO_LINES]
    ),
    test!(
        cci_out_of_reach_is_never_touched,
        [CCI_UNREACHABLE, CCI_DISABLED]
    ),
    test!(revision_is_asked_for_and_never_read, [CCI_UNVERSIONED], modular: true),
];

fn odroid_command_gives_the_models_figures(lab: &Lab) {
    let args = "-a -e CCI_400/config=0xff,name=cycles_cci/ \
        -e CCI_400/config=0x0,source=4/ -e CCI_400/config=0xc,source=4/ \
        -e CCI_400/config=0x0,source=3/ -e CCI_400/config=0xc,source=3/";
    let (cci, configs) = (lab.cci(), [Pmu::CCI_CYCLES, 0x80, 0x8c, 0x60, 0x6c]);
    let counts = perf::counts(args, || cci.run_traffic(&configs, 5000));
    cci.assert_all_exact(&configs, &counts);
}

fn cci_names_whichever_model_is_present(lab: &Lab) {
    let traffic = || lab.cci().model.burst(0x61, 1000);
    assert_eq!(perf::counts("-a -e cci/source=3,event=1/", traffic), [1000]);
}

/// The lab's devicetree has CPU 0 on S3, and CPU 1 on S4.
fn clusters_have_ready_made_events(lab: &Lab) {
    let cci = lab.cci();
    assert_eq!(kernel::list(cci.path("ports")), ["s3", "s4"]);
    for (cluster, port) in [(0, 3), (1, 4)] {
        assert_eq!(cci.read(&format!("ports/s{port}")), cluster.to_string());
        let args =
            ["reads", "writes", "snoop_hits"].map(|e| format!("-e cci/cluster{cluster}_{e}/"));
        let configs = [0x00, 0x0c, 0x0a].map(|code| (port << 5) | code);
        let counts = perf::counts(&args.join(" "), || cci.run_traffic(&configs, 1));
        cci.assert_all_exact(&configs, &counts);
    }
}

fn no_cluster_events_without_control_ports(lab: &Lab) {
    let events = lab.cci().named_events();
    assert!(!events.is_empty());
    assert!(!events.iter().any(|(name, _)| name.starts_with("cluster")));
}

fn cci_counters_are_found_in_the_hardware(lab: &Lab) {
    let cci = lab.cci();
    cci.reload(|model| model.set(Setting::Counters, 3));
    let mut configs = cci.full_set();
    configs.drain(3..cci.counters());
    count_past_2_32(&cci, &configs);
    assert_eq!(cci.group(&cci.events()[..4]).err(), Some(libc::EINVAL));
}

/// A CCI-5xx drops a write to a stopped counter, so whatever it held would be counted.
fn gated_counters_start_from_nothing(lab: &Lab) {
    let (cci, configs) = (lab.cci(), lab.cci().full_set());
    cci.reload(|model| model.leave_running(configs[0]));
    for _ in 0..3 {
        cci.model.clear_traffic();
        let events: Vec<_> = configs.iter().map(|&config| cci.open(config)).collect();
        cci.run_traffic(&configs, 3000);
        let counts: Vec<_> = events.iter().map(|event| event.count()).collect();
        cci.assert_all_exact(&configs, &counts);
    }
}

fn odd_devicetree_is_exact_with_interrupts(lab: &Lab) {
    let taken = count_past_2_32(&lab.cci(), &lab.cci().full_set());
    assert!(taken.iter().all(|&taken| taken >= Some(2)), "{taken:?}");
}

fn devicetree_short_of_interrupts_is_exact(lab: &Lab) {
    let taken = count_past_2_32(&lab.cci(), &lab.cci().full_set());
    assert!(taken.contains(&None), "{taken:?}");
}

fn cci_out_of_reach_is_never_touched(lab: &Lab) {
    assert!(!lab.cci().exists());
    assert_eq!(lab.cci().model.accesses(), 0);
}

fn revision_is_asked_for_and_never_read(lab: &Lab) {
    let mut log = kernel::Log::mark();
    lab.cci().reload(|_| ());
    assert_eq!(log.take_with("revision").len(), 1);
    let pmus = kernel::list("/sys/bus/event_source/devices");
    assert!(!pmus.iter().any(|name| name.starts_with("CCI")), "{pmus:?}");
    assert_eq!(lab.cci().model.accesses(), 0);
}
