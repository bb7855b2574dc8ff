// SPDX-License-Identifier: GPL-2.0

//! The drivers' event tables, against the ranges in the manuals and the C drivers' sysfs.

use crate::engine::{
    table::{Encoding, Event},
    Code, Demand, Model,
};
use crate::{cci, l2c, scu};
use std::collections::{BTreeMap, BTreeSet};

/// Every model, with the number of its events.
static MODELS: [(&Model, usize); 8] = [
    (&scu::SCU, 20),
    (&l2c::L220, 9 + 4),
    (&l2c::L310_R0P0, 9 + 4),
    (&l2c::L310, 15 + 4),
    (&cci::CCI400_R0, 28),
    (&cci::CCI400_R1, 40),
    (&cci::CCI500, 55),
    (&cci::CCI550, 55),
];

fn is_valid(model: &Model, config: u64) -> bool {
    let (source, event) = (config >> 5, config & 0x1f);
    match model.identifier {
        "arm11mp_scu" => matches!(config, 0x01..=0x13 | 0x1f),
        "l220" | "pl310_r0p0" => matches!(config, 0x1..=0x9 | 0x23 | 0x45),
        "pl310" => matches!(config, 0x1..=0xf | 0x23 | 0x45),
        "cci400_r0" => matches!(
            (source, event),
            (0..=4, ..=0x13) | (5..=7, 0x14..=0x1a) | (7, 0x1f)
        ),
        "cci400_r1" => matches!(
            (source, event),
            (0..=4, ..=0x14) | (5..=7, ..=0x11) | (7, 0x1f)
        ),
        "cci500" => matches!(
            (source, event),
            (0..=6, _) | (8..=0xd, ..=6) | (0xf, ..=0xf)
        ),
        "cci550" => matches!(
            (source, event),
            (0..=6, _) | (8..=0xe, ..=6) | (0xf, ..=0xf)
        ),
        other => panic!("no ranges are known for {other}"),
    }
}

/// The files in `events/`.
fn sysfs(model: &Model) -> BTreeMap<&'static str, String> {
    let file = |(encoding, event): (_, &'static Event)| {
        (event.name, model.terms(encoding, event.code).to_string())
    };
    model.events().map(file).collect()
}

/// Turns the text of a file in `events/` into a config, as perf does.
fn encode(model: &Model, terms: &str) -> u64 {
    let term = |term: &str| {
        let (name, value) = term.split_once("=0x").unwrap();
        let value = u64::from_str_radix(value, 16).unwrap();
        if name == "config" {
            return value;
        }
        let mut fields = [model.event].into_iter().chain(model.qualifier);
        let field = fields.find(|field| field.name == name).unwrap();
        assert!(value < 2 << (field.high - field.low), "{term} is too wide");
        value << field.low
    };
    terms.split(',').map(term).sum()
}

#[test]
fn parse_accepts_exactly_the_valid_configs() {
    for (model, _) in MODELS {
        let low = 0..0x400;
        let valid = low.clone().filter(|&config| is_valid(model, config));
        // Any higher bit must spoil a config that is otherwise good.
        let high = valid.flat_map(|config| (10..64).map(move |bit| config | 1 << bit));

        for config in low.chain(high).chain([0xffff, u64::MAX]) {
            let (accepted, name) = (model.parse(config).is_some(), model.identifier);
            assert_eq!(accepted, is_valid(model, config), "{name}: {config:#x}");
        }
    }
}

#[test]
fn config_is_the_hardware_code_but_for_the_two_misses() {
    for (model, _) in MODELS {
        for config in (0..0x400).filter(|&config| is_valid(model, config.into())) {
            let expected = match (model.name.starts_with("l2c"), config) {
                (true, 0x23) => Demand::difference(Code(0x3), Code(0x2)),
                (true, 0x45) => Demand::difference(Code(0x5), Code(0x4)),
                _ => Demand::single(Code(config)),
            };
            assert_eq!(model.parse(config.into()), Some(expected));
        }
    }
    assert_eq!(cci::CYCLES_CODE, 0xff);
}

#[test]
fn every_event_has_a_name_of_its_own_and_a_description() {
    for (model, count) in MODELS {
        // perf ignores case.
        let names: BTreeSet<_> = model.events().map(|(_, e)| e.name.to_lowercase()).collect();
        assert_eq!((model.events().count(), names.len()), (count, count));
        assert!(model.events().all(|(_, e)| !e.description.is_empty()));
    }
}

#[test]
fn sysfs_files_name_every_valid_config_and_no_other() {
    for (model, _) in MODELS {
        let mut named = BTreeSet::new();
        for (encoding, event) in model.events() {
            let terms = model.terms(encoding, event.code).to_string();
            let ports = match encoding {
                Encoding::AnyPort(first, last) => first.0..=last.0,
                _ => 0..=0,
            };
            named.extend(
                ports.map(|port| encode(model, &terms.replace('?', &format!("{port:#x}")))),
            );
        }
        let valid = (0..0x400).filter(|&config| is_valid(model, config));
        assert_eq!(named, valid.collect(), "{}", model.identifier);
    }
}

#[test]
fn sysfs_text_is_spelt_as_scripts_expect() {
    for (model, name, text) in [
        (&scu::SCU, "scu_cycles", "event=0x1f"),
        (&l2c::L220, "co", "event=0x1"),
        (&l2c::L310, "epfrcvd", "event=0xf"),
        (&l2c::L310, "llc-stores", "event=0x5"),
        (&l2c::L310, "llc-load-misses", "event=0x3,minus=0x2"),
        (&cci::CCI400_R0, "cycles", "event=0x1f,source=0x7"),
        (
            &cci::CCI400_R0,
            "si_r_data_last_hs_snoop",
            "source=?,event=0xa",
        ),
        (
            &cci::CCI400_R0,
            "mi_retry_speculative_fetch",
            "source=?,event=0x14",
        ),
        (
            &cci::CCI400_R1,
            "mi_retry_speculative_fetch",
            "source=?,event=0x0",
        ),
        (&cci::CCI500, "si_wrq_hs_awalid", "source=?,event=0xa"),
        (
            &cci::CCI550,
            "cci_snoop_stall_tt_full",
            "event=0xa,source=0xf",
        ),
    ] {
        assert_eq!(sysfs(model)[name], text);
    }
}

#[test]
fn pmu_names_and_formats_are_those_of_the_abi() {
    let described = MODELS.map(|(model, _)| {
        let fields = [model.event].into_iter().chain(model.qualifier);
        let fields: Vec<_> = fields
            .map(|field| format!("{}={field}", field.name))
            .collect();
        format!("{} {}", model.name, fields.join(" "))
    });
    assert_eq!(
        described,
        [
            "scu event=config:0-7",
            "l2c_220 event=config:0-3 minus=config:4-7",
            "l2c_310 event=config:0-3 minus=config:4-7",
            "l2c_310 event=config:0-3 minus=config:4-7",
            "CCI_400 event=config:0-4 source=config:5-7",
            "CCI_400_r1 event=config:0-4 source=config:5-7",
            "CCI_500 event=config:0-4 source=config:5-8",
            "CCI_550 event=config:0-4 source=config:5-8",
        ]
    );
}

#[test]
fn cluster_events_are_the_slave_events_that_they_stand_for() {
    let cci400 = ["si_rrq_hs_any", "si_wrq_hs_any", "si_r_data_last_hs_snoop"];
    let cci5xx = [
        "si_rrq_hs_arvalid",
        "si_wrq_hs_awalid",
        "si_rrq_hs_rlast_snoop",
    ];
    for (model, cluster, names) in [
        (&cci::CCI400_R0, &cci::CCI400_CLUSTER, cci400),
        (&cci::CCI500, &cci::CCI5XX_CLUSTER, cci5xx),
    ] {
        for (event, name) in cluster.iter().zip(names) {
            assert_eq!(
                sysfs(model)[name],
                format!("source=?,event={:#x}", event.code)
            );
        }
    }
}
