//! A fault is an error that is never lost, harms no neighbour, and leaves the space usable.

use crate::case::{Case, case};
use crate::check::{MARKER, fails, faults, marked, same, vector};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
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
        // Any thread's fence may collect this fault, so no other case may share its process.
        case!(left_by_an_ended_thread).in_child(),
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

fn seen_from_other_threads(space: &Space) -> Result<()> {
    let (mut spoilt, sound) = (marked::<u32, 1>(space, "spoilt", [9])?, vector(space, "sound", &[1, 2, 3])?);
    let launch = space.parallel_for("spoil", 0..10, kernel!(|i| spoilt[i] = 0));
    let (unrelated, related) = thread::scope(|scope| {
        let other = scope.spawn(|| (space.fence().and_then(|()| sound.to_vec()), spoilt.to_vec()));
        other.join().expect("reading does not panic")
    });
    assert_eq!(unrelated?, [1, 2, 3]);
    if launch.is_ok() {
        fails(related, ErrorKind::Fault, &["`spoil`"]);
    }
    faults(space, launch, &["`spoil`", "`spoilt`"]);
    space.fence()
}

/// Whoever hears of the fault first, each view that it may have spoilt reports it once.
fn left_by_an_ended_thread(space: &Space) -> Result<()> {
    for fence_first in [true, false] {
        let mut earlier = marked::<u32, 1>(space, "earlier", [9])?;
        let (mut spoilt, mut later) = (marked::<u32, 1>(space, "spoilt", [9])?, marked::<u32, 1>(space, "later", [9])?);
        let launches = thread::scope(|scope| {
            let worker = scope.spawn(|| {
                space.parallel_for("prepare", 0..9, kernel!(|i| earlier[i] = 1))?;
                space.parallel_for("spoil", 0..10, kernel!(|i| spoilt[i] = 0))?;
                space.parallel_for("spread", 0..9, kernel!(|i| later[i] = spoilt[i]))
            });
            worker.join().expect("launching does not panic")
        });
        if launches.is_err() {
            // The launch itself told the thread.
            fails(launches, ErrorKind::Fault, &["`spoil`"]);
            continue;
        }
        if fence_first {
            fails(space.fence(), ErrorKind::Fault, &["`spoil`"]);
            space.fence()?;
        }
        assert_eq!(earlier.to_vec()?, [1; 9]);
        for view in [&spoilt, &later] {
            fails(view.to_vec(), ErrorKind::Fault, &["`spoil`"]);
            view.to_vec()?;
        }
        space.fence()?;
    }
    Ok(())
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
