// SPDX-License-Identifier: GPL-2.0

//! A set-associative cache of tags, which replaces the line that was used longest ago.

/// What a cache may do with a line, and owes for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    /// Clean, and perhaps in a peer too.
    Shared,
    /// Clean, and in no peer.
    Exclusive,
    /// Taken dirty from a peer, and not written since.
    Migrated,
    /// Written here.
    Modified,
}

impl State {
    pub(super) fn is_dirty(self) -> bool {
        matches!(self, Self::Migrated | Self::Modified)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Line {
    /// Its physical address, divided by the size of a line.
    pub(super) number: u32,
    pub(super) state: State,
}

/// No board has memory this high.
const EMPTY: Line = Line {
    number: u32::MAX,
    state: State::Shared,
};

#[derive(Clone)]
pub(super) struct Cache {
    /// Set after set, each with its newest line first and its empty ways last.
    lines: Vec<Line>,
    ways: usize,
    last_set: usize,
}

impl Cache {
    pub(super) fn new(lines: usize, ways: usize) -> Self {
        assert!((lines / ways).is_power_of_two());
        Self {
            lines: vec![EMPTY; lines],
            ways,
            last_set: lines / ways - 1,
        }
    }

    fn set(&mut self, number: u32) -> &mut [Line] {
        &mut self.lines[(number as usize & self.last_set) * self.ways..][..self.ways]
    }

    fn find(&mut self, number: u32) -> Option<(&mut [Line], usize)> {
        let set = self.set(number);
        let way = set.iter().position(|line| line.number == number)?;
        Some((set, way))
    }

    /// Looks a line up for the cache's own user, which makes it the newest.
    #[inline(always)]
    pub(super) fn touch(&mut self, number: u32) -> Option<&mut State> {
        let (set, way) = self.find(number)?;
        (0..way).for_each(|newer| set.swap(newer, way));
        Some(&mut set[0].state)
    }

    /// Looks a line up for a peer.
    pub(super) fn snoop(&mut self, number: u32) -> Option<&mut State> {
        self.find(number).map(|(set, way)| &mut set[way].state)
    }

    /// Drops a line, and says whether it was there.
    pub(super) fn remove(&mut self, number: u32) -> bool {
        let Some((set, way)) = self.find(number) else {
            return false;
        };
        set[way] = EMPTY;
        set[way..].rotate_left(1);
        true
    }

    /// Adds a line that is absent, and gives the one that had to go.
    pub(super) fn insert(&mut self, number: u32, state: State) -> Option<Line> {
        let set = self.set(number);
        let oldest = set[set.len() - 1];
        set.copy_within(..set.len() - 1, 1);
        set[0] = Line { number, state };
        (oldest.number != EMPTY.number).then_some(oldest)
    }
}
