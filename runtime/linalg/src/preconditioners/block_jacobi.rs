//! The inverses of the blocks along the diagonal.

use super::jacobi::is_finite;
use crate::error::{check_extents, invalid};
use crate::{Csr, Operator, Scalar};
use einkorn::Result;
use einkorn::prelude::*;

/// One thread inverts a block, in a time that grows as the cube of its size.
const LARGEST_BLOCK: usize = 64;

/// The preconditioner that solves with the square blocks along a matrix's diagonal, such as those of each node's unknowns.
#[derive(Debug)]
pub struct BlockJacobi<T: Scalar> {
    /// For each row of the matrix, that row of its block's inverse.
    inverses: View<T, 2>,
}

/// Gauss-Jordan elimination with partial pivoting, on the `len` rows from `first`. Tells whether it succeeded.
#[kernel_fn]
fn invert<T: Scalar>(blocks: &mut ViewRef<T, 2>, inverses: &mut ViewRef<T, 2>, first: usize, len: usize) -> bool {
    let mut is_regular = true;
    for column in 0..len {
        let (top, mut best) = (first + column, first + column);
        for row in top + 1..first + len {
            if blocks[[row, column]].magnitude() > blocks[[best, column]].magnitude() {
                best = row;
            }
        }
        let pivot = blocks[[best, column]];
        is_regular &= pivot != T::ZERO && is_finite(pivot);
        for k in 0..len {
            let (left, right) = (blocks[[best, k]] / pivot, inverses[[best, k]] / pivot);
            let (old_left, old_right) = (blocks[[top, k]], inverses[[top, k]]);
            blocks[[best, k]] = old_left;
            inverses[[best, k]] = old_right;
            blocks[[top, k]] = left;
            inverses[[top, k]] = right;
            is_regular &= is_finite(right);
        }
        if !is_regular {
            break;
        }
        for row in first..first + len {
            let factor = if row == top { T::ZERO } else { blocks[[row, column]] };
            for k in 0..len {
                let (left, right) = (factor * blocks[[top, k]], factor * inverses[[top, k]]);
                blocks[[row, k]] -= left;
                inverses[[row, k]] -= right;
            }
        }
    }
    is_regular
}

impl<T: Scalar> BlockJacobi<T> {
    /// For a square matrix, with blocks of 1 to 64 rows. The last may have fewer. A singular block is an error.
    pub fn new(space: &Space, matrix: &Csr<T>, block_size: usize) -> Result<Self> {
        let (side, size) = (matrix.side("block Jacobi")?, block_size);
        if !(1..=LARGEST_BLOCK).contains(&size) {
            return Err(invalid(format_args!("block Jacobi takes blocks of 1 to {LARGEST_BLOCK} rows, not {size}")));
        }
        let mut blocks = View::<T, 2>::zeros(space, "blocks", [side, size])?;
        let mut inverses = View::<T, 2>::zeros(space, "inverse blocks", [side, size])?;
        let (pattern, values) = (matrix.pattern(), matrix.values());
        let gather = kernel!(|[row, k]| {
            let column = row - row % size + k;
            blocks[[row, k]] = if let Some(entry) = pattern.find(row, column) { values[entry] } else { T::ZERO };
            inverses[[row, k]] = if column == row { T::ONE } else { T::ZERO };
        });
        space.parallel_for("block jacobi: gather", [0..side, 0..size], gather)?;

        let (mut own_blocks, mut own_inverses) = (blocks.as_disjoint(), inverses.as_disjoint());
        let invert_block = kernel!(|block| {
            let first = block * size;
            if invert(&mut own_blocks, &mut own_inverses, first, size.min(side - first)) { side } else { first }
        });
        let first = space.parallel_reduce("block jacobi: invert", 0..side.div_ceil(size), Min, invert_block)?;
        if first < side {
            let rows = first..side.min(first + size);
            return Err(invalid(format_args!("the diagonal block of rows {rows:?} has no inverse")));
        }
        Ok(Self { inverses })
    }
}

impl<T: Scalar> Operator<T> for BlockJacobi<T> {
    fn apply(&self, space: &Space, x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>) -> Result<()> {
        let [side, size] = self.inverses.extents();
        [x, y].into_iter().try_for_each(|view| check_extents("block Jacobi", view, [side]))?;
        let multiply = kernel!(|row| {
            let (first, mut sum) = (row - row % size, T::ZERO);
            for k in 0..size {
                if first + k < side {
                    sum += self.inverses[[row, k]] * x[first + k];
                }
            }
            y[row] = sum;
        });
        space.parallel_for("block jacobi", 0..side, multiply)
    }

    fn overwrites(&self) -> bool {
        true
    }
}
