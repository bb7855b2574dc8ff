// SPDX-License-Identifier: GPL-2.0

//! Tests of the L2 driver.

use crate::{
    bus::Bus,
    checks::{
        self,
        LAP, //
    },
    chip::Chip,
    drivers::arm_l2c_pmu::l2c::L2c,
    models::{
        Part,
        Setting,
        Stat, //
    },
    rig::{
        Interrupts,
        Rig, //
    }, //
};
use arm_uncore::engine::Hardware;
use kernel::prelude::*;

const BOTH: &[Part] = &[Part::L220, Part::L2c310];
const L310: &[Part] = &[Part::L2c310];

const CONFIG_1: u32 = 0x204;
const CONFIG_0: u32 = 0x208;
const VALUE_1: u32 = 0x20c;
const VALUE_0: u32 = 0x210;
const MASK: u32 = 0x214;
const RAW_STATUS: u32 = 0x21c;

const AUX_EVENT_BUS: u32 = 1 << 20;
const AUX_NON_SECURE_INTERRUPTS: u32 = 1 << 27;
const SLVERR: u32 = 1 << 7;

const READ_HITS: u32 = 0x2;
const READS: u32 = 0x3;
const READ_MISSES: u32 = 0x23;

fn probe(chip: &Chip, interrupts: Interrupts) -> Result<Rig> {
    let l2c = L2c::new(Bus::new(chip, 0));
    let events = l2c.model().ok_or(ENODEV)?;
    Rig::new(chip, l2c, events, interrupts)
}

/// Saturates a counter, and takes it through all that could touch the interrupt registers.
fn saturate_and_close(chip: &Chip) -> Result<u32> {
    let mut rig = probe(chip, Interrupts::Listed)?;
    let event = rig.start(READS)?;
    chip.burst(READS, 2 * LAP);
    for _ in 0..3 {
        rig.bank.tick();
    }
    rig.stop(event);
    rig.bank.close();
    Ok(rig.bank.saturations())
}

#[kunit_tests(arm_l2c_pmu)]
mod tests {
    use super::*;

    #[test]
    fn ticks_carry_every_counter_past_32_bits() -> Result {
        Chip::test(BOTH, |chip| {
            checks::ticks_carry_every_counter_past_32_bits(chip, probe)
        })
    }

    #[test]
    fn counts_carry_on_after_loss_of_power() -> Result {
        Chip::test(BOTH, |chip| {
            checks::counts_carry_on_after_loss_of_power(chip, probe)
        })
    }

    #[test]
    fn last_close_leaves_the_block_at_rest() -> Result {
        Chip::test(BOTH, |chip| {
            checks::last_close_leaves_the_block_at_rest(chip, probe)
        })
    }

    #[test]
    fn leftovers_change_no_count() -> Result {
        Chip::test(L310, |chip| checks::leftovers_change_no_count(chip, probe))
    }

    #[test]
    fn cache_id_decides_the_name_and_the_events() -> Result {
        Chip::test(L310, |chip| {
            for (id, expected) in [
                (0x4100_0041, None),
                (0x4100_0486, Some(("l2c_220", false))),
                (0x4100_00c0, Some(("l2c_310", false))),
                (0x4100_c4c8, Some(("l2c_310", true))),
            ] {
                chip.set(Setting::CacheId, id)?;
                let model = L2c::new(Bus::new(chip, 0)).model();
                let found = model.map(|model| (model.name, model.parse(0xa).is_some()));
                assert_eq!(found, expected);
            }
            Ok(())
        })
    }

    #[test]
    fn counter_1_comes_before_counter_0() -> Result {
        Chip::test(BOTH, |chip| {
            let mut rig = probe(chip, Interrupts::Absent)?;
            let (mut first, mut second) = (rig.start(READS)?, rig.start(READ_HITS)?);
            chip.burst(READS, 100);
            chip.burst(READ_HITS, 60);

            assert_eq!(
                [CONFIG_0, CONFIG_1].map(|r| chip.peek(r) >> 2),
                [READS, READ_HITS]
            );
            assert_eq!([VALUE_0, VALUE_1].map(|r| chip.peek(r)), [100, 60]);
            assert_eq!([rig.read(&mut first), rig.read(&mut second)], [100, 60]);
            Ok(())
        })
    }

    #[test]
    fn tick_zeroes_a_running_counter_without_a_forbidden_write() -> Result {
        Chip::test(BOTH, |chip| {
            let mut rig = probe(chip, Interrupts::Absent)?;
            let event = rig.start(READS)?;
            chip.burst(READS, 100);
            chip.model().clear_record();
            rig.bank.tick();

            // With a single write, the counter cannot have been stopped and started again.
            assert_eq!(chip.model().record().stat(Stat::Writes), 1);
            assert_eq!(chip.peek(VALUE_0), 0);
            chip.burst(READS, 1);
            assert_eq!(rig.stop(event), 101);
            Ok(())
        })
    }

    #[test]
    fn misses_share_the_counter_of_lookups() -> Result {
        Chip::test(BOTH, |chip| {
            let mut rig = probe(chip, Interrupts::Absent)?;
            let (reads, misses) = (rig.start(READS)?, rig.start(READ_MISSES)?);
            assert_eq!(rig.start(0x1).err(), Some(EBUSY));

            for _ in 0..8 {
                chip.burst(READS, LAP / 2);
                chip.burst(READ_HITS, LAP / 8);
                rig.bank.tick();
            }
            assert_eq!([rig.stop(reads), rig.stop(misses)], [4 * LAP, 3 * LAP]);
            Ok(())
        })
    }

    #[test]
    fn interrupt_frees_whichever_counter_has_saturated() -> Result {
        Chip::test(L310, |chip| {
            let mut rig = probe(chip, Interrupts::Listed)?;
            rig.fill()?;

            for (code, value) in [(1, VALUE_0), (2, VALUE_1), (1, VALUE_0)] {
                chip.burst(code, LAP);
                rig.serve_interrupts()?;
                assert_eq!(chip.peek(value), 0);
            }
            assert_eq!(rig.bank.saturations(), 3);
            Ok(())
        })
    }

    /// The model aborts any access to them.
    #[test]
    fn interrupt_registers_are_left_alone_without_aux_bit_27() -> Result {
        Chip::test(BOTH, |chip| {
            chip.set(Setting::Aux, AUX_EVENT_BUS)?;
            assert!(!L2c::new(Bus::new(chip, 0)).may_interrupt());
            assert_eq!(saturate_and_close(chip)?, 1);
            assert_eq!(chip.peek(RAW_STATUS), 0);
            Ok(())
        })
    }

    #[test]
    fn interrupt_registers_are_left_alone_while_an_error_is_unmasked() -> Result {
        Chip::test(L310, |chip| {
            chip.model().poke(MASK, SLVERR);
            assert!(!L2c::new(Bus::new(chip, 0)).may_interrupt());
            assert_eq!(saturate_and_close(chip)?, 1);
            assert_eq!([MASK, RAW_STATUS].map(|r| chip.peek(r)), [SLVERR, 0]);
            Ok(())
        })
    }

    #[test]
    fn masked_error_stays_pending() -> Result {
        Chip::test(L310, |chip| {
            chip.set(Setting::Errors, SLVERR)?;
            assert_eq!(saturate_and_close(chip)?, 1);
            assert_eq!([MASK, RAW_STATUS].map(|r| chip.peek(r)), [0, SLVERR]);
            Ok(())
        })
    }

    #[test]
    fn cache_enable_is_read_from_the_control_register() -> Result {
        Chip::test(L310, |chip| {
            for value in [0, 1] {
                chip.model().poke(0x100, value);
                let control = L2c::new(Bus::new(chip, 0)).cache_control();
                assert_eq!(control.enable(), value == 1);
            }
            Ok(())
        })
    }

    #[test]
    fn aux_bits_20_and_27_are_told_apart() -> Result {
        Chip::test(L310, |chip| {
            for bit in [AUX_EVENT_BUS, AUX_NON_SECURE_INTERRUPTS] {
                chip.set(Setting::Aux, !bit)?;
                let aux = L2c::new(Bus::new(chip, 0)).aux();
                assert_eq!(aux.event_bus(), bit != AUX_EVENT_BUS);
                assert_eq!(aux.nonsecure_interrupts(), bit == AUX_EVENT_BUS);
            }
            Ok(())
        })
    }
}
