// SPDX-License-Identifier: GPL-2.0

//! Drives a block's counters: starts and stops, ticks, interrupts and loss of power.

use super::{
    counter::PerCounter,
    schedule::Claims,
    totals::Totals,
    Claim,
    Code,
    Counter,
    CounterSet,
    Hardware,
    Health,
    Line,
    Losses,
    Response,
    Schedule,
    Wiring, //
};

/// Counter `n` first overflows after `n + 1` times this many events: soon, yet at any real rate
/// long after the handler of the counter before it.
const PRELOAD_STEP: u32 = 1 << 16;

/// How far the registers can be trusted.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Registers {
    /// They hold what was last written.
    Intact,
    /// They may have lost power, which the block's enable will show.
    Suspect,
    /// They need a reset.
    Unknown,
    /// The system is suspending, asleep or resuming. The block is kept from running, and since it
    /// may be wiped at any moment, it is reset at each use.
    Suspended,
}

/// A block's counters and their totals.
///
/// For exact totals, call [`Self::tick`] every [`Layout::tick_ms`](super::Layout::tick_ms) while
/// [`Self::needs_ticks`]. For wrapping counters it is also enough to call [`Self::interrupt`] for
/// each overflow, and [`Self::catch_up`] before anything else while a tick is overdue.
pub struct Bank<H> {
    hw: H,
    registers: Registers,
    all: CounterSet,
    /// The counters that count for an event. The block runs if there are any.
    live: CounterSet,
    /// The counters that are started: `live` while the block runs, and what was live last while it
    /// does not, so that running the same events again takes one write.
    started: CounterSet,
    /// The counters whose interrupt has a handler.
    heard: CounterSet,
    /// The counters whose flag was already waiting at the last tick.
    waiting: CounterSet,
    codes: PerCounter<Code>,
    totals: Totals,
    /// How many tallies follow a difference.
    pub(super) differences: u32,
    /// What is known of the interrupts.
    pub wiring: Wiring,
}

impl<H: Hardware> Bank<H> {
    /// Takes over a block in whatever state it was left.
    pub fn new(hw: H) -> Self {
        let layout = hw.layout();
        let mut bank = Self {
            hw,
            registers: Registers::Unknown,
            all: layout.counters,
            live: CounterSet::EMPTY,
            started: CounterSet::EMPTY,
            heard: CounterSet::EMPTY,
            waiting: CounterSet::EMPTY,
            codes: PerCounter::filled(Code::NONE),
            totals: Totals::new(layout.overflow),
            differences: 0,
            wiring: Wiring::default(),
        };

        bank.close();
        bank
    }

    /// Returns the block.
    pub fn hardware(&self) -> &H {
        &self.hw
    }

    /// Prepares for the first event. The interrupts of `heard` are about to get a handler.
    pub fn open(&mut self, heard: CounterSet) {
        self.heard = heard;
        self.restore();
    }

    /// Leaves the block at rest, once no event is left.
    pub fn close(&mut self) {
        self.hw.reset(|_| 0);
        self.heard = CounterSet::EMPTY;
        self.totals.accounted = CounterSet::EMPTY;
        self.registers = Registers::Unknown;
    }

    /// Makes the hardware follow `schedule`, and samples each counter whose users have changed.
    ///
    /// A counter that keeps its code is not disturbed. If there is none, the shared enable stops
    /// and starts all the others at the same instant.
    #[inline]
    pub fn commit(&mut self, schedule: &mut Schedule) {
        self.trust_registers();

        let wanted = schedule.wanted();
        if wanted.is_empty() {
            schedule.settle();
            self.halt();
        } else if self.live.is_empty() && self.is_set_up_for(schedule) {
            schedule.settle();
            self.live = wanted;
            self.hw.set_running(true);
        } else {
            self.rearrange(schedule);
        }
    }

    /// Samples the counters of `claims`, each once.
    ///
    /// What is subtracted goes last. The skew then makes a difference too low, which the next read
    /// puts right. One that was too high could not be taken back.
    pub(super) fn refresh(&mut self, claims: Claims) {
        self.trust_registers();
        self.sample((claims.plus - claims.minus).rev());
        self.sample(claims.minus.rev());
    }

    /// Samples `counter`, and returns its total.
    #[inline(always)]
    pub(super) fn read(&mut self, counter: Counter) -> u64 {
        self.trust_registers();
        self.read_trusted(counter)
    }

    /// Like [`Self::read`], after [`Self::trust_registers`].
    #[inline(always)]
    pub(super) fn read_trusted(&mut self, counter: Counter) -> u64 {
        self.totals.sample(&mut self.hw, counter)
    }

    /// Returns the counters that count for an event.
    #[inline]
    pub(super) fn live(&self) -> CounterSet {
        self.live
    }

    /// Returns whether [`Self::tick`] has work.
    #[inline]
    pub fn needs_ticks(&self) -> bool {
        !(self.live | self.totals.accounted).is_empty()
    }

    /// Returns whether a tick that came at once would take a waiting flag for a missed interrupt.
    #[inline]
    pub fn awaits_interrupt(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Samples every counter before it can run out of range, and looks for missed interrupts.
    pub fn tick(&mut self) {
        self.trust_registers();
        self.totals.sweep(&mut self.hw, self.all, self.live);

        let overdue = self.waiting & self.totals.accounted;
        if !overdue.is_empty() {
            for counter in self.hw.overflowed(overdue) & self.heard {
                self.wiring.miss(counter);
            }
            self.acknowledge(overdue);
        }
        self.waiting = self.totals.accounted;
    }

    /// Counts any overflow that is still waiting for its handler.
    ///
    /// Once a tick is overdue, a sample alone cannot tell a whole lap from none.
    #[cold]
    pub fn catch_up(&mut self) {
        if !self.live.is_empty() {
            self.trust_registers();
            // Sampling first makes a wrap that comes after the flags are read show in the value.
            self.sample(self.live);
            self.fold(self.live);
        }
    }

    /// Handles an interrupt on `line`.
    pub fn interrupt(&mut self, line: Line) -> Response {
        self.trust_registers();

        // The flags alone decide what is counted. The line only says which to read first.
        // Saturating counters may share a flag, so they are all looked at.
        let proven = match self.totals.wraps() {
            true => self.wiring.proven_on(line, self.all),
            false => CounterSet::EMPTY,
        };
        let mut served = self.fold(proven);

        if served.is_empty() {
            let flagged = self.fold(self.all - proven);

            // A flag that the counters share does not say whose it is, but their values did.
            let culprit = self.wiring.attribute(line, flagged & self.totals.accounted);
            served = culprit.map_or(flagged, CounterSet::from);
        }

        if !served.is_empty() {
            self.acknowledge(served);
        }
        self.wiring.fired(line, !served.is_empty())
    }

    /// Prepares for an idle state that may cut the block's power. It goes on counting if not.
    pub fn doze(&mut self) {
        if matches!(self.registers, Registers::Unknown | Registers::Suspended) {
            return;
        }

        if self.live.is_empty() {
            // With the enable clear anyway, a loss of power would not show.
            self.registers = Registers::Unknown;
        } else {
            self.trust_registers();
            self.sample(self.live);
            self.registers = Registers::Suspect;
        }
    }

    /// Counts on after [`Self::doze`].
    pub fn wake(&mut self) {
        if !self.live.is_empty() && self.registers != Registers::Suspended {
            self.trust_registers();
        }
    }

    /// Stops counting for a system sleep, in which neither ticks nor interrupts can be relied on,
    /// and firmware may do anything.
    pub fn suspend(&mut self) {
        if !self.live.is_empty() {
            self.trust_registers();
            self.hw.set_running(false);
            self.sample(self.live);
        }
        self.registers = Registers::Suspended;
    }

    /// Counts on after [`Self::suspend`].
    pub fn resume(&mut self) {
        self.registers = Registers::Unknown;
        self.wake();
    }

    /// Returns how often a counter has saturated.
    pub fn saturations(&self) -> u32 {
        self.totals.saturations
    }

    /// Returns whether [`Self::take_losses`] or [`Wiring::take_missed`] has anything to tell.
    #[inline]
    pub fn has_news(&self) -> bool {
        self.totals.losses != Losses::default() || self.wiring.has_missed()
    }

    /// Returns what has been lost since the last call.
    pub fn take_losses(&mut self) -> Losses {
        core::mem::take(&mut self.totals.losses)
    }

    /// Returns the value of `claim` at the last sample. Only changes in it have a meaning.
    #[inline]
    pub(super) fn reading(&self, claim: Claim) -> u64 {
        let plus = self.totals.get(claim.plus);

        claim
            .minus
            .map_or(plus, |minus| plus.wrapping_sub(self.totals.get(minus)))
    }

    #[inline(always)]
    fn sample(&mut self, counters: impl Iterator<Item = Counter>) {
        for counter in counters {
            self.totals.sample(&mut self.hw, counter);
        }
    }

    /// Counts the overflows among `counters`, and returns the flags that are set.
    fn fold(&mut self, counters: CounterSet) -> CounterSet {
        if counters.is_empty() {
            return counters;
        }

        let flagged = self.hw.overflowed(counters);
        self.totals.fold(&mut self.hw, flagged);
        flagged
    }

    fn acknowledge(&mut self, counters: CounterSet) {
        self.hw.acknowledge(counters);
        self.totals.accounted -= counters;
        self.waiting -= counters;
    }

    fn stop(&mut self, counters: CounterSet) {
        self.started -= counters;
        for counter in counters {
            self.hw.stop(counter);
        }
    }

    /// Stops every counter at the same instant.
    #[inline(always)]
    fn halt(&mut self) {
        let live = core::mem::take(&mut self.live);

        if !live.is_empty() {
            self.hw.set_running(false);
            self.sample(live.rev());
        }
    }

    /// Returns whether the shared enable is all that `schedule` needs written.
    ///
    /// It never is in a system sleep, where each use begins with a reset.
    #[inline(always)]
    fn is_set_up_for(&self, schedule: &Schedule) -> bool {
        self.started == schedule.wanted() && schedule.reassigned().is_empty()
    }

    #[inline(always)]
    fn run(&mut self) {
        if self.registers != Registers::Suspended {
            self.hw.set_running(true);
        }
    }

    /// Goes from any live counters to others.
    #[inline(never)]
    fn rearrange(&mut self, schedule: &mut Schedule) {
        let mut recoded = CounterSet::EMPTY;
        for counter in schedule.take_reassigned().rev() {
            let code = schedule.code(counter);
            if core::mem::replace(&mut self.codes[counter], code) != code {
                recoded |= counter;
            }
        }

        let (wanted, touched) = (schedule.wanted(), schedule.settle());
        let staying = (self.live & wanted) - recoded;
        if staying.is_empty() {
            self.halt();
            self.stop(self.started - wanted);
        } else {
            self.stop(self.live - staying);
            // Lowest first, since a difference usually has what it subtracts on the higher counter.
            self.sample(self.live & touched);
        }

        self.live = wanted;
        self.start(recoded | (self.live - self.started));
        if staying.is_empty() {
            self.run();
        }
    }

    fn start(&mut self, counters: CounterSet) {
        for counter in counters {
            match self.started.contains(counter) {
                true => self.hw.switch(counter, self.codes[counter]),
                false => self.hw.start(counter, self.codes[counter]),
            }
        }
        self.started |= counters;
    }

    /// Comes before every use of the registers: a CPU may get here before [`Self::wake`] has run.
    #[inline]
    pub(super) fn trust_registers(&mut self) {
        if self.registers != Registers::Intact {
            self.recover();
        }
    }

    #[cold]
    fn recover(&mut self) {
        if self.registers == Registers::Suspect && self.hw.is_running() {
            self.registers = Registers::Intact;
        } else {
            self.restore();
        }
    }

    /// Resets the block, and makes the live counters carry on from their totals.
    fn restore(&mut self) {
        // An early overflow shows whether a line works, and costs a wrapping counter nothing.
        // In a system sleep, though, a wipe would look like that overflow.
        let may_preload = self.totals.wraps() && self.registers != Registers::Suspended;
        let untested = self
            .heard
            .matching(|c| may_preload && self.wiring.health(c) == Health::Unproven);
        self.hw.reset(|counter: Counter| {
            let steps = counter.index() as u32 + 1;
            match untested.contains(counter) {
                true => (steps * PRELOAD_STEP).wrapping_neg(),
                false => 0,
            }
        });

        self.totals.rebase(&self.hw, self.all);
        self.waiting = CounterSet::EMPTY;
        self.started = CounterSet::EMPTY;
        if self.registers != Registers::Suspended {
            self.registers = Registers::Intact;
        }

        self.hw.unmask(self.heard);
        if !self.live.is_empty() {
            self.start(self.live);
            self.run();
        }
    }
}
