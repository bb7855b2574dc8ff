// SPDX-License-Identifier: GPL-2.0

//! What is wired to the slave ports of a CCI.

use crate::{
    devicetree::Node,
    system::{self, entries},
};
use catalog::Block;
use std::{collections::BTreeMap, path::Path};

/// The name of the kernel's own driver for the CCI's counters.
const C_DRIVER: &str = "ARM-CCI PMU";

/// The controls of slave port `n` are in page `n + 1` of the CCI's 16.
const PAGE_BYTES: u32 = 0x1000;
const PAGES: u32 = 16;

/// The chips whose wiring is known, by the root node's compatible. No row is a guess.
#[rustfmt::skip]
const WIRING: &[(&str, u8, &str)] = &[
    // Linux: cci-control-port in exynos5420-cpus.dtsi, and the ports in exynos5420.dtsi.
    ("samsung,exynos5420", 3, "Cortex-A7"),
    ("samsung,exynos5420", 4, "Cortex-A15"),
    // The same, and exynos5422-cpus.dtsi. Exynos5422 boards have this compatible.
    ("samsung,exynos5800", 3, "Cortex-A7"),
    ("samsung,exynos5800", 4, "Cortex-A15"),
    // Linux: cci-control-port in vexpress-v2p-ca15_a7.dts, which is the TC2.
    ("arm,vexpress,v2p-ca15_a7", 3, "Cortex-A15"),
    ("arm,vexpress,v2p-ca15_a7", 4, "Cortex-A7"),
    // Counts from silicon that a user published in 2021. Both of the FPGA's HPC ports are on 0.
    ("xlnx,zynqmp", 0, "FPGA"),
    ("xlnx,zynqmp", 3, "Cortex-A53"),
    // Trusted Firmware-A: PLAT_RK_CCI_CLUSTERn_SL_IFACE_IX. Linux: the CPUs in rk3399-base.dtsi.
    ("rockchip,rk3399", 0, "Cortex-A53"),
    ("rockchip,rk3399", 1, "Cortex-A72"),
];

/// The ports of which something is known.
#[derive(Default)]
pub(crate) struct Ports {
    /// The ports that the devicetree gives CPUs, with those CPUs. The lowest CPU's is first.
    pub(crate) clusters: Vec<(u8, Vec<usize>)>,
    pub(crate) names: BTreeMap<u8, &'static str>,
}

impl Ports {
    /// Those of this board's CCI, under either driver.
    pub(crate) fn find() -> Self {
        Self {
            clusters: clusters(),
            names: names(&Node::root().compatible()),
        }
    }

    pub(crate) fn cpus(&self, port: u8) -> Option<&[usize]> {
        let cluster = self.clusters.iter().find(|(known, _)| *known == port);
        cluster.map(|(_, cpus)| &cpus[..])
    }

    pub(crate) fn cpu_lists(&self) -> BTreeMap<u8, String> {
        let lists = self.clusters.iter();
        lists
            .map(|(port, cpus)| (*port, system::list_cpus(cpus)))
            .collect()
    }

    /// Such as `Cortex-A15 (CPU 4-7)`, `CPU 4-7` or `FPGA`.
    pub(crate) fn label(&self, port: u8) -> Option<String> {
        let cpus = self.cpus(port).map(system::list_cpus);
        match (self.names.get(&port), cpus) {
            (Some(name), Some(cpus)) => Some(format!("{name} (CPU {cpus})")),
            (Some(name), None) => Some(name.to_string()),
            (None, cpus) => cpus.map(|cpus| format!("CPU {cpus}")),
        }
    }

    /// The ports that have a label, in order.
    pub(crate) fn known(&self) -> Vec<u8> {
        let with_cpus = self.clusters.iter().map(|(port, _)| port);
        let mut ports: Vec<_> = with_cpus.chain(self.names.keys()).copied().collect();
        ports.sort_unstable();
        ports.dedup();
        ports
    }
}

pub(crate) fn names(compatible: &[String]) -> BTreeMap<u8, &'static str> {
    let rows = WIRING.iter();
    rows.filter(|(chip, ..)| compatible.iter().any(|name| name == chip))
        .map(|&(_, port, name)| (port, name))
        .collect()
}

/// Follows each CPU's `cci-control-port` to a node beside the PMU's.
fn clusters() -> Vec<(u8, Vec<usize>)> {
    let drivers = [&Block::Cci.driver(), C_DRIVER];
    let dirs = drivers.map(|driver| Path::new("/sys/bus/platform/drivers").join(driver));
    let devices = dirs.iter().flat_map(entries);
    // The kernel names a devicetree's devices `<address>.<node>`.
    let mut devices = devices.filter(|(name, _)| name.contains('.'));
    let Some(pmu) = devices.find_map(|(_, dir)| Node::of_device(&dir)) else {
        return Vec::new();
    };
    let interface = |node: Node| {
        let phandle = *node.cells("phandle").first()?;
        let reg = node.cells("reg");
        // The last cell of the address, given that the size has as many or one fewer.
        let offset = reg.get(reg.len().div_ceil(2).checked_sub(1)?)?;
        Some((phandle, (offset / PAGE_BYTES % PAGES).checked_sub(1)? as u8))
    };
    let interfaces: BTreeMap<_, _> = pmu.siblings().into_iter().filter_map(interface).collect();

    let mut clusters: Vec<(u8, Vec<usize>)> = Vec::new();
    for cpu in system::parse_cpus(&system::cpus("present")) {
        let node = Node::of_device(format!("/sys/devices/system/cpu/cpu{cpu}").as_ref());
        let phandle = node.and_then(|node| node.cells("cci-control-port").pop());
        let Some(&port) = phandle.and_then(|phandle| interfaces.get(&phandle)) else {
            continue;
        };
        match clusters.iter_mut().find(|(known, _)| *known == port) {
            Some((_, cpus)) => cpus.push(cpu),
            None => clusters.push((port, vec![cpu])),
        }
    }
    clusters
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_is_named_only_on_a_chip_in_the_table() {
        let odroid = ["hardkernel,odroid-xu4", "samsung,exynos5800"].map(String::from);
        let ports = Ports {
            clusters: vec![(3, vec![0, 1, 2, 3]), (2, vec![4, 6, 7])],
            names: names(&odroid),
        };
        let labels = [1, 2, 3, 4].map(|port| ports.label(port).unwrap_or_default());
        assert_eq!(
            labels,
            ["", "CPU 4,6-7", "Cortex-A7 (CPU 0-3)", "Cortex-A15"]
        );
        assert!(names(&["samsung,exynos5260".into(), "samsung,exynos5".into()]).is_empty());
    }
}
