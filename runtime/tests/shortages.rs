//! What a program sees when the host runs short. Each test has a process of its own, with a cap on its time.
#![cfg(target_os = "linux")]

use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use std::process::Command;

const IS_CHILD: &str = "SHORTAGES_TEST_IS_CHILD";
const MIB: usize = 1 << 20;
const KEPT: [u32; 3] = [1, 2, 3];

/// Runs the calling test again in a new process, where a view must keep its elements through `test`.
fn in_child(test: fn(&mut View<u32, 1>) -> Result<()>) -> Result<()> {
    if std::env::var_os(IS_CHILD).is_some() {
        // SAFETY: this only asks for a signal, which ends a test that hangs.
        unsafe { libc::alarm(120) };
        let mut kept = View::from_slice(&Space::open("serial")?, "kept", [3], &KEPT)?;
        test(&mut kept)?;
        assert_eq!(kept.to_vec()?, KEPT);
        return Ok(());
    }
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", std::thread::current().name().expect("a test's thread has its name")]);
    // Loading LLVM would count as growth.
    child.env("EINKORN_JIT", "off");
    // With one arena, `malloc` holds no spare address space that a cap would miss.
    let ended =
        child.envs([(IS_CHILD, "1"), ("EINKORN_NUM_THREADS", "4"), ("MALLOC_ARENA_MAX", "1")]).output().unwrap();
    let output = String::from_utf8_lossy(&[ended.stdout, ended.stderr].concat()).into_owned();
    assert!(ended.status.success() && output.contains("1 passed"), "{}: {output}", ended.status);
    Ok(())
}

/// One of the sizes in `/proc/self/status`, in bytes.
fn status(key: &str) -> usize {
    let text = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = text.lines().find_map(|line| line.strip_prefix(key)).unwrap();
    1024 * line.trim_matches(|c: char| !c.is_ascii_digit()).parse::<usize>().unwrap()
}

/// Lets the address space grow by only `room` bytes during `calls`.
fn with_room<T>(room: usize, calls: impl FnOnce() -> T) -> T {
    let mut old = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the pointer is to a valid limit.
    assert_eq!(unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut old) }, 0);
    // SAFETY: as above.
    let set = |limit| assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) }, 0);
    set(libc::rlimit { rlim_cur: (status("VmSize") + room) as u64, ..old });
    let outcome = calls();
    set(old);
    outcome
}

#[track_caller]
fn fails<T>(outcome: Result<T>, kind: ErrorKind, parts: &[&str]) {
    let Err(error) = outcome else { panic!("expected {kind:?} with {parts:?}, but the call succeeded") };
    assert!(error.kind() == kind && parts.iter().all(|part| error.to_string().contains(part)), "{error:?}");
}

#[test]
fn the_system_refuses_an_allocation() -> Result<()> {
    in_child(|kept| {
        let space = Space::open("serial")?;
        let large = View::<u8, 1>::zeros(&space, "large", [64 * MIB])?;
        with_room(32 * MIB, || {
            fails(large.to_space(&space), ErrorKind::OutOfMemory, &["`large`", "67108864 bytes"]);
            fails(large.to_vec(), ErrorKind::OutOfMemory, &["`large`"]);
            fails(kept.resize([64 * MIB]), ErrorKind::OutOfMemory, &["`kept`"]);
        });
        Ok(())
    })
}

/// The system would grant all of these, and kill the process once it wrote to them.
#[test]
fn views_together_cannot_exceed_the_hosts_memory() -> Result<()> {
    in_child(|_| {
        let (serial, threads) = (Space::open("serial")?, Space::open("threads")?);
        let limit = serial.limits().max_allocation_bytes;
        let large = |space| View::<u8, 1>::zeros(space, "large", [limit / 5 * 2]);
        let (first, second) = (large(&serial)?, large(&threads)?);
        fails(large(&serial), ErrorKind::OutOfMemory, &["`large`", "already take", &limit.to_string()]);
        fails(first.to_vec(), ErrorKind::OutOfMemory, &["`large`", "already take"]);
        drop(second);
        large(&serial).map(drop)
    })
}

/// Each team touches the two ends of its scratch, and finds there what it wrote.
fn sum_through_scratch(space: &Space, bytes: usize) -> Result<usize> {
    let (mut cells, last) = (Scratch::<usize, 1>::large([bytes / 8]), bytes / 8 - 1);
    let touch = kernel!(|team: Team| {
        team.for_each(0..2, |end| cells[end * last] = team.index());
        let mut sum = 0;
        for _ in 0..1000 {
            sum += cells[0] + cells[last];
        }
        sum / 2000
    });
    space.parallel_reduce("touch", Teams::new(100), Sum, touch)
}

#[test]
fn large_scratch_needs_room_for_one_team() -> Result<()> {
    in_child(|_| {
        let space = Space::open("threads")?;
        assert_eq!(sum_through_scratch(&space, 64)?, 4950);
        let refused = with_room(20 * MIB, || sum_through_scratch(&space, 40 * MIB));
        fails(refused, ErrorKind::OutOfMemory, &["`touch`", "scratch"]);
        assert_eq!(with_room(60 * MIB, || sum_through_scratch(&space, 40 * MIB))?, 4950);
        Ok(())
    })
}

#[test]
fn large_scratch_is_neither_filled_nor_kept() -> Result<()> {
    in_child(|_| {
        let space = Space::open("threads")?;
        assert_eq!(sum_through_scratch(&space, 64)?, 4950);
        let (mapped, peak) = (status("VmSize"), status("VmHWM"));
        assert_eq!(sum_through_scratch(&space, 60 * MIB)?, 4950);
        assert!(status("VmSize") < mapped + 30 * MIB && status("VmHWM") < peak + 30 * MIB);
        Ok(())
    })
}

#[test]
fn threads_cannot_be_started() -> Result<()> {
    in_child(|_| {
        let refused = with_room(4 * MIB, || Space::open("threads"));
        fails(refused, ErrorKind::Unavailable, &["cannot start 4 threads", "EINKORN_NUM_THREADS"]);
        assert_eq!(sum_through_scratch(&Space::open("threads")?, 64)?, 4950);
        Ok(())
    })
}
