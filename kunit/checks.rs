// SPDX-License-Identifier: GPL-2.0

//! What must hold for every block.

use crate::{
    chip::Chip,
    rig::{
        Event,
        Interrupts,
        Rig, //
    }, //
};
use arm_uncore::engine::Health;
use kernel::prelude::*;

/// The events that take a counter all the way round.
pub(crate) const LAP: u64 = 1 << 32;

/// Binds a driver to a chip.
pub(crate) type Probe = fn(&Chip, Interrupts) -> Result<Rig>;

pub(crate) fn ticks_carry_every_counter_past_32_bits(chip: &Chip, probe: Probe) -> Result {
    let mut rig = probe(chip, Interrupts::Absent)?;
    let events = rig.fill()?;

    for _ in 0..5 {
        offer(chip, &rig, LAP - 1000);
        rig.bank.tick();
    }
    check_totals(chip, &mut rig, events)
}

/// Only for counters that wrap.
pub(crate) fn interrupts_carry_every_counter_past_32_bits(chip: &Chip, probe: Probe) -> Result {
    let mut rig = probe(chip, Interrupts::Listed)?;
    let events = rig.fill()?;

    for code in rig.full_set() {
        // No two overflows of a counter fall in one burst.
        for count in [1 << 20, LAP / 2, LAP / 2, LAP - 1, LAP - 1] {
            chip.burst(code, count);
            rig.serve_interrupts()?;
        }
    }

    let mut counters = rig.bank.hardware().layout().counters;
    if counters.any(|counter| rig.bank.wiring.health(counter) != Health::Working) {
        return Err(EIO);
    }
    check_totals(chip, &mut rig, events)
}

pub(crate) fn leftovers_change_no_count(chip: &Chip, probe: Probe) -> Result {
    chip.model().leave_running(1);
    let mut rig = probe(chip, Interrupts::Listed)?;
    if chip.model().outputs() != 0 || chip.model().counters_on(1) != 0 {
        return Err(EIO);
    }

    let events = rig.fill()?;
    offer(chip, &rig, 10_000);
    check_totals(chip, &mut rig, events)
}

pub(crate) fn counts_carry_on_after_loss_of_power(chip: &Chip, probe: Probe) -> Result {
    let mut rig = probe(chip, Interrupts::Listed)?;
    let events = rig.fill()?;

    offer(chip, &rig, LAP / 2);
    rig.bank.doze();
    chip.model().lose_power();
    rig.bank.wake();

    // An idle state that keeps the power must not cost an event either.
    rig.bank.doze();
    offer(chip, &rig, LAP / 2);
    rig.bank.wake();

    rig.bank.suspend();
    chip.model().leave_running(1);
    rig.bank.resume();

    offer(chip, &rig, LAP / 2);
    check_totals(chip, &mut rig, events)
}

pub(crate) fn last_close_leaves_the_block_at_rest(chip: &Chip, probe: Probe) -> Result {
    let mut rig = probe(chip, Interrupts::Listed)?;
    let events = rig.fill()?;
    offer(chip, &rig, 2 * LAP);
    for event in events {
        rig.stop(event);
    }
    rig.bank.close();

    let counting = rig.full_set().any(|c| chip.model().counters_on(c) != 0);
    let at_rest = !counting && chip.model().outputs() == 0;
    at_rest.then_some(()).ok_or(EIO)
}

/// Offers a little over `count` of each event of the full set, and no two the same.
fn offer(chip: &Chip, rig: &Rig, count: u64) {
    for code in rig.full_set() {
        chip.burst(code, count + u64::from(code));
    }
}

/// Stops the full set, and compares each count with what was offered.
fn check_totals(chip: &Chip, rig: &mut Rig, events: KVec<Event>) -> Result {
    for (code, event) in rig.full_set().zip(events) {
        let count = rig.stop(event);
        let offered = chip.model().totals(code).offered;
        if count != offered {
            // In hex, since decimal needs a 64-bit division.
            pr_info!("event {code:#x} counted {count:#x} of {offered:#x}\n");
            return Err(EIO);
        }
    }
    Ok(())
}
