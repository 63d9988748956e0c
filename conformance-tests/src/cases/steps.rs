//! Launch ranges with `step_by`. The kernel gets the indices that Rust's iterator gives.

use crate::case::{Case, I64, case};
use crate::check::{MARKER, fails, faults, marked, noise, same, vector};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Policy, Result};

pub fn cases() -> Vec<Case> {
    vec![
        case!(each_index_runs_once),
        case!(boxes_in_both_layouts),
        case!(reductions_see_the_real_index),
        case!(scans_see_the_real_index),
        case!(the_ends_of_32_bit_types),
        case!(the_ends_of_64_bit_types, I64),
        case!(the_last_index_is_checked),
        case!(neighbours_between_the_steps_do_not_race),
        case!(updates_that_meet_are_atomic),
    ]
}

fn each_index_runs_once(space: &Space) -> Result<()> {
    const LEN: usize = 3001;
    fn check(space: &Space, range: impl Policy<usize> + Iterator<Item = usize> + Clone, what: &str) -> Result<()> {
        let (mut y, mut expected) = (marked::<u32, 1>(space, "y", [LEN])?, [MARKER; LEN]);
        range.clone().for_each(|i| expected[i] += 1 + i as u32);
        space.parallel_for("stepped", range, kernel!(|i| y[i] += 1 + i as u32))?;
        same(what, &y.to_vec()?, expected);
        Ok(())
    }
    let below = |bound, seed| noise(seed) as usize % bound;
    let random = (0..20).map(|seed| (below(LEN / 3, seed), below(LEN, seed + 100), 1 + below(40, seed + 200)));
    let edges = [(0, LEN - 1, 1), (0, LEN - 1, 2), (7, 7, 3), (9, 2, 2), (5, 6, usize::MAX), (1, LEN - 1, LEN - 2)];
    for (start, end, step) in edges.into_iter().chain(random) {
        let what = format!("from {start} to {end} by {step}");
        check(space, (start..end).step_by(step), &what)?;
        check(space, (start..=end).step_by(step), &what)?;
        let mut begun = (start..end).step_by(step);
        begun.next();
        check(space, begun, &what)?;
    }
    Ok(())
}

fn boxes_in_both_layouts(space: &Space) -> Result<()> {
    for layout in [Layout::left([9, 70, 33]), Layout::right([9, 70, 33])] {
        let mut cells = View::<u32, 3>::zeros(space, "cells", layout)?;
        let range = [(1..9).step_by(3), (0..70).step_by(1), (2..33).step_by(2)];
        let number = kernel!(|[i, j, k]| cells[[i, j, k]] += (10_000 * i + 100 * j + k) as u32);
        space.parallel_for("number", range, number)?;
        let is_in_range = |[i, _, k]: [usize; 3]| i % 3 == 1 && k >= 2 && k % 2 == 0;
        let value = |at @ [i, j, k]: [usize; 3]| if is_in_range(at) { (10_000 * i + 100 * j + k) as u32 } else { 0 };
        same("cells", &cells.to_vec()?, crate::check::indices([9, 70, 33]).map(value));
    }
    Ok(())
}

fn reductions_see_the_real_index(space: &Space) -> Result<()> {
    let values = Vec::from_iter((0..50_000).map(|i| (noise(i) % 100) as f32));
    let (x, range) = (vector(space, "x", &values)?, (3..values.len()).step_by(7));
    let least = range.clone().map(|i| (values[i], i)).min_by(|a, b| a.0.total_cmp(&b.0));
    let found = space.parallel_reduce("least", range.clone(), (MinLoc, Sum), kernel!(|i| (x[i], x[i])))?;
    assert_eq!(found, (least, range.clone().map(|i| values[i]).sum()));

    let mut total = marked::<f32, 0>(space, "total", [])?;
    space.parallel_reduce_into("total", range, Sum, &mut total, kernel!(|i| x[i]))?;
    assert_eq!(total.to_vec()?, [found.1]);

    let both = [(-7..=9).step_by(4), (-20..=-1).step_by(6)];
    let nearest =
        space.parallel_reduce("nearest", both, MinLoc, kernel!(|[i, j]: [i32; 2]| i.abs() + (j + 9).abs()))?;
    assert_eq!(nearest, Some((2, [1, -8])));

    let digits = reducer!((0_u32, 1_u32), |a, b| (a.0 * b.1 + b.0, a.1 * b.1));
    assert_eq!(space.parallel_reduce("digits", (1..=9).step_by(2), digits, kernel!(|i: u32| (i, 10)))?.0, 13_579);
    Ok(())
}

fn scans_see_the_real_index(space: &Space) -> Result<()> {
    let mut expected = Vec::from_iter((0..70_000).map(|i| noise(i) as u32 % 100));
    let (mut x, range) = (vector(space, "x", &expected)?, (5..expected.len()).step_by(3));
    let sum = range.clone().fold(0, |before, i| before + std::mem::replace(&mut expected[i], before));
    assert_eq!(space.parallel_scan("in place", range, Sum, kernel!(|i| x[i], |i, before| x[i] = before))?, sum);
    same("x", &x.to_vec()?, expected);
    Ok(())
}

/// Compares the least, the greatest and the number of the indices with the iterator's.
macro_rules! agree {
    ($space:expr, $T:ty: $($range:expr),*) => {
        for range in [$($range),*] {
            let found = $space.parallel_reduce("ends", range.clone(), (Min, Max, Sum), kernel!(|i: $T| (i, i, 1_u32)))?;
            let all = Vec::from_iter(range);
            assert_eq!(found, (all[0], all[all.len() - 1], all.len() as u32));
        }
    };
}

fn the_ends_of_32_bit_types(space: &Space) -> Result<()> {
    let whole = |step| (i32::MIN..=i32::MAX).step_by(step);
    agree!(space, i32: whole(65_537), whole(3 << 30), whole(u32::MAX as usize), (i32::MAX - 9..=i32::MAX).step_by(3));
    agree!(space, u32: (0..=u32::MAX).step_by(65_537), (u32::MAX - 10..=u32::MAX).step_by(4));
    Ok(())
}

fn the_ends_of_64_bit_types(space: &Space) -> Result<()> {
    let whole = |step| (i64::MIN..=i64::MAX).step_by(step);
    agree!(space, i64: whole(usize::MAX / 257), whole(1 << 55), whole(usize::MAX), (-5..=1 << 40).step_by(1 << 33));
    agree!(space, u64: (0..=u64::MAX).step_by(usize::MAX / 3), (1..=u64::MAX).step_by(1 << 62));
    let endless = space.parallel_reduce("endless", (0..=u64::MAX).step_by(2), Max, kernel!(|i: u64| i));
    fails(endless, ErrorKind::InvalidArgument, &["`endless`", "(0, 18446744073709551614)", "2^62"]);
    Ok(())
}

/// The number of indices is within the view, so a proof that missed the step would drop the check.
fn the_last_index_is_checked(space: &Space) -> Result<()> {
    let mut y = marked::<u32, 1>(space, "y", [100])?;
    let mut fill = |end: usize| space.parallel_for("fill", (4..end).step_by(8), kernel!(|i| y[i] = 1));
    fill(100).and_then(|()| space.fence())?;
    faults(space, fill(101), &["`fill`", "index [100]", "`y`"]);
    Ok(())
}

fn neighbours_between_the_steps_do_not_race(space: &Space) -> Result<()> {
    let mut u = vector(space, "u", &Vec::from_iter(0..1001_u32))?;
    let mut relax = |range| space.parallel_for("relax", range, kernel!(|i| u[i] = u[i - 1] + u[i + 1]));
    relax((1..1000).step_by(2))?;
    fails(relax((1..1000).step_by(1)), ErrorKind::InvalidArgument, &["`relax`", "race"]);
    same("u", &u.to_vec()?, (0..1001).map(|i| i + i * (i % 2)));

    let shift = space.parallel_for("shift", (100..106).step_by(5), kernel!(|i| u[i] = u[i + 5]));
    fails(shift, ErrorKind::InvalidArgument, &["iteration 105 writes", "iteration 100 reads"]);
    Ok(())
}

fn updates_that_meet_are_atomic(space: &Space) -> Result<()> {
    let mut y = View::<u32, 1>::zeros(space, "y", [90_004])?;
    let spread = kernel!(|i| {
        y[i] += 1;
        y[i + 3] += 10;
    });
    space.parallel_for("spread", (0..=90_000).step_by(3), spread)?;
    let expected = |i| if i % 3 == 0 { u32::from(i <= 90_000) + 10 * u32::from(i > 0) } else { 0 };
    same("y", &y.to_vec()?, (0..90_004).map(expected));
    Ok(())
}
