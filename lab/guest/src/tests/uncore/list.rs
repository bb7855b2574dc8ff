// SPDX-License-Identifier: GPL-2.0

//! `perf list` and `uncore list`.

use super::mounts::claim_compatible;
use crate::guest::{
    perf,
    uncore::{self, finish, items, parse},
    Lab, Pmu,
};
use serde_json::Value;
use std::{collections::BTreeSet, process::Command};

/// Checks that `events` are those of sysfs, each described.
pub(super) fn assert_lists_sysfs(pmu: &Pmu, events: &Value) {
    let entry = |event: &Value| {
        let text = |key| event[key].as_str().unwrap().to_owned();
        assert!(!text("description").is_empty() && !text("unit").is_empty());
        (text("name"), text("encoding"))
    };
    let listed: BTreeSet<_> = items(events).iter().map(entry).collect();
    assert_eq!(listed, pmu.named_events().into_iter().collect());
}

/// The terms of an encoding, in any order and any base.
fn terms(encoding: &str) -> BTreeSet<(&str, Option<u64>)> {
    let terms = encoding.split(',').filter_map(|term| term.split_once('='));
    let number = |text: &str| match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    };
    terms.map(|(name, value)| (name, number(value))).collect()
}

pub(super) fn uncore_perf_list_describes_each_event_and_keeps_its_encoding(lab: &Lab) {
    uncore::put_on_path();
    let listing = parse(&finish(Command::new("perf").args(["list", "-j", "pmu"])).out);
    for pmu in lab.pmus() {
        let mut events = pmu.named_events();
        // These depend on the devicetree, so perf's tables cannot have them.
        events.retain(|(name, _)| !name.starts_with("cluster"));
        for (name, encoding) in events {
            let is_it = |event: &&Value| {
                let topic = event["Topic"].as_str().unwrap_or_default();
                event["EventName"] == name && topic == format!("uncore {}", &pmu.module()[4..7])
            };
            let event = items(&listing).iter().find(is_it).expect(&name);
            let description = event["BriefDescription"].as_str().unwrap();
            assert!(description.contains(" (in "), "{event}");
            assert_eq!(
                description.contains("Add source="),
                encoding.contains('?'),
                "{event}"
            );
            let listed = event["Encoding"]
                .as_str()
                .unwrap()
                .split('/')
                .nth(1)
                .unwrap();
            assert_eq!(terms(listed), terms(&encoding), "{event}");
        }
    }
}

pub(super) fn uncore_list_gives_strings_that_an_unpatched_perf_counts(lab: &Lab) {
    let listings = parse(&uncore::run("list --json").success());
    assert_eq!(items(&listings).len(), lab.pmus().count());
    for (pmu, listing) in lab.pmus().zip(items(&listings)) {
        assert_lists_sysfs(&pmu, &listing["events"]);

        // Far more events than counters take turns, so each has a rate that tells it apart.
        let rate = |config: u64| 1_000_000 * (1 + config);
        for config in pmu.events().into_iter().chain(pmu.full_set()) {
            pmu.model.set_rate(config, rate(config));
        }
        let events = items(&listing["events"]);
        let args = events
            .iter()
            .map(|event| format!(" -e {}", event["perf"].as_str().unwrap()));
        let args = format!("-a -e duration_time{}", String::from_iter(args));
        let counts = perf::counts(&args, || crate::guest::sleep_ms(2000));
        assert_eq!(counts.len(), 1 + events.len());

        for (event, &count) in events.iter().zip(&counts[1..]) {
            let expected = match event["config"].as_u64().unwrap() {
                // Lookups minus hits, whose codes are one apart.
                0x23 | 0x45 if pmu.part.is_l2c() => rate(0),
                config => rate(config),
            };
            let seen = count as f64 * 1e9 / counts[0] as f64;
            super::traffic::assert_near(&event["perf"].to_string(), seen, expected as f64);
        }
    }
}

pub(super) fn uncore_list_filters_by_name_and_description(lab: &Lab) {
    let encoding = lab.l2c().read("events/co");
    let expected = format!(
        "\
l2c_310: L2C-310

Events, for perf stat -a -e:
  l2c_310/co/
      Lines evicted [lines; {encoding}]

Metrics, for uncore and perf stat -a -M:
  l2c_eviction_bandwidth
      Lines evicted, at 32 bytes each [MB/s]
"
    );
    assert_eq!(uncore::run("list EVICT").success(), expected);
    let by_name = uncore::run("list drreq").success();
    assert_eq!(by_name.matches("l2c_310/").count(), 1, "{by_name}");
}

pub(super) fn uncore_names_the_ports_of_known_chips(lab: &Lab) {
    let heading = || {
        uncore::run("list reads")
            .success()
            .lines()
            .next()
            .unwrap()
            .to_owned()
    };
    if !lab.cci().part.is_cci400() {
        // Its devicetree has no cci-control-port.
        assert_eq!(heading(), "CCI_500: CCI-500");
        claim_compatible("", "pine64,rockpro64 rockchip,rk3399");
        assert_eq!(
            heading(),
            "CCI_500: CCI-500, Cortex-A53 on s0, Cortex-A72 on s1"
        );
        let record = uncore::measure("cortex-a72", || {});
        assert_eq!(record["figures"][0]["name"], "cci_s1_reads");
        return;
    }
    assert_eq!(heading(), "CCI_400: CCI-400 r0, CPU 0 on s3, CPU 1 on s4");
    claim_compatible("", "hardkernel,odroid-xu4 samsung,exynos5800");
    let expected = "CCI_400: CCI-400 r0, Cortex-A7 (CPU 0) on s3, Cortex-A15 (CPU 1) on s4";
    assert_eq!(heading(), expected);
}

pub(super) fn uncore_suggests_a_name_for_a_mistyped_one(_: &Lab) {
    for (args, advice) in [
        ("list si_rqq_hs_any", "did you mean si_rrq_hs_any"),
        ("top clustre0_reads", "did you mean cluster0_reads"),
        (
            "top cci_s3_snoop_hitrate",
            "did you mean cci_s3_snoop_hit_rate",
        ),
        ("top CCI400/cycles/", "did you mean CCI_400"),
        ("list xyzzy", "`uncore list` shows them all"),
        (
            "top si_rrq_hs_any",
            "from 0 to 4, as in si_rrq_hs_any,source=3",
        ),
        ("top si_rrq_hs_any,source=5", "from 0 to 4"),
        ("top cycles,source=3", "takes no source="),
        ("top cycles", "use --json or --csv"),
    ] {
        let complaint = uncore::run(args).failure();
        assert!(complaint.contains(advice), "{args}: {complaint}");
    }
    for args in ["top -i 0", "top -i nan", "top -n 0", "top --json --csv"] {
        assert_eq!(uncore::run(args).code, Some(2), "{args}");
    }
}
