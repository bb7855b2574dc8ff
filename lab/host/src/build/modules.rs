// SPDX-License-Identifier: GPL-2.0

//! The checkout's kernel modules, built as a user builds them.

use super::kernel::{Drivers, Kernel};
use crate::{cache::Entry, lab::Lab};
use anyhow::Result;
use std::{
    fs,
    path::{Path, PathBuf},
};

/// Modules that only the tests need.
const TEST_MODULES: &str = "lab/guest/modules";

impl Lab {
    /// Builds the modules that `kernel` boots with, and copies them to `dir`.
    pub(crate) fn modules(&self, kernel: &Kernel, dir: &Path) -> Result<()> {
        let (_locked, modules) = self.make_modules("modules", kernel, &[])?;
        for module in modules {
            fs::copy(&module, dir.join(module.file_name().unwrap_or_default()))?;
        }
        Ok(())
    }

    /// Runs Kbuild with `options` on the drivers and the tests' modules. Returns each `.ko`.
    pub(crate) fn make_modules(
        &self,
        name: &str,
        kernel: &Kernel,
        options: &[&str],
    ) -> Result<(Entry, Vec<PathBuf>)> {
        let build = &kernel.build.dir;
        let name = format!("{name}-{}", kernel.flavour.name);
        let entry = self.cache.lock(&name, (&self.checkout, build, options))?;

        let mut makes = Vec::new();
        if let Drivers::Modules = kernel.flavour.drivers {
            let mut make = kernel.make(&self.checkout);
            make.arg(format!("KDIR={}", build.display()));
            make.arg("CONFIG_ARM_UNCORE_KUNIT_TEST=m");
            makes.push((make, entry.dir.join("drivers")));
        }
        let test_modules = self.checkout.join(TEST_MODULES);
        if test_modules.exists() {
            let mut make = kernel.make(build);
            make.arg(format!("M={}", test_modules.display()));
            makes.push((make, entry.dir.join("tests")));
        }

        let mut modules = Vec::new();
        for (mut make, out) in makes {
            fs::create_dir_all(&out)?;
            make.arg(format!("MO={}", out.display()));
            entry.run(make.args(options).arg("modules"))?;
            let objects = fs::read_to_string(out.join("modules.order"))?;
            modules.extend(objects.lines().map(|o| out.join(o).with_extension("ko")));
        }
        Ok((entry, modules))
    }
}
