// SPDX-License-Identifier: GPL-2.0

//! The blocks of a board and their control page.

use crate::{feed::Feed, host::Host, slot::Slot};
use models::control::{self, Op};
use std::io::{self, BufWriter, Stdout, Write};

/// The lab device.
pub(crate) struct Device {
    host: Host,
    control: u64,
    slots: Vec<Slot>,
    feed: Feed,
    output: BufWriter<Stdout>,
    subject: u32,
    value: u64,
    refused: bool,
    /// The SPIs that are high.
    high: Vec<u32>,
    wake: Option<u64>,
}

impl Device {
    /// Reads `CONTROL[+BLOCK]...`: the control page's address in hexadecimal, then the blocks as
    /// [`Slot::parse`] has them.
    pub(crate) fn new(host: Host, spec: &str) -> Option<Self> {
        let mut fields = spec.split('+');
        let control = u64::from_str_radix(fields.next()?, 16).ok()?;
        let slots: Vec<Slot> = fields.map(Slot::parse).collect::<Option<_>>()?;
        host.map(control, control::SIZE);
        for slot in &slots {
            host.map(slot.base, slot.size);
        }
        Some(Self {
            host,
            control,
            slots,
            feed: Feed::default(),
            output: BufWriter::new(io::stdout()),
            subject: 0,
            value: 0,
            refused: false,
            high: Vec::new(),
            wake: None,
        })
    }

    pub(crate) fn read(&mut self, address: u64, size: u32) -> u32 {
        self.at_present(|device, now| {
            if let Some((slot, offset)) = device.decode(address) {
                return slot.model.read(offset, size);
            }
            match address.wrapping_sub(device.control) {
                control::CLOCK => now as u32,
                control::INSTRUCTIONS => device.host.instructions() as u32,
                control::REFUSED => device.refused.into(),
                control::VALUE_LOW => device.value as u32,
                control::VALUE_HIGH => (device.value >> 32) as u32,
                _ => 0,
            }
        })
    }

    pub(crate) fn write(&mut self, address: u64, size: u32, value: u32) {
        let sent = match address.wrapping_sub(self.control) {
            control::SEND => self.output.write_all(&value.to_le_bytes()[..size as usize]),
            control::FLUSH => self.output.flush(),
            _ => return self.write_to_models(address, size, value),
        };
        if sent.is_err() {
            // The reader has gone.
            self.host.exit(1);
        }
    }

    fn write_to_models(&mut self, address: u64, size: u32, value: u32) {
        self.at_present(|device, _| {
            if let Some((slot, offset)) = device.decode(address) {
                return slot.model.write(offset, size, value);
            }
            match address.wrapping_sub(device.control) {
                control::EXIT => device.host.exit(value as i32),
                control::FREEZE => device.host.freeze(value),
                control::POWER_LOSS => device.slots.iter_mut().for_each(|s| s.model.lose_power()),
                control::CACHES if value == 0 => device.feed.stop(&mut device.slots),
                control::CACHES => device.feed.start(&device.slots, device.host.cpu),
                control::FLOW => device.answer(device.feed.count(value >> 8, value & 0xff)),
                control::HOST_CPU_TIME => device.answer(Some(device.host.cpu_time())),
                control::COMMAND => {
                    let result = device.run(value);
                    device.answer(result);
                }
                control::SUBJECT => device.subject = value,
                control::VALUE_LOW => device.value = (device.value >> 32 << 32) | u64::from(value),
                control::VALUE_HIGH => {
                    device.value = (device.value << 32 >> 32) | (u64::from(value) << 32);
                }
                _ => {}
            }
        });
    }

    /// Called at the time that was asked for.
    pub(crate) fn wake(&mut self) {
        self.wake = None;
        self.at_present(|_, _| ());
    }

    fn answer(&mut self, result: Option<u64>) {
        (self.value, self.refused) = (result.unwrap_or(0), result.is_none());
    }

    fn decode(&mut self, address: u64) -> Option<(&mut Slot, u32)> {
        self.slots
            .iter_mut()
            .find_map(|slot| slot.offset(address).map(|offset| (slot, offset)))
    }

    fn run(&mut self, command: u32) -> Option<u64> {
        let op = *Op::ALL.get(command as usize & 0xff)?;
        let slot = self.slots.get_mut(command as usize >> 8)?;
        slot.run(op, self.subject, self.value)
    }

    /// Brings the models up to date, acts, and passes the outcome on to QEMU.
    fn at_present<T>(&mut self, act: impl FnOnce(&mut Self, u64) -> T) -> T {
        let now = self.host.now();
        for slot in &mut self.slots {
            slot.model.advance(now);
        }
        self.feed.deliver(&mut self.slots);
        let result = act(self, now);
        self.drive_lines(now);
        self.set_alarm(now);
        result
    }

    fn drive_lines(&mut self, now: u64) {
        let (mut high, mut pulsed) = (Vec::new(), Vec::new());
        for slot in &mut self.slots {
            let (outputs, pulses) = (slot.model.outputs(), slot.model.take_pulses());
            for (output, wire) in slot.wires.iter_mut().enumerate() {
                if wire.drive(outputs & (1 << output) != 0, now) {
                    high.extend(wire.spi);
                } else if pulses & (1 << output) != 0 {
                    pulsed.extend(wire.spi);
                }
            }
        }
        for spi in high.iter().chain(&pulsed) {
            if !self.high.contains(spi) {
                self.host.set_spi(*spi, true);
            }
        }
        for spi in self.high.iter().chain(&pulsed) {
            if !high.contains(spi) {
                self.host.set_spi(*spi, false);
            }
        }
        self.high = high;
    }

    fn set_alarm(&mut self, now: u64) {
        let deadlines = self.slots.iter().flat_map(|slot| {
            let wires = slot.wires.iter().filter_map(|wire| wire.deadline(now));
            wires.chain(slot.model.deadline())
        });
        let wake = deadlines.chain(self.feed.deadline(now)).min();
        if wake != self.wake {
            self.wake = wake;
            self.host.wake_at(wake);
        }
    }
}
