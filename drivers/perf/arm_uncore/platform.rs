// SPDX-License-Identifier: GPL-2.0

//! Makes a platform driver of any [`Hardware`].

use crate::{
    engine::{
        Hardware,
        Model,
        Schedule, //
    },
    perf,
    pmu::{
        self,
        Block,
        Flag,
        Uncore, //
    },
    sys::{
        driver,
        power,
        sysfs::Files, //
    }, //
};
use core::marker::PhantomData;
use kernel::{
    cpu::CpuId,
    device::{
        Core,
        Device, //
    },
    module::this_module,
    of,
    platform,
    prelude::*,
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
    type Hardware: Hardware + Send + 'static;

    /// The compatibles that the driver binds to.
    const OF_ID_TABLE: of::IdTable<Self::IdInfo>;

    /// Files to add to `health/`.
    const FLAGS: &'static [Flag<Self::Hardware>] = &[];

    /// Whether `cpumask` starts as the lowest CPU, rather than as the one that probes.
    const STARTS_ON_LOWEST_CPU: bool = false;

    /// Maps and identifies the block, without changing its state. May add to the PMU's `files`.
    fn probe(
        device: &Device,
        info: &Self::IdInfo,
        files: &mut Files,
    ) -> Result<(Self::Hardware, &'static Model)>;
}

/// The platform driver of `D`.
pub struct Adapter<D>(PhantomData<D>);

/// A block that is in use.
pub struct Bound<H: Hardware + Send + 'static> {
    // Dropped first: the core may still have events to stop, and they must survive a power loss.
    _pmu: perf::Registration<Uncore<H>>,
    _power: Pin<KBox<power::Registration<Block<H>>>>,
    block: Arc<Block<H>>,
}

impl<D: Driver> Adapter<D> {
    fn bind(pdev: &platform::Device, info: &D::IdInfo) -> Result<Bound<D::Hardware>> {
        let device: &Device = pdev.as_ref();
        let mut files = Files::default();

        let (hardware, model) = D::probe(device, info, &mut files)?;
        let schedule = Schedule::new(&hardware.layout());

        // Before the block is reset: the other PMU may be using the very same registers.
        let name = perf::Name::reserve(model.name)
            .inspect_err(|error| dev_err!(device, "cannot add PMU {}: {error:?}\n", model.name))?;

        let block = Block::new(pdev, hardware)?;
        pmu::add_files(&mut files, model, &block, D::FLAGS)?;
        let power = KBox::pin_init(power::Registration::new(block.clone()), GFP_KERNEL)?;

        let setup = perf::Setup {
            name,
            parent: device,
            module: this_module::<D::Module>(),
            files,
            owner: (!D::STARTS_ON_LOWEST_CPU).then(CpuId::current),
        };
        let uncore = Uncore::new(block.clone(), model, D::Module::NAME);

        Ok(Bound {
            _pmu: perf::Registration::new(setup, uncore, block.state.clone(), schedule)?,
            _power: power,
            block,
        })
    }
}

impl<D: Driver> platform::Driver for Adapter<D> {
    type IdInfo = D::IdInfo;
    type Data<'bound> = Bound<D::Hardware>;

    const OF_ID_TABLE: Option<of::IdTable<D::IdInfo>> = Some(D::OF_ID_TABLE);

    fn probe<'bound>(
        pdev: &'bound platform::Device<Core<'_>>,
        info: Option<&'bound D::IdInfo>,
    ) -> impl PinInit<Self::Data<'bound>, Error> + 'bound {
        Self::bind(pdev, info.ok_or(ENODEV)?)
    }
}

impl<D: Driver> driver::Driver for Adapter<D> {
    fn suspend(bound: &Bound<D::Hardware>) {
        bound.block.suspend();
    }

    fn resume(bound: &Bound<D::Hardware>) {
        bound.block.resume();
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
            $crate::sys::driver::Adapter<$crate::platform::Adapter<T>>,
            { $($fields)* }
        );
    };
}
