// SPDX-License-Identifier: GPL-2.0

//! A program on a pseudo-terminal, and what a user would see of it.

use super::sleep_ms;
use std::{
    fs::File,
    io::{Read, Write},
    num::NonZero,
    os::{
        fd::{AsRawFd, FromRawFd},
        unix::process::CommandExt,
    },
    process::{Child, Command},
    ptr,
};

const POLL_MS: u64 = 100;
const PATIENCE_MS: u64 = 60_000;

pub struct Terminal {
    pub child: Child,
    master: File,
    slave: File,
    emulator: vt100::Parser,
    /// The line's settings before the program began.
    settings: Vec<u8>,
}

impl Terminal {
    /// Starts `command` on 80 columns and 24 rows. Like a serial line, the line itself has no size.
    pub fn run(command: &mut Command) -> Self {
        let (mut master, mut slave) = (0, 0);
        // SAFETY: The pointers are valid or null, and nothing else owns the new descriptors.
        let (master, slave) = unsafe {
            let name = ptr::null_mut();
            assert_eq!(
                libc::openpty(&mut master, &mut slave, name, ptr::null(), ptr::null()),
                0
            );
            libc::fcntl(master, libc::F_SETFL, libc::O_NONBLOCK);
            libc::fcntl(master, libc::F_SETFD, libc::FD_CLOEXEC);
            (File::from_raw_fd(master), File::from_raw_fd(slave))
        };
        let settings = settings(&slave);

        let end = || slave.try_clone().unwrap();
        command.stdin(end()).stdout(end()).stderr(end());
        // SAFETY: Between fork and exec there are only two system calls, which take no pointer.
        unsafe {
            command.pre_exec(|| {
                libc::setsid();
                libc::ioctl(libc::STDIN_FILENO, libc::TIOCSCTTY, 0);
                Ok(())
            })
        };
        Self {
            child: command.spawn().unwrap(),
            master,
            slave,
            emulator: vt100::Parser::new(cells(24), cells(80), 0),
            settings,
        }
    }

    /// What is on the screen now.
    pub fn screen(&mut self) -> String {
        let mut bytes = Vec::new();
        // This always ends in an error, for want of more.
        let _ = self.master.read_to_end(&mut bytes);
        self.emulator.process(&bytes);
        let screen = self.emulator.screen();
        let rows = screen.rows(0, screen.size().1.get());
        rows.map(|row| row.trim_end().to_owned() + "\n").collect()
    }

    /// Returns the screen once it is as `wanted`.
    #[track_caller]
    pub fn wait_for(&mut self, wanted: impl Fn(&str) -> bool) -> String {
        self.poll(|terminal| Some(terminal.screen()).filter(|screen| wanted(screen)))
    }

    #[track_caller]
    fn poll<T>(&mut self, attempt: impl Fn(&mut Self) -> Option<T>) -> T {
        for _ in 0..PATIENCE_MS / POLL_MS {
            sleep_ms(POLL_MS);
            if let Some(result) = attempt(self) {
                return result;
            }
        }
        panic!("waited in vain; the screen is\n{}", self.screen());
    }

    pub fn press(&mut self, keys: &str) {
        self.master.write_all(keys.as_bytes()).unwrap();
    }

    pub fn resize(&mut self, columns: u16, rows: u16) {
        self.emulator
            .screen_mut()
            .set_size(cells(rows), cells(columns));
        let size = [rows, columns, 0, 0];
        // SAFETY: This request reads a `winsize`, which is four such numbers.
        let result = unsafe { libc::ioctl(self.master.as_raw_fd(), libc::TIOCSWINSZ, &size) };
        assert_eq!(result, 0);
    }

    /// Whether the program has changed the line's settings, the screen in use, and the cursor.
    pub fn changes(&self) -> [bool; 3] {
        let screen = self.emulator.screen();
        let is_set_up = settings(&self.slave) != self.settings;
        [is_set_up, screen.alternate_screen(), screen.hide_cursor()]
    }

    /// Drops the line, as a modem or a closed window does. Returns the program's status.
    pub fn hang_up(mut self) -> Option<i32> {
        drop(self.master);
        self.child.wait().unwrap().code()
    }

    /// Waits for the program to end and restore the terminal. Returns its status and the screen.
    #[track_caller]
    pub fn finish(mut self) -> (Option<i32>, String) {
        let status = self.poll(|terminal| {
            terminal.screen();
            terminal.child.try_wait().unwrap()
        });
        let screen = self.screen();
        assert_eq!(self.changes(), [false; 3], "not restored:\n{screen}");
        (status.code(), screen)
    }
}

fn cells(count: u16) -> NonZero<u16> {
    NonZero::new(count).unwrap()
}

fn settings(line: &File) -> Vec<u8> {
    let mut termios = vec![0; size_of::<libc::termios>()];
    // SAFETY: The kernel's `termios`, which this request writes, is no longer than libc's.
    let result = unsafe { libc::ioctl(line.as_raw_fd(), libc::TCGETS, termios.as_mut_ptr()) };
    assert_eq!(result, 0);
    termios
}
