//! The edges of the quicker routes that a backend may take for large or simple launches.

use crate::case::{Case, I64, case};
use crate::check::{fails, faults, indices, marked, noise, same, vector};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};

pub fn cases() -> Vec<Case> {
    vec![
        case!(long_scans, I64),
        case!(ragged_rows),
        case!(endless_nested_ranges),
        case!(tiled_copies),
        case!(wide_division, I64),
        case!(barely_unproved),
        case!(copies_of_atomic_scratch),
        case!(long_array_sum),
    ]
}

/// Lengths around whole tiles, launched in turn, so that what one scan leaves behind would spoil the next.
fn long_scans(space: &Space) -> Result<()> {
    let compose = reducer!((1_u32, 0_u32), |a, b| (a.0 * b.0, a.1 * b.0 + b.1));
    for n in [(1 << 20) + 40_961, 65_536, 65_535, 70_001] {
        let values = Vec::from_iter((0..n).map(|i| noise(i + n) >> 24));
        let (x, mut out) = (vector(space, "x", &values)?, marked::<u64, 1>(space, "out", [n])?);
        let total = space.parallel_scan("sum", 0..n, Sum, kernel!(|i| x[i], |i, before| out[i] = before))?;
        let sums = values.iter().scan(0, |sum, value| Some(std::mem::replace(sum, *sum + value)));
        same("sums", &out.to_vec()?, sums);
        assert_eq!(total, values.iter().sum::<u64>());

        let maps = kernel!(|i| (x[i] as u32 | 1, i as u32), |i, before| out[i] = before.1 as u64);
        space.parallel_scan("compose", 0..n, compose, maps)?;
        let step = |at: u32, i: usize| at.wrapping_mul(values[i] as u32 | 1).wrapping_add(i as u32);
        same("maps", &out.to_vec()?, (0..n).scan(0, |at, i| Some(std::mem::replace(at, step(*at, i)).into())));
    }
    Ok(())
}

/// Rows of every length up to several rounds of the lanes, and then one bad column in the middle of a row.
fn ragged_rows(space: &Space) -> Result<()> {
    let starts = Vec::from_iter((0..=70_u32).map(|row| row * row.saturating_sub(1) / 2));
    let mut columns = Vec::from_iter((0..starts[70]).map(|entry| entry * 7 % 50));
    let (start, x) = (vector(space, "start", &starts)?, vector(space, "x", &Vec::from_iter(1..=50_u32))?);
    let mut y = marked::<u32, 1>(space, "y", [70])?;
    let multiply = |y: &mut ViewRef<u32, 1>, columns: &[u32], lanes| {
        let column = vector(space, "column", columns)?;
        let rows = kernel!(|team: Team| {
            let first = 30 * team.index();
            team.for_each(first..(first + 30).min(70), |row| {
                y[row] = team.reduce(start[row] as usize..start[row + 1] as usize, Sum, |k| x[column[k] as usize]);
            });
        });
        space.parallel_for("rows", Teams::new(3).size(8).lanes(lanes), rows)
    };
    for lanes in [1, 4, 32] {
        multiply(&mut y, &columns, lanes)?;
        let sum = |ends: &[u32]| (ends[0]..ends[1]).map(|entry| columns[entry as usize] + 1).sum();
        same("y", &y.to_vec()?, starts.windows(2).map(sum));
    }
    columns[starts[41] as usize + 22] = 50;
    faults(space, multiply(&mut y, &columns, 4), &["`rows`", "`x`", "index [50]"]);
    Ok(())
}

/// Each range can just be counted, and would never end but for the fault in its first round.
fn endless_nested_ranges(space: &Space) -> Result<()> {
    let (x, mut y) = (vector(space, "x", &[0_u32, 1, 2])?, marked::<u32, 1>(space, "y", [3])?);
    let (teams, fault) = (Teams::new(2), ["out of bounds"]);
    let reduce = kernel!(|team: Team| y[team.index()] = team.reduce(0..(x[0] as usize - 1) / 4, Sum, |k| x[k]));
    faults(space, space.parallel_for("reduce", teams, reduce), &fault);
    let floats = kernel!(|team: Team| team.reduce(0..(x[0] as usize - 1) / 4, Sum, |k| x[k.min(3)] as f32));
    faults(space, space.parallel_reduce("floats", teams, Sum, floats).map(drop), &fault);
    let scan =
        kernel!(|team: Team| _ = team.scan(0..(x[0] as usize - 1) / 4, Sum, |k| x[k], |k, before| y[k] = before));
    faults(space, space.parallel_for("scan", teams, scan), &fault);
    let rows =
        kernel!(|team: Team| team.for_each(0..(x[0] as usize - 1) / 4, |r| y[0] = team.reduce(0..2, Sum, |_| x[r])));
    faults(space, space.parallel_for("rows", teams, rows), &fault);
    let cells = kernel!(|team: Team| team.for_each(0..(x[0] as usize - 1) / 4, |r| team.for_each(0..2, |_| y[r] = 0)));
    faults(space, space.parallel_for("cells", teams, cells), &fault);
    Ok(())
}

fn tiled_copies(space: &Space) -> Result<()> {
    for extents @ [a, b, c] in [[16, 1, 16], [33, 2, 95], [64, 3, 31]] {
        let whole = [a + 1, b, c + 3];
        let number = |[i, j, k]: [usize; 3]| (10_000 * i + 1000 * j + k) as u32;
        let from = View::from_slice(space, "from", Layout::right(whole), &Vec::from_iter(indices(whole).map(number)))?;
        let mut to = marked::<u32, 3>(space, "to", Layout::left(extents))?;
        deep_copy(&mut to, &from.subview((1.., .., 3..))?)?;
        // A reduction reads it, as `to_vec` would undo a wrong transpose with another.
        let is_right = kernel!(|[i, j, k]| to[[i, j, k]] as usize == 10_000 * (i + 1) + 1000 * j + k + 3);
        assert!(space.parallel_reduce("check", [0..a, 0..b, 0..c], All, is_right)?, "{extents:?}");
    }
    Ok(())
}

fn wide_division(space: &Space) -> Result<()> {
    let edges = [1, 7, u64::from(u32::MAX), 1 << 32, (1 << 32) + 7, u64::MAX];
    let (x, mut out) = (vector(space, "x", &edges)?, marked::<u64, 3>(space, "out", [6, 6, 2])?);
    let divide = kernel!(|[i, j]| (out[[i, j, 0]], out[[i, j, 1]]) = (x[i] / x[j], x[i] % x[j]));
    space.parallel_for("divide", [0..6, 0..6], divide)?;
    same("out", &out.to_vec()?, indices([6, 6, 2]).map(|[i, j, k]| [edges[i] / edges[j], edges[i] % edges[j]][k]));
    Ok(())
}

/// One kernel whose proof holds, then fails by a single index, then holds again.
fn barely_unproved(space: &Space) -> Result<()> {
    let n = (1 << 20) + 40_003;
    let (x, mut whole) = (marked::<u32, 1>(space, "x", [n + 1])?, View::<u32, 1>::zeros(space, "y", [n + 4])?);
    for shift in [1, 2, 0] {
        let mut y = whole.subview_mut((3..n + 3,))?;
        let launch = space.parallel_for("shift", 0..n, kernel!(|i| y[i] = x[i + shift].min(1) + shift as u32));
        if shift == 2 {
            faults(space, launch, &["`x`", &format!("index [{}]", n + 1)]);
            continue;
        }
        launch?;
        same("y", &whole.to_vec()?, (0..n + 4).map(|i| if (3..n + 3).contains(&i) { 1 + shift as u32 } else { 0 }));
    }
    Ok(())
}

fn copies_of_atomic_scratch(space: &Space) -> Result<()> {
    let mut scratch = Scratch::<u32, 1>::new([1]);
    let first = scratch.as_atomic();
    let second = first;
    let launch = space.parallel_for("twice", Teams::new(1), kernel!(|_: Team| first[0] = second[0]));
    fails(launch, ErrorKind::InvalidArgument, &["`twice`", "two copies"]);
    Ok(())
}

fn long_array_sum(space: &Space) -> Result<()> {
    let counts = kernel!(|i| {
        let mut counts = [0_u32; 40];
        counts[i % 40] = 1;
        counts
    });
    let expected = std::array::from_fn(|bin| 25 + u32::from(bin < 3));
    assert_eq!(space.parallel_reduce("bins", 0..1003, Sum, counts)?, expected);
    Ok(())
}
