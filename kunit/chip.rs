// SPDX-License-Identifier: GPL-2.0

//! A model that a test shares with the driver.

use crate::models::{
    Model,
    Part,
    Setting,
    Switch, //
};
use core::ops::DerefMut;
use kernel::{
    prelude::*,
    sync::{
        new_mutex,
        Arc,
        Mutex, //
    }, //
};

/// The unconfirmed behaviours that lose events whatever the driver does.
const LOSSY: [Switch; 2] = [Switch::ScuSaturates, Switch::L2c310NeedsEventBus];

/// A handle on a model of `part`.
#[derive(Clone)]
pub(crate) struct Chip {
    pub(crate) part: Part,
    model: Arc<Mutex<Model>>,
}

impl Chip {
    /// Runs `test` on each of `parts`, as it most likely is and with each unconfirmed behaviour.
    ///
    /// Fails if an access breaks a rule of the hardware.
    pub(crate) fn test(parts: &[Part], test: impl Fn(&Self) -> Result) -> Result {
        for &part in parts {
            let switches = Switch::ALL
                .iter()
                .filter(|switch| switch.concerns(part) && !LOSSY.contains(switch));

            for switch in Iterator::chain([None].into_iter(), switches.map(Some)) {
                // A failed assertion does not return, so this cannot wait until there is one.
                pr_info!("on {part:?} with {switch:?}\n");

                let chip = Self::new(part)?;
                if let Some(&switch) = switch {
                    chip.model().flip(switch, true);
                }
                test(&chip).and(chip.check_rules())?;
            }
        }
        Ok(())
    }

    /// Returns the model. The driver cannot reach it until the result is dropped.
    pub(crate) fn model(&self) -> impl DerefMut<Target = Model> + '_ {
        self.model.lock()
    }

    pub(crate) fn set(&self, setting: Setting, value: u32) -> Result {
        self.model().set(setting, value).then_some(()).ok_or(EINVAL)
    }

    /// Reads a register behind the driver's back.
    pub(crate) fn peek(&self, offset: u32) -> u32 {
        self.model().peek(offset)
    }

    /// Offers `count` of the event `code` at once.
    pub(crate) fn burst(&self, code: u32, count: u64) {
        self.model().burst(code, count);
    }

    // A model is a kilobyte, which should not stay on the stack while the test runs.
    #[inline(never)]
    fn new(part: Part) -> Result<Self> {
        Ok(Self {
            part,
            model: Arc::pin_init(new_mutex!(Model::new(part)), GFP_KERNEL)?,
        })
    }

    fn check_rules(&self) -> Result {
        let mut result = Ok(());
        for violation in self.model().record().violations() {
            pr_info!("{violation:x?}\n");
            result = Err(EIO);
        }
        result
    }
}
