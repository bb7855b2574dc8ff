// SPDX-License-Identifier: GPL-2.0

//! The lab's kernels.

use crate::{
    boards,
    cache::{digest, files_in, revision_of, Entry, Tree},
    lab::Lab,
    process::{both, cmd, jobs, output},
};
use anyhow::{ensure, Context, Result};
use std::{
    env,
    ffi::{OsStr, OsString},
    fs,
    path::{Path, PathBuf},
    process::Command,
};
use suite::plan::{self, Arch, Board};

/// Later releases of bindgen misplace fields.
const BINDGEN: &str = "bindgen-cli@0.72.1";

/// Which drivers count in a kernel.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Drivers {
    /// Ours, built out of tree.
    Modules,
    /// Mainline's C drivers.
    Mainline,
    /// Ours, put into a private copy of the source by `install`.
    InTree {
        /// The folders of the checkout that `install` depends on.
        inputs: &'static [&'static str],
        install: fn(&Lab, &Path) -> Result<()>,
    },
}

impl Drivers {
    pub(crate) fn kind(self) -> plan::Drivers {
        match self {
            Self::Mainline => plan::Drivers::Mainline,
            Self::Modules | Self::InTree { .. } => plan::Drivers::Ours,
        }
    }
}

/// Who builds a kernel.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Builder {
    /// The lab, with this system's compilers.
    Host,
    /// The lab, with Debian 13's compilers. Its Rust is the oldest that Linux allows.
    Debian13,
    /// Debian. The lab has only the image, and can build nothing with [`Kernel::make`].
    Debian,
}

/// One way to build the kernel.
#[derive(Debug)]
pub(crate) struct Flavour {
    pub(crate) name: &'static str,
    pub(crate) arch: Arch,
    pub(crate) builder: Builder,
    /// The `make` variable that chooses the C compiler.
    pub(crate) toolchain: &'static str,
    /// Files in `lab/kernel`, on top of `common` and the architecture's. The last wins.
    pub(crate) fragments: &'static [&'static str],
    /// Kbuild's targets for a configuration of the user's, which replaces the lab's fragments.
    pub(crate) config_targets: &'static [&'static str],
    pub(crate) drivers: Drivers,
    /// What it needs on its command line, on a board.
    pub(crate) options: fn(&Board) -> &'static str,
    /// A flavour that differs so little that a copy of its build is the quickest start.
    pub(crate) seed: Option<&'static Flavour>,
}

impl Flavour {
    /// Kbuild's `ARCH`.
    pub(crate) fn arch_name(&self) -> &'static str {
        match self.arch {
            Arch::Arm => "arm",
            Arch::Arm64 => "arm64",
        }
    }

    fn image_name(&self) -> &'static str {
        match self.arch {
            Arch::Arm => "zImage",
            Arch::Arm64 => "Image",
        }
    }
}

pub(crate) const DEFAULT: Flavour = Flavour {
    name: "default",
    arch: Arch::Arm,
    builder: Builder::Host,
    toolchain: "LLVM=-19",
    fragments: &[],
    config_targets: &[],
    drivers: Drivers::Modules,
    options: |_| "",
    seed: None,
};

pub(crate) const MAINLINE: Flavour = Flavour {
    name: "mainline",
    fragments: &["mainline"],
    drivers: Drivers::Mainline,
    seed: Some(&DEFAULT),
    ..DEFAULT
};

pub(crate) const LOCKDEP: Flavour = Flavour {
    name: "lockdep",
    fragments: &["lockdep", "clients"],
    options: |board| match board.machine {
        // Mainline starts an Exynos CPU under a lock that sleeps with PREEMPT_RT.
        "smdkc210" => "maxcpus=1",
        _ => "",
    },
    ..DEFAULT
};

pub(crate) const KASAN: Flavour = Flavour {
    name: "kasan",
    arch: Arch::Arm64,
    fragments: &["kasan"],
    // Slab debugging turns off the per-CPU sheaves, whose stale pointers hide leaks from kmemleak.
    // ARMv6 programs use CP15 barriers, and the kernel would log each one that it emulated.
    options: |_| "slab_debug=F sysctl.abi.cp15_barrier=2",
    ..DEFAULT
};

pub(crate) const BUILTIN: Flavour = Flavour {
    name: "builtin",
    fragments: &["builtin"],
    drivers: Drivers::InTree {
        inputs: boards::INPUTS,
        install: boards::install,
    },
    seed: Some(&DEFAULT),
    ..DEFAULT
};

/// Modules again, but as the boards' pages make them: in the tree.
pub(crate) const INSTALLED: Flavour = Flavour {
    name: "installed",
    fragments: &["builtin", "installed"],
    ..BUILTIN
};

/// As unlike the default as can boot on the same boards.
pub(crate) const UNIPROCESSOR: Flavour = Flavour {
    name: "uniprocessor",
    toolchain: "CROSS_COMPILE=arm-linux-gnueabi-",
    fragments: &["uniprocessor", "modversions"],
    ..DEFAULT
};

/// The smallest kernel that counts, since it is there for its compilers' sake.
pub(crate) const OLDEST_RUST: Flavour = Flavour {
    name: "oldest-rust",
    builder: Builder::Debian13,
    fragments: &["uniprocessor"],
    ..UNIPROCESSOR
};

/// Debian's own arm64 image.
pub(crate) const DEBIAN: Flavour = Flavour {
    name: "debian",
    arch: Arch::Arm64,
    builder: Builder::Debian,
    options: |_| "sysctl.abi.cp15_barrier=2",
    ..DEFAULT
};

/// Every flavour that `KERNEL=` can name.
pub(crate) const FLAVOURS: &[&Flavour] = &[&DEFAULT, &MAINLINE, &LOCKDEP, &KASAN, &BUILTIN];

/// The words that run a program among the right compilers.
#[derive(Clone)]
pub(crate) struct Tools(pub(super) Vec<OsString>);

impl Tools {
    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = cmd!(self.0[0]);
        command.args(&self.0[1..]).arg(program);
        command
    }

    pub(crate) fn make(&self, dir: &Path) -> Command {
        let mut make = self.command("make");
        make.arg("-C").arg(dir).arg(format!("-j{}", jobs()));
        make
    }
}

/// A built kernel.
#[derive(Clone)]
pub(crate) struct Kernel {
    pub(crate) flavour: &'static Flavour,
    pub(crate) source: PathBuf,
    /// The output folder, which is what `KDIR` names.
    pub(crate) build: Tree,
    tools: Tools,
}

impl Kernel {
    pub(crate) fn image(&self) -> PathBuf {
        let flavour = self.flavour;
        let image = format!("arch/{}/boot/{}", flavour.arch_name(), flavour.image_name());
        self.build.dir.join(image)
    }

    /// `make` in `dir`, with the toolchain that built this kernel.
    pub(crate) fn make(&self, dir: &Path) -> Command {
        let arch = format!("ARCH={}", self.flavour.arch_name());
        let mut make = self.tools.make(dir);
        make.arg(arch).arg(self.flavour.toolchain);
        make
    }

    pub(crate) fn kbuild(&self) -> Command {
        let mut make = self.make(&self.source);
        make.arg(format!("O={}", self.build.dir.display()));
        make
    }

    /// A copy of this build in `entry`, to go on with on a copy of the source.
    pub(crate) fn copy_for(&self, entry: &Entry, source: &Path) -> Result<Self> {
        let mut copy = self.clone();
        copy.source = source.into();
        copy.build.dir = entry.dir.join("build");
        copy.start_from(entry, self)?;
        Ok(copy)
    }

    /// Takes over a copy of `seed`'s build.
    ///
    /// Kbuild rebuilds a file whose saved command differs, and those hold absolute paths.
    fn start_from(&self, entry: &Entry, seed: &Self) -> Result<()> {
        copy_once(entry, &seed.build.dir, &self.build.dir)?;
        let moved = |text: &str, from: &Path, to: &Path| {
            text.replace(&*from.to_string_lossy(), &to.to_string_lossy())
        };
        for file in files_in(&self.build.dir)? {
            if file.extension().is_some_and(|extension| extension == "cmd") {
                let old = fs::read_to_string(&file)?;
                let new = moved(&old, &seed.source, &self.source);
                let new = moved(&new, &seed.build.dir, &self.build.dir);
                if new != old {
                    // An interruption must not leave half a list of dependencies.
                    let partial = entry.dir.join("partial.cmd");
                    fs::write(&partial, new)?;
                    fs::rename(partial, file)?;
                }
            }
        }
        Ok(())
    }

    /// Kconfig silently drops an option whose dependencies are not met, so check each.
    fn configure(&self, entry: &Entry, settings: &[String]) -> Result<()> {
        if !self.flavour.config_targets.is_empty() {
            return entry.run(self.kbuild().args(self.flavour.config_targets));
        }
        let wanted = self.build.dir.join("lab.config");
        fs::write(&wanted, settings.join("\n") + "\n")?;
        let mut make = self.kbuild();
        entry.run(make.env("KCONFIG_ALLCONFIG", wanted).arg("allnoconfig"))?;

        let config = fs::read_to_string(self.build.dir.join(".config"))?;
        let dropped = dropped_settings(settings, &config);
        ensure!(dropped.is_empty(), "Kconfig dropped {}", dropped.join(", "));
        Ok(())
    }
}

impl Lab {
    pub(crate) fn kernel(&self, flavour: &'static Flavour) -> Result<Kernel> {
        let (source, tools) = match flavour.builder {
            Builder::Host => both(|| self.source_for(flavour), || self.host_tools())?,
            Builder::Debian13 => (self.source_for(flavour)?, self.debian13()?.tools),
            Builder::Debian => return self.debians_kernel(flavour),
        };
        let seed = flavour.seed.map(|seed| self.kernel(seed)).transpose()?;

        let mut settings = Vec::new();
        for name in ["common", flavour.arch_name()]
            .iter()
            .chain(flavour.fragments)
            .filter(|_| flavour.config_targets.is_empty())
        {
            for setting in self.settings(&format!("lab/kernel/{name}.config"))? {
                settings.retain(|earlier: &String| option_of(earlier) != option_of(&setting));
                settings.push(setting);
            }
        }
        let rustc = output(tools.command("rustc").arg("--version"))?;
        let clang = output(&mut cmd!("clang-19", "--version"))?;
        let compilers = (rustc, clang.lines().next(), BINDGEN);
        let inputs = (&source.dir, flavour.arch, &settings, compilers);

        let entry = self
            .cache
            .lock(&format!("linux-{}", flavour.name), inputs)?;
        let kernel = Kernel {
            flavour,
            source: source.dir,
            build: Tree {
                dir: entry.dir.join("build"),
                revision: source.revision,
            },
            tools,
        };
        entry.ensure(source.revision, |entry| {
            match seed {
                Some(seed) => kernel.start_from(entry, &seed)?,
                None => fs::create_dir_all(&kernel.build.dir)?,
            }
            kernel.configure(entry, &settings)?;
            entry.run(kernel.kbuild().args([flavour.image_name(), "modules"]))
        })?;
        Ok(kernel)
    }

    /// Lays out Debian's files as a build would have left them.
    fn debians_kernel(&self, flavour: &'static Flavour) -> Result<Kernel> {
        let debian = self.debian13()?;
        let files = debian.root.join("usr/lib/modules").join(&debian.release);
        let kernel = Kernel {
            flavour,
            source: self.kernel_source()?.dir,
            build: Tree {
                dir: self.scratch_dir()?,
                revision: 0,
            },
            tools: debian.tools,
        };
        let (dir, image) = (&kernel.build.dir, kernel.image());
        output(&mut cmd!("install", "-D", files.join("vmlinuz"), image))?;
        fs::copy(files.join("modules.builtin"), dir.join("modules.builtin"))?;
        fs::create_dir_all(dir.join("include/config"))?;
        fs::write(dir.join("include/config/kernel.release"), debian.release)?;
        Ok(kernel)
    }

    /// This system's compilers.
    pub(crate) fn host_tools(&self) -> Result<Tools> {
        let path = format!("PATH={}", self.path_with_bindgen()?);
        Ok(Tools(vec!["env".into(), path.into()]))
    }

    /// The source that `flavour` is built from.
    pub(crate) fn source_for(&self, flavour: &Flavour) -> Result<Tree> {
        let stock = self.kernel_source()?;
        let Drivers::InTree { inputs, install } = flavour.drivers else {
            return Ok(stock);
        };
        let revisions = inputs
            .iter()
            .map(|input| revision_of(&self.checkout.join(input)))
            .collect::<Result<Vec<_>>>()?;
        let inputs = (&self.checkout, &stock.dir, stock.revision);
        let entry = self.cache.lock("linux-source-builtin", inputs)?;
        let dir = entry.dir.join("tree");
        let Tree { revision, .. } = entry.ensure(digest(revisions), |entry| {
            copy_once(entry, &stock.dir, &dir)?;
            install(self, &dir)
        })?;
        Ok(Tree { dir, revision })
    }

    pub(crate) fn path_with_bindgen(&self) -> Result<String> {
        let bindgen = self.cache.lock("bindgen", BINDGEN)?.ensure(0, |entry| {
            let mut cargo = cmd!("cargo", "install", "--locked", BINDGEN, "--root", entry.dir);
            cargo.args(["--force", "--no-default-features", "--features=runtime"]);
            // It runs only a few times, which do not repay optimising it.
            entry.run(cargo.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0"))
        })?;
        let path = env::var("PATH").context("PATH")?;
        Ok(format!("{}/bin:{path}", bindgen.dir.display()))
    }
}

/// Copies the folder `from` to `to`, all or nothing, unless `to` exists.
pub(super) fn copy_once(entry: &Entry, from: &Path, to: &Path) -> Result<()> {
    if !to.exists() {
        let partial = entry.fresh_dir("partial")?;
        entry.run(&mut cmd!("cp", "-aT", "--reflink=auto", from, partial))?;
        fs::rename(partial, to)?;
    }
    Ok(())
}

/// The option that a line of a fragment sets or clears.
fn option_of(setting: &str) -> Option<&str> {
    setting.trim_start_matches("# ").split(['=', ' ']).next()
}

/// The `settings` that `config` does not honour.
pub(crate) fn dropped_settings<'a>(settings: &'a [String], config: &str) -> Vec<&'a str> {
    let settings = settings.iter().map(String::as_str);
    settings
        .filter(|&setting| {
            match config
                .lines()
                .find(|&line| option_of(line) == option_of(setting))
            {
                Some(line) => line != setting,
                None => !setting.starts_with('#'),
            }
        })
        .collect()
}
