// SPDX-License-Identifier: GPL-2.0

//! Power states for the lab's boards, which have none that work.
//!
//! Suspend to RAM wipes the register models and wakes at once. The other states are entered by a
//! write to a file in debugfs's `lab_power/`: suspend to idle, and the idle states that only
//! `CPU_PM_ENTER` and `CPU_PM_EXIT` announce.

use core::ptr;
use kernel::{
    bindings,
    cpumask::Cpumask,
    debugfs::Scope,
    error::to_result,
    prelude::*,
    processor::cpu_relax,
    sync::{
        atomic::{
            Acquire,
            Atomic,
            Full,
            Relaxed, //
        },
        Arc, //
    },
    time::{
        delay::fsleep,
        Delta, //
    },
    uaccess::UserSliceReader,
    workqueue::{
        self,
        impl_has_work,
        new_work,
        Work,
        WorkItem, //
    }, //
};

module! {
    type: LabPower,
    name: "lab_power",
    description: "Suspend and deep idle for the arm-uncore lab",
    license: "GPL",
    params: {
        switch: usize {
            default: 0,
            description: "Physical address of the register that cuts the models' power",
        },
    },
}

// `kernel::bindings` lacks these.
extern "C" {
    fn cpu_pm_enter() -> c_int;
    fn cpu_pm_exit() -> c_int;
    fn stop_machine(
        work: unsafe extern "C" fn(*mut c_void) -> c_int,
        data: *mut c_void,
        cpus: *const bindings::cpumask,
    ) -> c_int;
}

/// The `suspend_state_t` of suspend to idle, a macro that bindgen cannot evaluate.
const PM_SUSPEND_TO_IDLE: bindings::suspend_state_t = 1;

/// How long suspend to idle lasts: several ticks of any driver's timer.
const SUSPENDED_TO_IDLE: Delta = Delta::from_secs(20);

/// Where the power switch is mapped. Suspend operations have no data of their own.
static SWITCH: Atomic<usize> = Atomic::new(0);

/// # Safety
///
/// A [`Platform`] must exist.
unsafe fn cut_power() {
    // SAFETY: A `Platform` keeps the register mapped.
    unsafe { bindings::writel_relaxed(1, SWITCH.load(Relaxed) as *mut c_void) }
}

/// # Safety
///
/// A [`Platform`] must exist.
unsafe extern "C" fn enter_suspend(_: bindings::suspend_state_t) -> c_int {
    // SAFETY: A `Platform` exists.
    unsafe { cut_power() };
    0
}

static SUSPEND_OPS: bindings::platform_suspend_ops = bindings::platform_suspend_ops {
    valid: Some(bindings::suspend_valid_only_mem),
    enter: Some(enter_suspend),
    ..pin_init::zeroed()
};

/// The mapping of the switch, and the registration of [`SUSPEND_OPS`].
struct Platform(());

impl Platform {
    fn new(switch: usize) -> Result<Self> {
        // SAFETY: The lab gives the address of a register of its own device.
        let mapping =
            unsafe { bindings::ioremap(switch as bindings::phys_addr_t, size_of::<u32>()) };
        if mapping.is_null() {
            return Err(ENOMEM);
        }
        SWITCH.store(mapping as usize, Relaxed);
        // SAFETY: `drop` withdraws the operations before they go away.
        unsafe { bindings::suspend_set_ops(&SUSPEND_OPS) };
        Ok(Self(()))
    }

    /// Suspends to idle, and wipes the registers just before waking.
    fn suspend_to_idle(&self) -> Result {
        let alarm = Arc::pin_init(pin_init!(Alarm { work <- new_work!() }), GFP_KERNEL)?;
        // INVARIANT: `self` is borrowed until the work has been flushed.
        workqueue::system_long()
            .enqueue(alarm.clone())
            .map_err(|_| EBUSY)?;

        // SAFETY: The state is valid, and this thread may sleep.
        let result = to_result(unsafe { bindings::pm_suspend(PM_SUSPEND_TO_IDLE) });
        // SAFETY: `alarm` keeps the work item valid.
        unsafe { bindings::flush_work(Work::raw_get(&alarm.work)) };
        result
    }

    fn idle(&self, state: State) -> Result {
        let idle = Idle {
            state,
            steps: Atomic::new(0),
        };
        let cpus = match state {
            State::OneCpu => ptr::null(),
            State::Retention | State::PowerDown => &raw const bindings::__cpu_online_mask,
        };
        // SAFETY: `idle` and `self` outlive the call, which waits for every CPU.
        to_result(unsafe { stop_machine(Idle::run, (&raw const idle).cast_mut().cast(), cpus) })
    }
}

impl Drop for Platform {
    fn drop(&mut self) {
        // SAFETY: Null means no operations. The call waits for a suspend in progress.
        unsafe { bindings::suspend_set_ops(ptr::null()) };
        // SAFETY: `new` made the mapping, and its users are gone.
        unsafe { bindings::iounmap(SWITCH.load(Relaxed) as *mut c_void) };
    }
}

/// Ends a suspend to idle.
///
/// # Invariants
///
/// A [`Platform`] exists while `work` is queued or running.
#[pin_data]
struct Alarm {
    #[pin]
    work: Work<Self>,
}

impl_has_work! {
    impl HasWork<Self> for Alarm { self.work }
}

impl WorkItem for Alarm {
    type Pointer = Arc<Self>;

    fn run(_this: Arc<Self>) {
        fsleep(SUSPENDED_TO_IDLE);
        // SAFETY: By the type invariant a `Platform` exists.
        unsafe { cut_power() };
        // SAFETY: This may be called at any time.
        unsafe { bindings::pm_system_wakeup() };
    }
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// One CPU goes down.
    OneCpu,
    /// Every CPU goes down, and the registers survive.
    Retention,
    /// Every CPU goes down, and the registers are wiped.
    PowerDown,
}

/// One stay in an idle state.
struct Idle {
    state: State,
    /// A step for each CPU that is down, and one more once they may wake.
    steps: Atomic<u32>,
}

impl Idle {
    /// # Safety
    ///
    /// Only `stop_machine` may call this, with a pointer to an `Idle`, while a [`Platform`] exists.
    unsafe extern "C" fn run(idle: *mut c_void) -> c_int {
        // SAFETY: The caller passes an `Idle`.
        let idle = unsafe { &*idle.cast::<Self>() };
        // SAFETY: `stop_machine` holds the mask still.
        let online = unsafe { Cpumask::from_raw(&raw const bindings::__cpu_online_mask) };
        let cpus = match idle.state {
            State::OneCpu => 1,
            State::Retention | State::PowerDown => online.weight(),
        };

        // SAFETY: Interrupts are off.
        let refusal = unsafe { cpu_pm_enter() };
        if idle.steps.fetch_add(1, Full) + 1 == cpus {
            if idle.state == State::PowerDown {
                // SAFETY: A `Platform` exists.
                unsafe { cut_power() };
            }
            idle.steps.fetch_add(1, Full);
        }
        while idle.steps.load(Acquire) <= cpus {
            cpu_relax();
        }
        if refusal != 0 {
            return refusal;
        }
        // SAFETY: Interrupts are off, and this CPU has entered.
        unsafe { cpu_pm_exit() }
    }
}

struct LabPower {
    _files: Pin<KBox<Scope<Platform>>>,
}

impl kernel::Module for LabPower {
    fn init(_module: &'static ThisModule) -> Result<Self> {
        let platform = Platform::new(module_parameters::switch.value())?;
        let files = Scope::dir(platform, c"lab_power", |platform, dir| {
            macro_rules! file {
                ($name:literal, $enter:expr) => {
                    dir.write_only_callback_file(
                        $name,
                        platform,
                        &|platform: &Platform, _: &mut UserSliceReader| $enter(platform),
                    )
                };
            }
            file!(c"to_idle", Platform::suspend_to_idle);
            file!(c"one_cpu", |p| Platform::idle(p, State::OneCpu));
            file!(c"retention", |p| Platform::idle(p, State::Retention));
            file!(c"power_down", |p| Platform::idle(p, State::PowerDown));
        });
        Ok(Self {
            _files: KBox::pin_init(files, GFP_KERNEL)?,
        })
    }
}
