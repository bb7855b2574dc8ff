// SPDX-License-Identifier: GPL-2.0

//! Takes the terminal over, and gives it back.

use super::{
    keys::{self, Key},
    screen::{Line, Screen},
    Sample, View, Wake, Waker,
};
use crate::output::{self, COLUMNS};
use anyhow::{Context, Result};
use nix::sys::termios::{cfmakeraw, tcgetattr, tcsetattr, SetArg, Termios};
use std::{
    fs::File,
    io::{self, IsTerminal},
    mem,
    os::fd::AsFd,
    panic,
    sync::Mutex,
    thread,
};
use termion::{
    clear, cursor,
    screen::{ToAlternateScreen, ToMainScreen},
    style, terminal_size,
};

/// The height of a serial console.
const ROWS: u16 = 24;

/// The keyboard's line and its settings, while those are changed.
static SAVED: Mutex<Option<(File, Termios)>> = Mutex::new(None);

/// A screen on the terminal, which is restored when this is dropped.
pub(super) struct Live<'a> {
    screen: Screen<'a>,
    /// The terminal's columns and rows, and what it shows.
    size: (u16, u16),
    shown: Vec<Line>,
}

impl<'a> Live<'a> {
    /// Sends keys to `waker` from now on.
    pub(super) fn open(screen: Screen<'a>, waker: Waker) -> Result<Self> {
        Self::take_over(screen, waker).context("cannot use the terminal")
    }

    fn take_over(screen: Screen<'a>, waker: Waker) -> Result<Self> {
        assume_a_size()?;
        let keyboard = match io::stdin().is_terminal() {
            true => io::stdin().as_fd().try_clone_to_owned()?.into(),
            false => File::open("/dev/tty")?,
        };
        let mut live = Self {
            screen,
            size: (0, 0),
            shown: Vec::new(),
        };

        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
        }));
        let mut settings = tcgetattr(&keyboard)?;
        *SAVED.lock().unwrap() = Some((keyboard.try_clone()?, settings.clone()));
        cfmakeraw(&mut settings);
        tcsetattr(&keyboard, SetArg::TCSANOW, &settings)?;
        output::print(format!("{ToAlternateScreen}{}", cursor::Hide))?;

        thread::Builder::new().spawn(move || {
            keys::read(keyboard, |key| waker.wake(Wake::Key(key)));
            waker.wake(Wake::Quit);
        })?;
        live.draw()?;
        Ok(live)
    }

    fn draw(&mut self) -> Result<bool> {
        match self.send_changes() {
            // One that has hung up is no terminal any more.
            Err(_) if !io::stdout().is_terminal() => Ok(false),
            result => result,
        }
    }

    /// A serial line is slow, so the lines that are as they were are left alone.
    fn send_changes(&mut self) -> Result<bool> {
        let (size, mut text) = (terminal_size()?, String::new());
        if mem::replace(&mut self.size, size) != size {
            self.shown.clear();
            text += clear::All.as_ref();
        }
        let width = size.0.into();
        let lines = self.screen.draw(width, size.1.into());
        for row in 0..lines.len().max(self.shown.len()) {
            let line = lines.get(row);
            if line == self.shown.get(row) {
                continue;
            }
            let (style, least): (&str, _) = match line {
                Some(Line::Status(_)) => (style::Invert.as_ref(), width),
                Some(Line::Heading(_)) => (style::Bold.as_ref(), 0),
                _ => ("", 0),
            };
            let (start, line) = (cursor::Goto(1, row as u16 + 1), line.map_or("", Line::text));
            let (wipe, reset) = (clear::CurrentLine, style::Reset);
            text += &format!("{start}{wipe}{style}{line:least$.width$}{reset}");
        }
        // A terminal with no second screen gives its prompt from here.
        text += &cursor::Goto(1, lines.len() as u16 + 1).to_string();
        self.shown = lines;
        output::print(text)
    }
}

impl Drop for Live<'_> {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    restore_settings();
    // A terminal that has hung up needs none of it.
    let _ = output::print(format!("{ToMainScreen}{}", cursor::Show));
}

/// Turns echo back on. This works even while the terminal takes no output.
pub(super) fn restore_settings() {
    if let Some((line, settings)) = SAVED.lock().ok().and_then(|mut saved| saved.take()) {
        let _ = tcsetattr(line, SetArg::TCSANOW, &settings);
    }
}

/// A serial line has no size until someone gives it one.
fn assume_a_size() -> io::Result<()> {
    if let (0, _) | (_, 0) = terminal_size()? {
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

    fn react(&mut self, key: Option<Key>) -> Result<bool> {
        let goes_on = key.is_none_or(|key| self.screen.press(key));
        Ok(goes_on && self.draw()?)
    }
}
