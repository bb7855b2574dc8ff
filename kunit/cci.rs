// SPDX-License-Identifier: GPL-2.0

//! Tests of the CCI driver.

use crate::{
    bus::Bus,
    checks,
    chip::Chip,
    drivers::arm_cci_pmu::{
        cci::{
            self,
            Cci, //
        },
        regs::CONTROL_OFFSET, //
    },
    models::{
        Part,
        Setting, //
    },
    rig::{
        Interrupts,
        Rig, //
    }, //
};
use kernel::prelude::*;

const ALL: &[Part] = &[Part::Cci400R0, Part::Cci400R1, Part::Cci500, Part::Cci550];
const CCI400: &[Part] = &[Part::Cci400R0, Part::Cci400R1];
const CCI5XX: &[Part] = &[Part::Cci500, Part::Cci550];

const CYCLES: u32 = 0xff;
const CCI400_CYCLE_COUNT: u32 = 0x9004;

fn probe(chip: &Chip, interrupts: Interrupts) -> Result<Rig> {
    // The offsets are those of the `pmu` node in a devicetree.
    let (variant, blocks) = match chip.part {
        Part::Cci400R0 => (&cci::CCI400_R0, 0x9000),
        Part::Cci400R1 => (&cci::CCI400_R1, 0x9000),
        Part::Cci500 => (&cci::CCI500, 0x1_0000),
        _ => (&cci::CCI550, 0x1_0000),
    };
    let cci = Cci::new(variant, Bus::new(chip, CONTROL_OFFSET), |offset| {
        Ok(Bus::new(chip, blocks + offset))
    })?;
    Rig::new(chip, cci, variant.model, interrupts)
}

#[kunit_tests(arm_cci_pmu)]
mod tests {
    use super::*;

    #[test]
    fn ticks_carry_every_counter_past_32_bits() -> Result {
        Chip::test(ALL, |chip| {
            checks::ticks_carry_every_counter_past_32_bits(chip, probe)
        })
    }

    #[test]
    fn leftovers_change_no_count() -> Result {
        Chip::test(ALL, |chip| checks::leftovers_change_no_count(chip, probe))
    }

    #[test]
    fn counts_carry_on_after_loss_of_power() -> Result {
        Chip::test(ALL, |chip| {
            checks::counts_carry_on_after_loss_of_power(chip, probe)
        })
    }

    #[test]
    fn last_close_leaves_the_block_at_rest() -> Result {
        Chip::test(ALL, |chip| {
            checks::last_close_leaves_the_block_at_rest(chip, probe)
        })
    }

    #[test]
    fn interrupts_carry_every_counter_past_32_bits() -> Result {
        Chip::test(ALL, |chip| {
            checks::interrupts_carry_every_counter_past_32_bits(chip, probe)
        })
    }

    #[test]
    fn pmcr_gives_the_number_of_event_counters() -> Result {
        for counters in [1, 3, 4] {
            Chip::test(ALL, |chip| {
                chip.set(Setting::Counters, counters)?;
                let mut rig = probe(chip, Interrupts::Listed)?;

                let cycle_counters = usize::from(chip.part.is_cci400());
                assert_eq!(rig.fill()?.len(), counters as usize + cycle_counters);
                assert_eq!(rig.start(0x10).err(), Some(EBUSY));
                Ok(())
            })?;
        }
        Ok(())
    }

    #[test]
    fn block_without_counters_is_refused() -> Result {
        Chip::test(CCI5XX, |chip| {
            chip.set(Setting::Counters, 0)?;
            assert_eq!(probe(chip, Interrupts::Listed).err(), Some(ENODEV));
            Ok(())
        })
    }

    #[test]
    fn cycle_counter_takes_cycles_and_nothing_else() -> Result {
        Chip::test(CCI400, |chip| {
            let mut rig = probe(chip, Interrupts::Absent)?;
            for config in 1..=4 {
                rig.start(config)?;
            }
            assert_eq!(rig.start(5).err(), Some(EBUSY));

            let (first, second) = (rig.start(CYCLES)?, rig.start(CYCLES)?);
            chip.burst(CYCLES, 1000);
            assert_eq!(chip.peek(CCI400_CYCLE_COUNT), 1000);
            assert_eq!([rig.stop(first), rig.stop(second)], [1000, 1000]);
            Ok(())
        })
    }

    #[test]
    fn cycles_are_neither_divided_nor_paused_by_a_leftover_pmcr() -> Result {
        Chip::test(CCI400, |chip| {
            chip.model().leave_running(1);
            chip.set(Setting::Niden, 0)?;
            let mut rig = probe(chip, Interrupts::Absent)?;

            let cycles = rig.start(CYCLES)?;
            chip.burst(CYCLES, 6400);
            assert_eq!(rig.stop(cycles), 6400);
            Ok(())
        })
    }

    #[test]
    fn every_bit_of_the_source_is_selected() -> Result {
        for (parts, config) in [(&CCI400[..1], 0xf4), (&CCI400[1..], 0xf1), (CCI5XX, 0x1ef)] {
            Chip::test(parts, |chip| {
                let mut rig = probe(chip, Interrupts::Absent)?;
                // The second event finds the counter started, and only switches it.
                for config in [1, config] {
                    let event = rig.start(config)?;
                    chip.burst(config, 77);
                    assert_eq!(rig.stop(event), 77);
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// The model also reports each write that it drops.
    #[test]
    fn cci5xx_counters_take_their_preload_despite_clock_gating() -> Result {
        Chip::test(CCI5XX, |chip| {
            chip.model().leave_running(1);
            probe(chip, Interrupts::Listed)?;

            for n in 1..=8u32 {
                assert_eq!(chip.peek(n * 0x1_0000 + 4), (n << 16).wrapping_neg());
            }
            Ok(())
        })
    }
}
