// SPDX-License-Identifier: GPL-2.0

//! How the results of `make run` leave the guest.
//!
//! The console would mix them with the kernel's messages, and alter some bytes. So they go through
//! the lab device to QEMU's standard output, in frames: a kind, a length and so many bytes.

use std::io::{self, ErrorKind, Read, Write};

/// What a frame holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// More of the command's standard output.
    Output,
    /// More of its standard error.
    Errors,
    /// More of a tar archive of the files that it wrote.
    Archive,
    /// The command's status, in one byte. No frame follows.
    Status,
    /// A byte that means nothing: the command's time ran out. No frame follows.
    Timeout,
}

/// Sends each write to the channel `.1` as one frame of the kind `.0`.
pub struct Frames<W>(pub Kind, pub W);

impl<W: Write> Write for Frames<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = u16::try_from(bytes.len()).unwrap_or(u16::MAX);
        let [low, high] = length.to_le_bytes();
        self.1.write_all(&[self.0 as u8, low, high])?;
        self.1.write_all(&bytes[..length.into()])?;
        self.1.flush()?;
        Ok(length.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.1.flush()
    }
}

/// Waits for the next frame.
pub fn receive(channel: &mut impl Read) -> io::Result<(Kind, Vec<u8>)> {
    let mut header = [0; 3];
    channel.read_exact(&mut header)?;
    let [kind, length @ ..] = header;
    let kinds = [
        Kind::Output,
        Kind::Errors,
        Kind::Archive,
        Kind::Status,
        Kind::Timeout,
    ];
    let kind = kinds.into_iter().find(|&known| known as u8 == kind);
    let mut bytes = vec![0; u16::from_le_bytes(length).into()];
    channel.read_exact(&mut bytes)?;
    Ok((kind.ok_or(ErrorKind::InvalidData)?, bytes))
}
