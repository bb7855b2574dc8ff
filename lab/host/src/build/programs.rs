// SPDX-License-Identifier: GPL-2.0

//! The workspace's own crates: the models for QEMU, and the programs for the guest.

use crate::{
    lab::Lab,
    process::{cmd, output},
};
use anyhow::Result;
use std::{fs, path::PathBuf, process::Command};

/// Runs on every board: it needs only ARMv6, and no floating-point unit.
const GUEST_TARGET: &str = "arm-unknown-linux-gnueabi";

impl Lab {
    /// `cargo`, or one of its subcommands' own programs, on the workspace.
    pub(crate) fn cargo(&self, program: &str) -> Command {
        let mut cargo = cmd!(program);
        cargo.current_dir(&self.checkout);
        cargo.env("CARGO_TARGET_DIR", &self.target_dir);
        cargo
    }

    /// The library that QEMU loads. It sees every memory access, so it is fully optimised.
    pub(crate) fn models(&self) -> Result<PathBuf> {
        let mut cargo = self.cargo("cargo");
        cargo.env("CARGO_PROFILE_RELEASE_LTO", "true");
        cargo.env("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "1");
        output(cargo.args(["build", "--release", "--package=lab-device"]))?;
        Ok(self.target_dir.join("release/liblab_device.so"))
    }

    /// Builds the programs that every guest has: its runner and the examples. Gives each one's
    /// name and file.
    pub(crate) fn guest_programs(&self) -> Result<Vec<(String, PathBuf)>> {
        let built = self.build_for_guest(&["--package=suite", "--package=programs"], "lab")?;
        let mut names = vec!["guest".to_owned()];
        for source in fs::read_dir(self.checkout.join("lab/programs/src/bin"))? {
            let name = source?.file_name().to_string_lossy().into_owned();
            let is_visible = !name.starts_with('.');
            names.extend(
                name.strip_suffix(".rs")
                    .filter(|_| is_visible)
                    .map(String::from),
            );
        }
        Ok(Vec::from_iter(
            names
                .into_iter()
                .map(|name| (name.clone(), built.join(name))),
        ))
    }

    /// Builds the program `bin` of `package` for the boards.
    pub(crate) fn guest_program(&self, package: &str, bin: &str, profile: &str) -> Result<PathBuf> {
        let built = self.build_for_guest(&["--package", package, "--bin", bin], profile)?;
        Ok(built.join(bin))
    }

    /// Builds what `selection` names, linked statically, and gives the folder that has it.
    fn build_for_guest(&self, selection: &[&str], profile: &str) -> Result<PathBuf> {
        let mut cargo = self.cargo("cargo");
        cargo.arg("build").args(selection);
        cargo.args(["--profile", profile, "--target", GUEST_TARGET]);
        // Debian ships no standard library for the target.
        cargo.arg("-Zbuild-std=std,panic_abort");
        cargo.env("RUSTC_BOOTSTRAP", "1").env(
            "RUSTFLAGS",
            "-Clinker=arm-linux-gnueabi-gcc -Ctarget-feature=+crt-static",
        );
        output(&mut cargo)?;
        Ok(self.target_dir.join(GUEST_TARGET).join(profile))
    }
}
