// SPDX-License-Identifier: GPL-2.0

//! Fits sets of events into the fewest batches. Sets in one batch share the events that they have
//! in common, which makes this a harder kind of bin packing.

use std::{cmp::Reverse, collections::BTreeSet};

/// The placements to try for one number of batches, before settling for one more.
const EFFORT: usize = 5000;

struct Search<'a> {
    capacity: usize,
    batches: Vec<Vec<u64>>,
    sets: &'a [&'a [u64]],
    effort: usize,
}

/// Batches of at most `capacity` events, such that each of `sets` lies whole in one of them.
///
/// No set may be larger than that, or have an event twice.
pub(super) fn pack(sets: &[Vec<u64>], capacity: usize) -> Vec<Vec<u64>> {
    let mut ordered: Vec<_> = sets.iter().map(Vec::as_slice).collect();
    ordered.sort_by_key(|set| Reverse(set.len()));
    let events = BTreeSet::from_iter(sets.iter().flatten()).len();

    let attempt = |count| {
        let mut search = Search {
            capacity,
            batches: vec![Vec::new(); count],
            sets: &ordered,
            effort: EFFORT + sets.len(),
        };
        let spare = count * capacity - events;
        search.place(0, spare).then_some(search.batches)
    };
    let mut counts = events.div_ceil(capacity)..;
    counts.find_map(attempt).expect("a batch for each set fits")
}

impl Search<'_> {
    /// Places the sets from `next` on. Only `spare` counters may go to an event that has one.
    fn place(&mut self, next: usize, spare: usize) -> bool {
        let Some(&set) = self.sets.get(next) else {
            return true;
        };
        let lacking = |batch: &[u64]| set.iter().filter(|event| !batch.contains(event)).count();
        let is_new = |event: &&u64| self.batches.iter().all(|batch| !batch.contains(event));
        let new = set.iter().filter(is_new).count();

        // Empty batches are all alike, and come last.
        let used = self.batches.iter().take_while(|b| !b.is_empty()).count();
        let mut choices: Vec<_> = (self.batches.iter().take(used + 1).enumerate())
            .map(|(index, batch)| (lacking(batch), index))
            .filter(|&(added, index)| self.batches[index].len() + added <= self.capacity)
            .filter(|&(added, _)| added - new <= spare)
            .collect();
        choices.sort_unstable();
        if let Some((0, _)) = choices.first() {
            choices.truncate(1);
        }

        for (added, index) in choices {
            let Some(effort) = self.effort.checked_sub(1) else {
                return false;
            };
            self.effort = effort;
            let length = self.batches[index].len();
            for event in set {
                if !self.batches[index].contains(event) {
                    self.batches[index].push(*event);
                }
            }
            if self.place(next + 1, spare - (added - new)) {
                return true;
            }
            self.batches[index].truncate(length);
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Tries every way to deal the sets, which are bit masks, out to batches.
    fn fewest(sets: &[u32], batches: &mut Vec<u32>, capacity: u32) -> usize {
        let Some((&set, rest)) = sets.split_first() else {
            return batches.len();
        };
        batches.push(set);
        let mut best = fewest(rest, batches, capacity);
        batches.pop();
        for index in 0..batches.len() {
            let before = batches[index];
            if (before | set).count_ones() <= capacity {
                batches[index] |= set;
                best = best.min(fewest(rest, batches, capacity));
                batches[index] = before;
            }
        }
        best
    }

    #[test]
    fn no_packing_has_fewer_batches() {
        let mut random = fastrand::Rng::with_seed(16);
        for _ in 0..500 {
            let capacity = [2, 4, 8][random.usize(..3)];
            let sets: Vec<Vec<u64>> = (0..random.usize(..9))
                .map(|_| {
                    let size = random.usize(1..=capacity.min(5));
                    random.choose_multiple(0..14, size)
                })
                .collect();

            let batches = pack(&sets, capacity);
            assert!(batches.iter().all(|batch| batch.len() <= capacity));
            for set in &sets {
                let has_all = |batch: &Vec<u64>| set.iter().all(|event| batch.contains(event));
                assert!(batches.iter().any(has_all), "{set:?} in {batches:?}");
            }
            let masks = sets.iter().map(|set| set.iter().map(|n| 1 << n).sum());
            let best = fewest(&Vec::from_iter(masks), &mut Vec::new(), capacity as u32);
            assert_eq!(batches.len(), best, "{sets:?} in {capacity}");
        }
    }
}
