// SPDX-License-Identifier: GPL-2.0

//! The L2's auxiliary control register, which firmware sets.

use super::Model;
use crate::models::Setting;

const OFFSET: u64 = 0x104;

pub const EVENT_BUS: u32 = 1 << 20;
pub const NON_SECURE_INTERRUPTS: u32 = 1 << 27;

pub fn set_aux(model: Model, bit: u32, on: bool) {
    let others = model.peek(OFFSET) & !bit;
    model.set(Setting::Aux, others | (bit * u32::from(on)));
}
