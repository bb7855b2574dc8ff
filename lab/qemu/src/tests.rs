// SPDX-License-Identifier: GPL-2.0

//! The guest's tests are only as strict as the models, so these show that the models are strict.

use models::{Model, Part, Rule, Setting, Stat, Switch, Totals};

const MAX: u64 = u32::MAX as u64;

/// A model after some 32-bit writes.
fn after(part: Part, writes: &[(u32, u32)]) -> Model {
    let mut model = Model::new(part);
    for &(offset, value) in writes {
        model.write(offset, 4, value);
    }
    model
}

/// A model whose first counter counts event 1, with its overflow interrupt on.
fn counting(part: Part) -> Model {
    let writes: &[_] = match part {
        Part::Scu => &[(0x14, 1), (0x10, 0x101)],
        Part::L220 => &[(0x208, 0x6), (0x200, 1)],
        Part::L2c310 => &[(0x208, 0x6), (0x214, 1), (0x200, 1)],
        Part::Cci400R0 | Part::Cci400R1 => &[(0xa000, 1), (0xa008, 1), (0x100, 1)],
        Part::Cci500 | Part::Cci550 => &[(0x1_0000, 1), (0x1_0008, 1), (0x100, 1)],
    };
    after(part, writes)
}

fn rules(model: &Model) -> Vec<Rule> {
    model.record().violations().map(|v| v.rule).collect()
}

#[test]
fn each_broken_rule_is_recorded() {
    for (part, writes, rule) in [
        (Part::Scu, &[(0x00, 1)][..], Rule::OutsidePmu),
        (Part::L2c310, &[(0x100, 0)], Rule::OutsidePmu),
        (Part::Cci400R0, &[(0x4000, 3)], Rule::OutsidePmu),
        (Part::Cci400R0, &[(0x9000, 0xff)], Rule::OutsidePmu),
        (Part::L2c310, &[(0x202, 0)], Rule::WrongSize),
        (Part::L2c310, &[(0x21c, 1)], Rule::ReadOnly),
        (Part::Scu, &[(0x10, 4)], Rule::ReservedBits),
        (Part::L2c310, &[(0x208, 4), (0x210, 0)], Rule::LiveWrite),
        (Part::L220, &[(0x220, 1)], Rule::Aborted),
        (Part::Cci400R1, &[(0xfe8, 0)], Rule::Aborted),
        (Part::L2c310, &[(0x220, 0x1ff)], Rule::ErrorInterrupts),
        (
            Part::Cci500,
            &[(0x100, 1), (0x1_0004, 5)],
            Rule::DroppedWrite,
        ),
    ] {
        assert_eq!(rules(&after(part, writes)), [rule], "{writes:x?}");
    }

    let mut scu = after(Part::Scu, &[]);
    assert!(scu.set(Setting::Counters, 2));
    scu.read(0x24, 4);
    assert_eq!(rules(&scu), [Rule::AbsentCounter]);
}

#[test]
fn counters_wrap_but_the_l2s_saturate() {
    for (part, offset, value) in [
        (Part::Scu, 0x1c, 9),
        (Part::L2c310, 0x210, u32::MAX),
        (Part::Cci400R0, 0xa004, 9),
        (Part::Cci550, 0x1_0004, 9),
    ] {
        let mut model = counting(part);
        model.burst(1, MAX + 10);
        assert_eq!((model.read(offset, 4), model.outputs()), (value, 1));
        assert_eq!(rules(&model), []);
    }
}

#[test]
fn steady_traffic_interrupts_at_the_deadline() {
    for part in [Part::Scu, Part::L2c310, Part::Cci400R1, Part::Cci500] {
        let mut model = counting(part);
        model.set_rate(1, 333_333_333);
        model.advance(12_345);
        let deadline = model.deadline().unwrap();
        model.advance(deadline - 1);
        assert_eq!(model.outputs(), 0);
        model.advance(deadline);
        assert_eq!((model.outputs(), model.deadline()), (1, None));
        model.advance(60_000_000_000);
        assert_eq!(model.totals(1).offered, 60 * 333_333_333);
    }
}

#[test]
fn totals_say_what_software_could_not_see() {
    let mut model = counting(Part::L2c310);
    model.burst(1, 100);
    model.read(0x210, 4);
    model.burst(1, 20);
    model.write(0x200, 4, 0b010);
    model.burst(1, 3);
    let totals = Totals {
        offered: 123,
        missed: 3,
        erased: 20,
    };
    assert_eq!(model.totals(1), totals);
}

#[test]
fn debug_inputs_and_the_event_bus_stop_the_counters() {
    for (part, setting) in [
        (Part::L220, Setting::Aux),
        (Part::L2c310, Setting::Spniden),
        (Part::Cci400R0, Setting::Niden),
        (Part::Cci400R1, Setting::Spniden),
    ] {
        let mut model = counting(part);
        assert_eq!(model.counters_on(1), 1);
        assert!(model.set(setting, 0));
        assert_eq!(model.counters_on(1), 0);
    }
}

/// Does something to a counting model that shows which way `switch` is set.
fn probe(switch: Switch, model: &mut Model) -> u64 {
    let offset = match switch {
        Switch::ScuSaturates => {
            model.burst(1, MAX + 2);
            0x1c
        }
        Switch::ScuFlagNeedsInterrupt => {
            model.write(0x10, 4, 1);
            model.burst(1, MAX + 1);
            0x10
        }
        Switch::ScuResetReadsBack | Switch::ScuResetClearsFlags => {
            model.burst(1, MAX + 1);
            model.write(0x10, 1, 3);
            0x10
        }
        Switch::ScuAbsentCountersHoldValues => {
            assert!(model.set(Setting::Counters, 2));
            model.write(0x38, 4, 5);
            0x38
        }
        Switch::ScuUnassignedCodesCount => {
            model.write(0x14, 1, 0x14);
            model.burst(0x1f, 5);
            0x1c
        }
        Switch::L2TakesLiveWrites => {
            model.write(0x210, 4, 5);
            0x210
        }
        Switch::L2InterruptsOneLate => {
            model.burst(1, MAX);
            0x21c
        }
        Switch::L2InterruptRepeats => {
            model.burst(1, MAX);
            model.write(0x220, 4, 1);
            model.burst(1, 1);
            0x21c
        }
        Switch::L2StatusIsSecure => {
            assert!(model.set(Setting::Aux, 0));
            model.read(0x21c, 4);
            return model.record().stat(Stat::Violations);
        }
        Switch::L2c310NeedsEventBus => return model.counters_on(1).into(),
        Switch::L2c310EventsCameWithR3 => {
            assert!(model.set(Setting::CacheId, 0x4100_00c4));
            model.write(0x208, 4, 0xa << 2);
            return model.counters_on(0xa).into();
        }
        Switch::ScuLinesPulse | Switch::CciLinesPulse | Switch::CciCyclesOnFirstOutput => {
            model.burst(1, MAX + 1);
            assert_eq!(model.record().stat(Stat::Interrupts), 1);
            return model.outputs().into();
        }
    };
    model.read(offset, 4).into()
}

#[test]
fn each_switch_changes_what_software_sees() {
    for &switch in Switch::ALL {
        let part = Part::ALL.iter().rfind(|&&part| switch.concerns(part));
        let [off, on] = [false, true].map(|on| {
            let mut model = counting(*part.unwrap());
            model.flip(switch, on);
            probe(switch, &mut model)
        });
        assert_ne!(off, on, "{switch:?}");
    }
}
