// SPDX-License-Identifier: GPL-2.0

//! Synthetic traffic, and its true totals.

pub(super) const SECOND: u64 = 1_000_000_000;

/// What became of the traffic of one event.
///
/// A driver that counted the event throughout must report at most `offered`, and at least
/// `offered - missed - erased`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    /// The true total.
    pub offered: u64,
    /// Offered while no counter was counting the event.
    pub missed: u64,
    /// Counted after a counter's last read, and then overwritten or zeroed by software.
    pub erased: u64,
}

/// The traffic of one event.
#[derive(Clone, Copy, Default)]
pub(super) struct Stream {
    pub(super) event: u32,
    pub(super) per_second: u32,
    /// The part of the next event that is already due, in billionths.
    fraction: u64,
    pub(super) totals: Totals,
}

impl Stream {
    pub(super) fn new(event: u32) -> Self {
        Self {
            event,
            ..Self::default()
        }
    }

    /// The number of events in the next `ns` nanoseconds, which are at most a second.
    pub(super) fn flow(&mut self, ns: u64) -> u64 {
        let (events, fraction) = divide(ns * u64::from(self.per_second) + self.fraction, SECOND);
        self.fraction = fraction;
        events
    }

    /// The nanoseconds until `events` more have flowed, rounded up.
    pub(super) fn time_for(&self, events: u64) -> Option<u64> {
        // A far deadline may come early, which is harmless and keeps the product in range.
        let billionths = events.min(1 << 33) * SECOND - self.fraction;
        let rate = u64::from(self.per_second);
        (rate != 0).then(|| divide(billionths + rate - 1, rate).0)
    }
}

/// The quotient and remainder, by long division: 32-bit kernels have no 64-bit `/`.
fn divide(dividend: u64, divisor: u64) -> (u64, u64) {
    let (mut quotient, mut remainder) = (0, 0);
    for bit in (0..u64::BITS - dividend.leading_zeros()).rev() {
        remainder = (remainder << 1) | ((dividend >> bit) & 1);
        if remainder >= divisor {
            remainder -= divisor;
            quotient |= 1 << bit;
        }
    }
    (quotient, remainder)
}
