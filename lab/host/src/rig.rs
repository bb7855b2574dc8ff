// SPDX-License-Identifier: GPL-2.0

//! Everything that a boot needs.

use crate::{
    boot,
    build::{
        devicetree,
        initramfs::{self, Root},
        kernel::{Flavour, Kernel},
    },
    console::Line,
    lab::Lab,
    process::{both, cmd},
};
use anyhow::{ensure, Result};
use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
    sync::Mutex,
};
use suite::{
    plan::{Arch, Board, Clock},
    protocol::{Job, Request},
};

/// How long a guest may go without a report, in the host's seconds, unless `TIMEOUT` says.
const TIMEOUT: u32 = 300;

/// A kernel with its file system, and the QEMU to boot them on any board of their architecture.
pub(crate) struct Rig<'a> {
    pub(crate) lab: &'a Lab,
    pub(crate) kernel: Kernel,
    /// More words for the kernel's command line.
    pub(crate) options: Vec<String>,
    qemu: PathBuf,
    /// This rig's own copies, which a build in another terminal cannot disturb.
    dir: PathBuf,
    /// The file system with `uncore` added, once a boot has needed it.
    with_uncore: Mutex<Option<PathBuf>>,
}

impl<'a> Rig<'a> {
    /// Builds whatever is missing or stale.
    pub(crate) fn new(lab: &'a Lab, flavour: &'static Flavour) -> Result<Self> {
        Self::with(lab, flavour, |kernel, root| {
            lab.modules(kernel, &root.modules())
        })
    }

    /// The same, but `fill` supplies the modules, and may add or replace other files.
    pub(crate) fn with(
        lab: &'a Lab,
        flavour: &'static Flavour,
        fill: impl FnOnce(&Kernel, &Root) -> Result<()>,
    ) -> Result<Self> {
        let dir = lab.scratch_dir()?;
        // Each build has stretches that use one core, which the others fill.
        let ((qemu, programs), kernel) = both(
            || both(|| lab.qemu(), || user_space(lab, &dir)),
            || lab.kernel(flavour),
        )?;

        let root = Root::new(dir.join("root"), &kernel)?;
        for (path, file) in programs {
            root.add(&path, &file)?;
        }
        fill(&kernel, &root)?;
        root.pack(&dir.join("initramfs"))?;
        Ok(Self {
            lab,
            kernel,
            options: env::var("APPEND").into_iter().collect(),
            qemu,
            dir,
            with_uncore: Mutex::default(),
        })
    }

    /// The file system for `job`. `uncore` is slow to build, so it is there only if needed.
    fn initramfs(&self, job: &Job) -> Result<PathBuf> {
        let plain = self.dir.join("initramfs");
        if !job.needs_uncore() {
            return Ok(plain);
        }
        let mut built = self.with_uncore.lock().expect("no holder panics");
        match &*built {
            Some(archive) => Ok(archive.clone()),
            None => Ok(built.insert(self.lab.add_uncore(&plain)?).clone()),
        }
    }

    /// QEMU with the bare `board`.
    pub(crate) fn machine(&self, board: &Board) -> Command {
        // A guest never ends by itself, so it must not outlive a lab that is killed.
        let mut qemu = cmd!("setpriv", "--pdeathsig=KILL", self.qemu);
        qemu.args(["-nodefaults", "-display", "none", "-no-reboot"]);
        qemu.args(["-machine", board.machine, "-cpu", board.cpu]);
        qemu.args(["-smp", &board.cpus.to_string(), "-audio", "none"]);
        qemu.args(match board.arch {
            // Unloading a module flushes the TLB page by page, over as many pages as there is RAM.
            Arch::Arm => ["-m", "128"],
            Arch::Arm64 => ["-m", "1024"],
        });
        qemu
    }

    /// QEMU, ready to boot `board` and do `job`, but for its serial port.
    ///
    /// The folder `files` is laid over the guest's `/`.
    pub(crate) fn qemu(
        &self,
        board: &'static Board,
        clock: Clock,
        job: Job,
        files: Option<&Path>,
    ) -> Result<Command> {
        let flavour = self.kernel.flavour;
        ensure!(
            flavour.arch == board.arch,
            "{} cannot boot the {} kernel",
            board.name,
            flavour.name
        );
        let dtb = self.lab.scratch_dir()?.join("board.dtb");
        devicetree::build(self, board, &dtb)?;

        let mut qemu = self.machine(board);
        let mut archive = self.initramfs(&job)?;
        if let Some(files) = files {
            let copy = dtb.with_file_name("initramfs");
            fs::copy(archive, &copy)?;
            initramfs::append(files, &copy)?;
            archive = copy;
            if board.arch == Arch::Arm {
                // Room for them, and all that a RealView takes.
                qemu.args(["-m", "256"]);
            }
        }
        // The caller's `-serial` is then the console's.
        qemu.args(["-serial", "null"].repeat(board.serial));
        qemu.arg("-kernel").arg(self.kernel.image());
        qemu.arg("-initrd").arg(archive);
        qemu.arg("-dtb").arg(dtb);
        // QEMU finds the library from here, so a comma in the path does no harm.
        qemu.current_dir(&self.dir).arg("-device").arg(format!(
            "uncore-lab,library=./models.so,gic={},spec={}",
            board.gic,
            board.device_spec()
        ));
        // The plugin does nothing until the guest starts the caches.
        qemu.args(["-plugin", "./models.so"]);
        if clock == Clock::Icount {
            qemu.args(["-icount", "shift=0,sleep=off"]);
        } else if job.needs_caches() {
            // As under -icount, so that the plugin can deal the turns.
            qemu.args(["-accel", "tcg,thread=single"]);
        }

        let mut options = vec![
            format!("console={} maxcpus={}", board.console, board.cpus),
            // `lpj` skips the calibration of the delay loop.
            "lpj=5000".into(),
            // One of the kernel's own suites warns under PREEMPT_RT. `/init` lifts the filter.
            "kunit.enable=1 kunit.autorun=1 kunit.filter_glob=none".into(),
        ];
        options.extend([board.options, (flavour.options)(board)].map(String::from));
        if let Job::Shell(_) | Job::Run(_) = job {
            options.push("quiet".into());
        }
        options.extend_from_slice(&self.options);
        let request = Request {
            board,
            drivers: flavour.drivers.kind(),
            job,
        };
        qemu.arg("-append")
            .arg(format!("{} -- {request}", options.join(" ")));
        Ok(qemu)
    }

    /// Boots `board`, writes its console to `log`, and shows each line to `watch`.
    ///
    /// Fails if the guest hangs or dies.
    pub(crate) fn boot(
        &self,
        board: &'static Board,
        clock: Clock,
        job: Job,
        log: &Path,
        watch: impl FnMut(Line),
    ) -> Result<()> {
        let seconds = boot::user_timeout()?.unwrap_or(TIMEOUT);
        let qemu = self.qemu(board, clock, job, None)?;
        boot::follow(qemu, log, seconds.into(), watch)
    }
}

/// Builds the models into `dir`, and the guest's programs. Returns each one's path in the guest.
fn user_space(lab: &Lab, dir: &Path) -> Result<Vec<(String, PathBuf)>> {
    fs::copy(lab.models()?, dir.join("models.so"))?;
    let mut files = vec![
        ("init".into(), lab.checkout.join("lab/guest/init.sh")),
        ("bin/busybox".into(), lab.busybox()?),
    ];
    for (name, file) in lab.guest_programs()? {
        files.push((format!("usr/bin/{name}"), file));
    }
    files.push(("usr/bin/perf".into(), lab.perf(&lab.kernel_source()?)?));
    Ok(files)
}
