// SPDX-License-Identifier: GPL-2.0

//! Each unconfirmed behaviour, alone, gives exact totals or a message that names the cause.

use super::block::*;
use crate::{
    boards::faults::{CCI400_SOLO, CCI550_SOLO, L2C_SOLO, REALVIEW_SOLO},
    guest::{kernel::Log, l2_aux::*, sleep_ms, Lab, Pmu},
    models::{Setting, Switch},
    plan::Test,
};

pub(crate) const TESTS: &[Test] = &[fault!(
    each_switch_is_exact_or_explained,
    &[&REALVIEW_SOLO, &L2C_SOLO, &CCI400_SOLO, &CCI550_SOLO]
)];

/// The cache ID of an L2C-310 r2p0.
const R2P0: u32 = 0x4100_00c4;

/// The chip on which a switch makes a difference.
fn change_chip(pmu: &Pmu, switch: Switch) {
    let model = pmu.model;
    if pmu.part.is_l2c() {
        let open = switch != Switch::L2StatusIsSecure;
        set_aux(model, NON_SECURE_INTERRUPTS, open);
    }
    match switch {
        Switch::ScuAbsentCountersHoldValues => model.set(Setting::Counters, 4),
        Switch::L2c310NeedsEventBus => set_aux(model, EVENT_BUS, false),
        Switch::L2c310EventsCameWithR3 => model.set(Setting::CacheId, R2P0),
        _ => {}
    }
    model.flip(switch, true);
}

/// The events to count on that chip.
fn events(pmu: &Pmu, switch: Switch) -> Vec<u64> {
    match switch {
        Switch::L2c310EventsCameWithR3 => vec![0x9, 0xa],
        _ => pmu.full_set(),
    }
}

/// What the log must say of a switch that makes a total wrong. The others have no excuse.
fn excuse(switch: Switch) -> Option<&'static str> {
    match switch {
        Switch::ScuSaturates => Some("stop at their maximum"),
        Switch::L2c310NeedsEventBus => Some("bit 20"),
        Switch::L2c310EventsCameWithR3 => Some("release"),
        _ => None,
    }
}

/// The events that a switch silences. Probe cannot tell, and warns on any chip that may have it.
fn silenced(switch: Switch, config: u64) -> bool {
    match switch {
        Switch::L2c310NeedsEventBus => true,
        Switch::L2c310EventsCameWithR3 => config >= 0xa,
        _ => false,
    }
}

/// Takes as many of `configs` as fit through their overflows. Gives whether each total was exact,
/// or else zero if `switch` silences it.
fn is_exact(pmu: &Pmu, switch: Switch, mut configs: Vec<u64>) -> bool {
    pmu.model.clear_traffic();
    while pmu.group(&configs).is_err() {
        configs.pop().expect("no event opens");
    }
    let group = pmu.group(&configs).unwrap();
    group.leader.enable();
    let block = Occupied {
        pmu: *pmu,
        configs,
        group,
    };
    block.provoke();
    sleep_ms(THREE_TICKS_MS);
    block.flood();

    let mut totals = block.configs.iter().zip(block.group.leader.counts());
    totals.all(|(&config, count)| {
        let (lost, offered) = (pmu.lost_in_resets(config), pmu.model.offered(config));
        match silenced(switch, config) {
            true => count == 0,
            false => count + lost == offered && lost <= offered / 100_000,
        }
    })
}

fn each_switch_is_exact_or_explained(lab: &Lab) {
    let mut unexplained = Vec::new();
    for pmu in lab.pmus() {
        let switches = Switch::ALL.iter().filter(|s| s.concerns(pmu.part));
        for (&switch, lines_work) in switches.flat_map(|s| [(s, true), (s, false)]) {
            let mut log = Log::mark();
            pmu.reload(|model| {
                model.restore();
                change_chip(&pmu, switch);
            });
            if !lines_work {
                pmu.cut_lines();
            }
            let exact = is_exact(&pmu, switch, events(&pmu, switch));
            let explained = excuse(switch).is_none_or(|text| !log.take_with(text).is_empty());
            // Only counters that stop lose events, and the driver says so only once they have.
            if !explained || !exact && switch != Switch::ScuSaturates {
                unexplained.push((pmu.name(), switch, lines_work));
            }
            assert_eq!(pmu.model.violation(), None, "{switch:?}");
        }
    }
    assert_eq!(unexplained, []);
}
