// SPDX-License-Identifier: GPL-2.0

use std::os::unix::fs::{chown, symlink, MetadataExt};
use std::sync::Barrier;
use std::thread;

use super::*;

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
        let files = f
            .kernel()
            .into_keys()
            .map(|path| f.path("linux").join(path));
        let files = files.map(|path| path.metadata().unwrap());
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
        ("linux/Makefile", "VERSION = 6\nPATCHLEVEL = 30\n", "6.30"),
        (BUS, "a\nx\nc\n", "bus.c: our patch does not fit"),
        (DRIVER, "theirs\n", "pmu.rs: it exists already"),
        ("linux/drivers/perf/Kconfig", "config\n", "no menu"),
        (INDEX, "Text\n", "no table of contents"),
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
    symlink(f.path(""), f.path("linux/source")).unwrap();
    assert!(f
        .install()
        .unwrap_err()
        .to_string()
        .contains("build folder"));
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

#[test]
fn later_series_is_tried() {
    let f = Fixture::new();
    f.set_series(&format!("{SERIES}0"));
    f.install().unwrap();
    assert_eq!(f.read(DRIVER), "driver\n");
}

#[test]
fn editors_files_among_the_sources_stay_out() {
    let f = Fixture::installed();
    for name in [
        ".pmu.rs.swp",
        "pmu.rs~",
        "#pmu.rs#",
        "pmu.rs.orig",
        ".DS_Store",
    ] {
        fs::write(f.path("ours/drivers/pmu/src").join(name), b"\xff").unwrap();
    }
    symlink("user@host.1", f.path("ours/.#bus.patch")).unwrap();
    assert_eq!(f.install().unwrap(), 0);
}

#[test]
fn what_a_killed_run_left_is_cleared() {
    let (stock, f) = (Fixture::new(), Fixture::installed());
    fs::remove_file(f.path(DRIVER)).unwrap();
    f.write("linux/.arm-uncore.tmp", "half");
    f.write("linux/Documentation/.arm-uncore.tmp", "half");
    fs::create_dir(f.path("linux/drivers/perf/pmu/.arm-uncore.tmp")).unwrap();
    f.uninstall().unwrap();
    assert_eq!(f.kernel(), stock.kernel());
}

/// Only root can write to another's tree. For anyone else, this shows that the owner stays theirs.
#[test]
fn files_belong_to_the_trees_owner_whoever_installs() {
    let f = Fixture::new();
    let paths = || {
        f.kernel()
            .into_keys()
            .map(|path| f.path("linux").join(path))
    };
    let owner = |path: PathBuf| path.metadata().map(|m| (m.uid(), m.gid())).unwrap();
    let mut theirs = owner(f.path("linux"));
    if theirs.0 == 0 {
        theirs = (1234, 5678);
        for path in paths().chain([f.path("linux")]) {
            chown(path, Some(theirs.0), Some(theirs.1)).unwrap();
        }
    }
    for action in [Fixture::install, Fixture::uninstall] {
        action(&f).unwrap();
        paths().for_each(|path| assert_eq!(owner(path.clone()), theirs, "{path:?}"));
    }
}
