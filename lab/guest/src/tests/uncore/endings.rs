// SPDX-License-Identifier: GPL-2.0

//! The ways in which `uncore` can be cut short.

use super::traffic;
use crate::guest::{
    kernel, sleep_ms,
    terminal::Terminal,
    uncore::{command, finish, parse, shell, Ended, NOBODY},
    Lab,
};
use std::{
    fs,
    io::{self, BufRead, BufReader},
    os::unix::process::CommandExt,
    process::{Child, Stdio},
};

pub(super) fn signal(child: &Child, signal: i32) {
    // SAFETY: This takes no pointer.
    assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
}

/// `uncore top`, once it has taken the terminal over and shown a figure.
fn running_top(lab: &Lab) -> Terminal {
    traffic::offer(lab);
    let mut top = Terminal::run(&mut command("top -i 0.1 l2c_reads"));
    top.wait_for(|screen| screen.contains(" 50.0 M/s"));
    assert_eq!(top.changes(), [true; 3]);
    top
}

pub(super) fn uncore_top_restores_the_terminal_however_it_is_stopped(lab: &Lab) {
    let stops: [fn(&mut Terminal); 6] = [
        |top| top.press("q"),
        |top| top.press("\x03"),
        |top| top.press("\x1b"),
        |top| signal(&top.child, libc::SIGHUP),
        |top| signal(&top.child, libc::SIGINT),
        |top| signal(&top.child, libc::SIGTERM),
    ];
    for stop in stops {
        let mut top = running_top(lab);
        stop(&mut top);
        let (code, screen) = top.finish();
        assert_eq!((code, screen.trim()), (Some(0), ""));
    }
}

pub(super) fn uncore_top_ends_when_the_terminal_hangs_up(lab: &Lab) {
    assert_eq!(running_top(lab).hang_up(), Some(0));

    // With the signal ignored, only the line itself tells.
    let mut top = Terminal::run(&mut shell("trap '' HUP; exec uncore top"));
    top.wait_for(|screen| screen.contains("q quit"));
    assert_eq!(top.hang_up(), Some(0));
}

pub(super) fn uncore_top_goes_on_logging_under_nohup(_: &Lab) {
    let script = "trap '' HUP; uncore top --json -i 0.1 -n 9 & sleep 0.3; kill -HUP $!; wait";
    assert_eq!(finish(&mut shell(script)).success().lines().count(), 9);
}

pub(super) fn uncore_top_ends_on_a_signal_though_nobody_reads(_: &Lab) {
    for number in [libc::SIGTERM, libc::SIGINT] {
        let mut top = command("top --json -i 0.01");
        let mut top = top.stdout(Stdio::piped()).spawn().unwrap();
        // This is three times what a pipe holds.
        sleep_ms(2000);
        signal(&top, number);
        sleep_ms(1500);
        assert_eq!(
            top.try_wait().unwrap().map(|status| status.code()),
            Some(Some(0))
        );
    }
}

/// A small kernel may lack sockets, `epoll`, `eventfd` and `signalfd`.
pub(super) fn uncore_opens_nothing_but_files_and_events(lab: &Lab) {
    let mut stat = Terminal::run(&mut command("stat l2c_reads -- cat"));
    let mut top = running_top(lab);
    for program in [&stat, &top] {
        for file in fs::read_dir(format!("/proc/{}/fd", program.child.id())).unwrap() {
            let target = file.unwrap().path().read_link().unwrap();
            assert!(
                target.is_absolute() || target.ends_with("anon_inode:[perf_event]"),
                "{target:?}"
            );
        }
    }
    stat.press("\x04");
    top.press("q");
    assert_eq!([stat, top].map(|program| program.finish().0), [Some(0); 2]);
}

pub(super) fn uncore_ends_quietly_on_a_closed_pipe(lab: &Lab) {
    traffic::offer(lab);
    for args in [
        "list",
        "list --json",
        "doctor",
        "top -i 0.1 --json",
        "top -i 0.1 --csv",
    ] {
        let (_, closed) = io::pipe().unwrap();
        finish(command(args).stdout(closed)).success();
    }
}

pub(super) fn uncore_top_ends_on_a_whole_record_when_interrupted(_: &Lab) {
    let mut top = command("top -i 0.1 --json");
    let mut top = top
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut records = BufReader::new(top.stdout.take().unwrap()).lines();
    records.next().unwrap().unwrap();
    sleep_ms(250);
    signal(&top, libc::SIGINT);
    let rest: Vec<_> = records.map(|line| parse(&line.unwrap())).collect();
    assert!(rest.len() >= 2, "{rest:?}");
    Ended::from(top.wait_with_output().unwrap()).success();
}

pub(super) fn uncore_top_explains_a_missing_permission(_: &Lab) {
    let complaint = finish(command("top --json").uid(NOBODY)).failure();
    assert!(
        complaint.contains("CAP_PERFMON") && complaint.contains("(it is 2)"),
        "{complaint}"
    );
    let (code, screen) = Terminal::run(command("top").uid(NOBODY)).finish();
    assert!(
        code == Some(1) && screen.starts_with("uncore: no permission"),
        "{screen}"
    );
    finish(command("list").uid(NOBODY)).success();
}

pub(super) fn uncore_explains_a_pmu_that_has_gone(lab: &Lab) {
    let module = lab.l2c().module();
    let mut top = running_top(lab);
    assert!(kernel::unload(module).is_err());
    top.press("q");
    assert_eq!(top.finish().0, Some(0));

    kernel::unload(module).unwrap();
    for args in ["list", "top --json", "stat -- true"] {
        assert!(finish(&mut command(args))
            .failure()
            .contains("uncore doctor"));
    }
}
