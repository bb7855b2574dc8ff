// SPDX-License-Identifier: GPL-2.0

//! The stories of `make demo`: a program counted twice, and what the difference tells.

use super::{caches, examples};
use crate::models::Part;

pub(super) struct Story {
    part: Part,
    title: &'static str,
    events: &'static [&'static str],
    /// Each run's introduction and program.
    runs: [(&'static str, &'static str); 2],
    /// What the two runs' counts show, unless they fail to.
    moral: fn(&[u64], &[u64]) -> Option<String>,
}

const STORIES: &[Story] = &[
    Story {
        part: Part::Scu,
        title: "False sharing, found on the SCU",
        events: &["scu/line_migration/"],
        runs: [
            (
                "Two CPUs each add to a counter of their own. The counters are neighbours.",
                "false-sharing packed",
            ),
            (
                "The same, with padding that gives each counter its own cache line.",
                "false-sharing padded",
            ),
        ],
        moral: |packed, padded| {
            let times = packed[0] / padded[0].max(1);
            (times >= 20).then(|| {
                format!("Without padding, lines moved between the CPUs {times} times as often.")
            })
        },
    },
    Story {
        part: Part::L2c310,
        title: "A loop order that misses in the L2",
        events: &["l2c_310/llc-loads/", "l2c_310/llc-load-misses/"],
        runs: [
            (
                "16 passes over a table of 2 MiB, behind an L2 of 512 KiB.",
                "loop-order by-pass",
            ),
            (
                "The same work with two loops swapped: all 16 passes over one row, then the next.",
                "loop-order by-row",
            ),
        ],
        moral: |by_pass, by_row| {
            let [before, after] = [by_pass, by_row].map(|counts| percent(counts[1], counts[0]));
            (before > 3 * after).then(|| {
                format!("Swapping the loops took the miss rate from {before}% to {after}%.")
            })
        },
    },
    Story {
        part: Part::Cci400R0,
        title: "A producer and a consumer on two clusters of a CCI",
        events: &[
            "CCI_400/cluster1_reads/",
            "CCI_400/cluster1_snoop_hits/",
            "CCI_400/cluster0_reads/",
        ],
        runs: [
            (
                "CPU 0, in cluster 0, fills a buffer. CPU 1, in cluster 1, reads it. 100 times.",
                "producer-consumer 0 1",
            ),
            ("The same, with both in cluster 0.", "producer-consumer 0 0"),
        ],
        moral: |apart, together| {
            let snooped = percent(apart[1], apart[0]);
            let times = (apart[0] + apart[2]) / (together[0] + together[2]).max(1);
            (snooped > 80 && times >= 5).then(|| {
                format!(
                    "Apart, {snooped}% of the consumer's reads came from the producer's cache,\n\
                     and the CCI carried {times} times as many reads."
                )
            })
        },
    },
];

fn percent(part: u64, whole: u64) -> u64 {
    (100.0 * part as f64 / whole as f64).round() as u64
}

/// The story that `part` has to tell.
pub(super) fn of(part: Part) -> Option<&'static Story> {
    STORIES.iter().find(|story| story.part == part)
}

impl Story {
    /// Tells the story, and says whether the counts bear it out.
    pub(super) fn tell(&self, board: &str) -> bool {
        println!("\n== {} ({board}, simulated caches) ==", self.title);
        caches::start();
        let [first, second] = self.runs.map(|(introduction, program)| {
            println!("\n{introduction}");
            println!("$ {}", examples::stat_command(self.events, program));
            let report = examples::stat(self.events, program);
            let counts = examples::counts_in(&report, self.events);
            for (count, event) in counts.iter().zip(self.events) {
                println!("{count:>18}      {event}");
            }
            counts
        });
        caches::stop();
        let moral = (self.moral)(&first, &second);
        println!(
            "\n{}",
            moral.as_deref().unwrap_or("WRONG: the two runs are alike.")
        );
        moral.is_some()
    }
}
