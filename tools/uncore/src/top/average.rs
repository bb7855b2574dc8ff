// SPDX-License-Identifier: GPL-2.0

//! A batch's counts over all the intervals so far.
//!
//! Its turns at the counters can be longer in one interval than in the next. Its plain totals would
//! then lean towards the load of that interval.

use crate::measure::Reading;

#[derive(Clone, Default)]
pub(super) struct Average {
    totals: Reading,
    /// The intervals in which it had a turn, each scaled up as if that had lasted throughout.
    scaled: Reading,
}

impl Average {
    /// Takes the totals after one more interval, and gives a reading in which all weigh alike.
    pub(super) fn update(&mut self, totals: &Reading) -> Reading {
        let gain = totals.since(&self.totals);
        self.totals = *totals;

        if gain.running_ns > 0 {
            let counts = scale(&gain, gain.enabled_ns).counts;
            for (sum, count) in self.scaled.counts.iter_mut().zip(counts) {
                *sum = sum.saturating_add(count);
            }
            self.scaled.running_ns += gain.enabled_ns;
        }
        Reading {
            enabled_ns: totals.enabled_ns,
            ..scale(&self.scaled, totals.running_ns)
        }
    }
}

/// The same rates, for a turn of `running_ns`.
fn scale(reading: &Reading, running_ns: u64) -> Reading {
    let factor = running_ns as f64 / reading.running_ns.max(1) as f64;
    let scaled = |count: u64| (count as f64 * factor).round() as u64;
    Reading {
        running_ns,
        counts: reading.counts.map(scaled),
        ..*reading
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The last reading, after intervals of 1000 ns with these turns and counts.
    fn after(intervals: &[(u64, u64)]) -> (u64, u64, u64) {
        let (mut average, mut totals) = (Average::default(), Reading::default());
        let mut last = totals;
        for (running_ns, count) in intervals {
            totals.enabled_ns += 1000;
            totals.running_ns += running_ns;
            totals.counts[0] += count;
            last = average.update(&totals);
        }
        (last.enabled_ns, last.running_ns, last.counts[0])
    }

    #[test]
    fn a_longer_turn_gives_its_interval_no_more_weight() {
        // One event and nine in each nanosecond are five on average.
        assert_eq!(after(&[(400, 400), (100, 900)]), (2000, 500, 2500));
        assert_eq!(after(&[(400, 400), (0, 0), (100, 900)]), (3000, 500, 2500));
    }

    #[test]
    fn exact_counts_stay_exact_and_no_turn_gives_none() {
        assert_eq!(after(&[(1000, 7), (1000, 11)]), (2000, 2000, 18));
        assert_eq!(after(&[(0, 0)]), (1000, 0, 0));
    }
}
