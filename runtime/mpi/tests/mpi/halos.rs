//! Grids and their halos.

use crate::{Case, expect_error, spoil};
use einkorn::ErrorKind::{Fault, InvalidArgument};
use einkorn::Result;
use einkorn::prelude::*;
use einkorn_mpi::{Grid, Ranks};
use std::collections::HashMap;

pub const CASES: &[Case] = &[blocks, exchanges, bad_grids, bad_halos, failed_interior, faults];

fn indices<const N: usize>(extents: [usize; N]) -> impl Iterator<Item = [usize; N]> {
    (0..extents.iter().product::<usize>()).map(move |number| {
        std::array::from_fn(|axis| number / extents[axis + 1..].iter().product::<usize>() % extents[axis])
    })
}

fn blocks(ranks: &Ranks, _: &Space) -> Result<()> {
    let grid = Grid::new(ranks, [0, 1, 0], [false; 3])?;
    assert_eq!(grid.shape(), if ranks.size() == 4 { [2, 1, 2] } else { [ranks.size(), 1, 1] });
    assert_eq!(indices(grid.shape()).nth(ranks.rank()), Some(grid.coordinates()));
    let blocks = Vec::from_iter((0..ranks.size()).map(|rank| grid.block(rank, [9, 2, 5])));
    for cell in indices([9, 2, 5]) {
        assert_eq!(blocks.iter().filter(|block| (0..3).all(|axis| block[axis].contains(&cell[axis]))).count(), 1);
    }
    assert!(blocks.iter().all(|block| block[0].len().abs_diff(9 / grid.shape()[0]) <= 1));
    Ok(())
}

/// Numbers each cell of the whole field, boundary included, and clears those that a rank must get from another.
fn check<const N: usize>(
    (ranks, space): (&Ranks, &Space),
    shape: [usize; N],
    periodic: [bool; N],
    widths: [usize; N],
) -> Result<()> {
    let grid = Grid::new(ranks, shape, periodic)?;
    // Most blocks are as thin as they may be.
    let whole: [_; N] = std::array::from_fn(|axis| grid.shape()[axis] * widths[axis].max(1) + axis % 2);
    let block = grid.block(ranks.rank(), whole);
    let extents: [_; N] = std::array::from_fn(|axis| block[axis].len() + 2 * widths[axis]);
    let cell = |index: [usize; N]| {
        let (mut number, mut is_own) = (0, true);
        for axis in 0..N {
            let (at, len) = ((block[axis].start + index[axis]) as i32 - widths[axis] as i32, whole[axis] as i32);
            let is_boundary = !periodic[axis] && !(0..len).contains(&at);
            is_own &= is_boundary || block[axis].contains(&(at as usize));
            number = 64 * number + 4 + if is_boundary { at } else { at.rem_euclid(len) };
        }
        (if is_own { number } else { -1 }, number)
    };
    let (before, after): (Vec<_>, Vec<_>) = indices(extents).map(cell).unzip();
    let layout = if ranks.rank().is_multiple_of(2) { Layout::left(extents) } else { Layout::right(extents) };
    let mut view = View::from_slice(space, "field", layout, &before)?;
    grid.exchange_halo(&mut view, widths)?;
    assert_eq!(view.to_vec()?, after, "{grid:?} with widths {widths:?}");
    view.copy_from_slice(&before)?;
    assert_eq!(grid.exchange_halo_during(&mut view, widths, |old| old.to_vec())?, before);
    assert_eq!(view.to_vec()?, after, "{grid:?} with widths {widths:?}");

    // Each copy of a cell, in any rank's halo, adds itself to the owner's.
    let everyones = ranks.gather(&view, 0)?.iter().map(|view| view.to_vec()).collect::<Result<Vec<_>>>()?.concat();
    let mut copies = View::<i32, 1>::zeros(space, "copies", [ranks.all_reduce_value(after.len(), Sum)?])?;
    if ranks.rank() == 0 {
        copies.copy_from_slice(&everyones)?;
    }
    ranks.broadcast(&mut copies, 0)?;
    let mut counts = HashMap::<_, i32>::new();
    copies.to_vec()?.into_iter().for_each(|number| *counts.entry(number).or_default() += 1);
    grid.reduce_halo(&mut view, widths, Sum)?;
    let sums =
        before.iter().zip(&after).map(|(&own, number)| number.wrapping_mul(if own < 0 { 1 } else { counts[number] }));
    assert_eq!(view.to_vec()?, Vec::from_iter(sums), "{grid:?} with widths {widths:?}");
    Ok(())
}

fn exchanges(ranks: &Ranks, space: &Space) -> Result<()> {
    let place = (ranks, space);
    for [a, b] in indices([2, 2]).map(|bits| bits.map(|bit| bit == 1)) {
        check(place, [0], [a], [if b { 3 } else { 1 }])?;
        for shape in [[0, 0], [1, 0], [0, 1]] {
            check(place, shape, [a, b], [1, 2])?;
        }
        check(place, [0, 0], [a, b], [0, 1])?;
        check(place, [0, 0, 0], [a, b, !a], [2, 1, 1])?;
        check(place, [1, 0, 0, 1], [a, true, b, false], [1, 1, 2, 0])?;
    }
    Ok(())
}

fn bad_grids(ranks: &Ranks, _: &Space) -> Result<()> {
    for shape in [[5, 1], [5, 0], [usize::MAX, usize::MAX]] {
        expect_error(Grid::new(ranks, shape, [false; 2]), InvalidArgument, "ranks do not fill the shape");
    }
    if ranks.size() > 1 {
        expect_error(
            Grid::new(ranks, [0], [ranks.rank() == 1]),
            InvalidArgument,
            "rank 1 has the shape [0] and periodic [true]",
        );
    }
    Ok(())
}

/// The last rank is the odd one, and every rank is told.
fn bad_halos(ranks: &Ranks, space: &Space) -> Result<()> {
    let (grid, is_odd) = (Grid::new(ranks, [0, 1], [true, false])?, ranks.rank() == ranks.size() - 1);
    let exchange = |odd: ([usize; 2], [usize; 2])| {
        let (extents, widths) = if is_odd { odd } else { ([6, 6], [1, 1]) };
        grid.exchange_halo(&mut *View::<i32, 2>::zeros(space, "field", extents)?, widths)
    };
    expect_error(exchange(([2, 6], [1, 1])), InvalidArgument, "the extents [2, 6] leave a block thinner than its halo");
    expect_error(exchange(([6, 6], [usize::MAX, 1])), InvalidArgument, "thinner than its halo");
    if ranks.size() > 1 {
        expect_error(exchange(([6, 7], [1, 1])), InvalidArgument, "extents [1, 7] of `i32`");
        expect_error(exchange(([6, 6], [0, 1])), InvalidArgument, "extents [0, 6] of `i32`");
        expect_error(exchange(([6, 6], [1, 2])), InvalidArgument, "a halo of widths [1, 2]");
    }
    exchange(([9, 6], [1, 1]))
}

fn failed_interior(ranks: &Ranks, space: &Space) -> Result<()> {
    let (grid, mut view) = (Grid::new(ranks, [0], [true])?, View::from_slice(space, "field", [3], &[0, 7, 0])?);
    let end = if ranks.rank() == 0 { 4 } else { 3 };
    let interior = |old: &ViewRef<i32, 1>| old.subview([..end]).map(drop);
    assert_eq!(grid.exchange_halo_during(&mut view, [1], interior).is_err(), ranks.rank() == 0);
    assert_eq!(view.to_vec()?, [7; 3]);
    Ok(())
}

/// A host launch returns its own fault, so only a device has one left to find.
fn faults(ranks: &Ranks, space: &Space) -> Result<()> {
    if !space.limits().host_memory && ranks.size() > 1 {
        let (grid, mut view) = (Grid::new(ranks, [0], [false])?, View::<u32, 1>::zeros(space, "spoilt", [4])?);
        if ranks.rank() == 0 {
            spoil(space, &mut view)?;
        }
        expect_error(grid.exchange_halo(&mut view, [1]), Fault, "on rank 0: kernel `overrun`");
    }
    Ok(())
}
