// SPDX-License-Identifier: GPL-2.0

//! Every metric. perf's JSON, the manual and `uncore` all take them from here.

use crate::{
    formula::{Formula, Metric, Scale, Scope, Term},
    Block, Part,
};

/// The L220 and the L2C-310 are built with no other line size.
const L2_LINE_BYTES: f64 = 32.0;

/// A quantity, its formula and its description.
type Row = (&'static str, Formula, &'static str);

fn metrics(block: Block, scope: Scope, rows: impl IntoIterator<Item = Row>) -> Vec<Metric> {
    let group = match scope {
        Scope::Block => block.name().into(),
        Scope::Cpu(cpu) => format!("{}_cpu{cpu}", block.name()),
        Scope::SlavePort(port) => format!("{}_s{port}", block.name()),
    };
    let metric = |(quantity, formula, description): Row| Metric {
        group: group.clone(),
        scope,
        quantity: quantity.into(),
        description,
        formula,
    };
    rows.into_iter().map(metric).collect()
}

fn rate(event: &'static str) -> Formula {
    Formula::rate(&[Term::new(event)])
}

fn share(part: &'static str, whole: &'static str) -> Formula {
    Formula::share(&[Term::new(part)], &[Term::new(whole)])
}

#[rustfmt::skip]
pub(crate) fn l2c() -> Vec<Metric> {
    metrics(Block::L2c, Scope::Block, [
        ("reads", rate("drreq"), "Data read lookups"),
        ("read_hit_rate", share("drhit", "drreq"), "Data read lookups that hit"),
        ("writes", rate("dwreq"), "Data write lookups"),
        ("write_hit_rate", share("dwhit", "dwreq"), "Data write lookups that hit"),
        ("instruction_reads", rate("irreq"), "Instruction read lookups"),
        ("instruction_hit_rate", share("irhit", "irreq"), "Instruction read lookups that hit"),
        ("eviction_bandwidth", rate("co").scaled(Scale::new(L2_LINE_BYTES / 1e6, "MB/s")),
            "Lines evicted, at 32 bytes each"),
    ])
}

#[rustfmt::skip]
pub(crate) fn scu() -> Vec<Metric> {
    let hits = ["cpu0_linefill_hit", "cpu1_linefill_hit", "cpu2_linefill_hit", "cpu3_linefill_hit"]
        .map(Term::new);
    let misses =
        ["cpu0_linefill_miss", "cpu1_linefill_miss", "cpu2_linefill_miss", "cpu3_linefill_miss"]
        .map(Term::new);

    let mut all = metrics(Block::Scu, Scope::Block, [
        ("peer_share", Formula::share(&hits, &[hits, misses].concat()),
            "Coherent linefills that another CPU served"),
        ("migrations", rate("line_migration"), "Lines moved between CPUs instead of being shared"),
        ("external_reads", rate("external_read"), "Read transfers to external memory"),
        ("external_writes", rate("external_write"), "Write transfers to external memory"),
    ]);
    for (cpu, (hit, miss)) in (0..).zip(hits.into_iter().zip(misses)) {
        all.extend(metrics(Block::Scu, Scope::Cpu(cpu), [
            ("linefills", Formula::rate(&[hit, miss]), "Coherent linefills by the CPU"),
            ("peer_share", Formula::share(&[hit], &[hit, miss]),
                "The CPU's coherent linefills that another CPU served"),
        ]));
    }
    all
}

#[rustfmt::skip]
pub(crate) fn cci(part: &Part) -> Vec<Metric> {
    let for_port = |port| {
        let on_port = |event| [Term::on(event, port)];
        let [reads, writes, snoop_hits] = ["reads", "writes", "snoop_hits"]
            .map(|name| on_port(part.slave_event(name).expect("every CCI has it").1.name));

        let requests = [
            ("reads", Formula::rate(&reads), "Read requests on the port"),
            ("writes", Formula::rate(&writes), "Write requests on the port"),
            ("snoop_hit_rate", Formula::share(&snoop_hits, &reads),
                "The port's read requests that a snoop answered"),
        ];
        let stalls = if part.cycle_counter().is_some() {
            let of_cycles = |event| Formula::share(&on_port(event), &[Term::new("cycles")]);
            [
                ("read_stall_share", of_cycles("si_rrq_stall_tt_full"),
                    "Cycles in which a full tracker stalled a read request on the port"),
                ("write_stall_share", of_cycles("si_wrq_stall_tt_full"),
                    "Cycles in which a full tracker stalled a write request on the port"),
            ]
        } else {
            // Nothing counts the cycles of which these could be a share.
            let each = |event, requests: &[Term]| {
                Formula::share(&on_port(event), requests).scaled(Scale::new(1.0, "cycles"))
            };
            [
                ("stall_per_read", each("si_rrq_stall_arvalid", &reads),
                    "Cycles for which a read request on the port stalled, on average"),
                ("stall_per_write", each("si_wrq_stall", &writes),
                    "Cycles for which a write request on the port stalled, on average"),
            ]
        };
        metrics(Block::Cci, Scope::SlavePort(port), requests.into_iter().chain(stalls))
    };
    part.port_reads().iter().filter_map(|reads| reads.port).flat_map(for_port).collect()
}
