//! The product of a sparse matrix and a vector, by kernels that are chosen from the lengths of its rows.
//!
//! All of them add each segment's terms in order, so the choice does not show in the result.

use super::pattern::Pattern;
use super::segments::{self, LONGEST, Level, deliver};
use super::tiles::Tiles;
use crate::{Scalar, dot};
use einkorn::Result;
use einkorn::prelude::*;

/// Up to this length, the rows of a device's neighbouring threads share cache lines, so tiles would gain nothing.
const SHORT_ROW: u32 = 9;

pub(super) struct Plan {
    /// There are none unless a row is longer than a segment.
    levels: Vec<Level>,
    tiles: Option<Tiles>,
    no_targets: View<u32, 1>,
}

#[kernel_fn]
fn sum_of_products<T: Scalar>(
    starts: &ViewRef<u32, 1>,
    segment: usize,
    columns: &ViewRef<u32, 1>,
    values: &ViewRef<T, 1>,
    x: &ViewRef<T, 1>,
) -> T {
    let mut sum = T::ZERO;
    for entry in starts[segment] as usize..starts[segment + 1] as usize {
        sum += values[entry] * x[columns[entry]];
    }
    sum
}

impl Plan {
    pub fn new<T: Scalar>(space: &Space, pattern: &Pattern) -> Result<Self> {
        let longest = segments::longest_row(space, &pattern.starts)?;
        let levels = if longest > LONGEST { segments::cut(space, &pattern.starts)? } else { Vec::new() };
        let starts = levels.first().map_or(&pattern.starts, |level| &level.starts);
        let has_tiles = !space.limits().host_memory && longest > SHORT_ROW && Tiles::fit::<T>(space);
        let tiles = has_tiles.then(|| Tiles::new(space, starts, pattern.columns.len(), longest.min(LONGEST)));
        Ok(Self { tiles: tiles.transpose()?, levels, no_targets: View::zeros(space, "csr targets", [0])? })
    }

    fn has_thread_for_each_row(&self) -> bool {
        self.levels.is_empty() && self.tiles.is_none()
    }

    pub fn multiply<T: Scalar>(
        &self,
        space: &Space,
        (pattern, values): (&Pattern, &ViewRef<T, 1>),
        x: &ViewRef<T, 1>,
        y: &mut ViewRef<T, 1>,
    ) -> Result<()> {
        let (mut starts, mut targets, columns) = (pattern.starts(), &*self.no_targets, pattern.columns());
        if self.has_thread_for_each_row() {
            let multiply = kernel!(|row| y[row] = sum_of_products(starts, row, columns, values, x));
            return space.parallel_for("spmv: rows", 0..pattern.height(), multiply);
        }

        let allocate = |len| View::<T, 1>::zeros(space, "spmv sums", [len]);
        let mut terms = allocate(self.levels.first().map_or(0, |level| level.next_terms))?;
        if let Some(level) = self.levels.first() {
            (starts, targets) = (&level.starts, &level.targets);
        }
        if let Some(tiles) = &self.tiles {
            tiles.multiply(space, (pattern, values), (starts, targets), x, y, &mut terms)?;
        } else {
            let multiply = kernel!(|segment| {
                deliver(sum_of_products(starts, segment, columns, values, x), segment, targets, y, &mut terms)
            });
            space.parallel_for("spmv: segments", 0..targets.len(), multiply)?;
        }

        for Level { starts, targets, next_terms } in self.levels.iter().skip(1) {
            let mut next = allocate(*next_terms)?;
            let join = kernel!(|segment| {
                let mut sum = T::ZERO;
                for term in starts[segment]..starts[segment + 1].min(terms.len() as u32) {
                    sum += terms[term as usize];
                }
                deliver(sum, segment, targets, y, &mut next);
            });
            space.parallel_for("spmv: long rows", 0..targets.len(), join)?;
            terms = next;
        }
        Ok(())
    }

    /// Also gives the inner product of `x` and `y`, in the same pass where that is possible.
    pub fn multiply_and_dot<T: Scalar>(
        &self,
        space: &Space,
        (pattern, values): (&Pattern, &ViewRef<T, 1>),
        x: &ViewRef<T, 1>,
        y: &mut ViewRef<T, 1>,
    ) -> Result<T> {
        if !self.has_thread_for_each_row() {
            self.multiply(space, (pattern, values), x, y)?;
            return dot(space, x, y);
        }
        let (starts, columns) = (pattern.starts(), pattern.columns());
        let multiply = kernel!(|row| {
            let sum = sum_of_products(starts, row, columns, values, x);
            y[row] = sum;
            x[row].conjugate() * sum
        });
        space.parallel_reduce("spmv: rows and dot", 0..pattern.height(), Sum, multiply)
    }
}
