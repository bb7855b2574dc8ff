// SPDX-License-Identifier: GPL-2.0

//! `make shell` and `make run`: the user's own commands.

use super::{caches, device, uncore, Lab};
use crate::{
    channel::{Frames, Kind},
    plan::{Part, Traffic},
    protocol::{Run, COMMAND_FILE, WORK_DIR},
};
use rustix::{
    event::{poll, PollFd, PollFlags, Timespec},
    io::{ioctl_fionread, Errno},
    process::{kill_process_group, pidfd_open, Pid, PidfdFlags, Signal},
};
use std::{
    collections::BTreeSet,
    env,
    ffi::OsStr,
    fs,
    io::{self, Read, Write},
    os::fd::OwnedFd,
    os::unix::{
        ffi::OsStrExt,
        fs::MetadataExt,
        net::UnixStream,
        process::{CommandExt, ExitStatusExt},
    },
    path::PathBuf,
    process::{Child, Command, ExitStatus, Stdio},
    time::Duration,
};
use walkdir::WalkDir;

fn enter(lab: &Lab, traffic: Traffic) {
    uncore::put_on_path();
    env::set_current_dir(WORK_DIR).unwrap();
    lab.switch_to(traffic);
}

/// Gives the user a prompt, and ends QEMU afterwards.
pub(super) fn shell(lab: &Lab, traffic: Traffic) -> ! {
    let example = match traffic {
        Traffic::Programs => {
            println!("The counts come from what runs here, through simulated caches.");
            "sweep 2048 100 read"
        }
        Traffic::Synthetic => {
            println!("The counts come from steady, synthetic traffic.");
            "sleep 1"
        }
    };
    for pmu in lab.pmus() {
        let (name, event) = (pmu.name(), busy_event(pmu.part));
        println!("Try: perf stat -a -e {name}/{event}/ {example}");
    }
    enter(lab, traffic);
    let shell = Command::new("setsid").args(["cttyhack", "sh"]).status();
    shell.expect("setsid");
    device::exit(0)
}

/// An event that has traffic of either kind.
fn busy_event(part: Part) -> &'static str {
    match part {
        _ if part.is_l2c() => "drreq",
        _ if part.is_cci400() => "si_rrq_hs_any,source=3",
        _ if part.is_cci() => "si_rrq_hs_arvalid,source=0",
        _ => "external_read",
    }
}

/// Runs the user's command, and sends its results to the host.
pub(super) fn run(lab: &Lab, run: Run) -> io::Result<()> {
    let script = fs::read(COMMAND_FILE)?;
    let before = BTreeSet::from_iter(versions()?);
    enter(lab, run.traffic);

    // Not pipes: `perf record` would write into one, and not to `perf.data`.
    let (output, output_end) = UnixStream::pair()?;
    let (errors, errors_end) = UnixStream::pair()?;
    let errors_end = match run.one_stream {
        true => output_end.try_clone()?,
        false => errors_end,
    };
    // This holds the sockets' other ends to the last, so that neither reports a hang-up.
    let mut command = Command::new("sh");
    command.args(["-c", "--"]).arg(OsStr::from_bytes(&script));
    command
        .stdin(Stdio::null())
        .stdout(OwnedFd::from(output_end));
    command.stderr(OwnedFd::from(errors_end));
    let mut shell = command.process_group(0).spawn()?;
    let streams = [(Kind::Output, output), (Kind::Errors, errors)];
    let streams = &streams[..if run.one_stream { 1 } else { 2 }];
    let status = follow(&mut shell, streams, run.seconds)?;
    caches::stop();

    if run.brings_back {
        let mut archive = tar::Builder::new(Frames(Kind::Archive, device::Output));
        archive.follow_symlinks(false);
        let changed = Vec::from_iter(versions()?.into_iter().filter(|v| !before.contains(v)));
        let with_folders = changed.iter().flat_map(|(path, ..)| path.ancestors());
        let names = with_folders.filter_map(|path| path.strip_prefix(WORK_DIR).ok());
        // In order, so each folder comes before what it holds.
        for name in BTreeSet::from_iter(names.filter(|name| name.file_name().is_some())) {
            archive.append_path(name)?;
        }
        archive.finish()?;
    }
    match status {
        Some(status) => Frames(Kind::Status, device::Output).write_all(&[status]),
        None => Frames(Kind::Timeout, device::Output).write_all(&[0]),
    }
}

/// Passes on what `shell` prints until it ends, and gives its status, unless its time runs out.
fn follow(
    shell: &mut Child,
    streams: &[(Kind, UnixStream)],
    seconds: u32,
) -> io::Result<Option<u8>> {
    let pid = Pid::from_child(shell);
    let ending = pidfd_open(pid, PidfdFlags::empty())?;
    // The kernel's own clock runs fast on QEMU's Exynos4210.
    let deadline = device::now() + u64::from(seconds) * 1_000_000_000;
    let mut status = None;
    while let (None, Some(left)) = (status, deadline.checked_sub(device::now())) {
        let sockets = streams
            .iter()
            .map(|(_, socket)| PollFd::new(socket, PollFlags::IN));
        let mut awaited = Vec::from_iter(sockets.chain([PollFd::new(&ending, PollFlags::IN)]));
        let left = Timespec::try_from(Duration::from_nanos(left)).unwrap();
        rustix::io::retry_on_intr(|| poll(&mut awaited, Some(&left)))?;

        // In this order, so that the last words are not left behind.
        status = shell.try_wait()?;
        for (kind, socket) in streams {
            let mut bytes = Vec::new();
            socket
                .take(ioctl_fionread(socket)?)
                .read_to_end(&mut bytes)?;
            Frames(*kind, device::Output).write_all(&bytes)?;
        }
    }
    // What it left running must not write while the files are sent.
    match kill_process_group(pid, Signal::KILL) {
        Ok(()) | Err(Errno::SRCH) => {}
        Err(error) => return Err(error.into()),
    }
    let as_a_shell_would =
        |status: ExitStatus| status.code().or(status.signal().map(|signal| 128 + signal));
    Ok(status.and_then(as_a_shell_would).map(|code| code as u8))
}

/// Each file, link and folder below the working folder, with the time of its last change.
fn versions() -> io::Result<Vec<(PathBuf, i64, i64)>> {
    let mut versions = Vec::new();
    for entry in WalkDir::new(WORK_DIR).min_depth(1) {
        let entry = entry?;
        let data = entry.metadata()?;
        if data.is_file() || data.is_symlink() || data.is_dir() {
            versions.push((entry.into_path(), data.ctime(), data.ctime_nsec()));
        }
    }
    Ok(versions)
}
