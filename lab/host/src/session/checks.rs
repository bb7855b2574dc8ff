// SPDX-License-Identifier: GPL-2.0

//! Tests of `make run`, through `make` as a user would call it.

use super::second_opinion;
use crate::{
    lab::Lab,
    process::{cmd, output},
    test::checks::Check,
};
use anyhow::{ensure, Context, Result};
use std::{
    fs::{self, File},
    os::unix::fs::symlink,
    path::Path,
    process::Output,
};

pub(crate) const QUICK: &[Check] = &[
    Check {
        name: "run_passes_commands_files_and_output_untouched",
        run: everything_passes_untouched,
    },
    Check {
        name: "run_shows_false_sharing_in_a_users_program",
        run: false_sharing_shows,
    },
    Check {
        name: "run_stops_a_hang_and_brings_back_its_files",
        run: hang_is_one_line,
    },
    Check {
        name: "run_gives_each_mistake_one_line",
        run: mistakes_are_one_line,
    },
];

pub(crate) const MATRIX: &[Check] = &[Check {
    name: "run_misses_agree_with_qemus_cache_plugin",
    run: second_opinion::check,
}];

/// `make run` with `variables`, such as `CMD=true`, whatever its status.
pub(crate) fn make_run(lab: &Lab, variables: &[&str]) -> Result<Output> {
    let mut make = cmd!("make", "-C", lab.checkout, "--no-print-directory", "run");
    // The `make` that runs the tests may have passed these on.
    for variable in ["BOARD", "FILES", "KERNEL", "OUT", "TIMEOUT", "TRAFFIC"] {
        make.env_remove(variable);
    }
    let mut ended = make.args(variables).output()?;
    // Builds, and waits for another check's, are announced in indented lines before the boot.
    let lines = ended.stderr.split_inclusive(|&byte| byte == b'\n');
    ended.stderr = lines
        .skip_while(|line| line.starts_with(b"  "))
        .flatten()
        .copied()
        .collect();
    Ok(ended)
}

/// What a failed `make run` said, without the line that `make` adds.
fn complaint(ended: &Output) -> Result<String> {
    let text = String::from_utf8_lossy(&ended.stderr);
    let lines = Vec::from_iter(text.lines().filter(|line| !line.starts_with("make: *** ")));
    ensure!(!ended.status.success() && lines.len() == 1, "{ended:#?}");
    Ok(lines[0].into())
}

fn holds(file: impl AsRef<Path>, expected: impl AsRef<[u8]>) -> Result<()> {
    let file = file.as_ref();
    let found = fs::read(file).with_context(|| file.display().to_string())?;
    ensure!(found == expected.as_ref(), "{file:?} holds {found:?}");
    Ok(())
}

/// Compiles C for the boards, as `dir/name`.
fn compile(dir: &Path, name: &str, source: &str, options: &[&str]) -> Result<()> {
    fs::write(dir.join("source.c"), source)?;
    let mut gcc = cmd!("arm-linux-gnueabi-gcc", "-O2", "source.c", "-o", name);
    output(gcc.args(options).current_dir(dir)).map(drop)
}

fn everything_passes_untouched(lab: &Lab) -> Result<()> {
    const TEXT: &str = "$(error no) $$ ${x} $(open `id` \"a, b\" # %\\\n\t@lab done; é";
    let bytes = Vec::from_iter((0..100_003).map(|n: u32| (n ^ (n >> 8)) as u8));
    let (dir, out) = (lab.scratch_dir()?, lab.scratch_dir()?.join("o u$t"));
    fs::create_dir_all(dir.join("tree/deep"))?;
    fs::write(dir.join("it's $data"), &bytes)?;
    for file in ["tree/deep/changed", "tree/unchanged"] {
        fs::write(dir.join(file), "in\n")?;
    }
    // In the way: a file, its first backup, a folder, and a link to a folder elsewhere.
    fs::create_dir_all(out.join("link"))?;
    for file in ["copy", "copy.~1~", "link/kept"] {
        fs::write(out.join(file), file)?;
    }
    symlink(dir.join("tree"), out.join("tree"))?;

    let files = format!(r#"FILES="{0}/it's \$data" '{0}/tree/'"#, dir.display());
    let command = format!(
        "CMD=printf %s '{TEXT}' >&2\ncat it* | tee copy\necho more >>tree/deep/changed\n\
         perf record -q -e cpu-clock true; ln -s copy link; sleep 1000 & exit 7"
    );
    let out_variable = format!("OUT={}", out.display());
    let ended = make_run(lab, &["BOARD=vexpress-a9", &files, &command, &out_variable])?;

    let errors = String::from_utf8_lossy(&ended.stderr);
    let from_make = errors.strip_prefix(TEXT).context(errors.to_string())?;
    let is_the_status = from_make.starts_with("make: *** ") && from_make.ends_with(" 7\n");
    ensure!(is_the_status && !ended.status.success(), "{errors}");
    ensure!(ended.stdout == bytes, "the output was altered");

    holds(out.join("copy"), &bytes)?;
    ensure!(fs::read(out.join("perf.data"))?.starts_with(b"PERFILE2"));
    holds(out.join("tree/deep/changed"), "in\nmore\n")?;
    ensure!(fs::read_link(out.join("link"))? == Path::new("copy"));
    ensure!(!out.join("tree/unchanged").exists() && !out.join("it's $data").exists());
    holds(out.join("copy.~1~"), "copy.~1~")?;
    holds(out.join("copy.~2~"), "copy")?;
    holds(out.join("link.~1~/kept"), "link/kept")?;
    holds(out.join("tree.~1~/deep/changed"), "in\n")
}

/// Unlike the example program, it leaves its threads wherever the kernel puts them.
fn false_sharing_shows(lab: &Lab) -> Result<()> {
    const SOURCE: &str = "
        #include <pthread.h>
        static _Alignas(64) int words[32];
        static void *hammer(void *word) {
            for (int i = 0; i < 500000; i++) ++*(volatile int *)word;
            return 0;
        }
        int main(int padded, char **arguments) {
            pthread_t other;
            pthread_create(&other, 0, hammer, &words[padded > 1 ? 16 : 1]);
            hammer(words);
            return pthread_join(other, 0);
        }";
    let dir = lab.scratch_dir()?;
    compile(&dir, "my hammer", SOURCE, &["-static", "-pthread"])?;
    let files = format!("FILES={}/my hammer", dir.display());
    let stat = "/usr/bin/perf stat -a -x, -e scu/line_migration/ './my hammer'";
    let command = format!("CMD=exec 2>&1; {stat}; {stat} padded");
    let ended = make_run(lab, &["BOARD=realview", &files, &command])?;
    ensure!(
        ended.status.success() && ended.stderr.is_empty(),
        "{ended:#?}"
    );

    let text = String::from_utf8_lossy(&ended.stdout);
    let counts = text
        .lines()
        .map(|line| line.split(',').next()?.parse().ok());
    let counts: Option<Vec<u64>> = counts.collect();
    let is_clear = matches!(counts.as_deref(), Some(&[packed, padded]) if packed > 20 * padded);
    ensure!(is_clear, "{text}");
    Ok(())
}

/// It has synthetic traffic, which must be that of the manual's screens.
fn hang_is_one_line(lab: &Lab) -> Result<()> {
    let out = lab.scratch_dir()?;
    let command = "CMD=echo kept >file; uncore top --csv -i 0.2 l2c_read_hit_rate; echo never";
    let out_variable = format!("OUT={}", out.display());
    let options = ["BOARD=vexpress-a9", "TRAFFIC=synthetic", "TIMEOUT=3"];
    let ended = make_run(lab, &[&options[..], &[command, &out_variable]].concat())?;
    let line = complaint(&ended)?;
    ensure!(line.contains("after 3 s") && line.contains("TIMEOUT"), line);

    let text = String::from_utf8_lossy(&ended.stdout);
    let rate = text
        .lines()
        .nth(1)
        .and_then(|record| record.split(',').nth(1)?.parse().ok());
    ensure!(
        rate.is_some_and(|rate: f64| (rate - 90.0).abs() < 5.0),
        "{text}"
    );
    holds(out.join("file"), "kept\n")
}

fn mistakes_are_one_line(lab: &Lab) -> Result<()> {
    let dir = lab.scratch_dir()?;
    compile(&dir, "dynamic", "int main(void) {}", &[])?;
    File::create(dir.join("huge"))?.set_len(1 << 30)?;
    // The host may be an Arm itself, so this is a program for the boards with another label.
    let mut foreign = fs::read(dir.join("dynamic"))?;
    foreign[18] = elf::abi::EM_X86_64 as u8;
    fs::copy(dir.join("dynamic"), dir.join("foreign"))?;
    fs::write(dir.join("foreign"), foreign)?;

    for (mistake, words) in [
        ("FILES=@/missing", "missing: No such file"),
        ("FILES=@/foreign", "foreign: it is for AMD x86-64"),
        ("FILES=@/dynamic", "link it with -static"),
        ("FILES=@/huge", "room for 64 MiB"),
        ("FILES=@/source.c @/./source.c", "another has that name"),
        ("FILES='open", "quote"),
        ("OUT=@/huge", "OUT: cannot write"),
        ("CMD=", "set CMD"),
        ("TIMEOUT=soon", "not a number of seconds"),
        ("TRAFFIC=heavy", "programs or synthetic"),
    ] {
        let mistake = mistake.replace('@', &dir.to_string_lossy());
        let ended = make_run(lab, &["CMD=echo ran", &mistake])?;
        let line = complaint(&ended).context(mistake)?;
        ensure!(line.contains(words) && ended.stdout.is_empty(), line);
    }
    Ok(())
}
