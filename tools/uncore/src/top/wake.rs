// SPDX-License-Identifier: GPL-2.0

//! The wait for the next sample, which other threads can cut short.
//!
//! The standard library's waits spin first or take a length of time, for which they and their
//! callers must read the clock. On most of these boards each such read is a system call.

use super::keys::Key;
use anyhow::Result;
use rustix::{
    io::Errno,
    thread::futex::{self, Flags, Timespec},
};
use std::{
    num::NonZeroU32,
    sync::{
        atomic::{AtomicU32, Ordering},
        mpsc::{self, Receiver, Sender},
        Arc,
    },
    time::Duration,
};

/// What ends the wait.
pub(super) enum Wake {
    Quit,
    Resize,
    Key(Key),
}

#[derive(Clone)]
pub(super) struct Waker {
    wakes: Sender<Wake>,
    /// Changes after each wake is sent.
    bell: Arc<AtomicU32>,
}

pub(super) struct Sleeper {
    wakes: Receiver<Wake>,
    bell: Arc<AtomicU32>,
}

pub(super) fn channel() -> (Waker, Sleeper) {
    let ((sender, wakes), bell) = (mpsc::channel(), Arc::default());
    let waker = Waker {
        wakes: sender,
        bell: Arc::clone(&bell),
    };
    (waker, Sleeper { wakes, bell })
}

impl Waker {
    pub(super) fn wake(&self, wake: Wake) {
        // These fail only once the program is ending anyway.
        let _ = self.wakes.send(wake);
        self.bell.fetch_add(1, Ordering::Release);
        let _ = futex::wake(&self.bell, Flags::PRIVATE, 1);
    }
}

impl Sleeper {
    /// `None` once it is `deadline` on the monotonic clock.
    pub(super) fn sleep(&self, deadline: Option<Duration>) -> Result<Option<Wake>> {
        let deadline = deadline.map(Timespec::try_from).transpose()?;
        loop {
            let rung = self.bell.load(Ordering::Acquire);
            if let Ok(wake) = self.wakes.try_recv() {
                return Ok(Some(wake));
            }
            let (until, by_any) = (deadline.as_ref(), NonZeroU32::MAX);
            match futex::wait_bitset(&self.bell, Flags::PRIVATE, rung, until, by_any) {
                Err(Errno::TIMEDOUT) => return Ok(None),
                Err(Errno::AGAIN | Errno::INTR) => {}
                result => result?,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::monotonic;
    use std::thread;

    #[test]
    fn a_sleep_lasts_until_its_deadline_but_news_comes_first() -> Result<()> {
        let (waker, sleeper) = channel();
        let deadline = monotonic() + Duration::from_millis(20);
        assert!(sleeper.sleep(Some(deadline))?.is_none() && monotonic() >= deadline);
        waker.wake(Wake::Resize);
        assert!(matches!(sleeper.sleep(Some(deadline))?, Some(Wake::Resize)));
        Ok(())
    }

    #[test]
    fn no_wake_is_lost() -> Result<()> {
        let ((to_other, other), (to_this, this)) = (channel(), channel());
        thread::spawn(move || {
            while let Ok(Some(Wake::Resize)) = other.sleep(None) {
                to_this.wake(Wake::Resize);
            }
        });
        let deadline = monotonic() + Duration::from_secs(60);
        for _ in 0..1000 {
            to_other.wake(Wake::Resize);
            assert!(this.sleep(Some(deadline))?.is_some());
        }
        to_other.wake(Wake::Quit);
        Ok(())
    }
}
