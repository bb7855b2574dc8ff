// SPDX-License-Identifier: GPL-2.0

//! A client inside the kernel, which calls the PMU directly and looks at `event->count`.

use super::SOLO;
use crate::{
    guest::{
        kernel::{lab_perf, read, write},
        Lab, Pmu,
    },
    plan::Test,
    test,
};

pub(crate) const TESTS: &[Test] = &[
    test!(stop_updates_the_count_and_pauses_it, SOLO),
    test!(count_is_current_when_del_returns, SOLO),
];

const EF_RELOAD: u32 = 2;
const EF_UPDATE: u32 = 4;

struct Client;

impl Client {
    fn open(pmu: &Pmu, config: u64) -> Self {
        let attr = pmu.attr(config);
        write(lab_perf("client_type"), attr.pmu_type);
        write(lab_perf("client_config"), config);
        write(lab_perf("client_open"), attr.cpu);
        Self
    }

    fn call(&self, callback: &str, flags: u32) {
        write(lab_perf(&format!("client_{callback}")), flags);
    }

    fn count(&self, way: &str) -> u64 {
        read(lab_perf(&format!("client_{way}"))).parse().unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.call("close", 0);
    }
}

fn stop_updates_the_count_and_pauses_it(lab: &Lab) {
    let pmu = lab.pmus().next().unwrap();
    let (client, sharer) = (Client::open(&pmu, 1), pmu.open(1));

    for (round, flags) in (1..).zip([(EF_UPDATE, EF_RELOAD), (EF_UPDATE, 0), (0, 0)]) {
        pmu.model.burst(1, 1000);
        client.call("stop", flags.0);
        assert_eq!(client.count("peek"), round * 1000);

        for _ in 0..2 {
            pmu.model.burst(1, 7);
            client.call("stop", flags.0);
            assert_eq!(client.count("read"), round * 1000);
        }
        pmu.model.burst(1, 7);
        client.call("start", flags.1);
        assert_eq!(client.count("read"), round * 1000);
    }
    pmu.assert_exact(1, sharer.count());
}

fn count_is_current_when_del_returns(lab: &Lab) {
    let pmu = lab.pmus().next().unwrap();
    let client = Client::open(&pmu, 1);

    for round in 1..=3 {
        pmu.model.burst(1, 1000);
        assert_eq!(client.count("reschedule"), round * 1000);
    }
}
