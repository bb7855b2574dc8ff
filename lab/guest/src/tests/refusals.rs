// SPDX-License-Identifier: GPL-2.0

//! Events that no block can count.

use crate::{
    boards::EVERY_MODEL,
    guest::{event::flag, l2_misses::MISSES, perf, Attr, Lab, Pmu},
    plan::Test,
    test,
};
use libc::{EINVAL, EOPNOTSUPP};

pub(super) const TESTS: &[Test] = &[
    test!(exactly_the_valid_configs_are_accepted, EVERY_MODEL),
    test!(sampling_is_refused, EVERY_MODEL),
    test!(counting_one_task_is_refused, EVERY_MODEL),
    test!(excluding_a_mode_is_refused, EVERY_MODEL),
    test!(other_pmus_events_still_open, EVERY_MODEL),
    test!(perf_gets_no_count_for_an_unassigned_config, [CCI400_R0]),
];

/// Checks which of the configs up to 0x3ff open, and that no higher bit is ignored.
pub(super) fn assert_accepts_only(pmu: &Pmu, valid: &[u64]) {
    let attr = pmu.attr(0).disabled();
    let opens = |config| Attr { config, ..attr }.open().map(drop);
    // While one event is open, the others spare the driver its set-up.
    let _first = pmu.attr(valid[0]).disabled().open().unwrap();
    for config in 0..=0x3ff {
        let expected = valid.contains(&config).then_some(()).ok_or(EINVAL);
        assert_eq!(opens(config), expected, "{}/{config:#x}/", pmu.name());
    }
    for bit in 10..u64::BITS {
        for low in [0, valid[0], valid[valid.len() - 1]] {
            let config = (1 << bit) | low;
            assert_eq!(opens(config), Err(EINVAL), "{}/{config:#x}/", pmu.name());
        }
    }
}

fn exactly_the_valid_configs_are_accepted(lab: &Lab) {
    for pmu in lab.pmus() {
        let mut valid = pmu.events();
        if pmu.part.is_l2c() {
            valid.extend(MISSES.map(|miss| miss.config));
        }
        if pmu.part.is_cci400() {
            valid.push(Pmu::CCI_CYCLES);
        }
        assert_accepts_only(&pmu, &valid);
    }
}

fn assert_refused(lab: &Lab, errno: i32, change: impl Fn(Attr) -> Attr) {
    for pmu in lab.pmus() {
        let attr = pmu.attr(pmu.events()[0]);
        attr.open().unwrap();
        assert_eq!(change(attr).open().err(), Some(errno), "{:?}", change(attr));
    }
}

fn sampling_is_refused(lab: &Lab) {
    assert_refused(lab, EOPNOTSUPP, |attr| Attr {
        sample_period: 1000,
        ..attr
    });
}

fn counting_one_task_is_refused(lab: &Lab) {
    for cpu in [-1, 0] {
        assert_refused(lab, EOPNOTSUPP, |attr| Attr {
            pid: 0,
            cpu,
            ..attr
        });
    }
}

fn excluding_a_mode_is_refused(lab: &Lab) {
    for flag in [
        flag::EXCLUDE_USER,
        flag::EXCLUDE_KERNEL,
        flag::EXCLUDE_HV,
        flag::EXCLUDE_IDLE,
        flag::EXCLUDE_HOST,
        flag::EXCLUDE_GUEST,
    ] {
        assert_refused(lab, EINVAL, |attr| attr.with(flag));
    }
}

/// The core offers an unknown type to every PMU, and stops at any answer but `ENOENT`.
fn other_pmus_events_still_open(lab: &Lab) {
    assert!(lab.pmus().all(|pmu| pmu.exists()));
    let unknown = Attr {
        sample_period: 1000,
        pid: 0,
        ..Attr::new(0x7fff, 1)
    };
    assert_eq!(unknown.open().err(), Some(libc::ENOENT));
    Attr::dummy().open().unwrap();
}

/// The first of these makes mainline's driver oops, and it once took the others for cycles.
fn perf_gets_no_count_for_an_unassigned_config(lab: &Lab) {
    let name = lab.cci().name();
    for config in ["0x1f", "0x1ff", "0x1000000ff"] {
        let (Ok(text) | Err(text)) =
            perf::stat_text(&format!("-a -e {name}/config={config}/"), || ());
        assert!(
            text.contains("not supported") || text.contains("Invalid argument"),
            "{text}"
        );
    }
}
