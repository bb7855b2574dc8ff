// SPDX-License-Identifier: GPL-2.0

//! `uncore doctor`, on sound boards and on each fault that it names.
//!
//! In most, synthetic traffic stands in for the doctor's own, which is slow to simulate.

use super::{mounts::claim_compatible, traffic};
use crate::{
    guest::{
        kernel,
        l2_aux::{set_aux, EVENT_BUS},
        uncore::{self, command, finish, items, parse, NOBODY},
        Lab,
    },
    models::{Part, Setting, Switch},
};
use serde_json::Value;
use std::{
    fs,
    os::unix::process::CommandExt,
    process::Command,
    time::{Duration, Instant},
};

/// The findings of all sections.
struct Findings(Vec<Value>);

impl Findings {
    /// Runs the doctor, which must be in time, and exit with 1 exactly if it found a fault.
    fn of(doctor: &mut Command) -> Self {
        let start = Instant::now();
        let ended = finish(doctor);
        assert!(start.elapsed() < Duration::from_secs(10));
        println!("{:?} {}", start.elapsed(), ended.err);

        let report = parse(&ended.out);
        let sections = items(&report["sections"]).iter();
        let findings = Self(
            sections
                .flat_map(|s| items(&s["findings"]))
                .cloned()
                .collect(),
        );
        findings.0.iter().for_each(|finding| println!("{finding}"));
        assert_eq!(
            ended.code,
            Some((!findings.with("fault").is_empty()).into())
        );
        findings
    }

    /// The check, the message and the cure of each finding with `status`.
    fn with(&self, status: &str) -> Vec<String> {
        let describe = |finding: &Value| {
            let [check, message, cure] = ["check", "message", "cure"].map(|k| finding[k].as_str());
            format!(
                "{}: {} {}",
                check.unwrap(),
                message.unwrap(),
                cure.unwrap_or_default()
            )
        };
        self.0
            .iter()
            .filter(|f| f["status"] == status)
            .map(describe)
            .collect()
    }

    /// The number of findings with `status` that have all of `words`.
    fn count(&self, status: &str, words: &[&str]) -> usize {
        let has_all = |text: &&String| words.iter().all(|word| text.contains(word));
        self.with(status).iter().filter(has_all).count()
    }

    /// Checks that there is one fault for each list of words, and no other.
    #[track_caller]
    fn assert_faults(&self, faults: &[&[&str]]) {
        assert_eq!(self.with("fault").len(), faults.len());
        for words in faults {
            assert_eq!(self.count("fault", words), 1, "{words:?}");
        }
    }
}

fn doctor() -> Findings {
    Findings::of(&mut command("doctor --json"))
}

fn doctor_under_traffic(lab: &Lab) -> Findings {
    traffic::offer(lab);
    doctor()
}

pub(super) fn uncore_doctor_passes_a_sound_board(lab: &Lab) {
    assert_sound(lab, &doctor_under_traffic(lab));
}

fn assert_sound(lab: &Lab, findings: &Findings) {
    findings.assert_faults(&[]);
    for pmu in lab.pmus() {
        let all = format!("All {} counters count", pmu.full_set().len());
        assert_eq!(findings.count("ok", &[&all]), 1);
        for spi in pmu.spis.iter().filter(|_| !pmu.part.is_l2c()) {
            assert_eq!(findings.count("ok", &[&format!("<0 {spi} 4> works")]), 1);
        }
    }
    // An L2's interrupt cannot be made to fire.
    let l2cs = lab.pmus().filter(|pmu| pmu.part.is_l2c()).count();
    assert_eq!(findings.with("untested").len(), l2cs);
    assert_eq!(
        findings.count("untested", &["interrupt: Counters 0, 1"]),
        l2cs
    );
}

/// As in `make shell`: the simulated caches turn the doctor's own accesses into events.
pub(super) fn uncore_doctor_passes_on_its_own_traffic(lab: &Lab) {
    assert_sound(lab, &doctor());
}

pub(super) fn uncore_doctor_calls_absent_interrupts_untested(lab: &Lab) {
    let findings = doctor_under_traffic(lab);
    findings.assert_faults(&[]);
    assert_eq!(
        findings.count("untested", &["6, 7: there is no interrupt"]),
        1
    );
    assert_eq!(findings.count("ok", &["interrupt"]), 0);
}

pub(super) fn uncore_doctor_names_a_bad_devicetree(lab: &Lab) {
    let findings = doctor();
    match lab.board.name {
        "cci-no-pmu" => findings.assert_faults(&[&["no devicetree node for its PMU", "overlay"]]),
        "cci-disabled" => findings.assert_faults(&[&["devicetree:", "is disabled"]]),
        "cci-unversioned" => findings.assert_faults(&[&["devicetree:", "arm,cci-400-pmu,r0"]]),
        _ => return findings.assert_faults(&[&["There is no devicetree node", "overlay"]]),
    }
    assert_eq!(findings.count("untested", &["counters:"]), 1);
}

pub(super) fn uncore_doctor_names_a_failed_probe(_: &Lab) {
    doctor().assert_faults(&[&["probe:", "did not take /cci@2c090000/pmu@"]]);
}

pub(super) fn uncore_doctor_names_a_missing_module(lab: &Lab) {
    let module = lab.pmus().next().unwrap().module();
    kernel::unload(module).unwrap();
    doctor_under_traffic(lab).assert_faults(&[&["module:", &format!("`modprobe {module}`")]]);
}

pub(super) fn uncore_doctor_tells_what_the_c_driver_lacks(lab: &Lab) {
    let option = match lab.pmus().any(|pmu| pmu.part.is_cci()) {
        true => "CONFIG_ARM_CCI_PMU",
        false => "CONFIG_CACHE_L2X0_PMU",
    };
    let findings = doctor_under_traffic(lab);
    findings.assert_faults(&[]);
    assert_eq!(findings.count("ok", &["c-driver:", "would add", option]), 1);
    assert_eq!(findings.count("ok", &["events:"]), 1);
    assert_eq!(findings.count("untested", &["interrupt:"]), 1);
}

pub(super) fn uncore_doctor_names_a_missing_permission(_: &Lab) {
    let findings = Findings::of(command("doctor --json").uid(NOBODY));
    findings.assert_faults(&[&["permission:", "perf_event_paranoid"]]);
    assert_eq!(findings.count("untested", &["counters:"]), 1);
}

pub(super) fn uncore_doctor_names_each_dead_interrupt(lab: &Lab) {
    let pmu = lab.pmus().next().unwrap();
    let dead = [0, 2].map(|output| {
        pmu.model.route(output, None);
        format!("<0 {} 4> does not work", pmu.spis[output])
    });
    let findings = doctor_under_traffic(lab);
    findings.assert_faults(&[&[&dead[0], "devicetree"], &[&dead[1]]]);
    assert_eq!(
        findings.count("ok", &["> works"]),
        pmu.spis.len() - dead.len()
    );

    // What the user pastes has the verdict, and the driver's own message.
    let text = uncore::run("doctor").out;
    assert!(
        text.contains("FAULT") && text.contains("does not fire"),
        "{text}"
    );
}

pub(super) fn uncore_doctor_names_a_low_niden(lab: &Lab) {
    let cci = lab.cci();
    cci.model.set(Setting::Niden, 0);
    let findings = doctor_under_traffic(lab);
    findings.assert_faults(&[&["niden:", "NIDEN is probably low", "firmware"]]);
    assert_eq!(
        findings.count("fault", &["Cycles are counted"]),
        usize::from(cci.part.is_cci400())
    );
    assert_eq!(findings.count("untested", &["counters:"]), 1);
}

pub(super) fn uncore_doctor_gives_the_zynqmp_its_own_cure(lab: &Lab) {
    lab.cci().model.set(Setting::Niden, 0);
    assert_eq!(doctor_under_traffic(lab).count("fault", &["0xfd5e0040"]), 0);
    claim_compatible("", "xlnx,zynqmp-zcu102 xlnx,zynqmp");
    doctor().assert_faults(&[&["niden:", "bit 1 of the register at 0xfd5e0040"]]);
}

pub(super) fn uncore_doctor_proves_every_line_under_slow_traffic(lab: &Lab) {
    let cci = lab.cci();
    cci.model.set_rate(0x00, 1_000_000);
    let findings = doctor();
    findings.assert_faults(&[]);
    assert_eq!(findings.count("ok", &["> works"]), cci.spis.len());
}

pub(super) fn uncore_doctor_finds_an_l2_by_each_compatible(lab: &Lab) {
    kernel::unload(lab.l2c().module()).unwrap();
    claim_compatible("cache-controller@1e00a000", "brcm,bcm11351-a2-pl310-cache");
    doctor().assert_faults(&[&["module:", "`modprobe arm_l2c_pmu`"]]);
}

/// This driver takes any device that it is told to, as an EDAC driver takes its own.
pub(super) fn uncore_doctor_names_another_driver_on_the_node(lab: &Lab) {
    const DEVICE: &str = "1e00a000.cache-controller";
    let write = |file: &str, text| fs::write(format!("/sys/bus/platform/{file}"), text).unwrap();
    let forced = format!("devices/{DEVICE}/driver_override");
    lab.l2c().reload(|_| {
        write(&forced, "simple-pm-bus");
        write("drivers_probe", DEVICE);
    });
    let findings = doctor();
    write("drivers/simple-pm-bus/unbind", DEVICE);
    write(&forced, "\n");
    findings.assert_faults(&[&[
        "other-driver:",
        "The driver simple-pm-bus has /cache-controller",
    ]]);
}

pub(super) fn uncore_doctor_names_an_empty_port(lab: &Lab) {
    // The devicetree has CPU 1 on port 4.
    traffic::offer_on(&lab.cci(), 2..4);
    let findings = doctor();
    findings.assert_faults(&[&["ports: Port 4 seems empty", "CPU 1", "source=2, 3"]]);
    assert_eq!(
        findings.count("ok", &["count zero: source=0, 1.", "no source="]),
        1
    );
}

pub(super) fn uncore_doctor_names_aux_bit_20(lab: &Lab) {
    let l2c = lab.l2c();
    l2c.reload(|model| set_aux(model, EVENT_BUS, false));
    if l2c.part == Part::L2c310 {
        // The bit's state is reported even where it does no harm.
        let findings = doctor_under_traffic(lab);
        findings.assert_faults(&[]);
        assert_eq!(
            findings.count("ok", &["bit 20 (event monitor bus) is clear"]),
            1
        );
        l2c.model.flip(Switch::L2c310NeedsEventBus, true);
    }
    let need = if l2c.part == Part::L220 {
        "An L220 needs it"
    } else {
        "unconfirmed"
    };
    doctor_under_traffic(lab).assert_faults(&[&["aux-bit-20:", "is clear", "boot loader", need]]);

    // With the bit set, a silence must have another cause.
    l2c.reload(|model| set_aux(model, EVENT_BUS, true));
    l2c.model.set(Setting::Spniden, 0);
    doctor_under_traffic(lab).assert_faults(&[&["events:", "is set", "SPNIDEN"]]);
}

pub(super) fn uncore_doctor_names_a_cache_that_is_off(lab: &Lab) {
    const CONTROL: u64 = 0x100;
    let l2c = lab.l2c();
    l2c.model.poke(CONTROL, 0);
    // The clear bit would explain the silence too, but setting it would cure nothing.
    l2c.reload(|model| set_aux(model, EVENT_BUS, false));
    let findings = doctor();
    findings.assert_faults(&[&["cache-off:", "The cache is off", "CONFIG_CACHE_L2X0"]]);
    assert_eq!(findings.count("untested", &["counters:"]), 1);
}

pub(super) fn uncore_doctor_blames_nothing_on_counters_in_use(lab: &Lab) {
    let _others = [0x7, 0x8].map(|config| lab.l2c().open(config));
    let findings = doctor_under_traffic(lab);
    findings.assert_faults(&[]);
    assert_eq!(findings.count("untested", &["Another program"]), 1);
}

pub(super) fn uncore_doctor_names_lost_events(lab: &Lab) {
    let l2c = lab.l2c();
    let event = l2c.open(0x3);
    l2c.model.burst(0x3, 1 << 33);
    event.count();
    drop(event);
    doctor_under_traffic(lab).assert_faults(&[&["saturation:", "1 time"]]);
}

pub(super) fn uncore_doctor_names_a_stuck_line_and_follows_swapped_ones(lab: &Lab) {
    let cci = lab.cci();
    cci.model.stick(0, true);
    cci.model.route(1, Some(cci.spis[2]));
    cci.model.route(2, Some(cci.spis[1]));
    let findings = doctor_under_traffic(lab);
    findings.assert_faults(&[&["Counter 1: interrupt <0 52 4> does not work"]]);
    assert_eq!(
        findings.count("ok", &["Counter 2: interrupt <0 54 4> works"]),
        1
    );
    assert_eq!(
        findings.count("ok", &["Counter 3: interrupt <0 53 4> works"]),
        1
    );
}
