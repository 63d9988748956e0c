//! A launch that is certain to race is refused before it runs, and its harmless neighbours are not.

use crate::case::{Case, case};
use crate::check::{fails, same, vector};
use einkorn::prelude::*;
use einkorn::{Complex, ErrorKind, Result};

pub fn cases() -> Vec<Case> {
    vec![case!(between_iterations), case!(between_updates), case!(within_teams), case!(harmless_neighbours)]
}

#[track_caller]
fn refused<T>(launch: Result<T>, parts: &[&str]) {
    fails(launch, ErrorKind::InvalidArgument, &[&["a race"], parts].concat());
}

fn between_iterations(space: &Space) -> Result<()> {
    let start = Vec::from_iter(0..64);
    let (mut u, mut w) = (vector(space, "u", &start)?, View::from_slice(space, "w", [8, 8], &start)?);
    let shift = space.parallel_for("shift", 0..63, kernel!(|i| u[i] = u[i + 1]));
    refused(shift, &["`shift`", "iteration 1 writes an element of view `u` that iteration 0 reads"]);
    refused(space.parallel_for("far", 0..33, kernel!(|i| u[i] += u[i + 31])), &["`u`"]);
    refused(
        space.parallel_for(
            "guarded",
            0..64,
            kernel!(|i| if i > 0 {
                u[i] = u[i - 1]
            }),
        ),
        &["`u`"],
    );
    refused(space.parallel_for("pivot", 0..64, kernel!(|i| u[i] -= u[0])), &["`u`"]);
    refused(space.parallel_for("last", 0..64, kernel!(|i| u[0] = i as i32)), &["also writes"]);
    refused(space.parallel_for("rows", [1..8, 0..8], kernel!(|[i, j]| w[[i, j]] = w[[i - 1, j]])), &["`w`", "[1, 0]"]);
    refused(space.parallel_for("flat", [1..8, 0..8], kernel!(|[i, j]| u[8 * i + j] = u[8 * (i - 1) + j])), &["`u`"]);
    refused(space.parallel_for("transpose", [0..8, 0..8], kernel!(|[i, j]| w[[i, j]] = w[[j, i]])), &["`w`"]);
    let counter = kernel!(|_| {
        let old = u[0];
        u[0] = old + 1;
    });
    refused(space.parallel_for("counter", 0..64, counter), &["`u`"]);
    let window = kernel!(|i| {
        let mut sum = 0;
        for k in 0..3 {
            sum += u[i + k - 1];
        }
        u[i] = sum;
    });
    refused(space.parallel_for("window", 1..63, window), &["`u`"]);
    refused(space.parallel_scan("scan", 0..63, Sum, kernel!(|i| u[i + 1], |i, before| u[i] = before)), &["`u`"]);
    same("u", &u.to_vec()?, start.clone());
    same("w", &w.to_vec()?, start);
    Ok(())
}

/// Updates that are certain to meet are a race only if they cannot be atomic.
fn between_updates(space: &Space) -> Result<()> {
    let (mut u, mut z) = (vector(space, "u", &[0])?, vector(space, "z", &[Complex::new(1.0_f32, 0.0)])?);
    let mut each = u.as_disjoint();
    refused(space.parallel_for("count", 0..9, kernel!(|_| each[0] += 1)), &["`u`", "as_disjoint()"]);
    refused(space.parallel_for("turn", 0..9, kernel!(|_| z[0] *= Complex::i())), &["`z`", "reduction"]);
    space.parallel_for("scale", 0..9, kernel!(|_| z[0] *= 2.0))?;
    same("z", &z.to_vec()?, [Complex::new(512.0, 0.0)]);
    Ok(())
}

fn within_teams(space: &Space) -> Result<()> {
    let (mut u, mut line) = (View::<u32, 1>::zeros(space, "u", [16])?, Scratch::<u32, 1>::new([16]));
    let smooth = kernel!(|team: Team| team.for_each(1..16, |k| line[k] = line[k - 1] + 1));
    refused(space.parallel_for("smooth", Teams::new(1), smooth), &["nested iteration", "scratch"]);
    let mark = kernel!(|team: Team| team.for_each(0..16, |k| u[k] = team.index() as u32));
    refused(space.parallel_for("mark", Teams::new(2), mark), &["team ", "`u`"]);
    Ok(())
}

fn harmless_neighbours(space: &Space) -> Result<()> {
    let mut u = vector(space, "u", &[1, 2, 3, 4, 5, 6])?;
    space.parallel_for("halves", 0..3, kernel!(|i| u[i] = u[i + 3]))?;
    space.parallel_for(
        "odd",
        1..5,
        kernel!(|i| if i % 2 == 1 {
            u[i] = u[i - 1] + u[i + 1]
        }),
    )?;
    space.parallel_for("pairs", 0..3, kernel!(|i| u[2 * i] += u[2 * i + 1]))?;
    space.parallel_for("alone", 4..5, kernel!(|i| u[i] = u[i + 1] + u[0]))?;
    same("u", &u.to_vec()?, [14, 10, 17, 11, 20, 6]);
    space.parallel_for("flag", 0..100, kernel!(|_| u[0] = 7))?;
    space.parallel_for("one axis", [1..3, 0..50], kernel!(|[i, _]| u[i] = i as i32))?;
    space.parallel_for(
        "first",
        0..100,
        kernel!(|i| if i == 0 {
            u[3] = u[4] + i as i32
        }),
    )?;
    same("u", &u.to_vec()?, [7, 1, 2, 20, 20, 6]);

    let mut pairs = vector(space, "pairs", &[(1, 0), (2, 0), (3, 0)])?;
    space.parallel_for("fields", 0..2, kernel!(|i| pairs[i].1 = pairs[i + 1].0))?;
    same("pairs", &pairs.to_vec()?, [(1, 2), (2, 3), (3, 0)]);
    Ok(())
}
