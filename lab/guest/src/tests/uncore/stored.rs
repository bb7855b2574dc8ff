// SPDX-License-Identifier: GPL-2.0

//! Programs that read the JSON and the CSV of the first release can read today's.

use super::traffic::{self, assert_near};
use crate::guest::{
    uncore::{self, parse},
    Lab,
};
use serde_json::Value;
use std::mem::discriminant;

/// What that release printed on this board, under the same traffic.
macro_rules! stored {
    ($name:literal) => {
        include_str!(concat!("../../../../../tools/uncore/stored/0.1.0/", $name))
    };
}

const NAMES: &str =
    "cci_s3_reads cci_s3_read_stall_share si_wrq_hs_any,source=4 cci_s0_snoop_hit_rate";

/// The fields of which only the type must stay.
const VARYING: [&str; 5] = ["coverage", "description", "kernel", "message", "version"];

/// Checks that `new` has all that `old` has.
fn assert_keeps(key: &str, old: &Value, new: &Value) {
    assert_eq!(discriminant(old), discriminant(new), "{key}: {new}");
    match (old, new) {
        _ if VARYING.contains(&key) => {}
        (Value::Object(old), _) => old.iter().for_each(|(key, old)| {
            assert_keeps(key, old, new.get(key).expect(key));
        }),
        (Value::Array(old), Value::Array(new)) => {
            assert_eq!(old.len(), new.len(), "{key}");
            old.iter()
                .zip(new)
                .for_each(|(old, new)| assert_keeps(key, old, new));
        }
        _ if old.is_f64() && new.is_f64() => {
            assert_near(key, new.as_f64().unwrap(), old.as_f64().unwrap());
        }
        _ => assert_eq!(old, new, "{key}"),
    }
}

pub(super) fn uncore_keeps_the_fields_of_its_first_release(lab: &Lab) {
    traffic::offer(lab);
    for (args, old) in [
        (&format!("top --json -n 1 {NAMES}")[..], stored!("top.json")),
        ("list --json cluster0_reads", stored!("list-event.json")),
        ("list --json cci_s3_reads", stored!("list-metric.json")),
        ("doctor --json", stored!("doctor.json")),
    ] {
        assert_keeps(args, &parse(old), &parse(&uncore::run(args).success()));
    }

    let new = uncore::run(&format!("top --csv -n 1 {NAMES}")).success();
    let [old, new] = [stored!("top.csv"), &new].map(|text| text.split_once('\n').unwrap());
    assert!(new.0.starts_with(&format!("{},", old.0)), "{new:?}");
    for (column, (old, new)) in old.1.trim().split(',').zip(new.1.split(',')).enumerate() {
        let decimals = |field: &str| field.split_once('.').map(|(_, digits)| digits.len());
        assert_eq!(decimals(old), decimals(new));
        let is_coverage = column > 0 && column % 2 == 0;
        if !is_coverage && !old.is_empty() {
            assert_near(old, new.parse().unwrap(), old.parse().unwrap());
        }
    }
}
