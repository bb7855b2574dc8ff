// SPDX-License-Identifier: GPL-2.0

//! The installer on a miniature project and kernel. The lab runs it on the real ones.

mod install;
mod patches;
mod record;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use tempfile::TempDir;

use crate::change::Change;
use crate::item::{Item, Place, Project};
use crate::tree::{Tree, SERIES};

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
    ("ours/.gitignore", include_str!("../../../../.gitignore")),
    ("ours/drivers/pmu/src/pmu.rs", "driver\n"),
    ("ours/drivers/pmu/pmu.o", "object\n"),
    ("ours/Documentation/page.rst", "page\n"),
    ("ours/Documentation/index.rst", "our own index\n"),
    (
        "ours/bus.patch",
        "Subject: bus: Raise b\n\nWhy.\n\n--- a/bus.c\n+++ b/bus.c\n@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n",
    ),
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
        fixture.set_series(SERIES);
        fixture
    }

    fn set_series(&self, series: &str) {
        let (major, minor) = series.split_once('.').unwrap();
        self.write(
            "linux/Makefile",
            &format!("VERSION = {major}\nPATCHLEVEL = {minor}\n"),
        );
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

    fn tree(&self) -> Result<Tree> {
        Tree::open(&self.path("linux"))
    }

    fn changes(&self) -> Result<Vec<Change>> {
        Project::open(&self.path("ours"))?.changes(ITEMS)
    }

    fn install(&self) -> Result<usize> {
        self.tree()?.install(&self.changes()?)
    }

    fn uninstall(&self) -> Result<usize> {
        self.tree()?.uninstall(|| self.changes())
    }

    /// Every file and folder of the kernel, with its text.
    fn kernel(&self) -> BTreeMap<PathBuf, Option<String>> {
        let paths = glob::glob(self.path("linux/**/*").to_str().unwrap()).unwrap();
        let entry = |path: PathBuf| {
            let name = path.strip_prefix(self.path("linux")).unwrap();
            (name.into(), fs::read_to_string(&path).ok())
        };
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
