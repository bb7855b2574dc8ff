// SPDX-License-Identifier: GPL-2.0

//! Tests that run on the host and need the lab's kernels or boards.

use crate::lab::Lab;
use anyhow::Result;

pub(crate) struct Check {
    pub(crate) name: &'static str,
    pub(crate) run: fn(&Lab) -> Result<()>,
}

/// Part of `make test`.
pub(super) const QUICK: &[&[Check]] = &[crate::session::checks::QUICK, crate::boards::QUICK];

/// Part of `make test-matrix`.
pub(super) const MATRIX: &[&[Check]] = &[
    crate::boards::MATRIX,
    crate::session::checks::MATRIX,
    crate::readme::MATRIX,
    crate::uncore::MATRIX,
];

/// Part of `make test-release`.
pub(super) const RELEASE: &[&[Check]] = &[crate::boards::RELEASE, crate::uncore::RELEASE];
