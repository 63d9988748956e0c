//! A fault is an error that is never lost, harms no neighbour, and leaves the space usable.

use crate::case::{Case, case};
use crate::check::{MARKER, fails, faults, marked, same, vector};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use std::sync::mpsc;
use std::thread;

pub fn cases() -> Vec<Case> {
    vec![
        case!(arithmetic_and_assertions),
        case!(past_a_view_or_subview),
        case!(past_one_dimension),
        case!(in_a_team),
        case!(in_reductions_and_scans),
        case!(seen_from_other_threads),
        case!(refusals_leave_views_intact),
        case!(stale_scratch_gives_valid_bools),
        case!(left_by_an_ended_thread),
        case!(left_by_a_worker_that_lives_on),
        case!(a_worker_keeps_only_its_latest_faults),
    ]
}

fn arithmetic_and_assertions(space: &Space) -> Result<()> {
    let rows: [(i32, i32, &[&str]); 7] = [
        (7, 0, &["zero"]),
        (i32::MIN, -1, &["overflow"]),
        (3, 1, &["3"]),
        (41, 1, &["41 is too odd"]),
        (42, 1, &["left: 42"]),
        (43, 1, &["`None`"]),
        (44, 1, &["gave up"]),
    ];
    let mut out = marked::<i32, 1>(space, "out", [300])?;
    let mut launch = |a: i32, b: i32| {
        space.parallel_for(
            "risky",
            0..300,
            kernel!(|i| {
                let (a, b) = if i == 257 { (a, b) } else { (2, 1) };
                let quotient = a / b;
                assert!(a != 41, "{a} is too odd");
                assert_ne!(a, 42);
                if a == 44 {
                    panic!("gave up");
                }
                let local = [10, 20, 30];
                out[i] = local[(a != 43).then_some(quotient).unwrap() as usize];
            }),
        )
    };
    for (a, b, parts) in rows {
        faults(space, launch(a, b), &[&["`risky`"], parts].concat());
    }
    launch(4, 2)?;
    same("afterwards", &out.to_vec()?, [30; 300]);
    Ok(())
}

fn past_a_view_or_subview(space: &Space) -> Result<()> {
    for n in [37, 70_001] {
        let (x, mut whole) = (marked::<u8, 1>(space, "x", [n])?, marked::<u8, 1>(space, "whole", [n + 2])?);
        let mut part = whole.subview_mut((1..=n,))?;
        for (read, written, label) in [(1, 0, "`x`"), (0, 1, "`whole`")] {
            let launch = space.parallel_for("shift", 0..n, kernel!(|i| part[i + written] = x[i + read] + 1));
            faults(space, launch, &["`shift`", label, &n.to_string()]);
        }
        let bytes = whole.to_vec()?;
        assert_eq!([bytes[0], bytes[n + 1]], [MARKER as u8; 2]);
    }
    Ok(())
}

/// The first index's offset lies within the view, and the others wrap round to one that does.
fn past_one_dimension(space: &Space) -> Result<()> {
    let mut grid = marked::<u32, 2>(space, "grid", Layout::right([4, 5]))?;
    let beyond_32_bits = space.limits().has_i64.then_some([1, 1 << 32]);
    for index in [[1_usize, 5]].into_iter().chain(beyond_32_bits) {
        faults(
            space,
            space.parallel_for("poke", 0..1, kernel!(|_| grid[index] = 0)),
            &["`grid`", &format!("{index:?}"), "[4, 5]"],
        );
    }
    faults(space, space.parallel_for("before", 0..1, kernel!(|i| grid[[1, i - 1]] = 0)), &["`before`", "`grid`"]);
    assert_eq!(grid.to_vec()?, [MARKER; 20]);
    Ok(())
}

/// One thread faults, and the others must not wait for it at a barrier.
fn in_a_team(space: &Space) -> Result<()> {
    let (mut row, mut sums) = (Scratch::<u32, 1>::new([67]), marked::<u32, 1>(space, "sums", [5])?);
    let mut launch = |shift: usize, divisor: u32| {
        space.parallel_for(
            "crew",
            Teams::new(5).size(32),
            kernel!(|team: Team| {
                let shift = if team.index() == 3 { shift } else { 0 };
                let mut sum = 0;
                while sum < 200 {
                    team.for_each(0..67, |i| row[i + shift] = 1);
                    sum += team.reduce(0..67, Sum, |i| row[i]) / divisor;
                }
                sums[team.index()] = sum;
            }),
        )
    };
    faults(space, launch(1, 1), &["`crew`", "scratch", "67"]);
    faults(space, launch(0, 0), &["`crew`", "zero"]);
    launch(0, 1)?;
    assert_eq!(sums.to_vec()?, [201; 5]);
    Ok(())
}

fn in_reductions_and_scans(space: &Space) -> Result<()> {
    let (x, mut out) = (marked::<u32, 1>(space, "x", [1001])?, marked::<u32, 1>(space, "out", [1000])?);
    let sum = |n: usize| space.parallel_reduce("sum", 0..n, Sum, kernel!(|i| x[i]));
    fails(sum(1002), ErrorKind::Fault, &["`sum`", "`x`", "1001"]);
    let scanned = space.parallel_scan("scan", 0..1001, Sum, kernel!(|i| x[i], |i, before| out[i] = before));
    fails(scanned, ErrorKind::Fault, &["`scan`", "`out`", "1000"]);
    let mut stray = || space.parallel_for("stray", 0..1001, kernel!(|i| out[i] = 0));
    fails(stray().and_then(|()| sum(0)), ErrorKind::Fault, &["`stray`"]);
    let empty_scan = || space.parallel_scan("empty", 0..0, Sum, kernel!(|i| x[i], |_, _| ()));
    fails(stray().and_then(|()| empty_scan()), ErrorKind::Fault, &["`stray`"]);
    assert_eq!(sum(1001)?, 1001 * MARKER);
    Ok(())
}

fn on_a_new_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| scope.spawn(work).join().expect("the work does not panic"))
}

/// A stranger's fence takes the fault from neither its view nor the thread that launched it.
fn seen_from_other_threads(space: &Space) -> Result<()> {
    let (mut spoilt, sound) = (marked::<u32, 1>(space, "spoilt", [9])?, vector(space, "sound", &[1, 2, 3])?);
    let launch = space.parallel_for("spoil", 0..10, kernel!(|i| spoilt[i] = 0));
    assert_eq!(on_a_new_thread(|| sound.to_vec())?, [1, 2, 3]);
    if launch.is_ok() {
        fails(on_a_new_thread(|| space.fence()), ErrorKind::Fault, &["`spoil`"]);
        on_a_new_thread(|| space.fence())?;
        for _ in 0..2 {
            let [first, second] = on_a_new_thread(|| [spoilt.to_vec(), spoilt.to_vec()]);
            fails(first, ErrorKind::Fault, &["`spoil`", "`spoilt`"]);
            second?;
        }
    }
    faults(space, launch, &["`spoil`", "`spoilt`"]);
    on_a_new_thread(|| spoilt.to_vec())?;
    space.fence()
}

/// A fence or a spoilt view gives the fault, and only once.
fn left_by_an_ended_thread(space: &Space) -> Result<()> {
    for first_call in 0..3 {
        let mut earlier = marked::<u32, 1>(space, "earlier", [9])?;
        let (mut spoilt, mut later) = (marked::<u32, 1>(space, "spoilt", [9])?, marked::<u32, 1>(space, "later", [9])?);
        let launches = on_a_new_thread(|| {
            space.parallel_for("prepare", 0..9, kernel!(|i| earlier[i] = 1))?;
            space.parallel_for("spoil", 0..10, kernel!(|i| spoilt[i] = 0))?;
            space.parallel_for("spread", 0..9, kernel!(|i| later[i] = spoilt[i]))
        });
        assert_eq!(earlier.to_vec()?, [1; 9]);
        let heard = launches.and_then(|()| match first_call {
            0 => space.fence(),
            1 => spoilt.to_vec().map(drop),
            _ => later.to_vec().map(drop),
        });
        fails(heard, ErrorKind::Fault, &["`spoil`"]);
        spoilt.to_vec()?;
        assert_eq!(later.to_vec()?, [MARKER; 9]);
        space.fence()?;
    }
    Ok(())
}

/// As in a pool, the worker never fences. Once its view is mended, it hears nothing of the old fault.
fn left_by_a_worker_that_lives_on(space: &Space) -> Result<()> {
    let mut cells = marked::<u32, 1>(space, "cells", [9])?;
    let ((to_main, from_worker), (to_worker, from_main)) = (mpsc::channel(), mpsc::channel::<View<u32, 1>>());
    thread::scope(|scope| {
        let worker = scope.spawn(move || {
            let launch = space.parallel_for("spoil", 0..10, kernel!(|i| cells[i] = 0));
            _ = to_main.send((launch, cells));
            from_main.recv().map(|cells| space.fence().and_then(|()| cells.to_vec()))
        });
        let (to_worker, (launch, mut cells)) = (to_worker, from_worker.recv().expect("the worker sends"));
        faults(space, launch, &["`spoil`", "`cells`"]);
        space.fence().and_then(|()| cells.fill(4))?;
        _ = to_worker.send(cells);
        assert_eq!(worker.join().expect("the worker does not panic").expect("it has the view")?, [4; 9]);
        Ok(())
    })
}

/// Each view is gone before anyone knows of its fault, so nothing but the worker's own fence can end that.
fn a_worker_keeps_only_its_latest_faults(space: &Space) -> Result<()> {
    let mut is_queued = false;
    for job in 0..20 {
        let mut cells = marked::<u32, 1>(space, "cells", [9])?;
        let launch = space.parallel_for(&format!("job {job}"), 0..10, kernel!(|i| cells[i] = 0));
        drop(cells);
        is_queued = launch.is_ok();
        on_a_new_thread(|| faults(space, launch, &[&format!("`job {job}`")]));
    }
    if is_queued {
        let message = space.fence().expect_err("the worker hears too").to_string();
        assert!(message.contains("`job 19`") && message.matches("`job ").count() == 8, "{message}");
    }
    space.fence()
}

fn refusals_leave_views_intact(space: &Space) -> Result<()> {
    let (mut kept, limits) = (vector(space, "kept", &[1_u32, 2, 3])?, space.limits());
    let limit = limits.max_allocation_bytes;
    fails(kept.resize([limit / 4 + 1]), ErrorKind::OutOfMemory, &["`kept`", &limit.to_string()]);

    let mut rows = Scratch::<u32, 2>::large([usize::MAX, 2]);
    let greedy = kernel!(|_: Team| {
        rows[[0, 0]] = 0;
        kept[0] = rows[[0, 0]];
    });
    let parts = ["`greedy`", &limits.large_scratch_bytes.to_string()];
    fails(space.parallel_for("greedy", Teams::new(1), greedy), ErrorKind::Unsupported, &parts);

    if !limits.host_memory {
        let host = Space::open("serial")?;
        let foreign = vector(&host, "foreign", &[7_u32; 3])?;
        for (space, stranger) in [(space, "`foreign`"), (&host, "`kept`")] {
            let launch = space.parallel_for("mix", 0..3, kernel!(|i| kept[i] = foreign[i]));
            fails(launch, ErrorKind::InvalidArgument, &["`mix`", stranger, "to_space"]);
        }
    }
    same("kept", &kept.to_vec()?, [1, 2, 3]);
    Ok(())
}

/// A `bool` with any other bits than 0 or 1 is undefined behaviour once it reaches the host.
fn stale_scratch_gives_valid_bools(space: &Space) -> Result<()> {
    let mut flags = View::<bool, 1>::zeros(space, "flags", [256])?;
    for (mut bytes, stale) in
        [(Scratch::<u8, 1>::new([256]), Scratch::<bool, 1>::new([256])), (Scratch::large([256]), Scratch::large([256]))]
    {
        let soil = kernel!(|team: Team| {
            team.for_each(0..256, |k| bytes[k] = 0xfe);
            team.reduce(0..256, Max, |k| bytes[k])
        });
        assert_eq!(space.parallel_reduce("soil", Teams::new(1), Max, soil)?, 0xfe);
        space.parallel_for(
            "read",
            Teams::new(1),
            kernel!(|team: Team| team.for_each(0..256, |k| flags[k] = stale[k])),
        )?;
        let found = flags.to_vec()?;
        // SAFETY: a `bool` is one initialised byte.
        let bits = unsafe { std::slice::from_raw_parts(found.as_ptr().cast::<u8>(), found.len()) };
        assert!(bits.iter().all(|&bits| bits <= 1), "{bits:?}");
    }
    Ok(())
}
