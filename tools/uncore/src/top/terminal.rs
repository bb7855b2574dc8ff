// SPDX-License-Identifier: GPL-2.0

//! Takes the terminal over, and gives it back.

use super::{sampler::Sample, screen::Screen, View, Wake};
use crate::output::COLUMNS;
use anyhow::{Context, Result};
use ratatui::{
    crossterm::{
        event::{self, Event, KeyCode, KeyModifiers},
        terminal::window_size,
    },
    DefaultTerminal,
};
use std::{sync::mpsc::Sender, thread};

/// The height of a serial console.
const ROWS: u16 = 24;

/// A screen on the terminal, which is restored when this is dropped.
pub(super) struct Live<'a> {
    screen: Screen<'a>,
    terminal: DefaultTerminal,
    _restore: Restore,
}

struct Restore;

impl Drop for Restore {
    fn drop(&mut self) {
        ratatui::restore();
    }
}

impl<'a> Live<'a> {
    /// Sends keys and changes of size to `wake` from now on.
    pub(super) fn open(screen: Screen<'a>, wake: Sender<Wake>) -> Result<Self> {
        assume_a_size()?;
        let restore = Restore;
        let mut terminal = ratatui::try_init().context("cannot use the terminal")?;
        // A serial terminal may have no second screen to switch to.
        ratatui::backend::Backend::clear(terminal.backend_mut())?;
        thread::spawn(move || {
            while let Ok(event) = event::read() {
                wake.send(Wake::Terminal(event))?;
            }
            wake.send(Wake::Quit)
        });

        let mut live = Self {
            screen,
            terminal,
            _restore: restore,
        };
        live.draw()?;
        Ok(live)
    }

    fn draw(&mut self) -> Result<bool> {
        self.terminal.draw(|frame| self.screen.draw(frame))?;
        Ok(true)
    }
}

/// A serial line has no size until someone gives it one.
fn assume_a_size() -> Result<()> {
    let known = window_size().context("cannot use the terminal")?;
    if known.rows == 0 || known.columns == 0 {
        let size = libc::winsize {
            ws_row: ROWS,
            ws_col: COLUMNS,
            ws_xpixel: 0,
            ws_ypixel: 0,
        };
        // SAFETY: This request reads one `winsize`.
        unsafe { libc::ioctl(libc::STDOUT_FILENO, libc::TIOCSWINSZ, &size) };
    }
    Ok(())
}

impl View for Live<'_> {
    fn show(&mut self, sample: &Sample) -> Result<bool> {
        self.screen.record(sample);
        self.draw()
    }

    fn react(&mut self, event: &Event) -> Result<bool> {
        if let Event::Key(key) = event {
            let control = key.modifiers.contains(KeyModifiers::CONTROL);
            match key.code {
                KeyCode::Char('q') | KeyCode::Esc => return Ok(false),
                KeyCode::Char('c') if control => return Ok(false),
                KeyCode::Up | KeyCode::Char('k') => self.screen.scroll(-1),
                KeyCode::Down | KeyCode::Char('j') => self.screen.scroll(1),
                KeyCode::PageUp => self.screen.scroll(-self.screen.page()),
                KeyCode::PageDown | KeyCode::Char(' ') => self.screen.scroll(self.screen.page()),
                _ => {}
            }
        }
        self.draw()
    }
}
