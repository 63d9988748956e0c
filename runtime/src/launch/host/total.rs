//! The total of one subtree of a launch's values.
//!
//! A debug build inlines none of this, as one frame with all the copies of a large value would exhaust a stack.

use super::frame::{Frame, Row};
use crate::launch::kernel::Compiled;
use crate::launch::variants::GENERAL;
use crate::native::pairwise::{Subtotals, collapse, with_copies};
use crate::policy::Stepping;
use crate::reducers::joining;
use crate::{Index, Reducer, Value};
use einkorn_ir::Domain;
use std::ops::Range;

/// The strips that are filled side by side. The compiler cannot regroup floats, so it needs them to vectorise.
const LANES: usize = einkorn_cpu::STRIPS as usize;

/// Joins the lifted values at some positions, with `strip_len` values in each strip.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn total_of<const FORM: u8, K: Compiled, I: Index, V, R: Reducer<V, I::Location>, S: Stepping>(
    frame: &Frame<K, I, S>,
    positions: Range<u64>,
    reducer: R,
    strip_len: u64,
    value: impl Fn(I) -> R::Output,
) -> R::Output {
    if const { R::ROUNDS || vectorises::<I, R::Output>() } {
        return Subtotals::with(
            #[cfg_attr(not(debug_assertions), inline(always))]
            |earlier| {
                with_copies(
                    reducer.identity(),
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    |strips| {
                        in_strips::<FORM, K, I, V, R, S>(frame, positions, reducer, strip_len, value, earlier, strips)
                    },
                )
            },
        );
    }
    let mut total = reducer.identity();
    frame.rows::<FORM>(
        positions.start,
        positions.end,
        #[cfg_attr(not(debug_assertions), inline(always))]
        |row| {
            for step in 0..row.len {
                total = reducer.join(total, value(row.at(step)));
            }
        },
    );
    total
}

const fn vectorises<I: Index, V: Value>() -> bool {
    V::HAS_FLOAT && size_of::<V>() <= 16 && !matches!(I::DOMAIN, Domain::Teams)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn in_strips<const FORM: u8, K: Compiled, I: Index, V, R: Reducer<V, I::Location>, S: Stepping>(
    frame: &Frame<K, I, S>,
    positions: Range<u64>,
    reducer: R,
    strip_len: u64,
    value: impl Fn(I) -> R::Output,
    mut earlier: Subtotals<R::Output>,
    strips: &mut [R::Output; LANES],
) -> R::Output {
    let (lanes, join) = (LANES as u64, joining(reducer));
    // The values that the strips have room for.
    let mut room = lanes * strip_len;
    frame.rows::<FORM>(
        positions.start,
        positions.end,
        #[cfg_attr(not(debug_assertions), inline(always))]
        |row| {
            let mut step = 0;
            while step < row.len {
                let whole = room.min(row.len - step) / lanes;
                // With unknown strides, the longer build would gain little.
                if const { FORM != GENERAL && vectorises::<I, R::Output>() } && room.is_multiple_of(lanes) && whole > 0
                {
                    join_side_by_side(strips, row, step..step + whole * lanes, &value, join);
                    (step, room) = (step + whole * lanes, room - whole * lanes);
                } else {
                    let total = &mut strips[(room.wrapping_neg() % lanes) as usize];
                    *total = join(*total, value(row.at(step)));
                    (step, room) = (step + 1, room - 1);
                }
                if room == 0 {
                    earlier.push(join_strips(&reducer, strips), 1, join);
                    strips.fill(reducer.identity());
                    room = lanes * strip_len;
                }
            }
        },
    );
    let rest = if room < lanes * strip_len { join_strips(&reducer, strips) } else { reducer.identity() };
    earlier.total(rest, join)
}

/// Takes a value for each strip at a time.
#[cfg_attr(not(debug_assertions), inline(always))]
fn join_side_by_side<I: Index, V: Copy>(
    strips: &mut [V; LANES],
    row: Row<impl Stepping>,
    steps: Range<u64>,
    value: &impl Fn(I) -> V,
    join: impl Fn(V, V) -> V,
) {
    // A copy that no variable indexes can stay in registers.
    let (mut totals, mut step) = (*strips, steps.start);
    for _ in 0..(steps.end - steps.start) / LANES as u64 {
        for (lane, total) in totals.iter_mut().enumerate() {
            *total = join(*total, value(row.at(step + lane as u64)));
        }
        step += LANES as u64;
    }
    *strips = totals;
}

/// Out of line, so that the order of this tree does not shape the vectors of the loop that fills the strips.
#[inline(never)]
fn join_strips<V, L, R: Reducer<V, L>>(reducer: &R, strips: &mut [R::Output; LANES]) -> R::Output {
    collapse(strips, joining(*reducer))
}
