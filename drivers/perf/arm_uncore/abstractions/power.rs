// SPDX-License-Identifier: GPL-2.0

//! Warns a device that all CPUs share when deep idle may cut its power.

use super::bindings;
use kernel::{
    container_of,
    cpu::CpuId,
    prelude::*,
    sync::{
        atomic::{
            AtomicFlag,
            Full,
            Relaxed, //
        },
        Arc, //
    },
    types::Opaque, //
};

/// What a [`Registration`] calls, with interrupts off.
pub trait Handler: Send + Sync + 'static {
    /// The last CPU is entering an idle state in which it loses power.
    fn doze(&self);

    /// A CPU is back. Other CPUs may already be running.
    fn wake(&self);
}

/// Reports deep idle, for as long as it exists.
///
/// Many idle drivers announce each CPU and never the cluster, so the CPUs are counted here.
///
/// # Invariants
///
/// `notifier` is registered, and calls [`Self::notify`].
#[pin_data(PinnedDrop)]
pub struct Registration {
    #[pin]
    notifier: Opaque<bindings::notifier_block>,
    /// The CPUs that are powered down. Changed only by atomic bit operations.
    #[pin]
    down: Opaque<bindings::cpumask>,
    dozing: AtomicFlag,
    handler: Arc<dyn Handler>,
}

// SAFETY: A notifier can be unregistered from any thread.
unsafe impl Send for Registration {}

impl Registration {
    /// Registers `handler`.
    pub fn new(handler: Arc<dyn Handler>) -> impl PinInit<Self, Error> {
        try_pin_init!(Self {
            notifier <- Opaque::new(bindings::notifier_block {
                notifier_call: Some(Self::notify),
                ..Default::default()
            }),
            down <- Opaque::zeroed(),
            dozing: AtomicFlag::new(false),
            handler,
            _: {
                // SAFETY: Every field is initialised, so the callbacks may run. The block is
                // pinned, and `drop` unregisters it. Only a repeated registration can fail.
                unsafe { bindings::arm_uncore_cpu_pm_register_notifier(notifier.get()) };

                // A CPU that went down before now would be taken for running, so wake them all.
                // SAFETY: Sending an empty call to each CPU has no requirement for memory safety.
                unsafe { bindings::arm_uncore_kick_all_cpus_sync() };
            },
        })
    }

    fn cpu_down(&self) {
        let cpu = CpuId::current().into();

        // This form orders the store before the loads below: of two CPUs that go down together, at
        // least one sees the other.
        // SAFETY: `down` is a whole mask, and `cpu` is a valid CPU number.
        unsafe { bindings::arm_uncore_cpumask_test_and_set_cpu(cpu, self.down.get()) };

        // SAFETY: `down` is a whole mask.
        if unsafe { bindings::arm_uncore_cpumask_has_all_online(self.down.get()) } {
            self.handler.doze();
            self.dozing.store(true, Relaxed);
        }
    }

    fn cpu_up(&self) {
        // SAFETY: `down` is a whole mask, and the current CPU's number is valid.
        unsafe { bindings::cpumask_clear_cpu(CpuId::current().into(), self.down.get()) };

        if self.dozing.xchg(false, Full) {
            self.handler.wake();
        }
    }

    /// # Safety
    ///
    /// `block` must be the `notifier` of a registered `Self`.
    unsafe extern "C" fn notify(
        block: *mut bindings::notifier_block,
        action: c_ulong,
        _data: *mut c_void,
    ) -> c_int {
        // SAFETY: `block` is the field of a `Self`, whose `drop` waits for us.
        let this = unsafe { &*container_of!(Opaque::cast_from(block), Self, notifier) };

        match action as bindings::cpu_pm_event {
            bindings::cpu_pm_event_CPU_PM_ENTER => this.cpu_down(),
            bindings::cpu_pm_event_CPU_PM_EXIT | bindings::cpu_pm_event_CPU_PM_ENTER_FAILED => {
                this.cpu_up()
            }
            _ => {}
        }
        bindings::NOTIFY_OK as c_int
    }
}

#[pinned_drop]
impl PinnedDrop for Registration {
    fn drop(self: Pin<&mut Self>) {
        // SAFETY: By the type invariant it is registered.
        unsafe { bindings::arm_uncore_cpu_pm_unregister_notifier(self.notifier.get()) };
    }
}
