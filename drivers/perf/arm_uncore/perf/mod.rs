// SPDX-License-Identifier: GPL-2.0

//! A safe `struct pmu`, for counters that belong to the whole system and to no CPU.
//!
//! Such a PMU has one owner CPU, on which all its events run. It cannot sample or follow a task.
//! This module enforces that, publishes `cpumask`, and moves everything when the owner goes
//! offline. A driver implements [`Operations`].
//!
//! C header: [`include/linux/perf_event.h`](srctree/include/linux/perf_event.h)

mod callbacks;
mod event;
mod name;
mod opening;
mod owner;
mod raw;
mod registration;

pub(crate) use self::name::Library;
pub use self::{
    event::Event,
    name::Name,
    opening::Request,
    registration::{
        Registration,
        Setup, //
    }, //
};
use kernel::{
    cpu::CpuId,
    interrupt::LocalInterruptDisabled,
    prelude::*, //
};

/// A PMU's driver.
///
/// The core starts and stops events in batches: any number of calls of [`Self::add`] and
/// [`Self::remove`], then [`Self::commit`]. A batch runs on the owner CPU with interrupts off, so
/// it has [`Self::Schedule`] to itself with no lock. An event that is removed and added in one
/// batch should not miss a count.
pub trait Operations: Send + Sync + Sized + 'static {
    /// What the driver keeps for each event.
    type Data: Send + Sync + Unpin;

    /// What exists while any event is open.
    type Session: Send + Unpin;

    /// What the driver uses to find room for events.
    type Schedule: Send;

    /// A running event's place in the schedule.
    type Claim: Copy + Send + Unpin;

    /// Accepts or refuses a new event. May sleep.
    fn open(&self, request: &Request<'_, Self>) -> Result<Self::Data>;

    /// Prepares for the first event. May sleep.
    fn begin(&self, owner: CpuId) -> Result<Self::Session>;

    /// Follows the events to a new owner CPU. May sleep.
    fn relocate(&self, session: &mut Self::Session, owner: CpuId);

    /// Cleans up after the last event. May sleep.
    fn end(&self, session: Self::Session);

    /// Finds room for an event. With `None`, the core takes turns among the events.
    fn add(schedule: &mut Self::Schedule, data: &Self::Data) -> Option<Self::Claim>;

    /// Gives up an event's room.
    fn remove(schedule: &mut Self::Schedule, claim: Self::Claim);

    /// Carries out a batch. `changed` has each of its events once, with the claim it now holds.
    ///
    /// This is the last chance to bring the count of a removed event up to date.
    fn commit<'a>(
        &self,
        irq: &LocalInterruptDisabled,
        schedule: &mut Self::Schedule,
        changed: impl Iterator<Item = (&'a Event<Self>, Option<Self::Claim>)>,
    );

    /// Brings the count of `event` up to date.
    ///
    /// It is called on any CPU of the owner's cluster. A BPF program can call it from anywhere,
    /// another of these methods included.
    fn read(&self, irq: &LocalInterruptDisabled, event: &Event<Self>);

    /// Like [`Self::read`], for this PMU's members of a group.
    fn read_group<'a>(
        &self,
        irq: &LocalInterruptDisabled,
        events: impl Iterator<Item = &'a Event<Self>> + Clone,
    );
}
