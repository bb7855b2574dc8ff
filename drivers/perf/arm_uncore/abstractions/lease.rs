// SPDX-License-Identifier: GPL-2.0

//! Lets a device's resources go into values that have no lifetime, such as a timer's handler.
//!
//! [`Devres`](kernel::devres::Devres) would check at each access whether the device is still
//! bound. Here the unbinding waits instead.

use kernel::{
    device::{
        Bound,
        Device, //
    },
    devres,
    prelude::*,
    sync::{
        aref::ARef,
        atomic::{
            AtomicFlag,
            Relaxed, //
        },
        Arc,
        Completion, //
    }, //
};

#[pin_data]
struct Term {
    begun: AtomicFlag,
    #[pin]
    ended: Completion,
}

/// Waits, when dropped, for the end of a term that has begun.
struct Wait(Arc<Term>);

impl Drop for Wait {
    fn drop(&mut self) {
        if self.0.begun.load(Relaxed) {
            self.0.ended.wait_for_completion();
        }
    }
}

/// Keeps the unbinding of a device from finishing, for as long as it exists.
///
/// It belongs in the driver's data, which is dropped before the unbinding starts to wait.
///
/// # Invariants
///
/// `term` has begun, and a [`Wait`] for it is among the managed resources of `device`.
pub struct Lease {
    device: ARef<Device>,
    term: Arc<Term>,
}

impl Lease {
    /// Takes a lease on `device`.
    pub fn new(device: &Device<Bound>) -> Result<Self> {
        let term = pin_init!(Term {
            begun: AtomicFlag::new(false),
            ended <- Completion::new(),
        });
        let term = Arc::pin_init(term, GFP_KERNEL)?;

        // If this fails it drops the `Wait`, so the term begins only afterwards.
        devres::register(device, Wait(term.clone()), GFP_KERNEL)?;
        term.begun.store(true, Relaxed);

        // INVARIANT: Both were just done.
        Ok(Self {
            device: device.into(),
            term,
        })
    }

    /// Returns the device.
    pub fn device(&self) -> &Device {
        &self.device
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.term.ended.complete_all();
    }
}
