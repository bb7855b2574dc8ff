// SPDX-License-Identifier: GPL-2.0

use super::*;
use crate::contents::{KBUILD, KCONFIG};
use crate::patches::{write, Part};

const fn part(paths: &'static [&str], option: Option<&'static str>, message: &'static str) -> Part {
    Part::Files {
        paths,
        option,
        message,
    }
}

const PARTS: &[Part] = &[
    part(&["drivers/perf"], None, "Library"),
    part(&["drivers/perf/pmu"], Some("PMU"), "Driver"),
    Part::Patches("bus.c"),
    part(&["Documentation"], None, "Manual"),
];

impl Fixture {
    fn with_author() -> Self {
        let f = Self::new();
        let sh = xshell::Shell::new().unwrap();
        let linux = f.path("linux");
        xshell::cmd!(sh, "git init -q {linux}")
            .quiet()
            .run()
            .unwrap();
        f.write("linux/.git/config", "[user]\nname=A\nemail=a@example.org\n");
        f.write("ours/Kbuild", "library\nobj-$(CONFIG_PMU)\n");
        f.write(
            "ours/Kconfig",
            "#\n\nconfig LIBRARY\n\tbool\n\nconfig PMU\n\tbool\n",
        );
        f
    }

    fn patches(&self, parts: &[Part]) -> Result<usize> {
        let rules = [
            Item::CopyAs("Kbuild", KBUILD),
            Item::CopyAs("Kconfig", KCONFIG),
        ];
        let mut changes = self.changes()?;
        changes.extend(Project::open(&self.path("ours"))?.changes(&rules)?);
        write(parts, &changes, &self.tree()?, &self.path("out"))
    }
}

#[test]
fn drivers_option_comes_with_the_driver() {
    let f = Fixture::with_author();
    let before = f.kernel();
    assert_eq!(f.patches(PARTS).unwrap(), 4);
    assert_eq!(f.kernel(), before);

    let (library, driver) = (
        f.read("out/0001-Library.patch"),
        f.read("out/0002-Driver.patch"),
    );
    assert!(library.contains("+config LIBRARY") && !library.contains("PMU"));
    for line in ["+config PMU", "+obj-$(CONFIG_PMU)", "+driver"] {
        assert!(driver.contains(line), "{driver}");
    }
    assert!(f.read("out/0003-bus-Raise-b.patch").contains("\nWhy.\n"));
}

#[test]
fn file_that_no_patch_takes_is_refused() {
    let error = Fixture::with_author().patches(&PARTS[..3]).unwrap_err();
    assert!(error.to_string().contains("no patch takes Documentation"));
}

#[test]
fn new_series_replaces_the_last_and_nothing_else() {
    let f = Fixture::with_author();
    f.patches(PARTS).unwrap();
    f.write("out/0001-mine.patch", "mine");
    f.patches(&[Part::Patches("bus.c"), part(&[""], None, "All")])
        .unwrap();
    assert!(!f.path("out/0001-Library.patch").exists());
    assert_eq!(f.read("out/0001-mine.patch"), "mine");

    f.write("out/series", "0001-mine.patch\n");
    assert!(f.patches(PARTS).is_err());
    assert_eq!(f.read("out/series"), "0001-mine.patch\n");
}
