// SPDX-License-Identifier: GPL-2.0

use super::*;
use crate::tree::record::{FIRST_RECORD, RECORD};

/// The miniature project's install, in the record's first format.
const FIRST_FORMAT: &str = r#"[
    {"path":"drivers/perf/pmu/src/pmu.rs","edit":{"Create":"driver\n"}},
    {"path":"drivers/perf/Makefile","edit":{"Line":["End","ours"]}},
    {"path":"drivers/perf/Kconfig","edit":{"Line":["EndOfMenu","ours"]}},
    {"path":"bus.c","edit":{"Patch":"--- a/bus.c\n+++ b/bus.c\n@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n"}},
    {"path":"Documentation/page.rst","edit":{"Create":"page\n"}},
    {"path":"Documentation/index.rst","edit":{"Line":["EndOfToctree","   page"]}}]"#;

/// An installed tree whose record is `text` under `name`, or is missing.
fn with_record(name: &str, text: Option<&str>) -> Fixture {
    let f = Fixture::installed();
    fs::remove_file(f.path("linux").join(RECORD)).unwrap();
    if let Some(text) = text {
        f.write(&format!("linux/{name}"), text);
    }
    f
}

#[test]
fn first_format_updates_and_uninstalls() {
    let [updated, removed] = [(); 2].map(|()| with_record(FIRST_RECORD, Some(FIRST_FORMAT)));
    let fresh = Fixture::new();
    for f in [&updated, &removed, &fresh] {
        f.write("ours/drivers/pmu/src/pmu.rs", "newer\n");
    }
    removed.uninstall().unwrap();
    assert_eq!(removed.kernel(), fresh.kernel());

    assert_eq!(updated.install().unwrap(), 1);
    fresh.install().unwrap();
    assert_eq!(updated.kernel(), fresh.kernel());
}

const NO_RECORD: &[(&str, Option<&str>)] = &[
    (RECORD, None),
    (RECORD, Some("")),
    (FIRST_RECORD, Some("")),
    (FIRST_RECORD, Some("[]")),
];

#[test]
fn this_versions_files_need_no_record() {
    for &(name, text) in NO_RECORD {
        let f = with_record(name, text);
        assert_eq!(f.install().unwrap(), 0);
        assert_eq!(f.kernel(), Fixture::installed().kernel());

        let f = with_record(name, text);
        f.uninstall().unwrap();
        assert_eq!(f.kernel(), Fixture::new().kernel());
    }
}

#[test]
fn another_versions_files_without_a_record_get_advice() {
    for &(name, text) in NO_RECORD {
        let f = with_record(name, text);
        f.write("ours/drivers/pmu/src/pmu.rs", "newer\n");
        f.assert_refused(Fixture::install, "revert the commits");
        f.assert_refused(Fixture::uninstall, "revert the commits");
    }
}

#[test]
fn record_that_cannot_be_read_is_refused() {
    for (name, text, reason) in [
        (FIRST_RECORD, "[", ".arm-uncore.json is damaged"),
        (RECORD, "{", "installed.json is damaged"),
        (RECORD, r#"{"version":3,"changes":0}"#, "a later arm-uncore"),
    ] {
        let f = with_record(name, Some(text));
        f.assert_refused(Fixture::install, reason);
        f.assert_refused(Fixture::uninstall, reason);
    }
}
