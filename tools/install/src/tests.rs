// SPDX-License-Identifier: GPL-2.0

//! The installer on a miniature project and kernel. The lab runs it on the real ones.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::Barrier;
use std::thread;

use tempfile::TempDir;

use crate::item::{Item, Place};
use crate::{install_items, uninstall, Result};

const ITEMS: &[Item] = &[
    Item::CopyInto("drivers/*", "drivers/perf"),
    Item::Line("drivers/perf/Makefile", Place::End, "ours"),
    Item::Line("drivers/perf/Kconfig", Place::EndOfMenu, "ours"),
    Item::Patches("*.patch"),
    Item::Manual("Documentation"),
];

const MAKEFILE: &str = "linux/drivers/perf/Makefile";
const DRIVER: &str = "linux/drivers/perf/pmu/src/pmu.rs";
const BUS: &str = "linux/bus.c";
const INDEX: &str = "linux/Documentation/index.rst";

const FILES: &[(&str, &str)] = &[
    ("ours/.gitignore", "# Build products\n\n*.o\n"),
    ("ours/drivers/pmu/src/pmu.rs", "driver\n"),
    ("ours/drivers/pmu/pmu.o", "object\n"),
    ("ours/Documentation/page.rst", "page\n"),
    ("ours/Documentation/index.rst", "our own index\n"),
    (
        "ours/bus.patch",
        "Why.\n\n--- a/bus.c\n+++ b/bus.c\n@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n",
    ),
    ("linux/Makefile", "VERSION = 7\nPATCHLEVEL = 3\n"),
    ("linux/drivers/perf/Kconfig", "menu\nendmenu\n"),
    (MAKEFILE, "theirs\n"),
    (BUS, "a\nb\nc\n"),
    (INDEX, ".. toctree::\n\n   theirs\n\nText\n\n   quote\n"),
];

struct Fixture(TempDir);

impl Fixture {
    fn new() -> Self {
        let fixture = Self(TempDir::new().unwrap());
        for (path, text) in FILES {
            fixture.write(path, text);
        }
        fixture
    }

    fn installed() -> Self {
        let fixture = Self::new();
        fixture.install().unwrap();
        fixture
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    fn install(&self) -> Result<usize> {
        install_items(ITEMS, &self.path("ours"), &self.path("linux"))
    }

    fn uninstall(&self) -> Result<usize> {
        uninstall(&self.path("linux"))
    }

    /// Every file and folder of the kernel, with its text.
    fn kernel(&self) -> BTreeMap<PathBuf, Option<String>> {
        let paths = glob::glob(self.path("linux/**/*").to_str().unwrap()).unwrap();
        let entry = |path: PathBuf| (path.clone(), fs::read_to_string(path).ok());
        paths.map(|path| entry(path.unwrap())).collect()
    }

    #[track_caller]
    fn assert_refused(&self, action: fn(&Self) -> Result<usize>, reason: &str) {
        let before = self.kernel();
        let error = format!("{:#}", action(self).unwrap_err());
        assert!(error.contains(reason), "{error}");
        assert_eq!(self.kernel(), before);
    }
}

#[test]
fn install_puts_each_kind_of_item_in_its_place() {
    let f = Fixture::installed();
    assert_eq!(f.read(DRIVER), "driver\n");
    assert_eq!(f.read(MAKEFILE), "theirs\nours\n");
    assert_eq!(
        f.read("linux/drivers/perf/Kconfig"),
        "menu\nours\nendmenu\n"
    );
    assert_eq!(f.read(BUS), "a\nB\nc\n");
    assert_eq!(f.read("linux/Documentation/page.rst"), "page\n");
    assert!(f.read(INDEX).contains("   theirs\n   page\n\nText"));
    assert!(!f.path("linux/drivers/perf/pmu/pmu.o").exists());
}

#[test]
fn second_install_touches_no_file() {
    let f = Fixture::installed();
    let stamps = || -> Vec<_> {
        let files = f.kernel().into_keys().map(|path| path.metadata().unwrap());
        files.map(|m| (m.ino(), m.modified().unwrap())).collect()
    };
    let before = stamps();
    assert_eq!(f.install().unwrap(), 0);
    assert_eq!(stamps(), before);
}

#[test]
fn uninstall_restores_the_tree() {
    let f = Fixture::new();
    let before = f.kernel();
    let changed = f.install().unwrap();
    assert_eq!(f.uninstall().unwrap(), changed);
    assert_eq!(f.kernel(), before);
    assert_eq!(f.uninstall().unwrap(), 0);
}

#[test]
fn tree_that_does_not_fit_is_refused_untouched() {
    for (path, text, reason) in [
        ("linux/Makefile", "VERSION = 7\nPATCHLEVEL = 30\n", "7.30"),
        (BUS, "a\nx\nc\n", "bus.c: our patch does not fit"),
        (DRIVER, "theirs\n", "pmu.rs: it exists already"),
        (MAKEFILE, "ours\n", "has `ours` already"),
        ("linux/drivers/perf/Kconfig", "config\n", "no menu"),
        (INDEX, "Text\n", "no table of contents"),
        ("linux/.arm-uncore.json", "[", ".arm-uncore.json"),
    ] {
        let f = Fixture::new();
        f.write(path, text);
        f.assert_refused(Fixture::install, reason);
    }
}

#[test]
fn folder_that_is_no_source_tree_is_refused() {
    let f = Fixture::new();
    fs::rename(f.path("linux/drivers"), f.path("drivers")).unwrap();
    f.assert_refused(Fixture::install, "not a kernel source tree");
    fs::create_dir(f.path("linux/source")).unwrap();
    f.assert_refused(Fixture::install, "build folder");
}

#[test]
fn update_removes_what_the_project_dropped() {
    let f = Fixture::installed();
    fs::remove_file(f.path("ours/Documentation/page.rst")).unwrap();
    f.write("ours/drivers/pmu/src/pmu.rs", "newer\n");
    assert_eq!(f.install().unwrap(), 3);
    assert_eq!(f.read(DRIVER), "newer\n");
    assert!(!f.read(INDEX).contains("page"));
    assert!(!f.path("linux/Documentation/page.rst").exists());
}

#[test]
fn uninstall_keeps_later_edits_to_the_kernels_files() {
    let f = Fixture::installed();
    f.write(MAKEFILE, "theirs\nours\nlater\n");
    f.write(BUS, "later\na\nB\nc\n");
    f.uninstall().unwrap();
    assert_eq!(f.read(MAKEFILE), "theirs\nlater\n");
    assert_eq!(f.read(BUS), "later\na\nb\nc\n");
}

#[test]
fn edits_to_what_was_installed_are_never_lost() {
    for path in [DRIVER, BUS] {
        let f = Fixture::installed();
        f.write(path, "edited\n");
        f.assert_refused(Fixture::install, "was edited");
        f.assert_refused(Fixture::uninstall, "was edited");
    }
}

#[test]
fn install_completes_one_that_was_cut_short() {
    let f = Fixture::installed();
    let whole = f.kernel();
    fs::remove_file(f.path(DRIVER)).unwrap();
    f.write(MAKEFILE, "theirs\n");
    f.write(BUS, "a\nb\nc\n");
    assert_eq!(f.install().unwrap(), 3);
    assert_eq!(f.kernel(), whole);
}

#[test]
fn hard_linked_copy_of_the_tree_is_left_alone() {
    let f = Fixture::new();
    fs::hard_link(f.path(BUS), f.path("link.c")).unwrap();
    f.install().unwrap();
    assert_eq!(f.read("link.c"), "a\nb\nc\n");
}

#[test]
fn runs_at_the_same_time_take_turns() {
    let f = Fixture::new();
    let stock = f.kernel();
    let files = f.install().unwrap();
    let installed = f.kernel();
    let at_once = |action: fn(&Fixture) -> Result<usize>| {
        let start = Barrier::new(4);
        let run = || {
            start.wait();
            action(&f).unwrap()
        };
        let runs = thread::scope(|s| [(); 4].map(|()| s.spawn(run)).map(|t| t.join().unwrap()));
        assert_eq!(runs.iter().sum::<usize>(), files, "{runs:?}");
        f.kernel()
    };
    for _ in 0..50 {
        assert_eq!(at_once(Fixture::uninstall), stock);
        assert_eq!(at_once(Fixture::install), installed);
    }
}
