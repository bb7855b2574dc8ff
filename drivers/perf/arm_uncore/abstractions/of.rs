// SPDX-License-Identifier: GPL-2.0

//! Devicetree nodes, with their addresses and interrupts.

use super::bindings;
use core::{
    iter,
    mem::ManuallyDrop,
    ops::RangeInclusive,
    ptr::{
        self,
        NonNull, //
    }, //
};
use kernel::{
    cpu::CpuId,
    device::Device,
    fmt,
    io::PhysAddr,
    prelude::*, //
};

/// A devicetree node.
///
/// # Invariants
///
/// The pointer is to a valid node, and owns a reference to it.
#[derive(PartialEq, Eq)]
pub struct Node(NonNull<bindings::device_node>);

// SAFETY: A node's reference can be dropped from any thread.
unsafe impl Send for Node {}

// SAFETY: The functions used here do their own locking.
unsafe impl Sync for Node {}

impl Node {
    /// Returns the node of `device`.
    pub fn of_device(device: &Device) -> Option<Self> {
        let raw = ptr::from_ref(device).cast::<bindings::device>();

        // SAFETY: `Device` is a transparent wrapper of a valid `device`, which holds a reference to
        // its node, if it has one. We take another.
        unsafe { Self::own(bindings::arm_uncore_of_node_get((*raw).of_node)) }
    }

    /// Returns the node of `cpu`.
    pub fn of_cpu(cpu: CpuId) -> Option<Self> {
        // SAFETY: `cpu` is a valid CPU number, and the result comes with a reference.
        unsafe { Self::own(bindings::of_get_cpu_node(cpu.into(), ptr::null_mut())) }
    }

    /// Returns the first node, in the whole tree, for which `wanted` is true.
    pub fn find(mut wanted: impl FnMut(&Self) -> bool) -> Option<Self> {
        let mut previous = ptr::null_mut();

        loop {
            // SAFETY: `previous` is null, or a node whose reference we hand over. The result comes
            // with a reference.
            let node = unsafe { Self::own(bindings::of_find_all_nodes(previous)) }?;
            if wanted(&node) {
                return Some(node);
            }
            previous = ManuallyDrop::new(node).raw();
        }
    }

    /// Returns the node's parent.
    pub fn parent(&self) -> Option<Self> {
        // SAFETY: By the type invariant the node is valid. The result comes with a reference.
        unsafe { Self::own(bindings::of_get_parent(self.raw())) }
    }

    /// Returns the node that the first phandle of `property` refers to.
    pub fn follow(&self, property: &CStr) -> Option<Self> {
        let property = property.as_char_ptr();

        // SAFETY: By the type invariant the node is valid. The result comes with a reference.
        unsafe { Self::own(bindings::arm_uncore_of_parse_phandle(self.raw(), property)) }
    }

    /// Returns the node's name, with its unit address.
    pub fn name(&self) -> &CStr {
        // SAFETY: By the type invariant the node is valid, and its name lives as long as it does.
        unsafe { CStr::from_char_ptr((*self.raw()).full_name) }
    }

    /// Returns whether the node's `status` allows its use.
    pub fn is_enabled(&self) -> bool {
        // SAFETY: By the type invariant the node is valid.
        unsafe { bindings::of_device_is_available(self.raw()) }
    }

    /// Returns whether the node lists `compatible`.
    pub fn is_compatible(&self, compatible: &CStr) -> bool {
        // SAFETY: By the type invariant the node is valid.
        unsafe { bindings::of_device_is_compatible(self.raw(), compatible.as_char_ptr()) > 0 }
    }

    /// Returns where the first entry of `reg` starts, in the CPU's address space.
    pub fn address(&self) -> Option<PhysAddr> {
        self.reg().map(|reg| *reg.start())
    }

    /// Returns the first entry of `reg`, in the CPU's address space.
    pub(super) fn reg(&self) -> Option<RangeInclusive<PhysAddr>> {
        // SAFETY: By the type invariant the node is valid, and `out` is valid for writes.
        addresses(|out| unsafe { bindings::of_address_to_resource(self.raw(), 0, out) })
    }

    /// Returns the first entry of `ranges`, in the CPU's address space.
    pub(super) fn range(&self) -> Option<RangeInclusive<PhysAddr>> {
        // SAFETY: By the type invariant the node is valid, and `out` is valid for writes.
        addresses(|out| unsafe { bindings::of_range_to_resource(self.raw(), 0, out) })
    }

    /// Returns the node's interrupts, without mapping them.
    pub fn interrupts(&self) -> impl Iterator<Item = Interrupt> + '_ {
        // With `#interrupt-cells = <0>` every index parses, so there has to be a limit.
        (0..u8::MAX).map_while(|index| self.interrupt(index))
    }

    fn interrupt(&self, index: u8) -> Option<Interrupt> {
        let mut parsed = bindings::of_phandle_args::default();

        // SAFETY: By the type invariant the node is valid, and `parsed` is valid for writes.
        if unsafe { bindings::of_irq_parse_one(self.raw(), index.into(), &mut parsed) } != 0 {
            return None;
        }

        let [first, second, third, ..] = parsed.args;
        Some(Interrupt {
            // SAFETY: On success, the controller comes with a reference.
            controller: unsafe { Self::own(parsed.np) }?,
            cells: [first, second, third],
            length: parsed.args_count as usize,
        })
    }

    fn interrupt_parent(&self) -> Option<Self> {
        // SAFETY: By the type invariant the node is valid. The result comes with a reference.
        unsafe { Self::own(bindings::of_irq_find_parent(self.raw())) }
    }

    /// # Safety
    ///
    /// `node` must be null, or a valid node whose reference the caller gives up.
    unsafe fn own(node: *mut bindings::device_node) -> Option<Self> {
        // INVARIANT: The caller gives us its reference.
        NonNull::new(node).map(Self)
    }

    pub(super) fn raw(&self) -> *mut bindings::device_node {
        self.0.as_ptr()
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        // SAFETY: By the type invariant we own a reference.
        unsafe { bindings::arm_uncore_of_node_put(self.raw()) };
    }
}

/// Calls a C function that fills in a resource and returns 0.
fn addresses(
    fill: impl FnOnce(&mut bindings::resource) -> c_int,
) -> Option<RangeInclusive<PhysAddr>> {
    let mut resource = bindings::resource::default();

    (fill(&mut resource) == 0 && resource.start <= resource.end)
        .then_some(resource.start..=resource.end)
}

const GICS: [&CStr; 10] = [
    c"arm,arm1176jzf-devchip-gic",
    c"arm,arm11mp-gic",
    c"arm,cortex-a15-gic",
    c"arm,cortex-a7-gic",
    c"arm,cortex-a9-gic",
    c"arm,eb11mp-gic",
    c"arm,gic-400",
    c"arm,gic-v3",
    c"arm,pl390",
    c"arm,tc11mp-gic",
];

/// An interrupt specifier, resolved to its controller. Displays as it is written: `<0 53 4>`.
pub struct Interrupt {
    controller: Node,
    cells: [u32; 3],
    length: usize,
}

impl Interrupt {
    /// Returns whether `other` names the same line, whatever trigger it asks for.
    pub fn is_same_line(&self, other: &Self) -> bool {
        self.controller == other.controller && self.cells().take(2).eq(other.cells().take(2))
    }

    /// Returns whether it is a GIC's kind, number and trigger.
    ///
    /// Other controllers have three cells too. But one that stands in front of a GIC, as on the
    /// i.MX6, hands its specifiers on.
    pub fn is_on_gic(&self) -> bool {
        // The root of the tree can be its own parent.
        const DEPTH: usize = 4;

        let is_gic = |node: &Node| GICS.iter().any(|gic| node.is_compatible(gic));
        let parents = iter::successors(self.controller.interrupt_parent(), Node::interrupt_parent);

        self.length >= self.cells.len()
            && (is_gic(&self.controller) || parents.take(DEPTH).any(|node| is_gic(&node)))
    }

    /// Returns whether mapping it is harmless. The GIC's driver warns of a missing trigger, and
    /// takes the number on trust.
    pub fn is_well_formed(&self) -> bool {
        const GIC_SPI: u32 = 0;
        const SPIS: u32 = 988;
        const TRIGGER: u32 = 0xf;

        let [kind, number, flags] = self.cells;
        !self.is_on_gic() || (kind == GIC_SPI && number < SPIS && flags & TRIGGER != 0)
    }

    fn cells(&self) -> impl Iterator<Item = &u32> {
        self.cells.iter().take(self.length)
    }
}

impl fmt::Display for Interrupt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("<")?;
        for (index, cell) in self.cells().enumerate() {
            let separator = if index == 0 { "" } else { " " };
            write!(f, "{separator}{cell}")?;
        }
        f.write_str(">")
    }
}
