// SPDX-License-Identifier: GPL-2.0

//! The running kernel's devicetree.

use crate::system::{entries, read};
use std::{fmt, path::PathBuf};
use walkdir::WalkDir;

const ROOT: &str = "/sys/firmware/devicetree/base";

pub(super) struct Node(PathBuf);

impl Node {
    pub(super) fn root() -> Self {
        Self(ROOT.into())
    }

    /// The nodes at or below this one that have a compatible for which `wanted` is true.
    pub(super) fn find(&self, wanted: impl Fn(&str) -> bool) -> Vec<Self> {
        let walk = WalkDir::new(&self.0).sort_by_file_name().into_iter();
        let dirs = walk.flatten().filter(|entry| entry.file_type().is_dir());
        dirs.map(|entry| Self(entry.into_path()))
            .filter(|node| node.compatible().iter().any(|name| wanted(name)))
            .collect()
    }

    pub(super) fn property(&self, name: &str) -> Option<String> {
        read(self.0.join(name))
    }

    pub(super) fn compatible(&self) -> Vec<String> {
        let list = self.property("compatible").unwrap_or_default();
        list.split_terminator('\0').map(String::from).collect()
    }

    pub(super) fn is_enabled(&self) -> bool {
        matches!(
            self.property("status").as_deref(),
            None | Some("ok" | "okay")
        )
    }

    /// The sysfs directory of the platform device that the kernel made of it.
    pub(super) fn device(&self) -> Option<PathBuf> {
        let mut devices = entries("/sys/bus/platform/devices")
            .into_iter()
            .map(|(_, dir)| dir);
        devices.find(|dir| {
            dir.join("of_node")
                .canonicalize()
                .is_ok_and(|node| node == self.0)
        })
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
