// SPDX-License-Identifier: GPL-2.0

//! Tests of what a BPF program finds when it interrupts the use of a block's lock.

use arm_uncore::sys::{
    raw_lock::RawLock,
    this_cpu::ThisCpu, //
};
use kernel::{
    interrupt::local_interrupt_disable,
    prelude::*, //
};

/// Calls `f` with interrupts off and a lock around 0, which it must leave released.
fn with_lock<R>(f: impl FnOnce(&RawLock<u32>, ThisCpu<'_>) -> R) -> Result<R> {
    let lock = KBox::pin_init(RawLock::new(0), GFP_KERNEL)?;
    let irq = local_interrupt_disable();
    let cpu = ThisCpu::from(&irq);

    let result = f(&lock, cpu);
    lock.lock_unless_nested(cpu).ok_or(EBUSY)?;
    Ok(result)
}

/// Returns whether a reader can visit `lock`, and whether it can take it.
fn ways_in(lock: &RawLock<u32>, cpu: ThisCpu<'_>) -> (bool, bool) {
    let visits = lock.visit_parked(cpu).is_some();

    (visits, lock.lock_unless_nested(cpu).is_some())
}

#[kunit_tests(arm_uncore_lock)]
mod tests {
    use super::*;

    #[test]
    fn held_lock_turns_its_own_cpu_away() -> Result {
        let (free, held) = with_lock(|lock, cpu| {
            let free = ways_in(lock, cpu);
            let _guard = lock.lock(cpu);

            // It is not parked, so this must do nothing.
            lock.release_parked(cpu);
            (free, ways_in(lock, cpu))
        })?;

        assert_eq!(free, (false, true));
        assert_eq!(held, (false, false));
        Ok(())
    }

    #[test]
    fn parked_lock_takes_one_visitor_at_a_time() -> Result {
        let (before, during, value) = with_lock(|lock, cpu| {
            lock.lock(cpu).park();
            let before = ways_in(lock, cpu);
            let during = lock.visit_parked(cpu).map(|mut value| {
                *value += 1;
                ways_in(lock, cpu)
            });
            let value = lock.visit_parked(cpu).map(|value| *value);

            lock.release_parked(cpu);
            (before, during, value)
        })?;

        assert_eq!(before, (true, false));
        assert_eq!(during, Some((false, false)));
        assert_eq!(value, Some(1));
        Ok(())
    }

    #[test]
    fn parked_lock_keeps_its_cpu_out_of_other_locks() -> Result {
        let other = KBox::pin_init(RawLock::new(0), GFP_KERNEL)?;
        let ways = with_lock(|lock, cpu| {
            lock.lock(cpu).park();
            let ways = ways_in(&other, cpu);

            lock.release_parked(cpu);
            ways
        })?;

        assert_eq!(ways, (false, false));
        Ok(())
    }
}
