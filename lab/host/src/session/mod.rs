// SPDX-License-Identifier: GPL-2.0

//! `make shell` and `make run`: the user's own files and commands, on a board.

pub(crate) mod checks;
mod files;
mod out;
mod second_opinion;

use crate::{
    boot,
    build::kernel::{Flavour, FLAVOURS},
    console::Line,
    lab::Lab,
    rig::Rig,
};
use anyhow::{anyhow, bail, ensure, Context, Result};
use rustix::fs::fstat;
use std::{
    ffi::OsString,
    fs::{self, File},
    io::{self, BufReader, ErrorKind, PipeReader, Write},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    process::Command,
    thread,
};
use suite::{
    channel::{self, Kind},
    plan::{Board, Clock, Traffic},
    protocol::{Job, Run, COMMAND_FILE, WORK_DIR},
};

/// How long a command may take, in seconds, unless `TIMEOUT` says.
const TIMEOUT: u32 = 60;
/// How much longer the guest may take, to boot and to send the files.
const GRACE: u64 = 120;

/// The status of a program that ends because nobody reads its output.
const CLOSED_PIPE: u8 = 141;

/// What `make shell` and `make run` are given.
pub(crate) struct Session {
    pub(crate) board: &'static Board,
    pub(crate) flavour: Option<&'static Flavour>,
    pub(crate) traffic: Traffic,
    /// Names of files and folders, quoted as for a shell.
    pub(crate) files: OsString,
}

impl Session {
    /// Gives the terminal to a shell on the board.
    pub(crate) fn shell(&self, lab: &Lab) -> Result<()> {
        let root = self.root(lab)?;
        let rig = self.rig(lab)?;
        let job = Job::Shell(self.traffic);
        let mut qemu = rig.qemu(self.board, Clock::Free, job, Some(&root))?;
        let board = self.board.name;
        eprintln!("Booting {board}. To leave, type exit, or Ctrl-A and then X.");
        let status = qemu.args(["-serial", "mon:stdio"]).status()?;
        ensure!(status.success(), "QEMU failed ({status})");
        Ok(())
    }

    /// Runs `command` on the board, and gives its status. The files that it wrote go to `out`.
    pub(crate) fn run(&self, lab: &Lab, command: &[u8], out: Option<&Path>) -> Result<u8> {
        ensure!(!command.is_empty(), "set CMD to the command to run");
        let run = Run {
            traffic: self.traffic,
            seconds: boot::user_timeout()?.unwrap_or(TIMEOUT),
            one_stream: output_and_errors_go_together()?,
            brings_back: out.is_some(),
        };
        let root = self.root(lab)?;
        out.map(out::prepare).transpose()?;
        let qemu = qemu_for(&self.rig(lab)?, self.board, run, &root, command)?;

        // Among the logs, where it stays if it cannot be unpacked.
        let archive = lab.logs.join("out.tar");
        let sinks = Sinks {
            output: &mut io::stdout(),
            errors: &mut io::stderr(),
            archive: &mut File::create(&archive)?,
        };
        let ending = execute(qemu, &lab.logs.join("run.log"), run, sinks)?;
        if let Some(out) = out.filter(|_| !matches!(ending, Ending::Unread)) {
            out::unpack(&archive, out)
                .with_context(|| format!("cannot unpack {} into OUT", archive.display()))?;
        }
        fs::remove_file(archive)?;
        match ending {
            Ending::Status(status) => Ok(status),
            Ending::Unread => Ok(CLOSED_PIPE),
            Ending::Failure(error) => Err(error),
        }
    }

    fn rig<'a>(&self, lab: &'a Lab) -> Result<Rig<'a>> {
        let fitting = FLAVOURS.iter().copied().find(|f| f.arch == self.board.arch);
        Rig::new(lab, self.flavour.or(fitting).context("no kernel fits")?)
    }

    /// What to add to the guest's file system. Mistakes show here, before anything is built.
    fn root(&self, lab: &Lab) -> Result<PathBuf> {
        let root = lab.scratch_dir()?;
        let work = root.join(WORK_DIR.trim_start_matches('/'));
        files::copy(self.files.as_bytes(), self.board, &work)?;
        Ok(root)
    }
}

/// QEMU, ready to run `command` with the files in `root`.
fn qemu_for(
    rig: &Rig<'_>,
    board: &'static Board,
    run: Run,
    root: &Path,
    command: &[u8],
) -> Result<Command> {
    fs::write(root.join(COMMAND_FILE.trim_start_matches('/')), command)?;
    rig.qemu(board, Clock::Free, Job::Run(run), Some(root))
}

fn output_and_errors_go_together() -> Result<bool> {
    let (output, errors) = (fstat(io::stdout())?, fstat(io::stderr())?);
    Ok((output.st_dev, output.st_ino) == (errors.st_dev, errors.st_ino))
}

/// Where a command's results go.
struct Sinks<'a> {
    output: &'a mut (dyn Write + Send),
    errors: &'a mut (dyn Write + Send),
    archive: &'a mut (dyn Write + Send),
}

/// How a command ended.
#[derive(Debug)]
enum Ending {
    Status(u8),
    /// The reader of its output went away.
    Unread,
    /// It ran out of time, or upset the kernel. Its files came back all the same.
    Failure(anyhow::Error),
}

/// Boots `qemu`, and passes the command's results on as they come.
fn execute(mut qemu: Command, log: &Path, run: Run, sinks: Sinks<'_>) -> Result<Ending> {
    let (channel, writer) = io::pipe()?;
    qemu.stdout(writer);
    let mut alarm = None;
    let (received, booted) = thread::scope(|scope| {
        let receiver = scope.spawn(|| receive(channel, sinks));
        let booted = boot::follow(qemu, log, u64::from(run.seconds) + GRACE, |line| {
            if let Line::Alarm(text) = line {
                alarm.get_or_insert(text);
            }
        });
        (
            receiver.join().expect("the receiver does not panic"),
            booted,
        )
    });

    // The guest ends QEMU after its last frame, so `booted` matters only if that is missing.
    let log = log.display();
    Ok(match (received, alarm) {
        (Err(error), _) => match (error.kind(), booted) {
            (ErrorKind::BrokenPipe, _) => Ending::Unread,
            (ErrorKind::UnexpectedEof, Err(cause)) => bail!("{cause}; the log is {log}"),
            (ErrorKind::UnexpectedEof, _) => bail!("the guest gave up; the log is {log}"),
            _ => bail!("cannot pass on the command's results: {error}"),
        },
        (_, Some(text)) => Ending::Failure(anyhow!("the kernel said {text:?}; the log is {log}")),
        (Ok(Some(status)), _) => Ending::Status(status),
        (Ok(None), _) => Ending::Failure(anyhow!(
            "the command was stopped after {} s; set TIMEOUT to give it longer",
            run.seconds
        )),
    })
}

/// Gives the command's status, unless its time ran out.
fn receive(channel: PipeReader, sinks: Sinks<'_>) -> io::Result<Option<u8>> {
    let mut channel = BufReader::new(channel);
    loop {
        let (kind, bytes) = channel::receive(&mut channel)?;
        let sink = match kind {
            Kind::Output => &mut *sinks.output,
            Kind::Errors => &mut *sinks.errors,
            Kind::Archive => &mut *sinks.archive,
            Kind::Status => return Ok(bytes.first().copied()),
            Kind::Timeout => return Ok(None),
        };
        sink.write_all(&bytes)?;
        sink.flush()?;
    }
}
