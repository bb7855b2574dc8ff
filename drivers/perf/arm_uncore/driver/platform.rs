// SPDX-License-Identifier: GPL-2.0

//! Makes a platform driver of any [`Hardware`].

use super::{
    block::Block,
    files::{
        self,
        Flag, //
    }, //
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

    /// Files to add to `health/`.
    const FLAGS: &'static [Flag<Self::Hardware>] = &[];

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

/// What is registered for a device.
pub struct Data<H: Hardware> {
    // Dropped first: the core may still have events to stop, and they must survive a power loss.
    _pmu: perf::Registration<Block<H>>,
    _power: Pin<KBox<power::Registration>>,
    block: Arc<Block<H>>,
}

impl<D: Driver> Adapter<D> {
    fn bind(device: &Device<Bound>, info: &D::IdInfo) -> Result<Data<D::Hardware>> {
        let mut files = Files::default();
        let (hardware, model) = D::probe(device, info, &mut files)?;

        // Before the block is reset: the other PMU may be using the very same registers.
        let name = CString::try_from_fmt(fmt!("{}", model.name))?;
        if perf::name_is_taken(device, &name) {
            Self::explain(
                device,
                fmt!("cannot add PMU {}: there is one already", model.name),
            );
            return Err(EEXIST);
        }

        let block = Block::new(device, D::Module::NAME, hardware, model)?;
        files::add_events(&mut files, model)?;
        files::add_health(&mut files, &block, D::FLAGS)?;
        let power = KBox::pin_init(power::Registration::new(block.clone()), GFP_KERNEL)?;

        let setup = perf::Setup {
            name,
            parent: device,
            module: this_module::<D::Module>(),
            files,
            owner: (!D::STARTS_ON_LOWEST_CPU).then(CpuId::current),
        };
        Ok(Data {
            _pmu: perf::Registration::new(setup, block.clone(), block.state.clone())?,
            _power: power,
            block,
        })
    }

    /// Says that something else has the counters, and how to free them.
    fn explain(device: &Device, problem: fmt::Arguments<'_>) {
        let name = D::Module::NAME;

        match D::C_INITCALL {
            Some(initcall) => dev_warn!(
                device,
                "{name}: {problem}. If that is Linux's own PMU driver, boot with \
                 initcall_blacklist={initcall}\n"
            ),
            None => dev_warn!(device, "{name}: {problem}\n"),
        }
    }
}

impl<D: Driver> platform::Driver for Adapter<D> {
    type IdInfo = D::IdInfo;
    type Data<'bound> = Data<D::Hardware>;

    const OF_ID_TABLE: Option<of::IdTable<D::IdInfo>> = Some(D::OF_ID_TABLE);

    fn probe<'bound>(
        pdev: &'bound platform::Device<Core<'_>>,
        info: Option<&'bound D::IdInfo>,
    ) -> impl PinInit<Self::Data<'bound>, Error> + 'bound {
        Self::bind(pdev.as_ref(), info.ok_or(ENODEV)?)
    }
}

impl<D: Driver> driver::Driver for Adapter<D> {
    fn suspend(data: &Data<D::Hardware>) {
        let _ = data.block.with(|state| state.caught_up().suspend());
    }

    fn resume(data: &Data<D::Hardware>) {
        let _ = data.block.with(|state| state.bank.resume());
    }

    fn preceded(device: &Device, rival: &CStr) {
        Self::explain(device, fmt!("the driver \"{rival}\" has this device"));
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
