// SPDX-License-Identifier: GPL-2.0

//! Writes perf's JSON and the manual's tables. With `--check`, only says whether they are stale.

mod manual;
mod perf;

use anyhow::{bail, ensure, Context, Result};
use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
};
use walkdir::WalkDir;

/// The text of each generated file, by its path from the root of the project.
type Files = BTreeMap<PathBuf, String>;

fn files() -> Result<Files> {
    let mut files = perf::files()?;
    files.extend(manual::files());
    Ok(files)
}

/// The files below `root` that are missing, differ from `files`, or are left over.
fn stale(root: &Path, files: &Files) -> Vec<PathBuf> {
    let present = WalkDir::new(root.join(perf::FOLDER)).into_iter().flatten();
    let left_over = present
        .filter(|entry| !entry.file_type().is_dir())
        .filter_map(|entry| Some(entry.path().strip_prefix(root).ok()?.to_owned()))
        .filter(|path| !files.contains_key(path));
    let differs = |path: &&PathBuf| {
        fs::read_to_string(root.join(path)).ok().as_ref() != files.get(path.as_path())
    };
    let differing = files.keys().filter(differs).cloned();
    differing.chain(left_over).collect()
}

fn update(root: &Path, files: &Files) -> Result<()> {
    for name in stale(root, files) {
        println!("  GEN     {}", name.display());
        let path = root.join(&name);
        fs::create_dir_all(path.with_file_name(""))?;
        match files.get(&name) {
            Some(text) => fs::write(&path, text),
            None => fs::remove_file(&path),
        }
        .with_context(|| path.display().to_string())?;
    }
    Ok(())
}

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    match env::args().nth(1).as_deref() {
        None => update(&root, &files()?),
        Some("--check") => {
            let stale = stale(&root, &files()?);
            ensure!(stale.is_empty(), "run `make generate` for {stale:#?}");
            Ok(())
        }
        Some(_) => bail!("usage: generate [--check]"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edited_a_missing_and_a_left_over_file_are_each_stale_until_updated() -> Result<()> {
        let (dir, files) = (tempfile::tempdir()?, files()?);
        let root = dir.path();
        update(root, &files)?;
        assert!(stale(root, &files).is_empty());

        let mut names = files.keys().cloned();
        let (edited, missing) = (names.next().unwrap(), names.next_back().unwrap());
        let left_over = Path::new(perf::FOLDER).join("old.json");
        fs::write(root.join(&edited), "edited")?;
        fs::remove_file(root.join(&missing))?;
        fs::write(root.join(&left_over), "[]")?;
        assert_eq!(stale(root, &files), [edited, missing, left_over]);

        update(root, &files)?;
        assert!(stale(root, &files).is_empty());
        Ok(())
    }
}
