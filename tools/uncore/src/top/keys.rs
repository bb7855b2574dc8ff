// SPDX-License-Identifier: GPL-2.0

//! The keys, and what they do.

use std::io::Read;
use vte::{Params, Parser, Perform};

pub(super) const HELP: &str = "\
Keys
  p            Pause the screen, or go on. The counting does not stop.
  a            Show a CCI's table as it is now, on average, or at its peaks.
  Up, Down     Scroll. So do k and j, PgUp and PgDn, and Space.
  h, ?         Show this, or go back.
  q, Esc       Quit.

Figures
  now          Over the last interval.
  average      Since the start.
  peak         The highest of any interval.
  ~            An estimate: its events took turns at the counters, or it is
               a CCI-400's MB/s. Name fewer figures for fewer turns.
  -            Its turn did not come, or it is a share of nothing.

A graph goes up to 100 for a percentage, and else to the most that it shows.
`uncore list` describes every figure.";

const ESCAPE: u8 = 0x1b;
const CONTROL_C: u8 = 0x03;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Key {
    Quit,
    Help,
    Pause,
    Statistic,
    Rows(isize),
    Pages(isize),
}

struct Decoder<F>(F);

impl<F: FnMut(Key)> Perform for Decoder<F> {
    fn print(&mut self, key: char) {
        self.0(match key {
            'q' => Key::Quit,
            'h' | '?' => Key::Help,
            'p' => Key::Pause,
            'a' => Key::Statistic,
            'k' => Key::Rows(-1),
            'j' => Key::Rows(1),
            ' ' => Key::Pages(1),
            _ => return,
        });
    }

    fn execute(&mut self, byte: u8) {
        if byte == CONTROL_C {
            self.0(Key::Quit);
        }
    }

    fn csi_dispatch(&mut self, params: &Params, _: &[u8], _: bool, action: char) {
        self.0(match (action, params.iter().next()) {
            ('A', _) => Key::Rows(-1),
            ('B', _) => Key::Rows(1),
            ('~', Some([5])) => Key::Pages(-1),
            ('~', Some([6])) => Key::Pages(1),
            _ => return,
        });
    }
}

/// Passes each key to `press`, until the terminal hangs up.
pub(super) fn read(mut keyboard: impl Read, press: impl FnMut(Key)) {
    let (mut parser, mut decoder, mut bytes) = (Parser::new(), Decoder(press), [0; 64]);
    while let Ok(length @ 1..) = keyboard.read(&mut bytes) {
        match &bytes[..length] {
            // The rest of a sequence would have come with it.
            [ESCAPE] => decoder.0(Key::Quit),
            bytes => parser.advance(&mut decoder, bytes),
        }
    }
}
