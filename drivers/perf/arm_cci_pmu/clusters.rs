// SPDX-License-Identifier: GPL-2.0

//! Ready-made events for the ports that CPUs sit on, so that nobody has to guess `source=`.

use super::cci::Variant;
use arm_uncore::{
    abstractions::{
        cpu,
        of::Node,
        sysfs::Files, //
    },
    engine::table::{
        Encoding,
        Port, //
    }, //
};
use kernel::{
    cpu::CpuId,
    cpumask::CpumaskVar,
    prelude::*, //
};

/// The controls of slave port `n` are at `n + 1` times this offset into the CCI.
const PORT_STRIDE: usize = 0x1000;

/// Adds `ports/s<port>` and the `cluster<N>_*` events.
pub(crate) fn add_files(files: &mut Files, variant: &Variant, cci: &Node) -> Result {
    let last_slave = variant.last_slave;
    let mut clusters = KVec::<(Port, CpumaskVar)>::new();

    for cpu in cpu::all() {
        let Some(port) = port_of(cpu, cci).filter(|&port| port <= last_slave) else {
            continue;
        };

        match clusters.iter_mut().find(|(known, _)| *known == port) {
            Some((_, cpus)) => cpus.set(cpu),
            None => {
                let mut cpus = CpumaskVar::new_zero(GFP_KERNEL)?;
                cpus.set(cpu);
                clusters.push((port, cpus), GFP_KERNEL)?;
            }
        }
    }

    for (number, (port, cpus)) in clusters.iter().enumerate() {
        files.add_text(
            Some(c"ports"),
            fmt!("s{}", port.0),
            fmt!("{}", cpu::List(cpus)),
        )?;

        for event in variant.cluster_events {
            let terms = variant.model.terms(Encoding::OnePort(*port), event.code);
            files.add_text(
                Some(c"events"),
                fmt!("cluster{}_{}", number, event.name),
                format_args!("{terms}"),
            )?;
        }
    }

    Ok(())
}

fn port_of(cpu: CpuId, cci: &Node) -> Option<Port> {
    let interface = Node::of_cpu(cpu)?.follow(c"cci-control-port")?;
    if interface.parent()? != *cci {
        return None;
    }

    let offset = usize::try_from(interface.address()?.checked_sub(cci.address()?)?).ok()?;
    let index = (offset / PORT_STRIDE).checked_sub(1)?;
    u8::try_from(index).ok().map(Port)
}
