// SPDX-License-Identifier: GPL-2.0

//! Remembers who opened each event, in order to refuse copies.
//!
//! For a list of CPUs, perf opens a copy of the event on each and adds them up. Here each would
//! have the whole system's count.

use kernel::{
    cpu::CpuId,
    new_mutex,
    prelude::*,
    rbtree::RBTree,
    sync::{
        aref::ARef,
        Arc,
        Mutex, //
    },
    task::Task, //
};

/// Who opened which event, and for which CPU. Those that could be copies sort together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Origin {
    thread: usize,
    config: u64,
    cpu: u32,
    /// Whether that CPU was the one in `cpumask`, which can change.
    was_owner: bool,
}

impl Origin {
    fn is_copy_among(self, open: &mut RBTree<Self, usize>) -> bool {
        let mut cursor = open.cursor_lower_bound_mut(&Self {
            cpu: 0,
            was_owner: false,
            ..self
        });

        while let Some(entry) = cursor {
            let (other, _) = entry.current();

            if (other.thread, other.config) != (self.thread, self.config) {
                break;
            }
            if other.cpu != self.cpu && !(other.was_owner && self.was_owner) {
                return true;
            }
            cursor = entry.move_next();
        }
        false
    }
}

/// How many of a block's open events have each origin.
#[derive(Clone)]
pub(super) struct Origins(Arc<Mutex<RBTree<Origin, usize>>>);

impl Origins {
    pub(super) fn new() -> Result<Self> {
        Arc::pin_init(new_mutex!(RBTree::new(), "uncore_origins"), GFP_KERNEL).map(Self)
    }

    /// Records that the current thread opens `config` for `cpu`. Returns `None` for a copy.
    pub(super) fn admit(&self, config: u64, cpu: CpuId, owner: CpuId) -> Result<Option<Admitted>> {
        let thread = ARef::<Task>::from(&**current!());
        let origin = Origin {
            thread: thread.as_ptr().addr(),
            config,
            cpu: cpu.into(),
            was_owner: cpu == owner,
        };

        let mut open = self.0.lock();
        // A repeat is no copy: every other event has been checked against its origin.
        if let Some(count) = open.get_mut(&origin) {
            *count += 1;
        } else if origin.is_copy_among(&mut open) {
            return Ok(None);
        } else {
            open.try_create_and_insert(origin, 1, GFP_KERNEL)?;
        }

        Ok(Some(Admitted {
            origins: self.clone(),
            origin,
            _thread: thread,
        }))
    }
}

/// An event's record in [`Origins`], which is removed when this is dropped.
pub(super) struct Admitted {
    origins: Origins,
    origin: Origin,
    /// Keeps another thread from getting the same address.
    _thread: ARef<Task>,
}

impl Drop for Admitted {
    fn drop(&mut self) {
        let mut open = self.origins.0.lock();

        match open.get_mut(&self.origin) {
            Some(count @ 2..) => *count -= 1,
            _ => _ = open.remove(&self.origin),
        }
    }
}
