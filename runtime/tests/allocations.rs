//! A kernel that has run before launches without touching the heap, and scratch leaves nothing on it.

use einkorn::Result;
use einkorn::prelude::*;
use std::alloc::{self, GlobalAlloc, System};
use std::cell::Cell;
use std::process::Command;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

static BY_ALL_THREADS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static BY_THIS_THREAD: Cell<usize> = const { Cell::new(0) };
    static FREED_BY_THIS_THREAD: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: alloc::Layout) -> *mut u8 {
        BY_ALL_THREADS.fetch_add(1, Relaxed);
        BY_THIS_THREAD.set(BY_THIS_THREAD.get() + 1);
        // SAFETY: the caller's promise is passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: alloc::Layout) {
        FREED_BY_THIS_THREAD.set(FREED_BY_THIS_THREAD.get() + 1);
        // SAFETY: the caller's promise is passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// For each pattern, how far `count` moves in each of many launches after the first few.
fn allocations(space: &Space, count: fn() -> usize) -> Result<[(&'static str, Vec<usize>); 5]> {
    let measure = |launch: &mut dyn FnMut(u32) -> Result<()>| -> Result<Vec<usize>> {
        (0..3).try_for_each(&mut *launch)?;
        let counted = |scalar| {
            let before = count();
            launch(scalar).map(|()| count() - before)
        };
        (3..200).map(counted).collect()
    };
    let len = 20_000;
    let mut cells = View::<u32, 1>::zeros(space, "cells", [len])?;
    let mut tile = Scratch::<u32, 1>::new([64]);
    Ok([
        ("for", measure(&mut |scalar| space.parallel_for("for", 0..len, kernel!(|i| cells[i] = scalar)))?),
        (
            "steps",
            measure(&mut |scalar| space.parallel_for("steps", (1..len).step_by(3), kernel!(|i| cells[i] = scalar)))?,
        ),
        (
            "reduce",
            measure(&mut |scalar| {
                space.parallel_reduce("reduce", 0..len, Sum, kernel!(|i| cells[i] + scalar)).map(drop)
            })?,
        ),
        (
            "scan",
            measure(&mut |scalar| {
                space.parallel_scan("scan", 0..len, Sum, kernel!(|_| scalar, |i, before| cells[i] = before)).map(drop)
            })?,
        ),
        (
            "teams",
            measure(&mut |scalar| {
                space.parallel_for(
                    "teams",
                    Teams::new(100),
                    kernel!(|team: Team| {
                        team.for_each(0..64, |i| tile[i] = scalar);
                        cells[team.index()] = team.reduce(0..64, Sum, |i| tile[i]);
                    }),
                )
            })?,
        ),
    ])
}

/// A plugin file has an allocator of its own, and cargo leaves some beside this program, where they would be loaded.
fn rerun_away_from_plugins() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let (program, copy) = (std::env::current_exe().unwrap(), folder.path().join("allocations.exe"));
    std::fs::copy(program, &copy).unwrap();
    let mut command = Command::new(copy);
    command.env(IS_RERUN, "1").env("HOME", folder.path()).env_remove("XDG_DATA_HOME").env_remove("EINKORN_PLUGIN_PATH");
    // The change from one kind of code to the other allocates.
    command.env("EINKORN_JIT", std::env::var("EINKORN_JIT").unwrap_or("off".into()));
    let ended = command.env("EINKORN_NUM_THREADS", "2").output().unwrap();
    assert!(ended.status.success(), "{}", String::from_utf8_lossy(&[ended.stdout, ended.stderr].concat()));
}

const IS_RERUN: &str = "ALLOCATIONS_TEST_IS_RERUN";

#[test]
fn cached_launches_do_not_allocate() -> Result<()> {
    if std::env::var_os(IS_RERUN).is_none() {
        rerun_away_from_plugins();
        return Ok(());
    }
    let (serial, threads) = (Space::open("serial")?, Space::open("threads")?);
    assert_eq!((serial.plugin_path(), threads.plugin_path()), (None, None));
    for (pattern, counts) in allocations(&serial, || BY_THIS_THREAD.get())? {
        assert!(counts.iter().all(|&count| count == 0), "{pattern} on serial: {counts:?}");
    }
    // rayon boxes the job that wakes a sleeping worker, so only launches that find the workers awake are free.
    for (pattern, counts) in allocations(&threads, || BY_ALL_THREADS.load(Relaxed))? {
        assert!(counts.contains(&0), "{pattern} on threads: {counts:?}");
    }
    Ok(())
}

#[test]
fn scratch_allocates_only_a_label_and_frees_it() {
    let counts = |make: &dyn Fn() -> Scratch<u32, 1>| {
        drop(make());
        let before = (BY_THIS_THREAD.get(), FREED_BY_THIS_THREAD.get());
        drop(make());
        (BY_THIS_THREAD.get() - before.0, FREED_BY_THIS_THREAD.get() - before.1)
    };
    assert_eq!(counts(&|| Scratch::new([8])), (0, 0));
    let (allocated, freed) = counts(&|| Scratch::large([8]).labelled("first").labelled("second"));
    assert_eq!(allocated, freed);
}
