// SPDX-License-Identifier: GPL-2.0

//! A list of CPUs never multiplies a count.

use super::block::{assert_said_once, mark_when_rate_limits_lapse};
use crate::{
    guest::{perf, Lab},
    plan::Test,
    test,
};
use libc::EINVAL;
use std::thread;

pub(crate) const TESTS: &[Test] = &[
    test!(
        perf_on_one_cpu_gives_the_true_total,
        [REALVIEW, CCI400_R0, VIRT]
    ),
    test!(perf_on_several_cpus_is_refused, [REALVIEW, CCI400_R0]),
    test!(
        copy_on_another_cpu_is_refused_while_the_first_is_open,
        [REALVIEW, CCI400_R0, VIRT]
    ),
    test!(
        copy_is_refused_until_the_last_repeat_is_closed,
        [REALVIEW, CCI400_R0, VIRT]
    ),
    test!(
        refusals_of_copies_are_rate_limited,
        [REALVIEW, CCI400_R0, VIRT]
    ),
    test!(only_copies_are_refused, [REALVIEW, CCI400_R0, VIRT]),
];

const ADVICE: &str = "use -a";

fn perf_on_one_cpu_gives_the_true_total(lab: &Lab) {
    let cpu = 2.min(lab.board.cpus - 1);
    for pmu in lab.pmus() {
        let args = format!("-C {cpu} -e {}/config=3/", pmu.name());
        assert_eq!(perf::counts(&args, || pmu.model.burst(3, 1000)), [1000]);
    }
}

fn perf_on_several_cpus_is_refused(lab: &Lab) {
    for pmu in lab.pmus() {
        let mut log = mark_when_rate_limits_lapse();
        let last = lab.board.cpus - 1;
        let args = format!("-x; -C 0-{last} -e {}/config=3/", pmu.name());
        let (Ok(text) | Err(text)) = perf::stat_text(&args, || pmu.model.burst(3, 1000));
        let is_count = |line: &str| line.starts_with(|c: char| c.is_ascii_digit());
        assert!(!text.lines().any(is_count), "{text}");
        // perf tells its user to run `dmesg | grep -i perf`.
        let found = log.take_with("perf");
        assert!(found.iter().any(|line| line.contains(ADVICE)), "{text}");
    }
}

fn copy_on_another_cpu_is_refused_while_the_first_is_open(lab: &Lab) {
    for pmu in lab.pmus() {
        let attr = pmu.attr(3);
        let mut log = mark_when_rate_limits_lapse();
        let first = attr.on_cpu(1).disabled().open().unwrap();
        assert_eq!(attr.on_cpu(0).open().err(), Some(EINVAL));
        assert_said_once(&log.take(), &[pmu.module(), ADVICE]);
        drop(first);
        attr.on_cpu(0).open().unwrap();
    }
}

fn copy_is_refused_until_the_last_repeat_is_closed(lab: &Lab) {
    for pmu in lab.pmus() {
        for (cpu, other) in [(0, 1), (1, 0)] {
            let open = |config, cpu| pmu.attr(config).on_cpu(cpu).disabled().open();
            let _neighbours = [2, 4].map(|config| open(config, other).unwrap());
            for repeat in [(); 3].map(|()| open(3, cpu).unwrap()) {
                assert_eq!(open(3, other).err(), Some(EINVAL));
                drop(repeat);
            }
            open(3, other).unwrap();
        }
    }
}

fn refusals_of_copies_are_rate_limited(lab: &Lab) {
    for pmu in lab.pmus() {
        let attr = pmu.attr(3);
        let _first = attr.on_cpu(0).open().unwrap();
        let mut log = mark_when_rate_limits_lapse();
        for _ in 0..100 {
            assert_eq!(attr.on_cpu(1).open().err(), Some(EINVAL));
        }
        let messages = log.take_with(ADVICE).len();
        assert!((1..50).contains(&messages), "{messages} messages");
    }
}

fn only_copies_are_refused(lab: &Lab) {
    for pmu in lab.pmus() {
        let attr = pmu.attr(3);
        let first = attr.on_cpu(0).open().unwrap();
        let repeat = attr.on_cpu(0).open().unwrap();
        let other_config = pmu.attr(4).on_cpu(1).open().unwrap();
        let other_thread = thread::spawn(move || attr.on_cpu(1).open().unwrap());
        let events = [first, repeat, other_config, other_thread.join().unwrap()];
        pmu.model.burst(3, 1000);
        pmu.model.burst(4, 20);
        assert_eq!(events.map(|event| event.count()), [1000, 1000, 20, 1000]);
    }
}
