// SPDX-License-Identifier: GPL-2.0

//! Tests of the SCU driver.

use crate::{
    bus::Bus,
    checks::{
        self,
        LAP, //
    },
    chip::Chip,
    drivers::arm_scu_pmu::{
        events,
        scu::Scu, //
    },
    models::{
        Part,
        Setting,
        Switch, //
    },
    rig::{
        Interrupts,
        Rig, //
    }, //
};
use arm_uncore::engine::{
    CounterSet,
    Hardware,
    Line, //
};
use kernel::prelude::*;

const SCU: &[Part] = &[Part::Scu];

/// From the top: a byte of overflow flags, a byte of interrupt enables, and the enable in bit 0.
const MONITOR_CONTROL: u32 = 0x10;
const SELECT_LOW: u32 = 0x14;
const SELECT_HIGH: u32 = 0x18;

fn probe(chip: &Chip, interrupts: Interrupts) -> Result<Rig> {
    let scu = Scu::new(Bus::new(chip, 0));
    Rig::new(chip, scu, &events::SCU, interrupts)
}

#[kunit_tests(arm_scu_pmu)]
mod tests {
    use super::*;

    #[test]
    fn ticks_carry_every_counter_past_32_bits() -> Result {
        Chip::test(SCU, |chip| {
            checks::ticks_carry_every_counter_past_32_bits(chip, probe)
        })
    }

    #[test]
    fn leftovers_change_no_count() -> Result {
        Chip::test(SCU, |chip| checks::leftovers_change_no_count(chip, probe))
    }

    #[test]
    fn counts_carry_on_after_loss_of_power() -> Result {
        Chip::test(SCU, |chip| {
            checks::counts_carry_on_after_loss_of_power(chip, probe)
        })
    }

    #[test]
    fn last_close_leaves_the_block_at_rest() -> Result {
        Chip::test(SCU, |chip| {
            checks::last_close_leaves_the_block_at_rest(chip, probe)
        })
    }

    #[test]
    fn interrupts_carry_every_counter_past_32_bits() -> Result {
        Chip::test(SCU, |chip| {
            checks::interrupts_carry_every_counter_past_32_bits(chip, probe)
        })
    }

    #[test]
    fn each_cpu_brings_two_counters() -> Result {
        for counters in [2, 4, 6, 8] {
            Chip::test(SCU, |chip| {
                chip.set(Setting::Counters, counters)?;
                let mut rig = probe(chip, Interrupts::Listed)?;

                assert_eq!(rig.fill()?.len(), counters as usize);
                assert_eq!(rig.start(0x1f).err(), Some(EBUSY));
                Ok(())
            })?;
        }
        Ok(())
    }

    #[test]
    fn stopping_a_counter_clears_only_its_own_select_byte() -> Result {
        Chip::test(SCU, |chip| {
            let mut rig = probe(chip, Interrupts::Absent)?;
            let mut events = rig.fill()?;
            rig.stop(events.remove(6)?);
            rig.stop(events.remove(1)?);

            assert_eq!(chip.peek(SELECT_LOW), 0x0403_0001);
            assert_eq!(chip.peek(SELECT_HIGH), 0x0800_0605);
            Ok(())
        })
    }

    #[test]
    fn clearing_a_flag_keeps_the_other_flags_and_the_enables() -> Result {
        Chip::test(SCU, |chip| {
            let mut rig = probe(chip, Interrupts::Listed)?;
            rig.fill()?;
            chip.burst(1, LAP);
            chip.burst(8, LAP);
            assert_eq!(chip.peek(MONITOR_CONTROL), 0x81_ff_01);

            rig.bank.interrupt(Line(7));
            assert_eq!(chip.peek(MONITOR_CONTROL), 0x01_ff_01);
            Ok(())
        })
    }

    #[test]
    fn changing_an_enable_keeps_pending_flags() -> Result {
        Chip::test(SCU, |chip| {
            chip.model().leave_running(1);
            let mut scu = Scu::new(Bus::new(chip, 0));

            scu.unmask(CounterSet::from_bits(0x42));
            scu.set_running(true);
            assert_eq!(chip.peek(MONITOR_CONTROL), 0xff_42_01);
            scu.set_running(false);
            assert_eq!(chip.peek(MONITOR_CONTROL), 0xff_42_00);
            Ok(())
        })
    }

    #[test]
    fn counter_that_sticks_is_reported_and_then_kept_from_sticking() -> Result {
        Chip::test(SCU, |chip| {
            chip.model().flip(Switch::ScuSaturates, true);
            let mut rig = probe(chip, Interrupts::Listed)?;
            let mut event = rig.start(1)?;
            chip.burst(1, 1 << 20);
            rig.serve_interrupts()?;
            assert!(rig.bank.take_losses().never_wraps);

            let before = rig.read(&mut event);
            for _ in 0..4 {
                chip.burst(1, LAP / 2);
                rig.bank.tick();
            }
            assert_eq!(rig.stop(event), before + 2 * LAP);
            Ok(())
        })
    }
}
