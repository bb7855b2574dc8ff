// SPDX-License-Identifier: GPL-2.0

//! Answers perf's requests.

use super::block::{
    Block,
    State, //
};
use crate::{
    abstractions::perf,
    engine::{
        self,
        Schedule,
        Tally, //
    }, //
};
use kernel::prelude::*;

impl perf::Operations for Block {
    type State = State;
    type Event = Tally;

    fn open(&self, request: &perf::Request<'_>) -> Result<Tally> {
        let mut trial = Schedule::new(&self.layout);
        let mut fit = |config| {
            let demand = self.model.parse(config).ok_or(EINVAL)?;
            trial.claim(&demand).and(Some(demand)).ok_or(EINVAL)
        };

        request
            .group()
            .try_for_each(|config| fit(config).map(drop))?;
        Ok(Tally::new(fit(request.config)?, request.pinned))
    }

    #[inline]
    fn add(state: &mut State, tally: &mut Tally) -> bool {
        state.bank.add(tally)
    }

    #[inline]
    fn remove(state: &mut State, tally: &mut Tally) -> u64 {
        state.caught_up().remove(tally)
    }

    #[inline]
    fn commit(state: &mut State, batch: perf::Batch<'_, Tally>) {
        state.bank.commit(batch);
    }

    #[inline(always)]
    fn read(state: &mut State, tally: &mut Tally) -> u64 {
        state.caught_up().read(tally)
    }
}

impl engine::Batch for perf::Batch<'_, Tally> {
    #[inline(always)]
    fn for_each(self, f: impl FnMut(&mut Tally) -> u64) {
        perf::Batch::for_each(self, f);
    }
}
