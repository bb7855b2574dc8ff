// SPDX-License-Identifier: GPL-2.0

//! Remembers who opened each event, in order to refuse copies.
//!
//! For a list of CPUs, perf opens a copy of the event on each and adds them up. Here each would
//! have the whole system's count.

use kernel::{
    prelude::*,
    rbtree::RBTree,
    sync::aref::ARef,
    task::Task, //
};

/// Who opened an event, and for which CPU. Those that could be copies sort together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Origin {
    thread: usize,
    config: u64,
    cpu: u32,
    /// The address of the `perf_event`.
    pub(super) event: usize,
}

impl Origin {
    /// The current thread opens `config` for `cpu`.
    pub(super) fn new(config: u64, cpu: u32, event: usize) -> Self {
        Self {
            thread: current!().as_ptr().addr(),
            config,
            cpu,
            event,
        }
    }
}

struct Record {
    /// The CPU that was in `cpumask` when the thread first named this one.
    owner: u32,
    /// Keeps another thread from getting the same address.
    _thread: ARef<Task>,
}

/// The origins of a PMU's open events.
pub(super) struct Origins(RBTree<Origin, Record>);

impl Origins {
    pub(super) fn new() -> Self {
        Self(RBTree::new())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Origin> {
        self.0.keys()
    }

    /// Records an event of the current thread, unless it is a copy. Returns whether it did.
    ///
    /// `cpumask` can change, so events that all followed it are no copies. Nor is a repeat.
    pub(super) fn admit(&mut self, origin: Origin, owner: u32) -> Result<bool> {
        let mut record = Record {
            owner,
            _thread: ARef::from(&**current!()),
        };
        let mut is_copy = false;

        let mut from = 0;
        while let Some((cpu, owner_then)) = self.first_from(origin, from) {
            if cpu == origin.cpu {
                (record.owner, is_copy) = (owner_then, false);
                break;
            }
            is_copy |= cpu != owner_then || origin.cpu != owner;
            from = cpu + 1;
        }
        if is_copy {
            return Ok(false);
        }

        self.0.try_create_and_insert(origin, record, GFP_KERNEL)?;
        Ok(true)
    }

    pub(super) fn remove(&mut self, origin: &Origin) {
        self.0.remove(origin);
    }

    /// Returns the lowest CPU from `cpu` on for which the same thread has the same config open, and
    /// its [`Record::owner`].
    fn first_from(&self, origin: Origin, cpu: u32) -> Option<(u32, u32)> {
        let start = Origin {
            cpu,
            event: 0,
            ..origin
        };
        let cursor = self.0.cursor_lower_bound(&start)?;
        let (found, record) = cursor.current();

        ((found.thread, found.config) == (origin.thread, origin.config))
            .then_some((found.cpu, record.owner))
    }
}
