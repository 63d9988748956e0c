//! A user's reducer is joined in the row-major order of its indices, in every kind of reduction.

use crate::case::{Case, case};
use crate::check::{filled, indices, noise, same};
use einkorn::Result;
use einkorn::prelude::*;

pub fn cases() -> Vec<Case> {
    vec![case!(over_a_range), case!(whatever_the_layout), case!(over_teams), case!(in_a_team), case!(beside_floats)]
}

/// Composes the maps `x -> a * x + b`, which is associative and not commutative.
macro_rules! then {
    () => {
        reducer!((1_u32, 0_u32), |f, g| (f.0 * g.0, f.1 * g.0 + g.1))
    };
}

/// What composing `(31, digit)` for each digit adds.
fn hash(digits: impl IntoIterator<Item = usize>) -> u32 {
    digits.into_iter().fold(0, |hash, digit| hash.wrapping_mul(31).wrapping_add(digit as u32))
}

fn over_a_range(space: &Space) -> Result<()> {
    let mut stored = filled(space, "stored", [], (7_u32, 7_u32))?;
    for n in [0, 1, 2, 33, 1023, 1025, 4099, 100_003, 1_200_007] {
        let found = space.parallel_reduce("digits", 5..5 + n, then!(), kernel!(|i| (31_u32, i as u32)))?;
        assert_eq!(found.1, hash(5..5 + n), "{n} digits");
        space.parallel_reduce_into("stored digits", 0..n, then!(), &mut stored, kernel!(|i| (31_u32, i as u32)))?;
        assert_eq!(stored.to_vec()?[0].1, hash(0..n), "{n} digits");
    }
    Ok(())
}

fn whatever_the_layout(space: &Space) -> Result<()> {
    let extents = [37, 21, 53];
    let digit = |[i, j, k]: [usize; 3]| noise((i * 21 + j) * 53 + k) as u32;
    let values = Vec::from_iter(indices(extents).map(digit));
    let expected = hash(indices(extents).filter(|&[i, _, k]| i >= 2 && k >= 1).map(|index| digit(index) as usize));
    for layout in [Layout::left(extents), Layout::right(extents), Layout::ordered(extents, [1, 0, 2])?] {
        let x = View::from_slice(space, "x", layout, &values)?;
        let both = kernel!(|[i, j, k]| (1_u32, (31_u32, x[[i, j, k]])));
        let (count, found) = space.parallel_reduce("cube", [2..37, 0..21, 1..53], (Sum, then!()), both)?;
        assert_eq!((count, found.1), (35 * 21 * 52, expected), "{layout:?}");
    }
    Ok(())
}

fn over_teams(space: &Space) -> Result<()> {
    let then = then!();
    for count in [1, 3, 700, 9001] {
        let digits =
            kernel!(|team: Team| team.reduce(5 * team.index()..5 * team.index() + 5, then, |k| (31, k as u32)));
        assert_eq!(space.parallel_reduce("teams", Teams::new(count).size(4), then, digits)?.1, hash(0..5 * count));
    }
    Ok(())
}

/// At the level of threads, of lanes, and below them.
fn in_a_team(space: &Space) -> Result<()> {
    let then = then!();
    for (size, lanes) in [(0, 0), (1, 1), (4, 32), (100, 2)] {
        let (mut rows, mut whole) = (filled(space, "rows", [70], 7_u32)?, filled(space, "whole", [3], 7_u32)?);
        let digits = kernel!(|team: Team| {
            team.for_each(0..70, |row| rows[row] = team.reduce(0..row * 3, then, |k| (31, k as u32)).1);
            whole[0] = team.reduce(0..5003, then, |k| (31, k as u32)).1;
            whole[1] = team.reduce([0..31, 0..17], then, |[i, j]| (31, (17 * i + j) as u32)).1;
            let levels = team.reduce(0..9, then, |i| {
                team.reduce(0..11, then, |j| team.reduce(0..6, then, |k| (31, (66 * i + 6 * j + k) as u32)))
            });
            whole[2] = levels.1;
        });
        space.parallel_for("digits", Teams::new(1).size(size).lanes(lanes), digits)?;
        same("rows", &rows.to_vec()?, (0..70).map(|row| hash(0..row * 3)));
        same("whole", &whole.to_vec()?, [5003, 31 * 17, 9 * 66].map(|len| hash(0..len)));
    }
    Ok(())
}

/// A value with a float takes another route. One that is declared to commute may take any order.
fn beside_floats(space: &Space) -> Result<()> {
    let ends = reducer!((0.0_f32, 0.0_f32), |a, b| {
        (if a.0 == 0.0 { b.0 } else { a.0 }, if b.1 == 0.0 { a.1 } else { b.1 })
    });
    let sum = reducer!(0.0_f32, |a, b| a + b);
    for n in [1, 19, 5000, 70_001] {
        let value = kernel!(|i| ((i as f32, i as f32), 1.0_f32));
        let found = space.parallel_reduce("ends", 3..3 + n, (ends, sum.commutative()), value)?;
        assert_eq!(found, ((3.0, (n + 2) as f32), n as f32));
        let nested = kernel!(|team: Team| {
            (team.reduce(3..3 + n, ends, |i| (i as f32, i as f32)), team.reduce(0..n, sum.commutative(), |_| 1.0))
        });
        assert_eq!(space.parallel_reduce("nested ends", Teams::new(1), (ends, sum), nested)?, found);
    }
    Ok(())
}
