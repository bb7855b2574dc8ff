// SPDX-License-Identifier: GPL-2.0

//! An interrupt line that is not trusted: it is tied to one CPU, and its handler can let it go.
//!
//! [`kernel::irq::Registration`] offers neither.

use super::{
    bindings,
    mutex::new_shared_mutex, //
};
use core::ptr;
use kernel::{
    container_of,
    cpu::CpuId,
    error::to_result,
    interrupt::LocalInterruptDisabled,
    platform,
    prelude::*,
    sync::Mutex,
    types::Opaque, //
};

/// A [`Handler`]'s answer.
pub enum Verdict {
    /// The device raised the interrupt.
    Handled,
    /// It did not.
    NotOurs,
    /// Disable the line now, and free it soon.
    Release,
}

/// What a [`Registration`] calls.
pub trait Handler: Send + Sync + 'static {
    /// Runs in the hard interrupt, on `PREEMPT_RT` too.
    fn interrupt(&self, irq: &LocalInterruptDisabled) -> Verdict;
}

/// A requested line, shared with no one.
///
/// # Invariants
///
/// While `held` is true, `irq` is requested with the address of this value as its cookie.
#[pin_data(PinnedDrop)]
pub struct Registration<T: Handler> {
    irq: u32,
    handler: T,
    #[pin]
    held: Mutex<bool>,
    #[pin]
    release: Opaque<bindings::work_struct>,
}

// SAFETY: A line can be freed, and a work item cancelled, from any thread.
unsafe impl<T: Handler> Send for Registration<T> {}

// SAFETY: The line is changed only under `held`, and the workqueue does its own locking.
unsafe impl<T: Handler> Sync for Registration<T> {}

impl<T: Handler> Registration<T> {
    /// Maps and requests interrupt `index` of `device`. It stays off until [`Self::enable`].
    pub fn new<'a>(
        device: &'a platform::Device,
        index: u32,
        name: &'static CStr,
        handler: T,
    ) -> impl PinInit<Self, Error> + 'a {
        const FLAGS: u32 =
            bindings::IRQF_NOBALANCING | bindings::IRQF_NO_THREAD | bindings::IRQF_NO_AUTOEN;

        try_pin_init!(&this in Self {
            irq: Self::map(device, index)?,
            handler,
            held <- new_shared_mutex!(true, c"uncore_line"),
            // SAFETY: `slot` is valid for writes, and stays where it is.
            release <- Opaque::ffi_init(|slot| unsafe {
                bindings::arm_uncore_init_work(slot, Some(Self::release))
            }),
            _: {
                // SAFETY: Every field is initialised, so the handler may run. `name` is static.
                // `this` is pinned, and `drop` frees the line.
                to_result(unsafe {
                    bindings::request_irq(
                        *irq,
                        Some(Self::handle),
                        FLAGS as c_ulong,
                        name.as_char_ptr(),
                        this.as_ptr().cast(),
                    )
                })?;
            },
        })
    }

    /// Returns the handler.
    pub fn handler(&self) -> &T {
        &self.handler
    }

    /// Lets the line fire. Call it once.
    pub fn enable(&self) {
        let held = self.held.lock();

        if *held {
            // SAFETY: By the type invariant the line is ours.
            unsafe { bindings::enable_irq(self.irq) };
        }
    }

    /// Sends the line to `cpu`.
    pub fn set_cpu(&self, cpu: CpuId) -> Result {
        let held = self.held.lock();

        match *held && cfg!(CONFIG_SMP) {
            // SAFETY: By the type invariant the line is ours, and `cpu` is a valid CPU number.
            true => to_result(unsafe { bindings::arm_uncore_irq_set_cpu(self.irq, cpu.into()) }),
            false => Ok(()),
        }
    }

    fn map(device: &platform::Device, index: u32) -> Result<u32> {
        let raw = ptr::from_ref(device).cast_mut().cast();
        // SAFETY: `platform::Device` is a transparent wrapper of a valid `platform_device`.
        let irq = unsafe { bindings::platform_get_irq_optional(raw, index) };
        to_result(irq)?;

        // Requesting a per-CPU line is a kernel warning.
        // SAFETY: `irq` was just mapped.
        match unsafe { bindings::arm_uncore_irq_is_per_cpu(irq as u32) } {
            true => Err(EINVAL),
            false => Ok(irq as u32),
        }
    }

    fn free(&self) {
        let mut held = self.held.lock();

        if core::mem::take(&mut *held) {
            // SAFETY: By the type invariant the line was requested with this cookie.
            unsafe { bindings::free_irq(self.irq, ptr::from_ref(self).cast_mut().cast()) };
        }
    }

    /// # Safety
    ///
    /// `this` must be the cookie of a requested line, and interrupts must be off.
    unsafe extern "C" fn handle(_irq: c_int, this: *mut c_void) -> bindings::irqreturn_t {
        // SAFETY: The cookie points to a `Self`, whose `drop` waits for us.
        let this = unsafe { &*this.cast::<Self>() };
        // SAFETY: A handler that is not threaded runs with interrupts off.
        let irq = unsafe { LocalInterruptDisabled::assume_disabled() };

        match this.handler.interrupt(irq) {
            Verdict::Handled => return bindings::irqreturn::IRQ_HANDLED,
            Verdict::NotOurs => {}
            Verdict::Release => {
                // SAFETY: The line is ours while its handler runs.
                unsafe { bindings::disable_irq_nosync(this.irq) };
                // SAFETY: The work item is initialised, and `drop` cancels it.
                unsafe { bindings::arm_uncore_schedule_work(this.release.get()) };
            }
        }
        bindings::irqreturn::IRQ_NONE
    }

    /// # Safety
    ///
    /// `work` must be the `release` of a `Self`.
    unsafe extern "C" fn release(work: *mut bindings::work_struct) {
        // SAFETY: `work` is the field of a `Self`, whose `drop` waits for us.
        unsafe { &*container_of!(Opaque::cast_from(work), Self, release) }.free();
    }
}

#[pinned_drop]
impl<T: Handler> PinnedDrop for Registration<T> {
    fn drop(self: Pin<&mut Self>) {
        self.free();
        // SAFETY: The work item is initialised. With the line freed, nothing queues it again.
        unsafe { bindings::cancel_work_sync(self.release.get()) };
    }
}
