//! The portable product of a matrix and a vector. It has a kernel for each order, so that threads read neighbours.

use super::operand::{Operand, Weights};
use crate::Scalar;
use einkorn::{Result, Scratch, Space, Sum, Team, Teams, ViewRef, kernel};

/// The terms whose loads a thread has in flight together.
const RUN: usize = 8;

/// A row or a column shorter than this cannot occupy a warp.
const SHORT: usize = 32;

/// On a device, the threads that share some rows, and the most parts that they cut each row into.
const THREADS: usize = 512;
const MAX_PARTS: usize = THREADS / SHORT;

pub(super) fn gemv<T: Scalar>(
    space: &Space,
    weights: Weights<T>,
    a: Operand<T>,
    x: &ViewRef<T, 1>,
    y: &mut ViewRef<T, 1>,
) -> Result<()> {
    let [rows, columns] = a.view.extents();
    // Only a reduction joins its terms in the same order for every layout and backend.
    if space.is_reproducible() || (columns >= SHORT && (a.lies_along_rows() || rows < SHORT)) {
        along_rows(space, weights, a, x, y)
    } else {
        down_columns(space, weights, a, x, y)
    }
}

fn along_rows<T: Scalar>(
    space: &Space,
    weights: Weights<T>,
    a: Operand<T>,
    x: &ViewRef<T, 1>,
    y: &mut ViewRef<T, 1>,
) -> Result<()> {
    let [rows, columns] = a.view.extents();
    let multiply = kernel!(|team: Team| {
        let i = team.index();
        let sum = team.reduce(0..columns, Sum, |j| a.at(i, j) * x[j]);
        let old = y[i];
        y[i] = weights.blend(sum, old);
    });
    space.parallel_for("gemv: along rows", Teams::new(rows).size((columns / (2 * RUN)).clamp(SHORT, THREADS)), multiply)
}

fn down_columns<T: Scalar>(
    space: &Space,
    weights: Weights<T>,
    a: Operand<T>,
    x: &ViewRef<T, 1>,
    y: &mut ViewRef<T, 1>,
) -> Result<()> {
    let [rows, columns] = a.view.extents();
    let (parts, height) = if space.limits().host_memory {
        (1, (rows / 32).clamp(64, 1024))
    } else {
        let parts = columns.div_ceil(RUN).next_power_of_two().min(MAX_PARTS);
        (parts, THREADS / parts)
    };
    let (rounds, mut sums) = (columns.div_ceil(parts * RUN), Scratch::<T, 2>::new([parts, height]));
    let multiply = kernel!(|team: Team| {
        let top = team.index() * height;
        for round in 0..rounds {
            team.for_each([0..parts, 0..height], |[part, i]| {
                let mut sum = sums[[part, i]];
                for k in 0..const { RUN } {
                    let j = (round * parts + part) * const { RUN } + k;
                    let factor = x[j.min(columns - 1)];
                    sum += a.padded(top + i, j) * if j < columns { factor } else { T::ZERO };
                }
                sums[[part, i]] = sum;
            });
        }
        team.for_each(0..height, |i| {
            let row = top + i;
            if row < rows {
                let (sum, old) = ((0..parts).fold(T::ZERO, |sum, part| sum + sums[[part, i]]), y[row]);
                y[row] = weights.blend(sum, old);
            }
        });
    });
    space.parallel_for("gemv: down columns", Teams::new(rows.div_ceil(height)).size(THREADS), multiply)
}
