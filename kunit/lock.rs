// SPDX-License-Identifier: GPL-2.0

//! Tests of what tracing code finds when it interrupts the use of a block's lock.

use arm_uncore::abstractions::raw_lock::RawLock;
use kernel::{
    interrupt::local_interrupt_disable,
    prelude::*, //
};

fn new_lock() -> Result<Pin<KBox<RawLock<u32>>>> {
    KBox::pin_init(RawLock::new(7), GFP_KERNEL)
}

#[kunit_tests(arm_uncore_lock)]
mod tests {
    use super::*;

    #[test]
    fn held_lock_turns_its_own_cpu_away_until_it_is_released() -> Result {
        let lock = new_lock()?;
        let irq = local_interrupt_disable();
        let read = || lock.with(&irq, |value| *value);

        // A refusal must not open the way for the next try.
        let results = (lock.with(&irq, |_| [read(), read()]), read());
        drop(irq);

        assert_eq!(results, (Some([None, None]), Some(7)));
        Ok(())
    }

    #[test]
    fn held_lock_keeps_its_cpu_out_of_other_locks() -> Result {
        let (one, other) = (new_lock()?, new_lock()?);
        let irq = local_interrupt_disable();

        let result = one.with(&irq, |_| other.with(&irq, |value| *value));
        drop(irq);

        assert_eq!(result, Some(None));
        Ok(())
    }
}
