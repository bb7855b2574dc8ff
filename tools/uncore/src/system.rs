// SPDX-License-Identifier: GPL-2.0

//! Small facts from sysfs and procfs.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// The text of a file without its terminator, if it can be read.
pub(crate) fn read(path: impl AsRef<Path>) -> Option<String> {
    let text = fs::read_to_string(path).ok()?;
    Some(text.trim_end_matches(['\n', '\0']).into())
}

/// The sorted names in a directory, with their paths. A missing directory has none.
pub(crate) fn entries(dir: impl AsRef<Path>) -> Vec<(String, PathBuf)> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten();
    let mut entries: Vec<_> = entries
        .map(|entry| (entry.file_name().to_string_lossy().into(), entry.path()))
        .collect();
    entries.sort();
    entries
}

/// The CPUs in a list such as `0-2,5`.
pub(crate) fn parse_cpus(list: &str) -> Vec<usize> {
    let range = |range: &str| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        Some(first.parse().ok()?..=last.parse().ok()?)
    };
    list.split(',').filter_map(range).flatten().collect()
}

/// The reverse, for CPUs in rising order.
pub(crate) fn list_cpus(cpus: &[usize]) -> String {
    let range = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    Vec::from_iter(cpus.chunk_by(|a, b| a + 1 == *b).map(range)).join(",")
}

/// The list of the CPUs that are `online`, or `present`.
pub(crate) fn cpus(state: &str) -> String {
    read(format!("/sys/devices/system/cpu/{state}")).unwrap_or_else(|| "0".into())
}
