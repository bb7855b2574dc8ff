// SPDX-License-Identifier: GPL-2.0

//! Small mappings of registers, of a device or of its parent.
//!
//! [`IoMem`](kernel::io::mem::IoMem) maps only whole resources of the bound device itself.

use super::{
    bindings,
    of::Node, //
};
use kernel::{
    device::Device,
    io::{
        IoBackend,
        IoCapable,
        Mmio,
        MmioRaw,
        PhysAddr,
        Region,
        RelaxedMmio,
        RelaxedMmioBackend, //
    },
    prelude::*, //
};

/// `SIZE` bytes of 32-bit registers. Drivers are generic over this, so tests can supply a model.
pub trait Registers<const SIZE: usize>: Send + 'static {
    /// What carries out the accesses.
    type Backend: IoCapable<u32>;

    /// Returns the registers, for use with [`Io`](kernel::io::Io).
    fn io(&self) -> <Self::Backend as IoBackend>::View<'_, Region<SIZE>>;
}

/// Physical addresses that the devicetree gives to a device.
#[derive(Clone, Copy)]
pub struct Range {
    first: PhysAddr,
    last: PhysAddr,
}

impl Range {
    /// Calls a C function that fills in a resource and returns 0.
    pub(super) fn from_resource(
        fill: impl FnOnce(&mut bindings::resource) -> c_int,
    ) -> Option<Self> {
        let mut resource = bindings::resource::default();

        (fill(&mut resource) == 0 && resource.start <= resource.end).then_some(Self {
            first: resource.start,
            last: resource.end,
        })
    }

    /// Returns the `reg` of `device`.
    pub fn of_device(device: &Device) -> Option<Self> {
        Node::of_device(device)?.reg()
    }

    /// Returns the `reg` of `device`, grown to the end of the parent's `ranges` if it starts there.
    pub fn from_device_on(device: &Device) -> Option<Self> {
        let node = Node::of_device(device)?;
        let mut range = node.reg()?;

        if let Some(bus) = node.parent()?.range() {
            if (bus.first..=bus.last).contains(&range.first) {
                range.last = range.last.max(bus.last);
            }
        }
        Some(range)
    }

    /// Returns the `reg` of the parent of `device`.
    pub fn of_parent(device: &Device) -> Option<Self> {
        Node::of_device(device)?.parent()?.reg()
    }

    pub(super) fn start(self) -> PhysAddr {
        self.first
    }

    /// Maps `SIZE` bytes at `offset`. Fails with `ERANGE` if they are not all in the range.
    pub fn map<const SIZE: usize>(self, offset: usize) -> Result<Mapping<SIZE>> {
        let last_offset = offset.checked_add(SIZE - 1).ok_or(ERANGE)?;
        if last_offset as PhysAddr > self.last - self.first {
            return Err(ERANGE);
        }

        let start = self.first + offset as PhysAddr;
        if start % size_of::<u32>() as PhysAddr != 0 {
            return Err(EINVAL);
        }

        // SAFETY: The devicetree says that these addresses are the device's or its parent's.
        let address = unsafe { bindings::ioremap(start, SIZE) };
        if address.is_null() {
            return Err(ENOMEM);
        }

        // INVARIANT: It was just mapped. `new_region` checks only the alignment and the size.
        MmioRaw::new_region(address as usize, SIZE).map(Mapping)
    }
}

/// Mapped registers. The range is not claimed, since other code may own the rest of the block.
///
/// # Invariants
///
/// The region is `SIZE` bytes from `ioremap`.
pub struct Mapping<const SIZE: usize>(MmioRaw<Region<SIZE>>);

impl<const SIZE: usize> Registers<SIZE> for Mapping<SIZE> {
    // On 32-bit Arm an ordered write syncs the outer cache, which is one of the things measured.
    type Backend = RelaxedMmioBackend;

    #[inline]
    fn io(&self) -> RelaxedMmio<'_, Region<SIZE>> {
        // SAFETY: By the type invariant the region is mapped, and it stays so while borrowed.
        unsafe { Mmio::from_raw(self.0) }.relaxed()
    }
}

impl<const SIZE: usize> Drop for Mapping<SIZE> {
    fn drop(&mut self) {
        // SAFETY: By the type invariant the address came from `ioremap`.
        unsafe { bindings::iounmap(self.0.addr() as *mut c_void) };
    }
}
