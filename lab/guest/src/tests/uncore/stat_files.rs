// SPDX-License-Identifier: GPL-2.0

//! The files that `uncore stat` reads and writes.

use super::{
    mounts::{claim_compatible, small_tmp},
    stat::{assert_has, summary},
};
use crate::guest::{
    kernel,
    uncore::{self, command, figure, finish, measure, shell},
    Lab,
};
use std::fs;

pub(super) fn uncore_stat_compares_with_a_baseline_and_gates(lab: &Lab) {
    let model = lab.l2c().model;
    let hitting = |hits| {
        move || {
            model.burst(3, 1000);
            model.burst(2, hits);
        }
    };
    let saved = summary("--json -o /tmp/base drreq l2c_read_miss_rate", hitting(900));
    assert_eq!(saved.0, "");

    let (text, _) = summary("--baseline /tmp/base", hitting(880));
    assert_has(
        &text,
        &[
            "1,000 requests was 1,000 requests +0.0%",
            "12.0 % was 10.0 % +20.0%",
        ],
    );
    let record = measure("--baseline /tmp/base", hitting(950));
    let [baseline, change] = ["baseline", "change"].map(|key| {
        figure(&record, "l2c_read_miss_rate")[key]
            .as_f64()
            .unwrap()
            .round()
    });
    assert_eq!((baseline, change), (10.0, -50.0));

    for (condition, hits, complaint) in [
        ("l2c_read_miss_rate > 5", 950, ""),
        ("l2c_read_miss_rate > 5", 940, "l2c_read_miss_rate is 6 %"),
        ("l2c_read_miss_rate > baseline + 10%", 890, ""),
        ("l2c_read_miss_rate > baseline + 10%", 880, "is 12 %"),
        (
            "l2c_write_hit_rate < 0",
            900,
            "l2c_write_hit_rate has no value",
        ),
    ] {
        let mut stat = command("stat --passes --baseline /tmp/base -o /dev/null --fail-if");
        let (ended, _) = uncore::stat(stat.arg(condition), hitting(hits));
        match complaint {
            "" => _ = ended.success(),
            _ => assert_has(&ended.failure(), &[condition, complaint]),
        }
    }
}

pub(super) fn uncore_stat_loses_no_file_to_bad_input(_: &Lab) {
    small_tmp(4);
    let script = "uncore stat --json -o base co -- true; head -c 99 base >cut; echo old >out";
    finish(&mut shell(script)).success();
    let check = |args: &str, code, complaint| {
        let ended = finish(&mut shell(&format!("uncore stat {args}")));
        let is_clean = ended.out.is_empty() && ended.err.lines().count() == 1;
        assert!(ended.code == Some(code) && is_clean, "{args}: {ended:?}");
        assert_has(&ended.err, &[complaint]);
        assert_eq!(kernel::read("/tmp/out"), "old");
        assert!(kernel::list("/tmp")
            .iter()
            .all(|name| !name.starts_with('.')));
    };

    check("-o out dreq -- echo ran", 1, "did you mean drreq");
    check("-o out -- 'no\nsuch'", 127, r"cannot run `no\nsuch`");
    check("-o out -- ./base", 126, "Permission denied");
    check("-o out --fail-if 'co >' -- echo ran", 1, "no number");
    check("-o out --baseline none -- echo ran", 1, "No such file");
    check("-o out --baseline cut -- echo ran", 1, "damaged");
    check("-o out --baseline base wa -- echo ran", 1, "none of these");
    check("-o none/out -- echo ran", 1, "cannot write none/out");
    check("-o /tmp -- echo ran", 1, "cannot write /tmp");
    check("-o /dev/full -- true", 1, "No space left");

    claim_compatible("", "fsl,imx6q");
    check("-o out --baseline base -- echo ran", 1, "another board");
    assert!(fs::write("/tmp/filler", [0; 1 << 16]).is_err());
    check("-o out -- true", 1, "cannot write out: No space left");
}
