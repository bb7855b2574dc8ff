// SPDX-License-Identifier: GPL-2.0

//! Who may count, and what careless or hostile programs can do.

use super::{machine, random::Random, EVERY_DRIVER};
use crate::{
    boards::faults::{CCI400_SOLO, L2C_SOLO, SCU_SOLO},
    guest::{kernel, perf, Lab, Pmu},
    plan::Test,
    test,
};
use libc::EACCES;
use std::{
    fs::File,
    io::Read,
    os::fd::{AsRawFd, FromRawFd},
    process::Command,
};

pub(crate) const TESTS: &[Test] = &[
    fault!(unprivileged_user_needs_paranoid_0, EVERY_DRIVER),
    test!(cap_perfmon_is_enough, EVERY_DRIVER),
    test!(hostile_attributes_do_no_harm, EVERY_DRIVER),
    test!(no_new_event_takes_a_cpu_events_name, EVERY_DRIVER),
    fault!(
        plain_perf_commands_work_as_before,
        &[&SCU_SOLO, &L2C_SOLO, &CCI400_SOLO]
    ),
];

const PARANOID: &str = "/proc/sys/kernel/perf_event_paranoid";
const CAP_PERFMON: u32 = 38;

/// Runs `work` as an ordinary user with `capabilities`, a mask.
fn as_user<T>(capabilities: u64, work: impl FnOnce() -> T) -> T {
    const VERSION_3: u32 = 0x2008_0522;
    let header = [VERSION_3, 0];
    // The effective, permitted and inheritable sets, in two halves.
    let mut sets = [[0u32; 3]; 2];
    // SAFETY: The header and the sets have the layout that their version prescribes.
    unsafe {
        assert_eq!(libc::seteuid(1000), 0);
        assert_eq!(libc::syscall(libc::SYS_capget, &header, &mut sets), 0);
        [sets[0][0], sets[1][0]] = [capabilities as u32, (capabilities >> 32) as u32];
        assert_eq!(libc::syscall(libc::SYS_capset, &header, &sets), 0);
    }
    let result = work();
    // SAFETY: This takes only a number.
    assert_eq!(unsafe { libc::seteuid(0) }, 0);
    result
}

fn count_a_burst(pmu: &Pmu) -> Result<u64, i32> {
    let event = pmu.attr(1).open()?;
    pmu.model.burst(1, 1000);
    Ok(event.count())
}

fn unprivileged_user_needs_paranoid_0(lab: &Lab) {
    for pmu in lab.pmus() {
        let count_at = |level| {
            kernel::write(PARANOID, level);
            as_user(0, || count_a_burst(&pmu))
        };
        assert_eq!([2, 1].map(count_at), [Err(EACCES); 2]);
        assert_eq!(pmu.lines_held(), 0);
        assert_eq!([0, 2].map(count_at), [Ok(1000), Err(EACCES)]);
    }
}

fn cap_perfmon_is_enough(lab: &Lab) {
    kernel::write(PARANOID, 2);
    for pmu in lab.pmus() {
        assert_eq!(as_user(1 << CAP_PERFMON, || count_a_burst(&pmu)), Ok(1000));
    }
}

/// `struct perf_event_attr`, as 32-bit words: the type, the size, the config and the rest.
type Words = [u32; 32];

/// A valid event, with a few words after its size changed.
fn mutant(pmu_type: u32, config: u64, random: &mut Random) -> Words {
    const FLAGS: usize = 10;
    let mut words = Words::default();
    words[..3].copy_from_slice(&[pmu_type, size_of::<Words>() as u32, config as u32]);
    for _ in 0..random.below(4) {
        let anywhere = 2 + random.below(words.len() - 2);
        let (bit, noise) = (1 << random.below(32), random.word());
        words[random.pick(&[FLAGS, anywhere])] ^= random.pick(&[bit, bit, noise, u32::MAX]);
    }
    words
}

/// Makes a request of an event, which may well be refused.
fn pester(mut event: &File, random: &mut Random) {
    const ENABLE: u32 = 0x2400;
    const DISABLE: u32 = 0x2401;
    const REFRESH: u32 = 0x2402;
    const RESET: u32 = 0x2403;
    const PERIOD: u32 = 0x4008_2404;
    let period = u64::from(random.word());
    let (request, argument) = match random.pick(&[ENABLE, DISABLE, REFRESH, RESET, PERIOD]) {
        PERIOD => (PERIOD, &raw const period as usize),
        request => (request, random.below(2)),
    };
    // SAFETY: Only `PERIOD` takes a pointer, to a `u64` that it reads.
    unsafe { libc::ioctl(event.as_raw_fd(), request as libc::Ioctl, argument) };
    let _ = event.read(&mut [0; 1024]);
}

fn hostile_attributes_do_no_harm(lab: &Lab) {
    let mut random = Random(1);
    for pmu in lab.pmus() {
        let pmu_type = pmu.attr(0).pmu_type;
        let configs = [pmu.full_set(), pmu.events()[..9].to_vec()].concat();
        let (mut events, mut accepted) = (Vec::<File>::new(), 0);
        for _ in 0..1000 {
            let words = mutant(pmu_type, random.pick(&configs), &mut random);
            let (pid, cpu) = match random.below(8) {
                0 => (random.pick(&[0, 1, -2]), random.pick(&[-1, 0])),
                1 => (-1, random.pick(&[-1, -2, 1, 4, i32::MAX, i32::MIN])),
                _ => (-1, 0),
            };
            let leader = events.get(random.below(8)).map_or(-1, File::as_raw_fd);
            let call = libc::SYS_perf_event_open;
            // SAFETY: `words` is as long as its size says, and the rest are integers.
            let fd = unsafe { libc::syscall(call, &words, pid, cpu, leader, 0) };
            if fd >= 0 {
                accepted += 1;
                // SAFETY: The descriptor is new, so nothing else owns it.
                events.push(unsafe { File::from_raw_fd(fd as i32) });
            }
            if let Some(event) = events.get(random.below(12)) {
                pester(event, &mut random);
            }
            if events.len() > 12 {
                events.remove(random.below(events.len()));
            }
        }
        assert!((50..950).contains(&accepted), "{accepted} were accepted");

        drop(events);
        assert_eq!(machine::timer_cpus(), [0; 0]);
        pmu.occupy().flood().assert_exact();
    }
}

/// Whether perf takes `name` for one of the CPU's or the kernel's own events.
fn is_generic(name: &str) -> bool {
    const NAMES: &str = "cycles cpu-cycles instructions cache-references cache-misses branches \
        branch-instructions branch-misses bus-cycles ref-cycles cpu-clock task-clock faults \
        page-faults minor-faults major-faults cs context-switches migrations cpu-migrations dummy";
    const FAMILIES: &str = "l1 l1d l1i l2 llc dtlb itlb branch bpu btb bpc node stalled idle";
    let name = name.to_lowercase();
    let family = name.split('-').next().unwrap();
    NAMES.split(' ').any(|known| known == name) || FAMILIES.split(' ').any(|known| known == family)
}

fn no_new_event_takes_a_cpu_events_name(lab: &Lab) {
    for pmu in lab.pmus() {
        let mut names = kernel::list(pmu.path("events"));
        names.retain(|name| is_generic(name) && !name.contains('.'));
        let expected = match pmu.part {
            part if part.is_l2c() => "llc-load-misses llc-loads llc-store-misses llc-stores",
            // Mainline's driver has this name.
            part if part.is_cci400() => "cycles",
            _ => "",
        };
        assert_eq!(names.join(" "), expected);
    }
}

fn plain_perf_commands_work_as_before(lab: &Lab) {
    let outcomes = || {
        let rows = perf::stat("", || ());
        let counted = rows.iter().filter(|row| !row.value.starts_with('<'));
        let counted: Vec<_> = counted.map(|row| row.event.clone()).collect();
        let mut record = Command::new("perf");
        let record = record.args(["record", "-o", "/tmp/perf.data", "true"]);
        let record = record.output().unwrap();
        assert!(record.status.success(), "{record:?}");
        counted
    };
    let with_drivers = outcomes();
    for pmu in lab.pmus() {
        kernel::unload(pmu.module()).unwrap();
    }
    assert!(!with_drivers.is_empty());
    assert_eq!(with_drivers, outcomes());
}
