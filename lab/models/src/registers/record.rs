// SPDX-License-Identifier: GPL-2.0

//! What a model saw software do.

listed! {
    /// A way in which an access can be wrong.
    Rule {
        /// It is not to one of the PMU's own registers.
        OutsidePmu,
        /// The block does not support its size or alignment.
        WrongSize,
        /// It writes a read-only register.
        ReadOnly,
        /// It sets bits that must be written as 0.
        ReservedBits,
        /// It is to a counter that this chip lacks.
        AbsentCounter,
        /// It writes an L2 counter that has an event source.
        LiveWrite,
        /// Only secure code may make it. The hardware answers with an external abort.
        Aborted,
        /// It masks, unmasks or clears one of the L2's error interrupts.
        ErrorInterrupts,
        /// It writes a CCI-5xx counter whose clock is gated, and is dropped.
        DroppedWrite,
    }
}

/// An access that broke a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The rule.
    pub rule: Rule,
    /// The register's offset in the block.
    pub offset: u32,
    /// The value, if the access was a write.
    pub written: Option<u32>,
}

listed! {
    /// Something that a model counts about its own use.
    Stat {
        /// Register reads, the L2's cache maintenance aside.
        Reads,
        /// Register writes, the L2's cache maintenance aside.
        Writes,
        /// Reads and writes that came a millisecond or more after the one before, if any.
        Visits,
        /// Reads of a counter's value.
        Samples,
        /// Times that a counter was written or zeroed.
        Resets,
        /// Times that an interrupt output rose.
        Interrupts,
        /// The L2's cache syncs, cleans and invalidations.
        Maintenance,
        /// Accesses that broke a rule.
        Violations,
    }
}

/// A model's statistics, and its first violations.
#[derive(Clone, Default)]
pub struct Record {
    stats: [u64; Stat::ALL.len()],
    violations: [Option<Violation>; 8],
    last_access: Option<u64>,
}

impl Record {
    /// The value of one statistic.
    pub fn stat(&self, stat: Stat) -> u64 {
        self.stats[stat as usize]
    }

    /// The first few violations. [`Stat::Violations`] counts them all.
    pub fn violations(&self) -> impl Iterator<Item = Violation> + '_ {
        self.violations.iter().flatten().copied()
    }

    pub(super) fn add(&mut self, stat: Stat, count: u32) {
        self.stats[stat as usize] += u64::from(count);
    }

    pub(super) fn access(&mut self, kind: Stat, now: u64) {
        self.add(kind, 1);
        let last = self.last_access.replace(now);
        let is_visit = last.is_none_or(|last| now - last >= 1_000_000);
        self.add(Stat::Visits, is_visit.into());
    }

    pub(super) fn report(&mut self, violation: Violation) {
        self.add(Stat::Violations, 1);
        if let Some(free) = self.violations.iter_mut().find(|slot| slot.is_none()) {
            *free = Some(violation);
        }
    }
}
