// SPDX-License-Identifier: GPL-2.0

//! Counters, sets of them, and what they can be told to count.

use core::ops;

/// What a counter counts, as its event select register takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Code(pub u16);

impl Code {
    /// Wider than any select register, so it marks a counter that has had no code yet.
    pub(super) const NONE: Self = Self(u16::MAX);
}

/// One of a block's counters.
///
/// As an enum it indexes arrays with no check, and leaves room for `None`. As a word, it needs no
/// packing on its way through registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
#[repr(u32)]
pub enum Counter {
    C0,
    C1,
    C2,
    C3,
    C4,
    C5,
    C6,
    C7,
}

impl Counter {
    /// The most counters that a block can have.
    pub const MAX: usize = 8;

    /// Counter 0.
    pub const FIRST: Self = Self::C0;

    /// Returns the counter's number.
    #[inline(always)]
    pub const fn index(self) -> usize {
        self as usize
    }

    /// Returns counter `index`, if a block can have one.
    #[inline(always)]
    pub const fn new(index: usize) -> Option<Self> {
        Some(match index {
            0 => Self::C0,
            1 => Self::C1,
            2 => Self::C2,
            3 => Self::C3,
            4 => Self::C4,
            5 => Self::C5,
            6 => Self::C6,
            7 => Self::C7,
            _ => return None,
        })
    }
}

/// A set of counters, which iterates from the lowest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CounterSet(u8);

impl CounterSet {
    /// No counter.
    pub const EMPTY: Self = Self(0);

    /// Returns the lowest `count` counters.
    pub const fn lowest(count: usize) -> Self {
        if count < Counter::MAX {
            Self((1 << count) - 1)
        } else {
            Self(u8::MAX)
        }
    }

    /// Returns the set that has counter `n` if bit `n` is set.
    #[inline]
    pub const fn from_bits(bits: u8) -> Self {
        Self(bits)
    }

    /// The inverse of [`Self::from_bits`].
    #[inline]
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// Returns whether the set has no counter.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Returns whether the set has `counter`.
    #[inline]
    pub fn contains(self, counter: Counter) -> bool {
        !(self & counter).is_empty()
    }

    /// Returns the lowest counter.
    #[inline]
    pub const fn first(self) -> Option<Counter> {
        match self.0 {
            0 => None,
            bits => Counter::new(bits.trailing_zeros() as usize),
        }
    }

    /// Returns the counters for which `keep` is true.
    #[inline]
    pub fn matching(self, mut keep: impl FnMut(Counter) -> bool) -> Self {
        self.into_iter()
            .filter(|&counter| keep(counter))
            .fold(Self::EMPTY, |set, counter| set | counter)
    }
}

impl From<Counter> for CounterSet {
    #[inline]
    fn from(counter: Counter) -> Self {
        Self(1 << counter.index())
    }
}

impl Iterator for CounterSet {
    type Item = Counter;

    #[inline]
    fn next(&mut self) -> Option<Counter> {
        let counter = self.first()?;
        self.0 &= self.0.wrapping_sub(1);
        Some(counter)
    }
}

impl<T: Into<Self>> ops::BitOr<T> for CounterSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<T: Into<Self>> ops::BitAnd<T> for CounterSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: T) -> Self {
        Self(self.0 & other.into().0)
    }
}

impl<T: Into<Self>> ops::Sub<T> for CounterSet {
    type Output = Self;

    #[inline]
    fn sub(self, other: T) -> Self {
        Self(self.0 & !other.into().0)
    }
}

impl<T: Into<Self>> ops::BitOrAssign<T> for CounterSet {
    #[inline]
    fn bitor_assign(&mut self, other: T) {
        *self = *self | other;
    }
}

impl<T: Into<Self>> ops::SubAssign<T> for CounterSet {
    #[inline]
    fn sub_assign(&mut self, other: T) {
        *self = *self - other;
    }
}

/// A value for each counter.
#[derive(Clone, Copy, Default)]
pub(super) struct PerCounter<T>([T; Counter::MAX]);

impl<T> PerCounter<T> {
    /// Returns the counters whose value `keep` is true for.
    pub(super) fn matching(&self, keep: impl Fn(&T) -> bool) -> CounterSet {
        let add = |bits: u8, value| bits << 1 | u8::from(keep(value));

        CounterSet(self.0.iter().rev().fold(0, add))
    }
}

impl<T: Copy + PartialEq> PerCounter<T> {
    pub(super) fn filled(value: T) -> Self {
        Self([value; Counter::MAX])
    }

    /// Returns the first counter that has `value`.
    #[inline]
    pub(super) fn find(&self, value: T) -> Option<Counter> {
        Counter::new(self.0.iter().position(|&known| known == value)?)
    }
}

impl<T> ops::Index<Counter> for PerCounter<T> {
    type Output = T;

    #[inline]
    fn index(&self, counter: Counter) -> &T {
        &self.0[counter.index()]
    }
}

impl<T> ops::IndexMut<Counter> for PerCounter<T> {
    #[inline]
    fn index_mut(&mut self, counter: Counter) -> &mut T {
        &mut self.0[counter.index()]
    }
}
