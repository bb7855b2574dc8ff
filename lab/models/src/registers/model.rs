// SPDX-License-Identifier: GPL-2.0

//! One block, with its traffic and its record.

use super::{
    block::{bit, Block, Core, Counter, Effects, MAX_COUNTERS},
    cci::Cci,
    l2c::L2c,
    scu::Scu,
    traffic::{Stream, SECOND},
    Part, Record, Rule, Setting, Stat, Switch, Totals, Violation,
};

#[derive(Clone)]
enum Registers {
    Scu(Scu),
    L2c(L2c),
    Cci(Cci),
}

impl Registers {
    fn block(&self) -> &dyn Block {
        match self {
            Self::Scu(block) => block,
            Self::L2c(block) => block,
            Self::Cci(block) => block,
        }
    }

    fn block_mut(&mut self) -> &mut dyn Block {
        match self {
            Self::Scu(block) => block,
            Self::L2c(block) => block,
            Self::Cci(block) => block,
        }
    }
}

/// A model of one block, which can be offered up to `EVENTS` different events.
///
/// An event goes by the code that selects it, and the CCI-400's clock by 0xff. Time is in
/// nanoseconds, and passes only in [`Model::advance`].
#[derive(Clone)]
pub struct Model<const EVENTS: usize = 12> {
    part: Part,
    registers: Registers,
    core: Core,
    streams: [Stream; EVENTS],
    streams_used: usize,
    now: u64,
    outputs: u32,
    pulses: u32,
    record: Record,
}

impl<const EVENTS: usize> Model<EVENTS> {
    /// A block just out of reset, with all its counters.
    pub fn new(part: Part) -> Self {
        Self {
            part,
            registers: match part {
                Part::Scu => Registers::Scu(Scu::new()),
                Part::L220 | Part::L2c310 => Registers::L2c(L2c::new(part)),
                _ => Registers::Cci(Cci::new(part)),
            },
            core: Core::default(),
            streams: [Stream::default(); EVENTS],
            streams_used: 0,
            now: 0,
            outputs: 0,
            pulses: 0,
            record: Record::default(),
        }
    }

    /// A driver's read of `size` bytes.
    pub fn read(&mut self, offset: u32, size: u32) -> u32 {
        self.access(offset, size, None)
    }

    /// A driver's write of `size` bytes.
    pub fn write(&mut self, offset: u32, size: u32, value: u32) {
        self.access(offset, size, Some(value));
    }

    /// Reads a register as secure firmware could, leaving no record.
    pub fn peek(&mut self, offset: u32) -> u32 {
        self.transfer(offset, u32::MAX, None, true)
    }

    /// Writes a register as secure firmware could, leaving no record.
    pub fn poke(&mut self, offset: u32, value: u32) {
        self.transfer(offset, u32::MAX, Some(value), true);
    }

    /// Changes a setting, and says whether this part can be set so.
    #[must_use]
    pub fn set(&mut self, setting: Setting, value: u32) -> bool {
        let valid = self.registers.block_mut().set(setting, value);
        self.watch_outputs();
        valid
    }

    /// Turns an unconfirmed behaviour on or off.
    pub fn flip(&mut self, switch: Switch, on: bool) {
        self.core.switches &= !(1 << switch as u32);
        self.core.switches |= u32::from(on) << switch as u32;
        self.watch_outputs();
    }

    /// Wipes the PMU's registers, as suspend or deep idle may.
    pub fn lose_power(&mut self) {
        self.registers.block_mut().lose_power();
        self.core.counters = Default::default();
        self.watch_outputs();
    }

    /// Leaves what firmware or a kexec might: every counter counting `event` close to its
    /// maximum, with an interrupt pending, and the CCI's cycle counter divided by 64.
    pub fn leave_running(&mut self, event: u32) {
        self.registers.block_mut().leave_running(event);
        self.core.counters = [Counter {
            value: u32::MAX - 1000,
            ..Counter::default()
        }; MAX_COUNTERS];
        self.watch_outputs();
    }

    /// Offers `count` of an event at once.
    ///
    /// # Panics
    ///
    /// If that makes more than `EVENTS` different events.
    pub fn burst(&mut self, event: u32, count: u64) {
        let stream = self.stream(event);
        self.deliver(stream, count);
    }

    /// Offers an event steadily from now on.
    ///
    /// # Panics
    ///
    /// If that makes more than `EVENTS` different events.
    pub fn set_rate(&mut self, event: u32, per_second: u32) {
        let stream = self.stream(event);
        self.streams[stream].per_second = per_second;
    }

    /// Sets every rate to 0.
    pub fn stop_traffic(&mut self) {
        for stream in &mut self.streams {
            stream.per_second = 0;
        }
    }

    /// Stops all traffic, and forgets its totals.
    pub fn clear_traffic(&mut self) {
        self.streams_used = 0;
        for counter in &mut self.core.counters {
            counter.unread = 0;
        }
    }

    /// Lets traffic flow until `now`.
    pub fn advance(&mut self, now: u64) {
        while self.now < now {
            let step = (now - self.now).min(SECOND);
            self.now += step;
            for stream in 0..self.streams_used {
                let events = self.streams[stream].flow(step);
                self.deliver(stream, events);
            }
        }
    }

    /// The time up to which traffic has flowed.
    pub fn now(&self) -> u64 {
        self.now
    }

    /// The next time at which steady traffic may raise an output.
    pub fn deadline(&self) -> Option<u64> {
        let block = self.registers.block();
        let wait = |counter| {
            let stream = self.find(block.counting(&self.core, counter)?)?;
            self.streams[stream].time_for(block.quiet_for(&self.core, counter)?)
        };
        Some(self.now + (0..MAX_COUNTERS).filter_map(wait).min()?)
    }

    /// The level of each interrupt output, as a mask.
    pub fn outputs(&self) -> u32 {
        self.outputs
    }

    /// The outputs that have pulsed since the last call.
    pub fn take_pulses(&mut self) -> u32 {
        core::mem::take(&mut self.pulses)
    }

    /// The counters that are counting `event`, as a mask. The CCI-400's cycle counter is number 4.
    pub fn counters_on(&self, event: u32) -> u32 {
        (0..MAX_COUNTERS)
            .filter(|&n| self.registers.block().counting(&self.core, n) == Some(event))
            .fold(0, |mask, n| mask | (1 << n))
    }

    /// What became of an event's traffic.
    pub fn totals(&self, event: u32) -> Totals {
        self.find(event)
            .map_or_else(Totals::default, |stream| self.streams[stream].totals)
    }

    /// What software has done.
    pub fn record(&self) -> &Record {
        &self.record
    }

    /// Forgets what software has done.
    pub fn clear_record(&mut self) {
        self.record = Record::default();
    }

    fn find(&self, event: u32) -> Option<usize> {
        self.streams[..self.streams_used]
            .iter()
            .position(|stream| stream.event == event)
    }

    fn stream(&mut self, event: u32) -> usize {
        self.find(event).unwrap_or_else(|| {
            self.streams[self.streams_used] = Stream::new(event);
            self.streams_used += 1;
            self.streams_used - 1
        })
    }

    fn deliver(&mut self, stream: usize, events: u64) {
        if events == 0 {
            return;
        }
        let event = self.streams[stream].event;
        let counters = self.counters_on(event);
        let totals = &mut self.streams[stream].totals;
        totals.offered += events;
        if counters == 0 {
            totals.missed += events;
        }
        for n in (0..MAX_COUNTERS).filter(|&n| bit(counters, n)) {
            let counter = &mut self.core.counters[n];
            if counter.event != event {
                (counter.event, counter.unread) = (event, 0);
            }
            counter.unread += events;
            self.registers.block_mut().count(&mut self.core, n, events);
        }
        self.watch_outputs();
    }

    fn watch_outputs(&mut self) {
        let outputs = self.registers.block().outputs(&self.core);
        let pulses = core::mem::take(&mut self.core.pulses);
        let rose = (outputs & !self.outputs) | pulses;
        self.record.add(Stat::Interrupts, rose.count_ones());
        self.outputs = outputs;
        self.pulses |= pulses;
    }

    fn transfer(&mut self, offset: u32, lanes: u32, written: Option<u32>, secure: bool) -> u32 {
        self.core.effects = Effects {
            secure,
            ..Effects::default()
        };
        let block = self.registers.block_mut();
        let Some(value) = written else {
            return block.read(&mut self.core, offset) & lanes;
        };
        block.write(&mut self.core, offset, value & lanes, lanes);
        self.watch_outputs();
        0
    }

    fn access(&mut self, offset: u32, size: u32, written: Option<u32>) -> u32 {
        let violation = |rule| Violation {
            rule,
            offset,
            written,
        };
        let supported = size == 4 || (self.part == Part::Scu && matches!(size, 1 | 2));
        if !supported || offset & (size - 1) != 0 {
            self.record.report(violation(Rule::WrongSize));
            return 0;
        }
        let shift = 8 * (offset & 3);
        let lanes = u32::MAX >> (32 - 8 * size) << shift;
        let value = self.transfer(offset & !3, lanes, written.map(|v| v << shift), false);

        let effects = self.core.effects;
        if let Some(rule) = effects.broke {
            self.record.report(violation(rule));
        }
        match written {
            _ if effects.maintenance => self.record.add(Stat::Maintenance, 1),
            Some(_) => self.record.access(Stat::Writes, self.now),
            None => self.record.access(Stat::Reads, self.now),
        }
        if let Some(counter) = effects.sampled {
            self.record.add(Stat::Samples, 1);
            self.core.counters[counter].unread = 0;
        }
        for n in (0..MAX_COUNTERS).filter(|&n| bit(effects.reset, n)) {
            self.record.add(Stat::Resets, 1);
            let unread = core::mem::take(&mut self.core.counters[n].unread);
            if let Some(stream) = self.find(self.core.counters[n].event) {
                self.streams[stream].totals.erased += unread;
            }
        }
        value >> shift
    }
}
