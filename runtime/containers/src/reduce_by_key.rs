//! One reduction for each run of equal keys.
//!
//! Runs are cut into pieces, so that no long one keeps the device waiting. The totals of a run's pieces form a shorter run,
//! which is reduced in turn. A piece is a whole subtree of its run, so the cuts do not show in the result.

use crate::context::cannot;
use crate::search::boundary;
use einkorn::prelude::*;
use einkorn::{Error, ErrorKind, Reducer, Result};

/// The most values of a piece. It is a power of two.
const PIECE: usize = 256;
const PIECES_OF_TEAM: usize = 128;

/// Joins the values of each run of equal neighbouring keys. Gives the first key of each run, and each run's total.
///
/// Sort by the keys first to get one total for each key. A run's values are joined in their order, and in the tree of
/// `team.reduce`, so the reducer need not commute and the bits are the same each time.
pub fn reduce_by_key<K: Element + PartialEq, V: Element>(
    space: &Space,
    keys: &ViewRef<K, 1>,
    values: &ViewRef<V, 1>,
    reducer: impl Reducer<V, usize, Output = V>,
) -> Result<(View<K, 1>, View<V, 1>)> {
    let reduce = || {
        if keys.len() != values.len() {
            let message = format!("it has {} values, and `{}` has {} keys", values.len(), keys.label(), keys.len());
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        let (firsts, starts) = find_runs(space, keys)?;
        let (mut totals, mut starts) = reduce_pieces(space, &starts, values, reducer)?;
        while totals.len() > firsts.len() {
            (totals, starts) = reduce_pieces(space, &starts, &totals, reducer)?;
        }
        Ok((firsts, totals))
    };
    reduce().map_err(|error| cannot("reduce the runs of", values.label(), error))
}

/// Each run's key and start. One more start ends the last run.
fn find_runs<K: Element + PartialEq>(space: &Space, keys: &ViewRef<K, 1>) -> Result<(View<K, 1>, View<usize, 1>)> {
    let len = keys.len();
    let is_start = kernel!(|i: usize| (i == 0 || keys[i - 1] != keys[i]) as usize);
    let runs = space.parallel_reduce("reduce_by_key: count", 0..len, Sum, &is_start)?;
    let mut firsts = View::<K, 1>::zeros(space, keys.label(), [runs])?;
    let mut starts = View::<usize, 1>::zeros(space, "reduce_by_key starts", [runs + 1])?;
    let note = kernel!(|i| if i < len { is_start.call(i) } else { 1 }, |i, run, own| if own == 1 {
        starts[run] = i;
        if i < len {
            firsts[run] = keys[i];
        }
    });
    space.parallel_scan("reduce_by_key: starts", 0..len + 1, Sum, note)?;
    Ok((firsts, starts))
}

/// The number of pieces before each run and after the last, and so of them all.
fn count_pieces(space: &Space, starts: &ViewRef<usize, 1>) -> Result<(View<usize, 1>, usize)> {
    let last = starts.len() - 1;
    let mut first_pieces = View::<usize, 1>::zeros(space, "reduce_by_key pieces", [last + 1])?;
    let count = kernel!(|run| (starts[last.min(run + 1)] - starts[run]).div_ceil(PIECE), |run, before| {
        first_pieces[run] = before
    });
    let pieces = space.parallel_scan("reduce_by_key: cut", 0..last + 1, Sum, count)?;
    Ok((first_pieces, pieces))
}

/// The total of each piece, and where each run starts among those.
fn reduce_pieces<V: Element>(
    space: &Space,
    starts: &ViewRef<usize, 1>,
    values: &ViewRef<V, 1>,
    reducer: impl Reducer<V, usize, Output = V>,
) -> Result<(View<V, 1>, View<usize, 1>)> {
    let (runs, (first_pieces, pieces)) = (starts.len() - 1, count_pieces(space, starts)?);
    let mut totals = View::<V, 1>::zeros(space, values.label(), [pieces])?;
    let reduce = kernel!(|team: Team| {
        let first = team.index() * PIECES_OF_TEAM;
        team.for_each(0..PIECES_OF_TEAM.min(pieces - first), |own| {
            let piece = first + own;
            // Every run has a piece, so there is little to search unless many are long.
            let earliest = piece.saturating_sub(pieces - runs);
            let run = boundary(earliest, piece.min(runs - 1), |run: usize| first_pieces[run + 1] <= piece);
            let start = starts[run] + (piece - first_pieces[run]) * PIECE;
            totals[piece] = team.reduce(start..starts[run + 1].min(start + PIECE), reducer, |i| values[i]);
        });
    });
    // Each number of lanes costs a device a compile, so there are few.
    let lanes = match values.len() / pieces.max(1) {
        0..8 => 1,
        8..64 => 4,
        _ => 32,
    };
    space.parallel_for("reduce_by_key", Teams::new(pieces.div_ceil(PIECES_OF_TEAM)).lanes(lanes), reduce)?;
    Ok((totals, first_pieces))
}
