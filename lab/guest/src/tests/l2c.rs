// SPDX-License-Identifier: GPL-2.0

//! What is particular to the L220 and the L2C-310.

use super::{overflow::count_past_2_32, refusals::assert_accepts_only};
use crate::{
    boards::faults::L2C_SOLO,
    guest::{device, kernel, l2_aux::*, l2_misses::MISSES, perf, sleep_ms, Lab, Pmu},
    models::{Part, Setting, Stat},
    plan::Test,
    test,
};

pub(super) const TESTS: &[Test] = &[
    test!(
        perf_counts_an_l2_event_by_its_number,
        [REALVIEW, VEXPRESS_A9, EXYNOS4_STOCK]
    ),
    test!(l2_is_named_by_its_cache_id, [VEXPRESS_A9], modular: true),
    test!(
        l2_offers_only_the_events_of_its_part_and_release,
        [VEXPRESS_A9], modular: true
    ),
    test!(
        l2_that_ignores_live_writes_is_exact_after_a_minute,
        [VEXPRESS_A9]
    ),
    test!(l2_interrupt_rescues_a_saturated_counter, [VEXPRESS_A9]),
    test!(l2_with_an_unwired_interrupt_is_exact, [VEXPRESS_A9], modular: true),
    test!(l2_interrupt_is_left_alone_while_it_is_secure, [VEXPRESS_A9], modular: true),
    test!(
        l2_interrupt_is_left_alone_while_errors_use_it,
        [VEXPRESS_A9], modular: true
    ),
    test!(l2_masked_errors_stay_pending, [VEXPRESS_A9], modular: true),
    test!(l220_without_its_event_bus_gets_a_warning, [REALVIEW], modular: true),
    test!(counting_causes_no_cache_sync, &[&L2C_SOLO]),
];

const MASK: u64 = 0x214;
const RAW_STATUS: u64 = 0x21c;
const SLVERR: u32 = 1 << 7;

const L220_ID: u32 = 0x4100_0486;
const L2C310_R0P0_ID: u32 = 0x4100_00c0;

const DRREQ: u64 = 3;

fn perf_counts_an_l2_event_by_its_number(lab: &Lab) {
    let l2c = lab.l2c();
    assert_eq!(l2c.read("format/event"), "config:0-3");
    assert_eq!(l2c.read("format/minus"), "config:4-7");
    let args = format!("-a -e {0}/event=3/ -e {0}/drreq/", l2c.name());
    assert_eq!(
        perf::counts(&args, || l2c.model.burst(DRREQ, 1000)),
        [1000; 2]
    );
}

/// The block under the name that it has with an L220's cache ID.
fn as_l220(l2c: Pmu) -> Pmu {
    Pmu {
        part: Part::L220,
        ..l2c
    }
}

fn l2_is_named_by_its_cache_id(lab: &Lab) {
    let l2c = lab.l2c();
    l2c.reload(|model| model.set(Setting::CacheId, L220_ID));
    assert!(as_l220(l2c).exists() && !l2c.exists());
    // An L210 keeps its counters elsewhere.
    l2c.reload(|model| model.set(Setting::CacheId, 0x4100_0041));
    assert!(!as_l220(l2c).exists() && !l2c.exists());
}

fn l2_offers_only_the_events_of_its_part_and_release(lab: &Lab) {
    let l2c = lab.l2c();
    for (id, pmu, last) in [
        (L220_ID, as_l220(l2c), 0x9),
        (L2C310_R0P0_ID, l2c, 0x9),
        (0x4100_c4c5, l2c, 0xf),
        (0x4100_00c9, l2c, 0xf),
    ] {
        l2c.reload(|model| model.set(Setting::CacheId, id));
        let valid: Vec<_> = (1..=last).chain(MISSES.map(|miss| miss.config)).collect();
        assert_accepts_only(&pmu, &valid);
        let mut own = pmu.named_events();
        own.retain(|(name, _)| !name.starts_with("llc-"));
        assert_eq!(own.len() as u64, last, "{id:#x}: {own:?}");
    }
}

/// The model ignores such writes, and reports them as violations.
fn l2_that_ignores_live_writes_is_exact_after_a_minute(lab: &Lab) {
    let l2c = lab.l2c();
    let event = l2c.open(DRREQ);
    l2c.model.set_rate(DRREQ, 100_000_000);
    sleep_ms(60_000);
    l2c.model.stop_traffic();
    l2c.assert_exact(DRREQ, event.count());
    assert!(l2c.lost_in_resets(DRREQ) < 1000);
}

fn l2_interrupt_rescues_a_saturated_counter(lab: &Lab) {
    let (l2c, configs) = (lab.l2c(), lab.l2c().full_set());
    let group = l2c.group(&configs).unwrap();
    group.leader.enable();
    let before = kernel::interrupts(l2c.spis[0]).unwrap();
    for &config in &configs {
        l2c.model.burst(config, u32::MAX.into());
        sleep_ms(1);
        l2c.model.burst(config, 1000);
    }
    assert_eq!(group.leader.counts(), [u64::from(u32::MAX) + 1000; 2]);
    assert_eq!(kernel::interrupts(l2c.spis[0]), Some(before + 2));
}

fn l2_with_an_unwired_interrupt_is_exact(lab: &Lab) {
    let l2c = lab.l2c();
    l2c.model.route(0, None);
    count_past_2_32(&l2c, &l2c.full_set());
}

/// The model reports an access to the interrupt registers as an abort.
fn l2_interrupt_is_left_alone_while_it_is_secure(lab: &Lab) {
    let l2c = lab.l2c();
    l2c.reload(|model| set_aux(model, NON_SECURE_INTERRUPTS, false));
    assert_eq!(count_past_2_32(&l2c, &l2c.full_set()), [None]);
}

fn l2_interrupt_is_left_alone_while_errors_use_it(lab: &Lab) {
    let l2c = lab.l2c();
    l2c.reload(|model| {
        model.poke(MASK, SLVERR);
        model.set(Setting::Errors, SLVERR);
    });
    assert_eq!(count_past_2_32(&l2c, &l2c.full_set()), [None]);
    assert_eq!(l2c.model.peek(MASK), SLVERR);
}

fn l2_masked_errors_stay_pending(lab: &Lab) {
    let l2c = lab.l2c();
    l2c.reload(|model| model.set(Setting::Errors, SLVERR));
    let event = l2c.open(DRREQ);
    l2c.model.burst(DRREQ, u32::MAX.into());
    sleep_ms(1);
    assert_eq!(l2c.model.stat(Stat::Interrupts), 1);
    drop(event);
    assert_eq!(l2c.model.peek(RAW_STATUS), SLVERR);
    assert_eq!(l2c.model.peek(MASK), 0);
}

fn l220_without_its_event_bus_gets_a_warning(lab: &Lab) {
    let (l2c, mut log) = (lab.l2c(), kernel::Log::mark());
    l2c.reload(|_| ());
    assert_eq!(log.take_with("bit 20").len(), 0);
    l2c.reload(|model| set_aux(model, EVENT_BUS, false));
    assert_eq!(log.take_with("bit 20").len(), 1);
    assert!(l2c.exists());
}

fn counting_causes_no_cache_sync(lab: &Lab) {
    let (l2c, configs) = (lab.l2c(), lab.l2c().full_set());
    let syncs = |_| {
        let before = l2c.model.stat(Stat::Maintenance);
        let group = l2c.group(&configs).unwrap();
        group.leader.enable();
        // Through the interrupt handler, and then the timer.
        l2c.model.burst(configs[0], u32::MAX.into());
        // With the i.MX6's workaround for erratum 769419, the kernel syncs whenever a CPU idles.
        let samples = l2c.model.stat(Stat::Samples);
        device::freeze(2100);
        while l2c.model.stat(Stat::Samples) < samples + 2 {}
        group.leader.counts();
        drop(group);
        l2c.model.stat(Stat::Maintenance) - before
    };
    // The rest of the kernel may sync now and then, so the quietest try counts.
    assert_eq!((0..3).map(syncs).min(), Some(0));
}
