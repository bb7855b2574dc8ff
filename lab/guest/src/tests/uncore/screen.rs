// SPDX-License-Identifier: GPL-2.0

//! `uncore top` on a terminal.

use super::traffic::{self, CLUSTER_PORTS};
use crate::guest::{sleep_ms, terminal::Terminal, uncore::command, Lab};

/// The words of the row for `name`, after the name.
fn row<'a>(screen: &'a str, name: &str) -> Vec<&'a str> {
    let mut rows = screen.lines().map(str::split_whitespace);
    let row = rows.find_map(|mut words| (words.next() == Some(name)).then_some(words));
    row.map(Vec::from_iter).unwrap_or_default()
}

pub(super) fn uncore_top_fits_a_serial_console_and_graphs_the_history(lab: &Lab) {
    let metrics = traffic::offer_everywhere(lab);
    let mut top = Terminal::run(command("top").env("LANG", "C.UTF-8"));
    top.wait_for(|screen| row(screen, "l2c_reads").len() == 5);

    // The load falls to a fifth and comes back, twice.
    let fifths = [4, 3, 2, 1, 1, 2, 3, 4, 5, 5];
    for fifths in fifths.repeat(2) {
        for pmu in lab.pmus() {
            for (config, rate) in traffic::rates(&pmu, CLUSTER_PORTS) {
                pmu.model.set_rate(config, rate / 5 * fifths);
            }
        }
        sleep_ms(1000);
        top.screen();
    }
    let screen = top.screen();
    print!("{screen}");

    assert!(metrics.keys().all(|name| row(&screen, name).len() == 5));
    assert_eq!(row(&screen, "l2c_read_hit_rate")[..2], ["~90.0", "%"]);
    let reads = row(&screen, "l2c_reads");
    assert_eq!([reads[0], reads[1], reads[3]], ["~50.0", "M/s", "~50.0M"]);
    // The 21 seconds had 65 fifths in all.
    let average: f64 = reads[2].trim_matches(['~', 'M']).parse().unwrap();
    assert!((average - 650.0 / 21.0).abs() < 0.5, "{average}");
    // The first sample has left the graph.
    let graph: Vec<_> = reads[4].chars().collect();
    assert_eq!(
        [4, 9, 14, 19].map(|sample| graph[sample]),
        ['▂', '█', '▂', '█']
    );

    top.press("q");
    assert_eq!(top.finish().0, Some(0));
}

pub(super) fn uncore_top_shows_a_cci_as_a_table(lab: &Lab) {
    traffic::offer(lab);
    let mut top = Terminal::run(&mut command("top"));
    let screen = top.wait_for(|screen| row(screen, "total").iter().any(|cell| cell.contains('.')));
    print!("{screen}");
    assert!(!screen.contains("rows") && screen.is_ascii());
    let numbers = |screen: &str, name| -> Vec<f64> {
        let cells = row(screen, name)
            .into_iter()
            .filter(|cell| cell.contains('.'));
        cells
            .map(|cell| cell.trim_matches('~').parse().unwrap())
            .collect()
    };
    let check = |screen: &str, name, expected: &[f64]| {
        assert_eq!(numbers(screen, name).len(), expected.len(), "{screen}");
        for (seen, &expected) in numbers(screen, name).into_iter().zip(expected) {
            traffic::assert_near(screen, seen, expected);
        }
    };
    // The traffic of port N is N + 1 times that of port 0.
    let (stalls, all_ports) = match lab.cci().part.is_cci400() {
        true => ([8.0, 2.0], 4.0 + 5.0),
        false => ([0.8, 0.5], 28.0),
    };
    check(&screen, "s3", &[2304.0, 768.0, 25.0, stalls[0], stalls[1]]);
    let totals = [576.0 * all_ports, 192.0 * all_ports];
    check(&screen, "total", &totals);
    match lab.cci().part.is_cci400() {
        true => assert_eq!(row(&screen, "s4")[..2], ["CPU", "1"]),
        false => check(&screen, "m6", &[2240.0, 560.0]),
    }

    top.press("p");
    top.wait_for(|screen| screen.contains("PAUSED"));
    lab.cci().model.stop_traffic();
    sleep_ms(2500);
    check(&top.screen(), "total", &totals);
    top.press("p");
    top.wait_for(|screen| numbers(screen, "total") == [0.0; 2]);
    top.press("aa");
    check(
        &top.wait_for(|screen| screen.contains("peak (a")),
        "total",
        &totals,
    );
    top.press("h");
    top.wait_for(|screen| screen.contains("Pause the screen") && !screen.contains("total"));
    top.press("q");
    assert_eq!(top.finish().0, Some(0));
}

pub(super) fn uncore_top_follows_a_resize_and_scrolls(lab: &Lab) {
    traffic::offer(lab);
    let mut top = Terminal::run(&mut command("top si_*,source=3 cluster0 cluster1"));
    let screen =
        top.wait_for(|screen| screen.contains("M/s") && screen.contains("rows 1-23 of 27"));
    // The locale promises nothing but ASCII.
    let heading = "CCI_400: CCI-400 r0, CPU 0 on s3, CPU 1 on s4";
    assert!(
        screen.lines().nth(1).unwrap().starts_with(heading) && screen.is_ascii(),
        "{screen}"
    );

    // There is no room for the peaks.
    assert_eq!(
        row(&screen, "cluster0_reads")[..3],
        ["~40.0", "M/s", "~40.0M"]
    );
    assert!(screen.contains("average") && !screen.contains("peak"));

    top.press("\x1b[B");
    top.wait_for(|screen| screen.contains("rows 2-24 of 27"));
    // Keys that it does not know, and a broken sequence, change nothing.
    top.press("x\x1b[99999;;~\x1b[<M\x1b[6~\x1b[6~");
    top.wait_for(|screen| screen.contains("rows 5-27") && screen.contains("cluster1_writes"));

    for (columns, rows) in [(1, 1), (12, 3)] {
        top.resize(columns, rows);
        sleep_ms(100);
        top.screen();
    }
    top.resize(120, 40);
    let screen =
        top.wait_for(|screen| screen.contains(heading) && screen.contains("cluster1_writes"));
    assert_eq!(screen.matches(" si_").count(), 20, "{screen}");
    assert_eq!(row(&screen, "cluster1_reads")[..2], ["~50.0", "M/s"]);

    top.press("q");
    assert_eq!(top.finish().0, Some(0));
}
