// SPDX-License-Identifier: GPL-2.0

//! The running kernel's devicetree.

use crate::system::{entries, read};
use std::{
    fmt, fs,
    path::{Path, PathBuf},
};
use walkdir::WalkDir;

const ROOT: &str = "/sys/firmware/devicetree/base";

pub(crate) struct Node(PathBuf);

impl Node {
    pub(crate) fn root() -> Self {
        Self(ROOT.into())
    }

    /// The node of the device that has the sysfs directory `dir`.
    pub(crate) fn of_device(dir: &Path) -> Option<Self> {
        dir.join("of_node").canonicalize().ok().map(Self)
    }

    /// This node and the others that have its parent, if they have an address.
    pub(crate) fn siblings(&self) -> Vec<Self> {
        let all = entries(self.0.with_file_name("")).into_iter();
        let nodes = all.filter(|(name, _)| name.contains('@'));
        nodes.map(|(_, path)| Self(path)).collect()
    }

    /// The nodes at or below this one that have a compatible for which `wanted` is true.
    pub(crate) fn find(&self, wanted: impl Fn(&str) -> bool) -> Vec<Self> {
        let walk = WalkDir::new(&self.0).sort_by_file_name().into_iter();
        let dirs = walk.flatten().filter(|entry| entry.file_type().is_dir());
        dirs.map(|entry| Self(entry.into_path()))
            .filter(|node| node.compatible().iter().any(|name| wanted(name)))
            .collect()
    }

    pub(crate) fn property(&self, name: &str) -> Option<String> {
        read(self.0.join(name))
    }

    /// The numbers in a property. A missing one has none.
    pub(crate) fn cells(&self, name: &str) -> Vec<u32> {
        let bytes = fs::read(self.0.join(name)).unwrap_or_default();
        let cells = bytes.chunks(4).flat_map(<[u8; 4]>::try_from);
        cells.map(u32::from_be_bytes).collect()
    }

    pub(crate) fn compatible(&self) -> Vec<String> {
        let list = self.property("compatible").unwrap_or_default();
        list.split_terminator('\0').map(String::from).collect()
    }

    pub(crate) fn is_enabled(&self) -> bool {
        matches!(
            self.property("status").as_deref(),
            None | Some("ok" | "okay")
        )
    }

    /// The sysfs directory of the platform device that the kernel made of it.
    pub(crate) fn device(&self) -> Option<PathBuf> {
        let mut devices = entries("/sys/bus/platform/devices")
            .into_iter()
            .map(|(_, dir)| dir);
        devices.find(|dir| Self::of_device(dir).is_some_and(|node| node.0 == self.0))
    }
}

/// Its path in the devicetree.
impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "/{}",
            self.0.strip_prefix(ROOT).unwrap_or(&self.0).display()
        )
    }
}
