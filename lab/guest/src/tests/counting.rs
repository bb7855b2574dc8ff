// SPDX-License-Identifier: GPL-2.0

//! Counting single events, on every block.

use crate::{
    boards::EVERY_MODEL,
    guest::{kernel, perf, sleep_ms, Attr, Lab},
    plan::Test,
    test,
};

pub(super) const TESTS: &[Test] = &[
    test!(each_event_counts_only_its_own_traffic, EVERY_MODEL),
    test!(only_traffic_while_enabled_is_counted, EVERY_MODEL),
    test!(reset_zeroes_a_running_total, EVERY_MODEL),
    test!(running_traffic_is_cut_within_start_and_stop, EVERY_MODEL),
    test!(starting_one_event_never_pauses_another, EVERY_MODEL),
    test!(surplus_events_are_multiplexed, EVERY_MODEL),
    test!(identical_events_share_a_counter, EVERY_MODEL),
    test!(late_sharer_counts_from_its_own_start, EVERY_MODEL),
    test!(
        any_requested_cpu_gives_the_whole_count,
        [REALVIEW, CCI400_R0]
    ),
    test!(
        perf_reports_an_event_once,
        [REALVIEW, VEXPRESS_A9, CCI400_R0, VIRT]
    ),
];

fn each_event_counts_only_its_own_traffic(lab: &Lab) {
    for pmu in lab.pmus() {
        // Each event in turn gets a burst of its own size, while all the others flow.
        let configs = pmu.events();
        for &config in &configs {
            pmu.model.set_rate(config, 50_000_000);
        }
        let attr = pmu.attr(0);
        for &config in &configs {
            pmu.model.set_rate(config, 0);
            let event = Attr { config, ..attr }.open().unwrap();
            pmu.model.burst(config, 1000 + config);
            assert_eq!(event.count(), 1000 + config, "{config:#x}");
            pmu.model.set_rate(config, 50_000_000);
        }
    }
}

fn only_traffic_while_enabled_is_counted(lab: &Lab) {
    for pmu in lab.pmus() {
        for config in pmu.full_set() {
            let event = pmu.attr(config).disabled().open().unwrap();
            for round in 1..=3 {
                pmu.model.burst(config, 1_000_000);
                event.enable();
                pmu.model.burst(config, 7);
                event.disable();
                pmu.model.burst(config, 1_000_000);
                assert_eq!(event.count(), 7 * round);
            }
        }
    }
}

fn reset_zeroes_a_running_total(lab: &Lab) {
    for pmu in lab.pmus() {
        let config = pmu.events()[0];
        let event = pmu.open(config);
        pmu.model.burst(config, 500);
        event.reset();
        pmu.model.burst(config, 30);
        assert_eq!(event.count(), 30);
    }
}

fn running_traffic_is_cut_within_start_and_stop(lab: &Lab) {
    for pmu in lab.pmus() {
        let config = pmu.events()[0];
        let offered = || pmu.model.offered(config);
        let event = pmu.attr(config).disabled().open().unwrap();
        pmu.model.set_rate(config, pmu.fastest_rate());
        sleep_ms(10);

        let before_start = offered();
        event.enable();
        let after_start = offered();
        sleep_ms(100);
        let before_stop = offered();
        event.disable();
        let after_stop = offered();
        sleep_ms(10);

        let least = before_stop - after_start - pmu.model.totals(config).erased;
        let (bounds, count) = (least..=after_stop - before_start, event.count());
        assert!(bounds.contains(&count), "{count} is outside {bounds:?}");
    }
}

fn starting_one_event_never_pauses_another(lab: &Lab) {
    for pmu in lab.pmus() {
        let configs = pmu.full_set();
        let steady = pmu.open(configs[0]);
        pmu.model.set_rate(configs[0], pmu.fastest_rate());
        for _ in 0..3 {
            let others: Vec<_> = configs[1..].iter().map(|&c| pmu.open(c)).collect();
            for other in &others {
                other.disable();
                other.enable();
            }
        }
        pmu.model.stop_traffic();
        assert_eq!(steady.count(), pmu.model.offered(configs[0]));
    }
}

fn surplus_events_are_multiplexed(lab: &Lab) {
    const PER_NS: f64 = 0.1;
    for pmu in lab.pmus() {
        let configs = &pmu.events()[..2 * pmu.counters()];
        for &config in configs {
            pmu.model.set_rate(config, (PER_NS * 1e9) as u64);
        }
        let events: Vec<_> = configs.iter().map(|&config| pmu.open(config)).collect();
        sleep_ms(1000);
        events.iter().for_each(|event| event.disable());

        for event in &events {
            let (count, times) = (event.count() as f64, event.times());
            let share = times.running as f64 / times.enabled as f64;
            assert!((0.4..0.6).contains(&share), "{times:?}");
            let accuracy = count / (times.running as f64 * PER_NS);
            assert!((0.99..1.01).contains(&accuracy), "{count} in {times:?}");
        }
    }
}

fn identical_events_share_a_counter(lab: &Lab) {
    for pmu in lab.pmus() {
        let configs = pmu.full_set().repeat(3);
        let events: Vec<_> = configs.iter().map(|&config| pmu.open(config)).collect();
        pmu.run_traffic(&pmu.full_set(), 100);
        for (&config, event) in configs.iter().zip(&events) {
            assert_eq!(pmu.model.counters_on(config).count_ones(), 1);
            pmu.assert_exact(config, event.count());
        }
    }
}

fn late_sharer_counts_from_its_own_start(lab: &Lab) {
    for pmu in lab.pmus() {
        let config = pmu.events()[0];
        let first = pmu.open(config);
        pmu.model.burst(config, 1);
        let second = pmu.open(config);
        pmu.model.burst(config, 20);
        first.disable();
        pmu.model.burst(config, 300);
        assert_eq!(first.count(), 21);
        drop(first);
        pmu.model.burst(config, 4000);
        assert_eq!(second.count(), 4320);
    }
}

fn any_requested_cpu_gives_the_whole_count(lab: &Lab) {
    for pmu in lab.pmus() {
        let config = pmu.events()[0];
        for cpu in 0..lab.board.cpus {
            let event = pmu.attr(config).on_cpu(cpu as i32).open().unwrap();
            pmu.model.burst(config, 1000);
            assert_eq!(event.count(), 1000, "CPU {cpu}");
        }
    }
}

fn perf_reports_an_event_once(lab: &Lab) {
    let online = kernel::read("/sys/devices/system/cpu/online");
    assert_eq!(online, format!("0-{}", lab.board.cpus - 1));
    for pmu in lab.pmus() {
        let config = pmu.events()[0];
        for scope in ["", "-a"] {
            let args = format!("{scope} -e {}/config={config}/", pmu.name());
            assert_eq!(
                perf::counts(&args, || pmu.model.burst(config, 1000)),
                [1000]
            );
        }
    }
}
