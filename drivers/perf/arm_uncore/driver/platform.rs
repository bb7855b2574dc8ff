// SPDX-License-Identifier: GPL-2.0

//! Makes a platform driver of any [`Hardware`].

use super::{
    block::Block,
    files,
    session::Session, //
};
use crate::{
    abstractions::{
        driver,
        perf,
        power,
        sysfs::Files, //
    },
    engine::{
        Hardware,
        Model, //
    }, //
};
use core::marker::PhantomData;
use kernel::{
    cpu::CpuId,
    device::{
        Bound,
        Core,
        Device, //
    },
    fmt,
    module::this_module,
    of,
    platform,
    prelude::*,
    str::CString,
    sync::Arc,
    ModuleMetadata, //
};

/// A driver for a block of counters. Declare its module with [`module_uncore_driver!`].
///
/// [`module_uncore_driver!`]: crate::module_uncore_driver
pub trait Driver: 'static {
    /// The module that holds the driver: `LocalModule`.
    type Module: ModuleMetadata;

    /// What [`Self::OF_ID_TABLE`] says of each compatible.
    type IdInfo: 'static;

    /// The block's registers.
    type Hardware: Hardware;

    /// The compatibles that the driver binds to.
    const OF_ID_TABLE: of::IdTable<Self::IdInfo>;

    /// Whether `cpumask` starts as the lowest CPU, rather than as the one that probes.
    const STARTS_ON_LOWEST_CPU: bool = false;

    /// The initcall of the kernel's C driver for the same counters, if it has one.
    const C_INITCALL: Option<&'static str> = None;

    /// Maps and identifies the block, without changing its state. May add to the PMU's `files`.
    fn probe(
        device: &Device<Bound>,
        info: &Self::IdInfo,
        files: &mut Files,
    ) -> Result<(Self::Hardware, &'static Model)>;
}

/// The platform driver of `D`.
pub struct Adapter<D>(PhantomData<D>);

/// What a [`Driver`] says of itself, as a value, so that the code for it is compiled only once.
struct Identity {
    name: &'static CStr,
    module: &'static ThisModule,
    starts_on_lowest_cpu: bool,
    c_initcall: Option<&'static str>,
}

impl Identity {
    fn of<D: Driver>() -> Self {
        Self {
            name: D::Module::NAME,
            module: this_module::<D::Module>(),
            starts_on_lowest_cpu: D::STARTS_ON_LOWEST_CPU,
            c_initcall: D::C_INITCALL,
        }
    }

    /// Says that something else has the counters, and how to free them.
    fn explain(&self, device: &Device, problem: fmt::Arguments<'_>) {
        let name = self.name;

        match self.c_initcall {
            Some(initcall) => dev_warn!(
                device,
                "{name}: {problem}. If that is Linux's own PMU driver, boot with \
                 initcall_blacklist={initcall}\n"
            ),
            None => dev_warn!(device, "{name}: {problem}\n"),
        }
    }
}

/// [`Driver::probe`], with the type of its hardware hidden.
type Probe<'a> = dyn Fn(&mut Files) -> Result<(KBox<dyn Hardware>, &'static Model)> + 'a;

/// What is registered for a device.
struct Registered {
    // Dropped first: the core may still have events to stop, and they must survive a power loss.
    _pmu: perf::Registration<Block>,
    _power: Pin<KBox<power::Registration>>,
    block: Arc<Block>,
}

/// What a driver does with [`Registered`].
trait Sleeper: Send {
    fn suspend(&self);

    fn resume(&self);
}

impl Sleeper for Registered {
    fn suspend(&self) {
        let _ = self.block.with(|state| state.caught_up().suspend());
    }

    fn resume(&self) {
        let _ = self.block.with(|state| state.bank.resume());
    }
}

/// A bound device's data. Its type is hidden, or each driver would get the code that drops it.
pub struct Data(KBox<dyn Sleeper>);

impl Data {
    fn new(device: &Device<Bound>, driver: &Identity, probe: &Probe<'_>) -> Result<Self> {
        let mut files = Files::default();
        let (hardware, model) = probe(&mut files)?;

        // Before the block is reset: the other PMU may be using the very same registers.
        let name = CString::try_from_fmt(fmt!("{}", model.name))?;
        if perf::name_is_taken(device, &name) {
            driver.explain(
                device,
                fmt!("cannot add PMU {}: there is one already", model.name),
            );
            return Err(EEXIST);
        }

        let block = Block::new(device, driver.name, hardware, model)?;
        files::add_events(&mut files, model)?;
        files::add_health(&mut files, &block)?;
        let power = KBox::pin_init(power::Registration::new(block.clone()), GFP_KERNEL)?;

        let setup = perf::Setup {
            name,
            parent: device,
            module: driver.module,
            files,
            owner: (!driver.starts_on_lowest_cpu).then(CpuId::current),
            session: KBox::new(Session::new(block.clone()), GFP_KERNEL)?,
        };
        // Nothing may fail once users can open events, as undoing that would wait for them.
        let slot = KBox::<Registered>::new_uninit(GFP_KERNEL)?;
        let registered = Registered {
            _pmu: perf::Registration::new(setup, block.clone(), block.state.clone())?,
            _power: power,
            block,
        };
        Ok(Self(slot.write(registered)))
    }
}

impl<D: Driver> platform::Driver for Adapter<D> {
    type IdInfo = D::IdInfo;
    type Data<'bound> = Data;

    const OF_ID_TABLE: Option<of::IdTable<D::IdInfo>> = Some(D::OF_ID_TABLE);

    fn probe<'bound>(
        pdev: &'bound platform::Device<Core<'_>>,
        info: Option<&'bound D::IdInfo>,
    ) -> impl PinInit<Self::Data<'bound>, Error> + 'bound {
        // The caller allocates first, so that it cannot fail once the PMU is registered.
        pin_init::pin_init_scope(move || {
            let (device, info) = (pdev.as_ref(), info.ok_or(ENODEV)?);

            Ok(Data::new(device, &Identity::of::<D>(), &|files| {
                let (hardware, model) = D::probe(device, info, files)?;
                Ok((KBox::new(hardware, GFP_KERNEL)?, model))
            }))
        })
    }
}

impl<D: Driver> driver::Driver for Adapter<D> {
    fn suspend(data: &Data) {
        data.0.suspend();
    }

    fn resume(data: &Data) {
        data.0.resume();
    }

    fn preceded(device: &Device, rival: &CStr) {
        Identity::of::<D>().explain(device, fmt!("the driver \"{rival}\" has this device"));
    }
}

/// Declares a module that holds one [`Driver`]. It takes what [`module!`] takes.
///
/// The driver cannot be unbound through sysfs, which would not be refused while events are open.
#[macro_export]
macro_rules! module_uncore_driver {
    ($($fields:tt)*) => {
        ::kernel::module_driver!(
            <T>,
            $crate::abstractions::driver::Adapter<$crate::platform::Adapter<T>>,
            { $($fields)* }
        );
    };
}
