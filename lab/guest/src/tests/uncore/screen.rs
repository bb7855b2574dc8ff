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
    top.wait_for(|screen| row(screen, "l2c_reads").len() == 3);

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

    assert!(metrics.keys().all(|name| row(&screen, name).len() == 3));
    assert_eq!(row(&screen, "l2c_read_hit_rate")[..2], ["~90.0", "%"]);
    let reads = row(&screen, "l2c_reads");
    assert_eq!(reads[..2], ["~50.0", "M/s"]);
    let graph: Vec<_> = reads[2].chars().collect();
    assert_eq!(
        [0, 5, 10, 15, 20].map(|sample| graph[sample]),
        ['█', '▂', '█', '▂', '█']
    );

    top.press("q");
    assert_eq!(top.finish().0, Some(0));
}

pub(super) fn uncore_top_follows_a_resize_and_scrolls(lab: &Lab) {
    traffic::offer(lab);
    let mut top = Terminal::run(&mut command("top"));
    let screen =
        top.wait_for(|screen| screen.contains("M/s") && screen.contains("rows 1-22 of 26"));
    // The ports with CPUs come first, and the locale promises nothing but ASCII.
    let lines: Vec<_> = screen.lines().collect();
    assert_eq!(lines[1], "CCI_400: CCI-400 r0, CPU 0 on s3, CPU 1 on s4");
    assert!(
        lines[2].starts_with(" cci_s3_reads") && screen.is_ascii(),
        "{screen}"
    );

    top.press("\x1b[B");
    top.wait_for(|screen| screen.contains("rows 2-23 of 26"));
    top.press("\x1b[6~\x1b[6~");
    top.wait_for(|screen| screen.contains("rows 5-26") && screen.contains("cci_s2_write_stall"));

    for (columns, rows) in [(1, 1), (12, 3)] {
        top.resize(columns, rows);
        sleep_ms(100);
        top.screen();
    }
    top.resize(120, 40);
    let screen = top.wait_for(|screen| screen.lines().last().unwrap().starts_with("q quit"));
    assert_eq!(screen.matches(" cci_s").count(), 25, "{screen}");
    assert_eq!(row(&screen, "cci_s4_snoop_hit_rate")[..2], ["~25.0", "%"]);

    top.press("q");
    assert_eq!(top.finish().0, Some(0));
}
