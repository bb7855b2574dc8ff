// SPDX-License-Identifier: GPL-2.0

//! The figures of `perf stat -M`, `uncore top` and `uncore stat`.

use super::traffic::{self, assert_metrics, assert_near, Metrics};
use crate::{
    guest::{
        perf, sleep_ms,
        uncore::{self, items, parse},
        Lab, Pmu,
    },
    models::Setting,
};
use serde_json::Value;

/// The figures of one sample, long enough for every group to have its turn.
fn sample(names: &str) -> Vec<Value> {
    let record = parse(&uncore::run(&format!("top --json -n 1 {names}")).success());
    items(&record["figures"]).into()
}

fn metrics(figures: &[Value]) -> Metrics {
    let metric = |figure: &Value| {
        let [name, unit] = ["name", "unit"].map(|key| figure[key].as_str().unwrap().into());
        (name, (figure["value"].as_f64().unwrap_or(f64::NAN), unit))
    };
    figures.iter().map(metric).collect()
}

pub(super) fn uncore_perf_metrics_follow_from_the_traffic(lab: &Lab) {
    uncore::put_on_path();
    let expected = traffic::offer_everywhere(lab);
    let mut groups: Vec<_> = expected.keys().map(|name| &name[..3]).collect();
    groups.dedup();

    let args = format!("-a -x; -M {}", groups.join(","));
    let text = perf::stat_text(&args, || sleep_ms(2000)).unwrap();
    println!("{text}");
    // A line ends in the metric's value, and then its unit and its name.
    let metric = |line: &str| {
        let mut fields = line.rsplit(';');
        let (unit, name) = fields.next()?.split_once(' ')?;
        Some((
            name.trim().into(),
            (fields.next()?.parse().ok()?, unit.into()),
        ))
    };
    assert_metrics(&text.lines().filter_map(metric).collect(), &expected);
}

pub(super) fn uncore_top_metrics_follow_from_the_traffic(lab: &Lab) {
    let expected = traffic::offer_everywhere(lab);
    assert_metrics(&metrics(&sample("")), &expected);
}

pub(super) fn uncore_stat_metrics_follow_from_the_traffic(lab: &Lab) {
    let expected = traffic::offer_everywhere(lab);
    let names = Vec::from_iter(lab.pmus().filter(Pmu::exists).map(|pmu| pmu.name())).join(",");
    let record = uncore::measure(&format!("--passes {names}"), || sleep_ms(100));
    let figures = items(&record["figures"]);
    assert_metrics(&metrics(figures), &expected);
    for figure in figures {
        let is_guess =
            figure["pmu"].as_str().unwrap().starts_with("CCI_400") && figure["unit"] == "MB/s";
        assert!(
            figure["coverage"] == 1.0 && figure["estimate"] == is_guess,
            "{figure}"
        );
    }
}

pub(super) fn uncore_top_keeps_a_share_within_0_and_100(lab: &Lab) {
    let model = lab.l2c().model;
    for config in [2, 3] {
        model.set_rate(config, 1_000_000_000);
    }
    let text = uncore::run("top --json -i 0.01 -n 100 l2c_read_*_rate").success();
    for record in text.lines().map(parse) {
        let [hits, misses] = [0, 1].map(|n| record["figures"][n]["value"].as_f64().unwrap());
        assert!(
            (99.0..=100.0).contains(&hits) && (0.0..1.0).contains(&misses),
            "{record}"
        );
    }
}

pub(super) fn uncore_top_marks_only_multiplexed_figures(lab: &Lab) {
    traffic::offer(lab);
    // The first two need the same two counters, and the third needs two more.
    for figure in sample("l2c_reads l2c_read_hit_rate") {
        assert!(
            figure["estimate"] == false && figure["coverage"] == 1.0,
            "{figure}"
        );
    }
    for figure in sample("l2c_read_hit_rate l2c_write_hit_rate") {
        let coverage = figure["coverage"].as_f64().unwrap();
        assert!(
            figure["estimate"] == true && (0.4..0.6).contains(&coverage),
            "{figure}"
        );
    }

    lab.l2c().model.stop_traffic();
    let idle = sample("l2c_reads l2c_read_hit_rate");
    assert!(
        idle[0]["value"] == 0.0 && idle[1]["value"].is_null(),
        "{idle:?}"
    );
}

pub(super) fn uncore_top_gives_event_rates_as_csv(lab: &Lab) {
    traffic::offer(lab);
    let names = "cluster1_reads CCI_400/si_wrq_hs_any,source=3/";
    let text = uncore::run(&format!("top --csv -n 3 -i 0.5 {names}")).success();
    let (header, records) = text.split_once('\n').unwrap();
    let expected = "time,cluster1_reads [/s],cluster1_reads coverage,\
                    \"si_wrq_hs_any,source=3 [/s]\",\"si_wrq_hs_any,source=3 coverage\",\
                    unix_time,monotonic_time";
    assert_eq!(header, expected);

    assert_eq!(records.lines().count(), 3);
    for (record, time) in records.lines().zip([0.5, 1.0, 1.5]) {
        let fields: Vec<f64> = record
            .split(',')
            .map(|field| field.parse().unwrap())
            .collect();
        assert!((fields[0] - time).abs() < 0.1, "{record}");
        assert_near(record, fields[1], 50e6);
        assert_near(record, fields[3], 16e6);
        assert_eq!((fields[2], fields[4], fields.len()), (1.0, 1.0, 7));
    }
}

pub(super) fn uncore_top_copes_with_fewer_counters(lab: &Lab) {
    lab.scu().reload(|model| model.set(Setting::Counters, 4));
    let mut expected = traffic::offer_everywhere(lab);
    expected.retain(|name, _| name == "scu_peer_share");
    let figures = sample("scu_peer_share");
    assert_metrics(&metrics(&figures), &expected);
    assert_eq!(figures[0]["estimate"], true);
}

pub(super) fn uncore_list_and_top_work_with_mainline(lab: &Lab) {
    let listings = parse(&uncore::run("list --json").success());
    for (pmu, listing) in lab.pmus().zip(items(&listings)) {
        super::list::assert_lists_sysfs(&pmu, &listing["events"]);
    }
    uncore_top_metrics_follow_from_the_traffic(lab);

    // Its drivers have neither of these.
    let (name, rate) = match lab.pmus().any(|pmu| pmu.part.is_cci()) {
        true => ("cluster1_reads", 50e6),
        false => ("llc-load-misses", 5e6),
    };
    assert_near(name, metrics(&sample(name))[name].0, rate);
}
