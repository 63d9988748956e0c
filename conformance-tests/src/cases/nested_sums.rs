//! A team's float reductions, which a backend may unroll and regroup, at the ends of their ranges.

use crate::case::{Case, case};
use crate::check::{faults, marked, same, vector};
use einkorn::Result;
use einkorn::prelude::*;

pub fn cases() -> Vec<Case> {
    vec![
        case!(every_short_length),
        case!(ends_of_the_index_type),
        case!(ties),
        case!(one_index_too_far),
        case!(a_rows_identity_comes_from_its_head),
        case!(a_store_between_two_ragged_sums),
    ]
}

/// Each sum can fault, so the team asks whether to go on just before its leader stores.
fn a_store_between_two_ragged_sums(space: &Space) -> Result<()> {
    let lens = [3, 0, 200, 1, 129, 7];
    let ends = Vec::from_iter((0..=lens.len()).map(|row| lens[..row].iter().sum::<u32>()));
    let all = ends[lens.len()];
    let (starts, x) = (vector(space, "starts", &ends)?, vector(space, "x", &[1.0_f32, 2.0])?);
    let columns = vector(space, "columns", &Vec::from_iter((0..all).map(|entry| entry % 2)))?;
    let (mut sums, mut squares) = (marked(space, "sums", [lens.len()])?, marked(space, "squares", [lens.len()])?);
    space.parallel_for(
        "two sums",
        Teams::new(lens.len()),
        kernel!(|team: Team| {
            let row = team.index();
            let (first, end) = (starts[row] as usize, starts[row + 1] as usize);
            sums[row] = team.reduce(first..end, Sum, |k| x[columns[k]]);
            squares[row] = team.reduce(first..end, Sum, |k| x[columns[k]] * x[columns[k]]);
        }),
    )?;
    let totals = |power| ends.windows(2).map(move |row| (row[0]..row[1]).map(|k| (1 + k % 2).pow(power)).sum::<u32>());
    same("sums", &sums.to_vec()?, totals(1).map(|total| total as f32));
    same("squares", &squares.to_vec()?, totals(2).map(|total| total as f32));
    Ok(())
}

/// The range's check and the identity both need the greatest `usize`, which the kernel computes once.
fn a_rows_identity_comes_from_its_head(space: &Space) -> Result<()> {
    let mut least = View::<u32, 1>::zeros(space, "least", [20])?;
    let rows = kernel!(|team: Team| {
        team.for_each(0..20, |row| least[row] = team.reduce(0..=row, Min, |k| 100 - k) as u32);
    });
    space.parallel_for("least", Teams::new(1), rows)?;
    same("least", &least.to_vec()?, (81..=100).rev());
    Ok(())
}

/// Each team sums from 1 up to its own number. Powers of two show which terms were taken.
fn prefixes(space: &Space, terms: &ViewRef<f32, 1>, sums: &mut ViewRef<f32, 1>) -> Result<()> {
    let teams = Teams::new(sums.len());
    let kernel = kernel!(|team: Team| sums[team.index()] = team.reduce(1..team.index(), Sum, |k| terms[k]));
    space.parallel_for("prefixes", teams, kernel)
}

fn powers(space: &Space, len: usize) -> Result<View<f32, 1>> {
    vector(space, "terms", &(0..len).map(|k| (1 << k) as f32).collect::<Vec<_>>())
}

fn every_short_length(space: &Space) -> Result<()> {
    let mut sums = marked(space, "sums", [21])?;
    prefixes(space, &powers(space, 20)?, &mut sums)?;
    same("sums", &sums.to_vec()?, (0..21).map(|end| (1..end).map(|k| 1 << k).sum::<i32>() as f32));
    Ok(())
}

fn ends_of_the_index_type(space: &Space) -> Result<()> {
    let mut sums = marked::<f32, 2>(space, "sums", Layout::right([10, 3]))?;
    space.parallel_for(
        "ends",
        Teams::new(10),
        kernel!(|team: Team| {
            let (row, len) = (team.index(), team.index() as i32);
            sums[[row, 0]] = team.reduce(i32::MIN..i32::MIN + len, Sum, |k: i32| (k - i32::MIN + 1) as f32);
            sums[[row, 1]] = team.reduce(i32::MAX - len..i32::MAX, Sum, |k: i32| (i32::MAX - k) as f32);
            sums[[row, 2]] = team.reduce(-2..len - 2, Sum, |k: i32| (k + 3) as f32);
        }),
    )?;
    same("sums", &sums.to_vec()?, (0..10).flat_map(|len| [(len * (len + 1) / 2) as f32; 3]));
    Ok(())
}

/// Every index from the team's own on has the least value.
fn ties(space: &Space) -> Result<()> {
    let mut winners = marked::<u32, 1>(space, "winners", [11])?;
    space.parallel_for(
        "ties",
        Teams::new(11),
        kernel!(|team: Team| {
            let first = team.index();
            if let Some((_, at)) = team.reduce(0..11, MinLoc, |k| if k < first { 2.0_f32 } else { 1.0 }) {
                winners[first] = at as u32;
            }
        }),
    )?;
    same("winners", &winners.to_vec()?, 0..11);
    Ok(())
}

/// The bad index falls at each place of an unrolled loop, and in its remainder.
fn one_index_too_far(space: &Space) -> Result<()> {
    for len in 1..10 {
        let launch = prefixes(space, &powers(space, len)?, &mut marked(space, "sums", [len + 2])?);
        faults(space, launch, &["`terms`", &format!("index [{len}]")]);
    }
    Ok(())
}
