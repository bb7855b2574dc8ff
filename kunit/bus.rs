// SPDX-License-Identifier: GPL-2.0

//! An I/O backend whose accesses go to a model.

use crate::chip::Chip;
use arm_uncore::Registers;
use core::ptr;
use kernel::{
    io::{
        IoBackend,
        IoBase,
        IoCapable,
        Region, //
    },
    ptr::KnownSize, //
};

/// Stands in for a mapping of a block's registers.
pub(crate) struct Bus {
    chip: Chip,
    offset: usize,
}

impl Bus {
    /// Maps the registers of `chip` from `offset` on.
    pub(crate) fn new(chip: &Chip, offset: usize) -> Self {
        Self {
            chip: chip.clone(),
            offset,
        }
    }
}

impl<const SIZE: usize> Registers<SIZE> for Bus {
    type Backend = Self;

    fn io(&self) -> View<'_, Region<SIZE>> {
        View {
            chip: &self.chip,
            offset: Region::ptr_from_raw_parts_mut(ptr::without_provenance_mut(self.offset), SIZE),
        }
    }
}

/// Some of a model's registers.
pub(crate) struct View<'a, T: ?Sized> {
    chip: &'a Chip,
    /// The offset in the block, in the form that `Io` projects. It is never dereferenced.
    offset: *mut T,
}

impl<T: ?Sized> Copy for View<'_, T> {}

impl<T: ?Sized> Clone for View<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, T: ?Sized + KnownSize> IoBase<'a> for View<'a, T> {
    type Backend = Bus;
    type Target = T;

    fn as_view(self) -> Self {
        self
    }
}

impl IoBackend for Bus {
    type View<'a, T: ?Sized + KnownSize> = View<'a, T>;

    fn as_ptr<'a, T: ?Sized + KnownSize>(view: Self::View<'a, T>) -> *mut T {
        view.offset
    }

    #[expect(unsafe_code, reason = "the trait says so; a model checks any offset")]
    unsafe fn project_view<'a, T: ?Sized + KnownSize, U: ?Sized + KnownSize>(
        view: Self::View<'a, T>,
        offset: *mut U,
    ) -> Self::View<'a, U> {
        View {
            chip: view.chip,
            offset,
        }
    }
}

impl IoCapable<u32> for Bus {
    fn io_read(view: View<'_, u32>) -> u32 {
        view.chip.model().read(view.offset.addr() as u32, 4)
    }

    fn io_write(view: View<'_, u32>, value: u32) {
        view.chip.model().write(view.offset.addr() as u32, 4, value);
    }
}
