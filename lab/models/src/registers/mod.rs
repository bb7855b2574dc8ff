// SPDX-License-Identifier: GPL-2.0

//! Register models of the SCU, the L220 and L2C-310, and the CCI-400, 500 and 550.
//!
//! They follow the manuals and share nothing with the drivers, since a shared mistake would pass
//! every test. They need only `core`, so that both QEMU and KUnit can run them.

/// Declares a fieldless enum with `ALL`, which a variant's discriminant indexes.
macro_rules! listed {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $name {
            /// Every variant, in order.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];
        }
    };
}

mod block;
mod cci;
mod l2c;
mod model;
mod record;
mod scu;
mod setup;
mod traffic;

pub use self::{
    model::Model,
    record::{Record, Rule, Stat, Violation},
    setup::{Part, Setting, Switch},
    traffic::Totals,
};
