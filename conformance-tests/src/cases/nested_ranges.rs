//! A nested range with too many indices to count is a fault, and one that only lies far out is not.

use crate::case::{Case, I64, case};
use crate::check::{faults, marked, vector};
use einkorn::Result;
use einkorn::prelude::*;
use std::hint::black_box;

pub fn cases() -> Vec<Case> {
    vec![case!(wrapped_ends), case!(products_that_wrap), case!(wide_ends, I64), case!(empty_and_distant)]
}

const TOO_LONG: &[&str] = &["a nested range has too many indices"];

fn wrapped_ends(space: &Space) -> Result<()> {
    let (mut y, rows, one) = (marked::<u32, 2>(space, "y", [2, 2])?, black_box(0_usize), Teams::new(1));
    let mark = kernel!(|team: Team| team.for_each([0..rows - 1, 0..rows - 1], |[a, b]| y[[a, b]] = 7));
    faults(space, space.parallel_for("mark", one, mark), TOO_LONG);
    faults(space, space.parallel_for("idle", one, kernel!(|team: Team| team.for_each(0..rows - 1, |_| {}))), TOO_LONG);
    let lanes = kernel!(|team: Team| team.reduce(0..3, Sum, |row| team.reduce(1..row - 1, Sum, |_| 1.0_f32)));
    faults(space, space.parallel_reduce("lanes", one, Sum, lanes).map(drop), TOO_LONG);
    let scan = kernel!(|team: Team| team.scan(5..=rows - 2, Sum, |_| 1_u32, |_, _| {}));
    faults(space, space.parallel_reduce("scan", one, Sum, scan).map(drop), TOO_LONG);
    Ok(())
}

/// The number of indices is 0 if it is taken modulo 2^32 or 2^64.
fn products_that_wrap(space: &Space) -> Result<()> {
    let sides = vector(space, "sides", &[1_u32 << 16])?;
    let count = kernel!(|team: Team| {
        let side = sides[0];
        team.reduce([0..side, 0..side, 0..side, 0..side], Sum, |_: [u32; 4]| 1_u32)
    });
    faults(space, space.parallel_reduce("loaded", Teams::new(2), Sum, count).map(drop), TOO_LONG);
    let constant = kernel!(|team: Team| team.for_each([i32::MIN..0, -1..i32::MAX, 0..4], |_: [i32; 3]| {}));
    faults(space, space.parallel_for("constant", Teams::new(2), constant), TOO_LONG);
    Ok(())
}

fn wide_ends(space: &Space) -> Result<()> {
    let across_zero = kernel!(|team: Team| team.reduce(-3..5_i64, Sum, |k: i64| k));
    assert_eq!(space.parallel_reduce("short", Teams::new(1), Sum, across_zero)?, 4);
    for (start, end) in [(i64::MIN, i64::MAX), (0, 1 << 62), (-1 << 61, 1 << 61)] {
        let idle = kernel!(|team: Team| team.for_each(start..end, |_: i64| {}));
        faults(space, space.parallel_for("idle", Teams::new(1), idle), TOO_LONG);
    }
    Ok(())
}

fn empty_and_distant(space: &Space) -> Result<()> {
    let zero = black_box(0_usize);
    let counts = kernel!(|team: Team| {
        let last = zero - 1;
        [
            team.reduce([0..last, 0..zero, 0..last], Sum, |[_, _, _]| 1_u32),
            team.reduce([zero..zero, 0..last], Sum, |[_, _]| 1_u32),
            team.reduce(last..zero, Sum, |_| 1_u32),
            team.reduce(last - 300..last, Sum, |_| 1_u32),
            team.reduce(last - 300..last, Sum, |k| (last - k) as f32) as u32,
            team.reduce([last - 3..last, last - 40_000..last], Sum, |[_, _]| 1.0_f32) as u32,
        ]
    });
    assert_eq!(space.parallel_reduce("counts", Teams::new(1), Sum, counts)?, [0, 0, 0, 300, 45_150, 120_000]);
    Ok(())
}
