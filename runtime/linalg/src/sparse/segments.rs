//! Cuts long rows into short segments, so that no thread of a product has much more work than another.
//!
//! A row of one segment gets that segment's sum. The sums of a longer row's segments are a row of the next level, which
//! is cut in the same way. The cuts depend only on the pattern, so every backend adds in the same order.

use einkorn::Result;
use einkorn::prelude::*;

/// The most terms in a segment. It is odd, so that the segments of a long row start in different banks of scratch.
pub(super) const LONGEST: u32 = 63;

pub(super) struct Level {
    /// The first term of each segment, and last the number of terms.
    pub starts: View<u32, 1>,
    /// Where each segment's sum goes: a row of the result, or past the last row, a term of the next level.
    pub targets: View<u32, 1>,
    pub next_terms: usize,
}

pub(super) fn longest_row(space: &Space, starts: &ViewRef<u32, 1>) -> Result<u32> {
    space.parallel_reduce("csr: longest row", 0..starts.len() - 1, Max, kernel!(|row| starts[row + 1] - starts[row]))
}

/// The levels of a matrix that has a long row. The first one's terms are the matrix's entries.
pub(super) fn cut(space: &Space, row_starts: &ViewRef<u32, 1>) -> Result<Vec<Level>> {
    let zeros = |label, len: usize| View::<u32, 1>::zeros(space, label, [len]);
    let (height, mut levels) = (row_starts.len() as u32 - 1, Vec::new());
    // The rows that are not yet summed, and where their terms start.
    let (mut rows, mut starts) = (zeros("csr open rows", 1)?, row_starts.try_clone()?);
    while starts.len() > 1 {
        let (count, is_first) = (starts.len() - 1, levels.is_empty());
        let mut offsets = View::<[u32; 3], 1>::zeros(space, "csr offsets", [count])?;
        let tally = kernel!(
            |item| {
                let pieces = pieces(starts[item + 1] - starts[item]);
                if pieces == 1 { [1, 0, 0] } else { [pieces, pieces, 1] }
            },
            |item, before| offsets[item] = before
        );
        let [segments, next_terms, open] =
            space.parallel_scan("csr: count segments", 0..count, Sum, tally)?.map(|total: u32| total as usize);

        let (mut cuts, mut targets) = (zeros("csr segments", segments + 1)?, zeros("csr targets", segments)?);
        let (mut next_rows, mut next_starts) = (zeros("csr open rows", open)?, zeros("csr open starts", open + 1)?);
        let list = kernel!(|item| {
            let ([segment, term, place], start, end) = (offsets[item], starts[item], starts[item + 1]);
            let (row, pieces) = (if is_first { item as u32 } else { rows[item] }, pieces(end - start));
            for piece in 0..pieces {
                cuts[segment + piece + 1] = end.min(start + (piece + 1) * LONGEST);
                targets[segment + piece] = if pieces == 1 { row } else { height + term + piece };
            }
            if pieces > 1 {
                next_rows[place] = row;
                next_starts[place + 1] = term + pieces;
            }
        });
        space.parallel_for("csr: list segments", 0..count, list)?;
        levels.push(Level { starts: cuts, targets, next_terms });
        (rows, starts) = (next_rows, next_starts);
    }
    Ok(levels)
}

/// An empty row has a segment too, as it must get its zero.
#[kernel_fn]
fn pieces(terms: u32) -> u32 {
    terms.div_ceil(LONGEST).max(1)
}

/// Stores a segment's sum. With no `targets`, each segment is a row. The tests let a launch prove the indices.
#[kernel_fn]
pub(super) fn deliver<T: Element>(
    sum: T,
    segment: usize,
    targets: &ViewRef<u32, 1>,
    y: &mut ViewRef<T, 1>,
    next: &mut ViewRef<T, 1>,
) {
    let target = if segment < targets.len() { targets[segment] as usize } else { segment };
    let term = target.wrapping_sub(y.len());
    if target < y.len() {
        y[target] = sum;
    } else if term < next.len() {
        next[term] = sum;
    }
}
