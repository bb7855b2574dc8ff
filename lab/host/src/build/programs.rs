// SPDX-License-Identifier: GPL-2.0

//! The workspace's own crates: the models for QEMU, and the programs for the guest.

use crate::{
    lab::Lab,
    process::{cmd, output},
};
use anyhow::Result;
use std::{path::PathBuf, process::Command};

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

    /// The library that QEMU's `uncore-lab` device loads.
    pub(crate) fn models(&self) -> Result<PathBuf> {
        output(
            self.cargo("cargo")
                .args(["build", "--profile=lab", "--package=lab-device"]),
        )?;
        Ok(self.target_dir.join("lab/liblab_device.so"))
    }

    /// Builds the program `bin` of `package` for the boards, linked statically.
    pub(crate) fn guest_program(&self, package: &str, bin: &str, profile: &str) -> Result<PathBuf> {
        let mut cargo = self.cargo("cargo");
        cargo.args(["build", "--package", package, "--bin", bin]);
        cargo.args(["--profile", profile, "--target", GUEST_TARGET]);
        // Debian ships no standard library for the target.
        cargo.arg("-Zbuild-std=std,panic_abort");
        cargo.env("RUSTC_BOOTSTRAP", "1").env(
            "RUSTFLAGS",
            "-Clinker=arm-linux-gnueabi-gcc -Ctarget-feature=+crt-static",
        );
        output(&mut cargo)?;
        Ok(self.target_dir.join(GUEST_TARGET).join(profile).join(bin))
    }
}
