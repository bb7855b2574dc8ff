// SPDX-License-Identifier: GPL-2.0

//! The tests. Each file lists its own in `TESTS`.

use crate::plan::Test;

pub(crate) const ALL: &[&[Test]] = &[];
