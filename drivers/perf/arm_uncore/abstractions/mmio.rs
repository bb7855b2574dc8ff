// SPDX-License-Identifier: GPL-2.0

//! Small mappings of registers, of a device or of its parent.
//!
//! [`IoMem`](kernel::io::mem::IoMem) maps only whole resources of the bound device itself, and has
//! a lifetime, which a timer's handler cannot.

use super::{
    bindings,
    lease::Lease,
    of::Node, //
};
use core::ops::RangeInclusive;
use kernel::{
    device::{
        Bound,
        Device, //
    },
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
pub struct Range<'a> {
    device: &'a Device<Bound>,
    first: PhysAddr,
    last: PhysAddr,
}

impl<'a> Range<'a> {
    fn new(device: &'a Device<Bound>, addresses: RangeInclusive<PhysAddr>) -> Self {
        let (first, last) = addresses.into_inner();

        Self {
            device,
            first,
            last,
        }
    }

    /// Returns the `reg` of `device`.
    pub fn of_device(device: &'a Device<Bound>) -> Option<Self> {
        Some(Self::new(device, Node::of_device(device)?.reg()?))
    }

    /// Returns the `reg` of `device`, grown to the end of the parent's `ranges` if it starts there.
    pub fn from_device_on(device: &'a Device<Bound>) -> Option<Self> {
        let mut range = Self::of_device(device)?;
        let bus = Node::of_device(device)?.parent()?.range();

        if let Some(bus) = bus.filter(|bus| bus.contains(&range.first)) {
            range.last = range.last.max(*bus.end());
        }
        Some(range)
    }

    /// Returns the `reg` of the parent of `device`.
    pub fn of_parent(device: &'a Device<Bound>) -> Option<Self> {
        Some(Self::new(device, Node::of_device(device)?.parent()?.reg()?))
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

        let _lease = Lease::new(self.device)?;
        // SAFETY: The devicetree says that these addresses are the device's or its parent's.
        let address = unsafe { bindings::ioremap(start, SIZE) };
        if address.is_null() {
            return Err(ENOMEM);
        }

        // INVARIANT: It was just mapped. `new_region` checks only the alignment and the size.
        let region = MmioRaw::new_region(address as usize, SIZE)?;
        Ok(Mapping { region, _lease })
    }
}

/// Mapped registers. The range is not claimed, since other code may own the rest of the block.
///
/// # Invariants
///
/// The region is `SIZE` bytes from `ioremap`.
pub struct Mapping<const SIZE: usize> {
    region: MmioRaw<Region<SIZE>>,
    _lease: Lease,
}

impl<const SIZE: usize> Registers<SIZE> for Mapping<SIZE> {
    // On 32-bit Arm an ordered write syncs the outer cache, which is one of the things measured.
    type Backend = RelaxedMmioBackend;

    #[inline]
    fn io(&self) -> RelaxedMmio<'_, Region<SIZE>> {
        // SAFETY: By the type invariant the region is mapped, and it stays so while borrowed.
        unsafe { Mmio::from_raw(self.region) }.relaxed()
    }
}

impl<const SIZE: usize> Drop for Mapping<SIZE> {
    fn drop(&mut self) {
        // SAFETY: By the type invariant the address came from `ioremap`.
        unsafe { bindings::iounmap(self.region.addr() as *mut c_void) };
    }
}
