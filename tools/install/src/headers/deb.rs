// SPDX-License-Identifier: GPL-2.0

//! The Debian package for one kernel release. debhelper packs it, from `scripts/debian/`.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{ensure, Result};
use xshell::{cmd, Shell};

use super::Headers;

/// Each tool, and the Debian package that has it.
const TOOLS: &[(&str, &str)] = &[("dh", "debhelper"), ("sphinx-build", "python3-sphinx")];

/// A C driver that counts on the same block as one of our modules.
struct Rival {
    module: &'static str,
    option: &'static str,
    /// What starts it if it is built in.
    initcall: &'static str,
    /// Its name as a module, if it can be one.
    own_module: Option<&'static str>,
}

const RIVALS: &[Rival] = &[
    Rival {
        module: "arm_cci_pmu",
        option: "CONFIG_ARM_CCI_PMU",
        initcall: "cci_pmu_driver_init",
        own_module: Some("arm_cci"),
    },
    Rival {
        module: "arm_l2c_pmu",
        option: "CONFIG_CACHE_L2X0_PMU",
        initcall: "l2x0_pmu_init",
        own_module: None,
    },
];

/// Debian's and Rust's names for the machines that can run a kernel.
fn architecture(headers: &Headers) -> (&'static str, &'static str) {
    if headers.has("CONFIG_ARM64") {
        ("arm64", "aarch64-unknown-linux-gnu")
    } else if headers.has("CONFIG_VFP") && !headers.has("CONFIG_CPU_V6K") {
        ("armhf", "armv7-unknown-linux-gnueabihf")
    } else {
        ("armel", "armv5te-unknown-linux-gnueabi")
    }
}

/// Builds the package, and returns its path.
pub(crate) fn build(project: &Path, headers: &Headers, out: &Path) -> Result<PathBuf> {
    let release = headers.get("KERNELRELEASE");
    let package = package_name(release)?;
    let (arch, target) = architecture(headers);
    let sh = Shell::new()?;
    for (tool, package) in TOOLS {
        let search = cmd!(sh, "sh -c 'command -v $0' {tool}").read();
        ensure!(search.is_ok(), "{tool} is missing: install {package}");
    }

    let scratch = tempfile::tempdir()?;
    let source = scratch.path().join("arm-uncore");
    let root = source.join("root");
    let modules = add_modules(project, headers, &root)?;
    add_overlays(
        project,
        &root.join("usr/lib").join(&package).join("overlays"),
    )?;
    // Each release's package has its own command, so that they can be installed side by side.
    let command = format!("uncore-{release}");
    add_command(project, arch, target, &root.join("usr/bin").join(&command))?;
    add_man_page(
        project,
        &root.join(format!("usr/share/man/man1/{command}.1")),
    )?;

    let version = env!("CARGO_PKG_VERSION");
    let fields = [
        ("@ARCH@", arch),
        ("@BOOT_PARAMETERS@", &boot_parameters(headers, &modules)),
        ("@DATE@", &cmd!(sh, "date -R").read()?),
        ("@PACKAGE@", &package),
        ("@RELEASE@", release),
        ("@VERSION@", version),
        ("@MAINTAINER@", &maintainer()?),
    ];
    cmd!(sh, "cp -R {project}/scripts/debian {source}")
        .quiet()
        .run()?;
    for file in sh.read_dir(source.join("debian"))? {
        let template = sh.read_file(&file)?;
        // A changelog has no comments.
        let lines = template.split_inclusive('\n');
        let text: String = lines.filter(|line| !line.contains("SPDX-")).collect();
        let fill = |text: String, (name, value): &(&str, &str)| text.replace(name, value);
        sh.write_file(&file, fields.iter().fold(text, fill))?;
    }

    let name = format!("{package}_{version}_{arch}.deb");
    let out = sh.create_dir(out)?.join(&name);
    sh.change_dir(&source);
    cmd!(sh, "dpkg-buildpackage --build=any --host-arch={arch} --no-sign --no-check-builddeps --no-pre-clean")
        .env("DEB_BUILD_OPTIONS", "noautodbgsym nocheck terse")
        .env_remove("MAKEFLAGS")
        .quiet()
        .run()?;
    sh.copy_file(scratch.path().join(name), &out)?;
    Ok(out)
}

/// The release also goes into paths and scripts, so it must be nothing but a name.
fn package_name(release: &str) -> Result<String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "+-._~".contains(c);
    ensure!(
        release.chars().all(is_plain),
        "no package can be named after the release {release:?}: change CONFIG_LOCALVERSION"
    );
    let release = release.to_lowercase().replace(['_', '~'], "-");
    Ok(format!("arm-uncore-{release}"))
}

/// Returns the names of the modules' files.
fn add_modules(project: &Path, headers: &Headers, root: &Path) -> Result<Vec<PathBuf>> {
    let sh = Shell::new()?;
    // Only the distribution has its key.
    let key = headers.get("CONFIG_MODULE_SIG_KEY");
    let has_key = key.starts_with("pkcs11:") || headers.objects().join(key).is_file();
    let unsigned = (!has_key).then_some("CONFIG_MODULE_SIG_ALL=");
    cmd!(
        sh,
        "make -C {project} modules_install INSTALL_MOD_PATH={root}/usr INSTALL_MOD_STRIP=1
            DEPMOD=true CONFIG_MODULE_COMPRESS_ALL= {unsigned...}"
    )
    .quiet()
    .run()?;
    let files = walkdir::WalkDir::new(root).into_iter();
    files.map(|file| Ok(file?.file_name().into())).collect()
}

fn add_overlays(project: &Path, folder: &Path) -> Result<()> {
    let (sh, scratch) = (Shell::new()?, tempfile::tempdir()?);
    let out = scratch.path();
    cmd!(sh, "make -C {project} dtbs DTBS_OUT={out}")
        .quiet()
        .run()?;
    sh.create_dir(folder)?;
    for file in sh.read_dir(out)? {
        if file
            .extension()
            .is_some_and(|extension| extension == "dtbo")
        {
            sh.copy_file(file, folder)?;
        }
    }
    Ok(())
}

fn add_command(project: &Path, arch: &str, target: &str, path: &Path) -> Result<()> {
    let sh = Shell::new()?;
    sh.change_dir(project);
    let library = cmd!(sh, "rustc --print=target-libdir --target={target}").read()?;
    ensure!(
        Path::new(&library).is_dir(),
        "Rust has no library for {target}: install libstd-rust-dev:{arch}, \
         or run \"rustup target add {target}\""
    );
    let gnu = cmd!(sh, "dpkg-architecture -f -a{arch} -qDEB_HOST_GNU_TYPE");
    let linker = format!(
        "target.{target}.linker='{}-gcc'",
        gnu.ignore_stderr().read()?
    );
    let cargo = cmd!(
        sh,
        "cargo build --locked --release --package=uncore --target={target} --config={linker}"
    );
    cargo.quiet().run()?;

    let built = env::var_os("CARGO_TARGET_DIR").map_or("target".into(), PathBuf::from);
    let built = built.join(target).join("release/uncore");
    Ok(cmd!(sh, "install -D {built} {path}").quiet().run()?)
}

fn add_man_page(project: &Path, path: &Path) -> Result<()> {
    let (sh, scratch) = (Shell::new()?, tempfile::tempdir()?);
    let out = scratch.path();
    let sphinx = cmd!(sh, "sphinx-build -q -b man {project}/Documentation {out}");
    sphinx.quiet().run()?;
    Ok(cmd!(sh, "install -D -m644 {out}/uncore.1 {path}")
        .quiet()
        .run()?)
}

/// What keeps the kernel's C drivers off the blocks that `modules` are for.
fn boot_parameters(headers: &Headers, modules: &[PathBuf]) -> String {
    let (mut initcalls, mut blacklist) = (Vec::new(), Vec::new());
    for rival in RIVALS {
        if modules.contains(&Path::new(rival.module).with_extension("ko")) {
            match headers.get(rival.option) {
                "y" => initcalls.push(rival.initcall),
                "m" => blacklist.extend(rival.own_module),
                _ => {}
            }
        }
    }
    let lists = [
        ("initcall_blacklist", initcalls),
        ("modprobe.blacklist", blacklist),
    ];
    let needed = lists.iter().filter(|(_, names)| !names.is_empty());
    let parameters = needed.map(|(name, names)| format!("{name}={}", names.join(",")));
    parameters.collect::<Vec<_>>().join(" ")
}

/// A package must have one, and lintian refuses the login and host of a typical board.
fn maintainer() -> Result<String> {
    let name = env::var("DEBFULLNAME").unwrap_or("Local build".into());
    let email = env::var("DEBEMAIL").unwrap_or("nobody@example.org".into());
    let maintainer = format!("{name} <{email}>");
    ensure!(
        !maintainer.contains(char::is_control),
        "DEBFULLNAME and DEBEMAIL must be one line each"
    );
    Ok(maintainer)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boot_parameters_name_each_c_driver_that_is_in_the_way() {
        let (cci, both) = (
            &["arm_cci_pmu.ko"][..],
            &["arm_cci_pmu.ko", "arm_l2c_pmu.ko"][..],
        );
        let built_in = "CONFIG_ARM_CCI_PMU=y CONFIG_CACHE_L2X0_PMU=y";
        for (config, modules, expected) in [
            ("", both, ""),
            ("CONFIG_ARM_CCI_PMU=m", both, "modprobe.blacklist=arm_cci"),
            (built_in, cci, "initcall_blacklist=cci_pmu_driver_init"),
            (
                built_in,
                both,
                "initcall_blacklist=cci_pmu_driver_init,l2x0_pmu_init",
            ),
        ] {
            let mut headers = Headers::default();
            headers.learn(config.split(' '));
            let modules: Vec<_> = modules.iter().map(PathBuf::from).collect();
            assert_eq!(boot_parameters(&headers, &modules), expected);
        }
    }

    #[test]
    fn release_becomes_a_valid_name_or_is_refused() {
        let name = package_name("7.3.0-My_board+").unwrap();
        assert_eq!(name, "arm-uncore-7.3.0-my-board+");
        assert!(package_name("7.3.0-$(date)").is_err());
    }
}
