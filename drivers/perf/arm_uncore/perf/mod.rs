// SPDX-License-Identifier: GPL-2.0

//! A safe `struct pmu`, for counters that belong to the whole system and to no CPU.
//!
//! Such a PMU has one owner CPU, on which all its events run. It cannot sample or follow a task.
//! This module enforces that, publishes `cpumask`, and moves everything when the owner goes
//! offline. A driver implements [`Operations`].
//!
//! C header: [`include/linux/perf_event.h`](srctree/include/linux/perf_event.h)

mod batch;
mod event;
mod name;
mod opening;
mod owner;
mod raw;
mod reading;
mod registration;

pub(crate) use self::name::Library;
pub use self::{
    name::Name,
    opening::Request,
    registration::{
        Registration,
        Setup, //
    }, //
};
use crate::sys::this_cpu::ThisCpu;
use kernel::{
    cpu::CpuId,
    prelude::*, //
};

/// A PMU's driver.
///
/// The core starts and stops events in batches: any number of calls of [`Self::add`] and
/// [`Self::remove`], then [`Self::commit`]. A batch runs on the owner CPU with interrupts off, so
/// it has [`Self::Schedule`] to itself with no lock. An event that is removed and added in one
/// batch should not miss a count.
///
/// Reads come on any CPU of the owner's cluster, so counts are kept under a lock: that of
/// [`Self::State`]. A BPF program can read while it holds any other lock, so take none under it.
pub trait Operations: Send + Sync + Sized + 'static {
    /// What the driver keeps for each event.
    type Data: Send + Sync + Unpin;

    /// What exists while any event is open.
    type Session: Send + Unpin;

    /// What the driver uses to find room for events.
    type Schedule: Send;

    /// A running event's place in the schedule.
    type Claim: Copy + Send + Unpin;

    /// What the PMU's lock guards.
    type State: Send;

    /// What the driver keeps for each event under that lock.
    type Progress: Default + Send + Unpin;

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

    /// Returns whether [`Self::commit`] can go ahead.
    fn is_ready(state: &Self::State) -> bool;

    /// Does what a commit needs and cannot do under the lock, such as starting a timer.
    fn get_ready(&self, cpu: ThisCpu<'_>);

    /// Carries out a batch.
    fn commit(state: &mut Self::State, schedule: &mut Self::Schedule);

    /// Comes after [`Self::commit`] for each event of the batch. If the event was running before,
    /// this returns what it has gained up to then.
    fn stop(state: &mut Self::State, progress: &mut Self::Progress) -> Option<u64>;

    /// Comes after [`Self::stop`] for each event that now holds a claim.
    fn start(state: &mut Self::State, progress: &mut Self::Progress, claim: Self::Claim);

    /// Returns what an event has gained since its count was last added to.
    fn read(state: &mut Self::State, progress: &mut Self::Progress) -> u64;

    /// Begins a read of a group. The lock is held from here until its last member has been read.
    fn begin_group(state: &mut Self::State);

    /// Like [`Self::read`], within a read of a group.
    ///
    /// A BPF program that interrupts the read may ask for an event of another group.
    fn read_member(state: &mut Self::State, progress: &mut Self::Progress) -> u64;
}
