// SPDX-License-Identifier: GPL-2.0

//! Every metric. perf's JSON, the manual and `uncore` all take them from here.

use crate::{
    formula::{Count, Formula, Metric, Scale, Scope, Term},
    ports, Block, Part,
};

/// The L220 and the L2C-310 are built with no other line size.
const L2_LINES: Scale = Scale::bandwidth(32);
/// A cache's request moves a whole line. Others may move less, or more.
const CCI400_REQUESTS: Scale = Scale::bandwidth(64);
/// The width of a port. That it is the same on every chip is unconfirmed.
const CCI5XX_BEATS: Scale = Scale::bandwidth(16);

/// A quantity, its formula and its description.
type Row = (&'static str, Formula, &'static str);

fn metrics(block: Block, scope: Scope, rows: impl IntoIterator<Item = Row>) -> Vec<Metric> {
    let group = match scope {
        Scope::Block => block.name().into(),
        Scope::Cpu(cpu) => format!("{}_cpu{cpu}", block.name()),
        Scope::SlavePort(port) => format!("{}_s{port}", block.name()),
        Scope::MasterPort(port) => format!("{}_m{port}", block.name()),
    };
    let metric = |(quantity, formula, description): Row| Metric {
        group: group.clone(),
        scope,
        quantity,
        description,
        is_approximate: formula.scale == CCI400_REQUESTS,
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
pub(crate) fn l2c(part: &Part) -> Vec<Metric> {
    let misses = |lookups, hits| Count::difference(Term::new(lookups), Term::new(hits));
    let allocations = ["wa", "ipfalloc", "epfalloc"].into_iter()
        .filter(|event| part.event(event).is_some());
    let mut fills = vec![misses("drreq", "drhit"), misses("irreq", "irhit")];
    fills.extend(allocations.map(|event| Count::from(Term::new(event))));

    metrics(Block::L2c, Scope::Block, [
        ("reads", rate("drreq"), "Data read lookups"),
        ("read_hit_rate", share("drhit", "drreq"), "Data read lookups that hit"),
        ("writes", rate("dwreq"), "Data write lookups"),
        ("write_hit_rate", share("dwhit", "dwreq"), "Data write lookups that hit"),
        ("instruction_reads", rate("irreq"), "Instruction read lookups"),
        ("instruction_hit_rate", share("irhit", "irreq"), "Instruction read lookups that hit"),
        ("eviction_bandwidth", rate("co").scaled(L2_LINES), "Lines evicted, at 32 bytes each"),
        ("read_miss_rate", Formula::share(&[misses("drreq", "drhit")], &[Term::new("drreq")]),
            "Data read lookups that missed"),
        ("fill_bandwidth", Formula::rate(&fills).scaled(L2_LINES),
            "Lines brought in by misses and prefetches, at 32 bytes each"),
    ])
}

#[rustfmt::skip]
pub(crate) fn scu(cpus: usize) -> Vec<Metric> {
    let hits = ["cpu0_linefill_hit", "cpu1_linefill_hit", "cpu2_linefill_hit", "cpu3_linefill_hit"]
        .map(Term::new);
    let misses =
        ["cpu0_linefill_miss", "cpu1_linefill_miss", "cpu2_linefill_miss", "cpu3_linefill_miss"]
        .map(Term::new);
    // A chip has two counters for each CPU, which is enough if absent CPUs are left out.
    let [hits, misses] = [&hits, &misses].map(|terms| &terms[..cpus.clamp(1, terms.len())]);

    let mut all = metrics(Block::Scu, Scope::Block, [
        ("peer_share", Formula::share(hits, &[hits, misses].concat()),
            "Coherent linefills that another CPU served"),
        ("migrations", rate("line_migration"), "Lines moved between CPUs instead of being shared"),
        ("external_reads", rate("external_read"), "Read transfers to external memory"),
        ("external_writes", rate("external_write"), "Write transfers to external memory"),
    ]);
    for (cpu, (&hit, &miss)) in (0..).zip(hits.iter().zip(misses)) {
        all.extend(metrics(Block::Scu, Scope::Cpu(cpu), [
            ("linefills", Formula::rate(&[hit, miss]), "Coherent linefills by the CPU"),
            ("peer_share", Formula::share(&[hit], &[hit, miss]),
                "The CPU's coherent linefills that another CPU served"),
        ]));
    }
    all
}

pub(crate) fn cci(part: &Part) -> Vec<Metric> {
    let slave_port = match part.cycle_counter() {
        Some(_) => cci400_slave_port,
        None => cci5xx_slave_port,
    };
    let slaves = part.port_reads().into_iter().filter_map(|reads| reads.port);
    let mut all: Vec<_> = slaves
        .flat_map(|port| metrics(Block::Cci, Scope::SlavePort(port), slave_port(port)))
        .collect();

    // A CCI-400's master ports count no traffic.
    let masters = part.event("mi_r_data_beat_any");
    let masters = masters.and_then(|(encoding, _)| ports(encoding));
    for (number, source) in (0..).zip(masters.into_iter().flatten()) {
        let rows = cci5xx_master_port(source);
        all.extend(metrics(Block::Cci, Scope::MasterPort(number), rows));
    }
    all
}

/// Evicts carry no data, and no snoop can answer a barrier or a TLB message.
#[rustfmt::skip]
fn requests(reads: Term, data_writes: Count, snoop_hits: Term, shareable: &[Term]) -> Vec<Row> {
    vec![
        ("reads", Formula::rate(&[reads]), "Read requests on the port"),
        ("writes", Formula::rate(&[data_writes]), "Write requests on the port that carry data"),
        ("snoop_hit_rate", Formula::share(&[snoop_hits], shareable),
            "The port's shareable reads that a snoop answered"),
    ]
}

#[rustfmt::skip]
fn cci400_slave_port(port: u8) -> Vec<Row> {
    let on = |event| Term::on(event, port);
    let of_cycles = |event| Formula::share(&[on(event)], &[Term::new("cycles")]);
    let shareable = on("si_rrq_hs_inner_or_outershareable");
    let data_reads = [on("si_rrq_hs_normal_or_nonshareable"), shareable];
    let data_writes = Count::difference(on("si_wrq_hs_any"), on("si_wrq_hs_evict"));

    let mut rows =
        requests(on("si_rrq_hs_any"), data_writes, on("si_r_data_last_hs_snoop"), &[shareable]);
    rows.extend([
        ("read_stall_share", of_cycles("si_rrq_stall_tt_full"),
            "Cycles in which a full tracker stalled a read request on the port"),
        ("write_stall_share", of_cycles("si_wrq_stall_tt_full"),
            "Cycles in which a full tracker stalled a write request on the port"),
        ("read_bandwidth", Formula::rate(&data_reads).scaled(CCI400_REQUESTS),
            "Data read through the port: an estimate, at 64 bytes a request"),
        ("write_bandwidth", Formula::rate(&[data_writes]).scaled(CCI400_REQUESTS),
            "Data written through the port: an estimate, at 64 bytes a request"),
    ]);
    rows
}

#[rustfmt::skip]
fn cci5xx_slave_port(port: u8) -> Vec<Row> {
    let on = |event| Term::on(event, port);
    let (reads, writes) = (on("si_rrq_hs_arvalid"), on("si_wrq_hs_awalid"));
    let shareable = [on("si_rrq_hs_shareable_non_alloc"), on("si_rrq_hs_shareable_alloc")];
    let data_writes = Count::difference(writes, on("si_wrq_evict"));
    // Nothing counts the cycles of which stalls could be a share.
    let each = |event, requests| {
        Formula::share(&[on(event)], &[requests]).scaled(Scale::new(1.0, "cycles"))
    };

    let mut rows = requests(reads, data_writes, on("si_rrq_hs_rlast_snoop"), &shareable);
    rows.extend([
        ("stall_per_read", each("si_rrq_stall_arvalid", reads),
            "Cycles for which a read request on the port stalled, on average"),
        ("stall_per_write", each("si_wrq_stall", writes),
            "Cycles for which a write request on the port stalled, on average"),
    ]);
    rows.extend(beats(on("si_rrq_hs_rval"), on("si_w_data_beat")));
    rows
}

fn cci5xx_master_port(source: u8) -> [Row; 2] {
    let on = |event| Term::on(event, source);
    beats(on("mi_r_data_beat_any"), on("mi_w_data_beat_any"))
}

#[rustfmt::skip]
fn beats(read: Term, written: Term) -> [Row; 2] {
    [
        ("read_bandwidth", Formula::rate(&[read]).scaled(CCI5XX_BEATS),
            "Data read through the port, at 16 bytes a beat"),
        ("write_bandwidth", Formula::rate(&[written]).scaled(CCI5XX_BEATS),
            "Data written through the port, at 16 bytes a beat"),
    ]
}
