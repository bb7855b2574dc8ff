// SPDX-License-Identifier: GPL-2.0

//! An interrupt line that is not trusted: it is tied to one CPU, and its handler can let it go.

use super::{
    bindings,
    lease::Lease, //
};
use core::ptr;
use kernel::{
    cpu::CpuId,
    error::to_result,
    irq::{
        self,
        Flags,
        IrqReturn, //
    },
    new_mutex,
    platform,
    prelude::*,
    sync::{
        Arc,
        Mutex, //
    },
    workqueue::{
        self,
        impl_has_work,
        new_work,
        Work,
        WorkItem, //
    }, //
};

/// A handler's answer.
pub enum Verdict {
    /// The device raised the interrupt.
    Handled,
    /// It did not.
    NotOurs,
    /// Disable the line now, and free it soon.
    Release,
}

/// Runs in the hard interrupt, on `PREEMPT_RT` too.
pub type Handler = KBox<dyn Fn() -> Verdict + Send + Sync>;

#[pin_data]
struct Line {
    number: u32,
    handler: Handler,
    #[pin]
    held: Mutex<Option<Pin<KBox<irq::Registration<'static, Hook>>>>>,
    #[pin]
    release: Work<Self>,
    _lease: Arc<Lease>,
}

impl Line {
    fn free(&self) {
        *self.held.lock() = None;
    }
}

impl_has_work! {
    impl HasWork<Self> for Line { self.release }
}

impl WorkItem for Line {
    type Pointer = Arc<Self>;

    fn run(this: Arc<Self>) {
        this.free();
    }
}

struct Hook(Arc<Line>);

impl irq::Handler for Hook {
    fn handle(&self) -> IrqReturn {
        match (self.0.handler)() {
            Verdict::Handled => return IrqReturn::Handled,
            Verdict::NotOurs => {}
            Verdict::Release => {
                // SAFETY: The line is ours while its handler runs, and its chip has no bus lock.
                unsafe { bindings::disable_irq_nosync(self.0.number) };
                // This fails only if the release is queued already.
                let _ = workqueue::system_dfl().enqueue(self.0.clone());
            }
        }
        IrqReturn::None
    }
}

/// A requested line, shared with no one.
pub struct Registration(Arc<Line>);

impl Registration {
    /// Maps and requests interrupt `index` of a platform device.
    pub fn new(
        lease: Arc<Lease>,
        index: u32,
        name: &'static CStr,
        handler: Handler,
    ) -> Result<Self> {
        // SAFETY: The reference goes only into the request, which `Line` drops before the lease.
        // Until then the device is valid, and its interrupts are not taken away.
        let device = unsafe { (*ptr::from_ref(lease.device())).as_bound() };
        let request = <&platform::Device<_>>::try_from(device)?.optional_irq_by_index(index)?;
        let number = request.irq();

        // Requesting a per-CPU line is a kernel warning, and disabling one on a slow bus can sleep.
        // SAFETY: The helper takes any number, and the device's lines stay while it is bound.
        if !unsafe { bindings::arm_uncore_irq_is_plain(number) } {
            return Err(EINVAL);
        }

        let line = pin_init!(Line {
            number,
            handler,
            held <- new_mutex!(None, "uncore_line"),
            release <- new_work!("uncore_release"),
            _lease: lease,
        });
        let this = Self(Arc::pin_init(line, GFP_KERNEL)?);

        // Held first, so that an early release finds the line to free.
        let mut held = this.0.held.lock();
        let (flags, hook) = (Flags::NOBALANCING | Flags::NO_THREAD, Hook(this.0.clone()));
        // SAFETY: Were it forgotten, so would the lease be, and it borrows nothing else.
        let registration = unsafe { irq::Registration::new(request, flags, name, Ok(hook)) };
        *held = Some(KBox::pin_init(registration, GFP_KERNEL)?);
        drop(held);

        Ok(this)
    }

    /// Sends the line to `cpu`.
    pub fn set_cpu(&self, cpu: CpuId) -> Result {
        let held = self.0.held.lock();

        if held.is_none() || !cfg!(CONFIG_SMP) {
            return Ok(());
        }
        // SAFETY: The line is ours, and `cpu` is a valid CPU number.
        to_result(unsafe { bindings::arm_uncore_irq_set_cpu(self.0.number, cpu.into()) })
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.0.free();
        // The handler's module may be about to go, so no work item may keep the handler.
        // SAFETY: The work item is initialised.
        unsafe { bindings::flush_work(Work::raw_get(&self.0.release)) };
    }
}
