// SPDX-License-Identifier: GPL-2.0

//! What the boards' pages promise.

use crate::{
    guest::{caches, examples, kernel, l2_aux, perf, uncore, Lab, Pmu},
    models::{caches::Flow, Setting},
    plan::{Test, Traffic},
    test,
};
use std::{fs, process::Command};

pub(super) const TESTS: &[Test] = &[
    test!(
        driver_loads_from_its_devices_alias_and_counts,
        [
            REALVIEW,
            VEXPRESS_A9,
            EXYNOS4,
            EXYNOS542X_CCI,
            IMX6,
            ZYNQ7000,
            ZYNQMP,
            RK3399_CCI,
            CCI400_R0,
            CCI400_R1,
            CCI500,
            CCI550
        ]
    ),
    test!(exynos4_overlay_gives_the_l2_its_combiner_line, [EXYNOS4]),
    test!(exynos542x_pages_first_command_counts, [EXYNOS542X_CCI]),
    test!(l2_counts_with_its_interrupt_registers_closed, [IMX6, ZYNQ7000], modular: true),
    test!(
        real_programs_reads_are_counted_exactly,
        [IMX6, ZYNQ7000, ZYNQMP, RK3399_CCI]
    ),
    test!(
        zynqmp_counts_only_cycles_until_the_doctors_cure,
        [ZYNQMP],
        modular: true,
        with_uncore: true,
        traffic: Traffic::Programs,
    ),
];

/// Does as udev does at boot.
fn modprobe_every_device() {
    for device in kernel::list("/sys/bus/platform/devices") {
        let alias = fs::read_to_string(format!("/sys/bus/platform/devices/{device}/modalias"));
        let alias = alias.unwrap();
        // Most devices have no module, so the outcome is judged by the PMUs that appear.
        if ["scu", "cache", "cci"]
            .iter()
            .any(|word| alias.contains(word))
        {
            let mut modprobe = Command::new("modprobe");
            modprobe.args(["-q", alias.trim()]).status().unwrap();
        }
    }
}

/// Counts past 2^32 through `perf stat`.
fn assert_counts(pmu: Pmu) {
    let config = pmu.events()[0];
    let args = format!("-a -e {}/config={config:#x}/", pmu.name());
    let counts = perf::counts(&args, || pmu.run_traffic(&[config], 5000));
    pmu.assert_all_exact(&[config], &counts);
    assert!(counts[0] > 1 << 32);
}

fn driver_loads_from_its_devices_alias_and_counts(lab: &Lab) {
    if lab.is_modular() {
        for pmu in lab.pmus() {
            kernel::unload(pmu.module()).unwrap();
            assert!(!pmu.path("type").exists());
        }
        kernel::unload("arm_uncore").unwrap();
    }
    modprobe_every_device();
    lab.pmus().for_each(assert_counts);
}

fn exynos4_overlay_gives_the_l2_its_combiner_line(lab: &Lab) {
    let l2c = lab.l2c();
    let _event = l2c.open(l2c.events()[0]);
    let line = (15 * 8 + 1).to_string();
    let interrupts = kernel::read("/proc/interrupts");
    let is_held = interrupts.lines().any(|row| {
        let fields: Vec<_> = row.split_whitespace().collect();
        matches!(fields[..], [.., "COMBINER", found, _trigger, _holder] if found == line)
    });
    assert!(is_held, "{interrupts}");
}

fn exynos542x_pages_first_command_counts(lab: &Lab) {
    let cci = lab.cci();
    let configs = [Pmu::CCI_CYCLES, 3 << 5, 4 << 5];
    let args = "-a -e CCI_400/cycles/ -e CCI_400/si_rrq_hs_any,source=3/ \
        -e CCI_400/si_rrq_hs_any,source=4/";
    let counts = perf::counts(args, || cci.run_traffic(&configs, 1000));
    cci.assert_all_exact(&configs, &counts);
}

/// Real boards' boot logs show aux bit 27 clear.
fn l2_counts_with_its_interrupt_registers_closed(lab: &Lab) {
    let l2c = lab.l2c();
    l2c.reload(|model| l2_aux::set_aux(model, l2_aux::NON_SECURE_INTERRUPTS, false));
    assert_counts(l2c);
}

/// The caches run only while perf counts, so that the true total holds nothing else.
fn real_programs_reads_are_counted_exactly(lab: &Lab) {
    const KIB: u64 = 2048;
    let pmu = lab.pmus().next().unwrap();
    let mut configs = Vec::new();
    Flow::Fill.events(pmu.part, 0, |code| configs.push(u64::from(code)));
    let args = format!("-a -e {}/config={:#x}/", pmu.name(), configs[0]);
    let counts = perf::counts(&args, || {
        caches::start();
        examples::run(&format!("sweep {KIB} 2 read"));
        caches::stop();
    });
    pmu.assert_exact(configs[0], counts[0]);
    // No cache holds that much, and no line is longer than 64 bytes.
    assert!(counts[0] >= 2 * KIB * 1024 / 64, "{counts:?}");
}

fn zynqmp_counts_only_cycles_until_the_doctors_cure(lab: &Lab) {
    let events = ["CCI_400_r1/cycles/", "CCI_400_r1/si_rrq_hs_any,source=3/"];
    let count = || examples::counts_in(&examples::stat(&events, "sweep 1024 1 read"), &events);

    lab.cci().model.set(Setting::Niden, 0);
    assert!(matches!(count()[..], [cycles, 0] if cycles > 0));
    let doctor = uncore::run("doctor");
    let has_cure = doctor.code == Some(1) && doctor.out.contains("0xfd5e0040");
    assert!(has_cure, "{doctor:#?}");

    lab.cci().model.set(Setting::Niden, 1);
    assert!(!count().contains(&0));
}
