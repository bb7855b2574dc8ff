// SPDX-License-Identifier: GPL-2.0

//! Counts that real programs cause, through the simulated caches.

use crate::plan::Test;

pub(super) const TESTS: &[Test] = &[];
