// SPDX-License-Identifier: GPL-2.0

//! The ways in which `uncore` can be cut short.

use super::traffic;
use crate::guest::{
    sleep_ms,
    terminal::Terminal,
    uncore::{command, finish, parse, Ended, NOBODY},
    Lab,
};
use std::{
    io::{self, BufRead, BufReader},
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
};

fn signal(child: &Child, signal: i32) {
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
    let stops: [fn(&mut Terminal); 4] = [
        |top| top.press("q"),
        |top| top.press("\x03"),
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

/// No user can remove a PMU that has open events, so this covers up its directory.
pub(super) fn uncore_top_explains_a_pmu_that_goes_away(lab: &Lab) {
    // SAFETY: This takes no pointer. The mount then ends with the test.
    assert_eq!(unsafe { libc::unshare(libc::CLONE_NEWNS) }, 0);
    let top = running_top(lab);
    finish(
        Command::new("mount")
            .args(["-t", "tmpfs", "none"])
            .arg(lab.l2c().path("")),
    )
    .success();

    let (code, screen) = top.finish();
    assert_eq!(
        (code, screen.trim()),
        (Some(1), "uncore: l2c_310 has gone away")
    );
    assert!(finish(&mut command("list"))
        .failure()
        .contains("uncore doctor"));
}
