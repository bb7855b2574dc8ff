// SPDX-License-Identifier: GPL-2.0

//! What `uncore stat` counts, and how it runs its command.

use super::{endings::signal, traffic};
use crate::guest::{
    kernel::Override,
    sleep_ms,
    terminal::Terminal,
    uncore::{self, command, figure, finish, items, measure, shell},
    Lab, Pmu,
};
use std::os::unix::process::ExitStatusExt;

pub(super) fn uncore_stat_passes_equal_the_true_totals(lab: &Lab) {
    for pmu in lab.pmus().filter(Pmu::exists) {
        // A CCI has hundreds. This step lands on every port, and on different codes.
        let step = if pmu.part.is_cci() { 7 } else { 1 };
        let mut configs: Vec<_> = pmu.events().into_iter().step_by(step).collect();
        let fewest = configs.len().div_ceil(pmu.counters());
        configs.extend(pmu.part.is_cci400().then_some(Pmu::CCI_CYCLES));
        let total = |config: u64| 1_000_003 * (1 + config) + config * config;

        let names = configs
            .iter()
            .map(|config| format!(" {}/config={config}/", pmu.name()));
        let misses = if pmu.part.is_l2c() {
            " llc-load-misses"
        } else {
            ""
        };
        let args = format!("--passes{}{misses}", String::from_iter(names));
        let record = measure(&args, || {
            configs
                .iter()
                .for_each(|&config| pmu.model.burst(config, total(config)));
        });

        let mut expected: Vec<_> = configs.iter().map(|&config| total(config)).collect();
        expected.extend(pmu.part.is_l2c().then(|| total(3) - total(2)));
        let figures = items(&record["figures"]);
        let totals = figures
            .iter()
            .map(|figure| figure["value"].as_u64().unwrap());
        assert_eq!(Vec::from_iter(totals), expected);
        assert!(figures.iter().all(|figure| figure["estimate"] == false));
        assert_eq!(record["passes"], fewest);
    }
}

pub(super) fn uncore_stat_passes_equal_the_true_totals_with_mainline(lab: &Lab) {
    uncore_stat_passes_equal_the_true_totals(lab);
    if lab
        .pmus()
        .all(|pmu| !pmu.part.is_cci() || pmu.part.is_cci400())
    {
        super::uncore_stat_metrics_follow_from_the_traffic(lab);
    }
}

/// On its own, the L2's C driver would repeat counts here, and the CCI's would lose laps.
pub(super) fn uncore_stat_keeps_long_totals_right_with_mainline(lab: &Lab) {
    let pmu = lab.pmus().next().unwrap();
    (0..pmu.spis.len()).for_each(|output| pmu.model.route(output, None));
    let record = measure("config=3", || pmu.run_traffic(&[3], 10_000));

    let totals = pmu.model.totals(3);
    assert_eq!(
        record["figures"][0]["value"],
        totals.offered - totals.missed
    );
    let most = if pmu.part.is_l2c() {
        totals.offered / 10_000
    } else {
        0
    };
    assert!(
        totals.offered > 1 << 33 && totals.missed <= most,
        "{totals:?}"
    );
}

/// The summary of `uncore stat ARGS`, with single spaces, and the number of runs.
pub(super) fn summary(args: &str, work: impl FnMut()) -> (String, usize) {
    let (ended, runs) = uncore::stat(&mut command(&format!("stat {args}")), work);
    print!("{}", ended.err);
    assert_eq!(ended.code, Some(0));
    assert!(ended.err.lines().all(|line| line.len() <= 80));
    (Vec::from_iter(ended.err.split_whitespace()).join(" "), runs)
}

#[track_caller]
pub(super) fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in: {text}");
    }
}

pub(super) fn uncore_stat_runs_once_and_marks_what_took_turns(lab: &Lab) {
    let (text, runs) = summary("drreq l2c_read_miss_rate l2c_write_hit_rate", || {});
    assert_has(&text, &["l2c_write_hit_rate - %", "--passes"]);
    assert_eq!(runs, 1);

    traffic::offer(lab);
    let names = "l2c_read_miss_rate,l2c_write_hit_rate";
    let (text, runs) = summary(names, || sleep_ms(500));
    assert_has(
        &text,
        &[
            "rate ~10.0 %",
            "rate ~75.0 %",
            "--passes, which runs the command 2 times",
        ],
    );
    assert_eq!(runs, 1);

    let (text, runs) = summary(&format!("--passes {names}"), || sleep_ms(500));
    assert_has(&text, &["in 2 passes", "rate 10.0 %", "rate 75.0 %"]);
    assert!(runs == 2 && !text.contains('~'));

    // An event's total is scaled up from its turns.
    let record = measure("drreq,dwreq,irreq", || sleep_ms(1000));
    let (total, seconds) = (&figure(&record, "irreq")["value"], &record["time"]);
    traffic::assert_near(
        "irreq",
        total.as_f64().unwrap(),
        10e6 * seconds.as_f64().unwrap(),
    );

    let _others = [0x7, 0x8].map(|config| lab.l2c().open(config));
    let (text, _) = summary("--passes drreq", || sleep_ms(100));
    assert_has(&text, &["drreq ~", "Another program is using the counters"]);
}

pub(super) fn uncore_stat_picks_the_main_figures(lab: &Lab) {
    traffic::offer(lab);
    // Nothing counts in the microseconds between two turns, which would show in the last digit.
    let long_turns = |pmu: Pmu| Override::new(pmu.path("perf_event_mux_interval_ms"), 2000);
    let _long_turns: Vec<_> = lab.pmus().map(long_turns).collect();
    let (text, runs) = summary("", || sleep_ms(10_000));
    let expected: &[_] = match lab.board.name {
        "realview" => &[
            "scu_migrations ~5.0 M/s",
            "miss_rate ~10.0 %",
            "fill_bandwidth ~352.0 MB/s",
        ],
        "cci400-r0" => &[
            "s3_read_bandwidth ~2304.0",
            "s4_snoop_hit_rate ~31.",
            "64 bytes a request",
        ],
        _ => &["s0_read_bandwidth ~576.0 MB/s", "s6_write_bandwidth ~134"],
    };
    assert_has(&text, expected);
    assert_eq!(runs, 1);
}

pub(super) fn uncore_stat_repeats_with_the_mean_and_the_spread(lab: &Lab) {
    let mut counts = [1_000_000, 2_000_000, 3_000_000].into_iter().cycle();
    let mut work = || lab.l2c().model.burst(3, counts.next().unwrap());
    let (text, runs) = summary("-r 3 drreq", &mut work);
    assert_has(
        &text,
        &["the mean of 3 repeats", "drreq 2,000,000 requests +-50.0%"],
    );
    assert!(runs == 3 && !text.contains("run 1"));

    let record = measure("-r 3 drreq", &mut work);
    let spread = ["value", "stddev", "min", "max"].map(|key| record["figures"][0][key].as_f64());
    assert_eq!(spread, [2e6, 1e6, 1e6, 3e6].map(Some));

    let csv = uncore::stat(&mut command("stat --csv -r 3 drreq"), work)
        .0
        .err;
    let header = "time,drreq [requests],drreq coverage,unix_time,monotonic_time,drreq stddev\n";
    assert_has(&csv, &[header, ",2000000.000,1.000,", ",1000000.000\n"]);

    let mut stat = Terminal::run(&mut command("stat -r 2 --passes co,wa,drreq -- sleep 1"));
    stat.wait_for(|screen| screen.trim() == "uncore: run 3 of 4");
    let (code, screen) = stat.finish();
    assert!(
        code == Some(0) && screen.trim().starts_with("sleep 1: 1.0"),
        "{screen}"
    );
}

pub(super) fn uncore_stat_passes_on_the_status_and_stops_at_a_failure(_: &Lab) {
    let ended = finish(&mut shell(
        "uncore stat -r 5 --passes -- sh -c 'echo ran; exit 42'",
    ));
    assert_eq!((ended.code, &*ended.out), (Some(42), "ran\n"));
    assert_has(&ended.err, &["Ended by exit status 42", "did not finish"]);

    for number in [libc::SIGSEGV, libc::SIGPIPE, libc::SIGKILL] {
        let mut stat = command("stat -- sh -c");
        let ended = stat.arg(format!("kill -{number} $$")).output().unwrap();
        assert_eq!(ended.status.signal(), Some(number));
        assert_has(&String::from_utf8_lossy(&ended.stderr), &["Ended by SIG"]);
    }
}

pub(super) fn uncore_stat_passes_on_signals(_: &Lab) {
    let start = |script: &str| {
        let script = format!("{script}; echo ready; while :; do sleep 0.1; done");
        let mut stat = Terminal::run(command("stat -r 3 drreq -- sh -c").arg(script));
        stat.wait_for(|screen| screen.contains("ready"));
        stat
    };
    for number in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM, libc::SIGUSR1] {
        let stat = start(&format!("trap 'exit 7' {number}"));
        signal(&stat.child, number);
        let (code, screen) = stat.finish();
        assert!(code == Some(7) && screen.contains("drreq"), "{screen}");
    }

    // A command that takes it well is still not run again.
    let mut stat = start("trap 'exit 0' INT");
    stat.press("\x03");
    let (code, screen) = stat.finish();
    assert!(
        code.is_none() && screen.contains("Ended by SIGINT"),
        "{screen}"
    );
}

pub(super) fn uncore_stat_leaves_the_command_as_a_shell_would(_: &Lab) {
    // The C library sets the signals from 32 up as it likes.
    let report = "sh -c 'grep ^Sig[BI] /proc/self/status | cut -c -7,18-; ls /proc/self/fd; echo \"$A|$0\"' 'b  c'";
    let [bare, measured] = ["", "uncore stat -o /dev/null --"].map(|stat| {
        finish(&mut shell(&format!(
            "trap '' HUP; A=a=b {stat} {report}; true"
        )))
        .success()
    });
    assert_eq!(measured, bare);

    let script = "echo input >in; uncore stat -r 2 -o /dev/null -- cat <in";
    assert_eq!(finish(&mut shell(script)).success(), "input\ninput\n");
    let script = "echo old >log; uncore stat --csv -o /dev/stdout co -- echo new >>log; cat log";
    assert!(finish(&mut shell(script))
        .success()
        .starts_with("old\nnew\ntime,"));
}
