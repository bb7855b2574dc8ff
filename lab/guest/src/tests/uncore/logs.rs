// SPDX-License-Identifier: GPL-2.0

//! The logs of `uncore top`.

use super::{
    endings::signal,
    mounts::small_tmp,
    stat::assert_has,
    traffic::{self, assert_near},
};
use crate::guest::{
    fact,
    kernel::{self, Override},
    sleep_ms,
    uncore::{self, command, figure, finish, items, parse, shell},
    Lab,
};
use std::{
    env,
    fs::{self, File},
    io::{BufRead, BufReader, Read},
    mem,
    process::Stdio,
};

/// The wall clock and the monotonic one, in seconds.
fn clocks() -> [f64; 2] {
    [libc::CLOCK_REALTIME, libc::CLOCK_MONOTONIC].map(|clock| {
        // SAFETY: Zeros are a valid `timespec`, which the call fills in.
        let time = unsafe {
            let mut time: libc::timespec = mem::zeroed();
            libc::clock_gettime(clock, &mut time);
            time
        };
        time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
    })
}

pub(super) fn uncore_top_stamps_each_record_with_both_clocks(_: &Lab) {
    // At boot the two clocks are equal.
    finish(&mut shell("date -s @1700000000")).success();
    let json = parse(&uncore::run("top --json -n 1 co").success());
    let json = ["unix_time", "monotonic_time"].map(|key| json[key].as_f64().unwrap());
    let after_json = clocks();
    let csv = uncore::run("top --csv -n 1 co").success();
    let csv = [1, 0].map(|n| csv.trim().rsplit(',').nth(n).unwrap().parse().unwrap());

    for (stamps, clocks) in [(json, after_json), (csv, clocks())] {
        let is_near = |n: usize| (stamps[n] - clocks[n]).abs() < 0.1;
        assert!(is_near(0) && is_near(1), "{stamps:?} at {clocks:?}");
    }
}

pub(super) fn uncore_top_writes_a_trace(lab: &Lab) {
    traffic::offer(lab);
    let start = clocks()[1];
    let mut top = command("top --trace /tmp/trace scu_migrations l2c_read_miss_rate");
    let mut top = top.spawn().unwrap();
    sleep_ms(3500);
    // As it would be after a crash.
    let cut_off = parse(&(kernel::read("/tmp/trace") + "]"));
    signal(&top, libc::SIGINT);
    assert!(top.wait().unwrap().success());

    let trace = parse(&kernel::read("/tmp/trace"));
    assert_eq!(items(&trace)[..2 + 6], items(&cut_off)[..]);
    for (process, track, value) in [
        ("scu: ARM11 MPCore SCU", "scu_migrations [/s]", 5e6),
        ("l2c_220: L220", "l2c_read_miss_rate [%]", 10.0),
    ] {
        let mut events = items(&trace).iter();
        let process = events.find(|event| event["ph"] == "M" && event["args"]["name"] == process);
        let counters: Vec<_> = events.filter(|event| event["name"] == track).collect();
        assert_eq!(counters.len(), 4);
        for (second, counter) in (0..).zip(counters) {
            assert!(counter["ph"] == "C" && counter["pid"] == process.unwrap()["pid"]);
            let time = counter["ts"].as_f64().unwrap() / 1e6 - start;
            assert!((time - f64::from(second)).abs() < 0.1, "{counter}");
            assert_near(track, counter["args"]["value"].as_f64().unwrap(), value);
        }
    }
}

pub(super) fn uncore_top_keeps_a_prometheus_file_whole(lab: &Lab) {
    small_tmp(16);
    traffic::offer(lab);
    let mut top = command("top --prometheus /tmp/a.prom -n 2 cci_s3 cycles")
        .spawn()
        .unwrap();
    sleep_ms(1500);
    let mut reader = File::open("/tmp/a.prom").unwrap();
    lab.cci().model.stop_traffic();
    assert!(top.wait().unwrap().success());

    // A reader keeps the sample that it opened.
    let mut first = String::new();
    reader.read_to_string(&mut first).unwrap();
    let value = |text: &str, series: &str| -> f64 {
        let mut lines = text.lines();
        lines
            .find_map(|line| line.strip_prefix(series)?.trim().parse().ok())
            .expect(series)
    };
    let series =
        |family, name| format!(r#"uncore_{family}{{pmu="CCI_400",name="{name}",port="CPU 0"}}"#);
    let bytes = series("bytes_per_second", "cci_s3_read_bandwidth");
    assert_near(&first, value(&first, &bytes), 2304e6);
    assert_near(
        &first,
        value(&first, &series("share_ratio", "cci_s3_snoop_hit_rate")),
        0.25,
    );
    assert!(value(&kernel::read("/tmp/a.prom"), &bytes) < 1500e6);
    assert_eq!(kernel::list("/tmp"), ["a.prom"]);
}

/// The facts are the file, for a check on the host to give to `promtool`.
pub(super) fn uncore_top_gives_prometheus_every_figure(lab: &Lab) {
    let metrics = traffic::offer_everywhere(lab);
    uncore::run("top --prometheus /tmp/all.prom -n 1").success();
    let text = kernel::read("/tmp/all.prom");
    for name in metrics.keys() {
        // Its value, and its coverage.
        assert_eq!(
            text.matches(&format!("name=\"{name}\"")).count(),
            2,
            "{text}"
        );
    }
    text.lines().for_each(fact);
}

/// It logs for an hour, or for as many as `log_hours=` on the kernel's command line says.
pub(super) fn uncore_top_logs_in_constant_memory(lab: &Lab) {
    let hours = env::var("log_hours").map_or(1, |hours| hours.parse().unwrap());
    traffic::offer(lab);
    // The kernel's changes of turn would be nearly all of the emulator's work.
    let _long_turns = Override::new(lab.l2c().path("perf_event_mux_interval_ms"), 1000);
    let logs = "--json --trace /dev/null --prometheus /tmp/day.prom";
    let mut top = command(&format!("top -i 10 {logs} l2c_read_miss_rate l2c_reads"));
    let mut top = top.stdout(Stdio::piped()).spawn().unwrap();
    let mut records = BufReader::new(top.stdout.take().unwrap()).lines();
    let mut log_for = |samples: usize| {
        let last = parse(&records.nth(samples - 1).unwrap().unwrap());
        assert_near(
            "l2c_reads",
            figure(&last, "l2c_reads")["value"].as_f64().unwrap(),
            50e6,
        );
        let status = kernel::read(format!("/proc/{}/status", top.id()));
        let size = status
            .lines()
            .find_map(|line| line.strip_prefix("RssAnon:"));
        let kib: u64 = size.unwrap().trim_end_matches("kB").trim().parse().unwrap();
        (kib, kernel::list(format!("/proc/{}/fd", top.id())).len())
    };

    let first = log_for(6);
    assert_ne!(first.0, 0);
    for hour in 1..=hours {
        let (kib, files) = log_for(360);
        fact(format_args!("after {hour} h: {kib} KiB, {files} files"));
        assert_eq!((kib, files), first);
    }
    signal(&top, libc::SIGTERM);
    assert!(top.wait().unwrap().success());
}

pub(super) fn uncore_top_loses_no_file_to_bad_input_or_a_full_disk(_: &Lab) {
    small_tmp(3);
    let complaint = |args: &str| uncore::run(&format!("top -i 0.01 {args}")).failure();
    fs::write("/tmp/old", "old").unwrap();
    assert_has(&complaint("--trace /tmp/old dreq"), &["did you mean"]);
    assert_has(
        &complaint("--prometheus /tmp/old --trace /none/a"),
        &["cannot write /none/a"],
    );

    // A trace keeps the samples for which there was room.
    assert_has(&complaint("--trace /tmp/trace co"), &["No space left"]);
    assert!(items(&parse(&(kernel::read("/tmp/trace") + "]"))).len() > 50);
    for log in ["--trace", "--prometheus"] {
        assert_has(&complaint(&format!("{log} /tmp/old")), &["No space left"]);
    }
    assert_eq!(kernel::read("/tmp/old"), "old");
    assert_eq!(kernel::list("/tmp"), ["old", "trace"]);
}
