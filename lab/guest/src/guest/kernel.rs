// SPDX-License-Identifier: GPL-2.0

//! The guest kernel's modules, log, interrupts and CPUs.

use crate::protocol::MODULE_DIR;
use std::{
    ffi::CString,
    fs::{self, File},
    io::{self, ErrorKind, Read, Seek, SeekFrom},
    os::{fd::AsRawFd, unix::fs::OpenOptionsExt},
    path::Path,
};

fn check(result: libc::c_long) -> io::Result<()> {
    match result {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// Reads a file of sysfs or procfs, without its last newline.
pub fn read(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    let text = fs::read_to_string(path).unwrap_or_else(|e| panic!("{}: {e}", path.display()));
    text.strip_suffix('\n').unwrap_or(&text).into()
}

/// Writes a file of sysfs, procfs or debugfs.
pub fn write(path: impl AsRef<Path>, value: impl ToString) {
    let path = path.as_ref();
    fs::write(path, value.to_string()).unwrap_or_else(|e| panic!("{}: {e}", path.display()));
}

/// The file that takes `cpu` offline and back.
pub fn online_file(cpu: u32) -> String {
    format!("/sys/devices/system/cpu/cpu{cpu}/online")
}

/// The sorted names in a directory.
pub fn list(path: impl AsRef<Path>) -> Vec<String> {
    let path = path.as_ref();
    let entries = fs::read_dir(path).unwrap_or_else(|e| panic!("{}: {e}", path.display()));
    let mut names: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

/// Loads a module. `parameters` are as for `insmod`.
pub fn load(module: &str, parameters: &str) -> io::Result<()> {
    let file = File::open(format!("{MODULE_DIR}/{module}.ko"))?;
    let (fd, parameters) = (file.as_raw_fd(), CString::new(parameters)?);
    // SAFETY: The one pointer is to a C string.
    check(unsafe { libc::syscall(libc::SYS_finit_module, fd, parameters.as_ptr(), 0) })
}

pub fn unload(module: &str) -> io::Result<()> {
    let name = CString::new(module)?;
    // SAFETY: The one pointer is to a C string.
    check(unsafe { libc::syscall(libc::SYS_delete_module, name.as_ptr(), libc::O_NONBLOCK) })
}

pub fn is_loaded(module: &str) -> bool {
    Path::new(&format!("/sys/module/{module}/initstate")).exists()
}

/// The path of a file of `lab_perf.ko`, which this loads if need be.
pub fn lab_perf(file: &str) -> String {
    if !is_loaded("lab_perf") {
        load("lab_perf", "").unwrap();
    }
    format!("/sys/kernel/debug/lab_perf/{file}")
}

/// Changes a setting in procfs or sysfs until this is dropped.
pub struct Override(String, String);

impl Override {
    pub fn new(path: impl AsRef<Path>, value: impl ToString) -> Self {
        let old = Self(path.as_ref().display().to_string(), read(&path));
        write(path, value);
        old
    }

    /// Makes the core throttle any event that takes more than `rate` samples a second.
    pub fn sample_rate(rate: u32) -> Self {
        Self::new("/proc/sys/kernel/perf_event_max_sample_rate", rate)
    }
}

impl Drop for Override {
    fn drop(&mut self) {
        write(&self.0, &self.1);
    }
}

/// A place in the kernel's log.
pub struct Log(File);

impl Log {
    /// The present end of the log.
    pub fn mark() -> Self {
        let mut options = File::options();
        options.read(true).custom_flags(libc::O_NONBLOCK);
        let mut file = options.open("/dev/kmsg").unwrap();
        file.seek(SeekFrom::End(0)).unwrap();
        Self(file)
    }

    /// The messages since the mark, which moves past them.
    pub fn take(&mut self) -> Vec<String> {
        let mut messages = Vec::new();
        let mut buffer = [0; 8192];
        loop {
            let length = match self.0.read(&mut buffer) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => return messages,
                result => result.unwrap(),
            };
            let record = String::from_utf8_lossy(&buffer[..length]);
            let (_, text) = record.split_once(';').unwrap();
            messages.push(text.lines().next().unwrap_or_default().into());
        }
    }

    /// Those of them that contain `text`.
    pub fn take_with(&mut self, text: &str) -> Vec<String> {
        let mut messages = self.take();
        messages.retain(|message| message.contains(text));
        messages
    }
}

/// How often each CPU has taken an SPI, if a driver holds it.
pub fn interrupts_by_cpu(spi: u32) -> Option<Vec<u64>> {
    let id = (spi + 32).to_string();
    read("/proc/interrupts").lines().find_map(|line| {
        // The number, a count for each CPU, the controller, its ID, the trigger, the holders.
        let fields: Vec<_> = line.split_whitespace().skip(1).collect();
        let counts: Vec<_> = fields.iter().map_while(|f| f.parse().ok()).collect();
        matches!(fields[counts.len()..], [chip, found, _, _, ..]
            if chip.starts_with("GIC") && found == id)
        .then_some(counts)
    })
}

/// How often an SPI has been taken, if a driver holds it.
pub fn interrupts(spi: u32) -> Option<u64> {
    interrupts_by_cpu(spi).map(|counts| counts.iter().sum())
}

/// Keeps the calling thread, and its future children, on one CPU.
pub fn pin(cpu: u32) {
    let mask: libc::c_ulong = 1 << cpu;
    // SAFETY: `mask` is as long as the call is told.
    check(unsafe { libc::syscall(libc::SYS_sched_setaffinity, 0, size_of_val(&mask), &mask) })
        .unwrap();
}
