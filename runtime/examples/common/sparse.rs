//! Sparse matrices in compressed rows (CSR), built on the device.

use crate::grid::Grid;
use einkorn::Result;
use einkorn::prelude::*;
use std::ops::Range;

/// Where a matrix has entries. Each row's columns ascend.
#[derive(Capture)]
pub struct Pattern {
    starts: View<u32, 1>,
    pub columns: View<u32, 1>,
}

#[derive(Capture)]
pub struct Matrix {
    pub pattern: Pattern,
    pub values: View<f64, 1>,
}

/// The number of one of the 27 points around `centre`, if it is in the grid and differs along at most `axes` axes.
#[kernel_fn]
fn neighbour(grid: Grid, centre: [usize; 3], which: usize, axes: usize) -> Option<usize> {
    let (mut point, mut is_inside, mut differing) = ([which % 3, which / 3 % 3, which / 9], true, 0);
    for axis in 0..3 {
        point[axis] = (centre[axis] + point[axis]).wrapping_sub(1);
        is_inside &= point[axis] < grid.sides[axis];
        differing += (point[axis] != centre[axis]) as usize;
    }
    (is_inside && differing <= axes).then_some(grid.number(point))
}

impl Matrix {
    /// Zeros that couple each point to itself and to the neighbours that differ from it along at most `axes` axes: 1
    /// gives the 7-point stencil, and 3 the 27-point one. The entries must number less than 2^32.
    pub fn on_grid(space: &Space, grid: Grid, axes: usize) -> Result<Self> {
        let rows = grid.points();
        let mut starts = View::<u32, 1>::zeros(space, "row starts", [rows + 1])?;
        let count = kernel!(
            |row| {
                let (centre, mut count) = (grid.point(row), 0_u32);
                for which in 0..27 {
                    count += neighbour(grid, centre, which, axes).is_some() as u32;
                }
                count
            },
            |row, before, count| starts[row + 1] = before + count
        );
        let entries = space.parallel_scan("count entries", 0..rows, Sum, count)? as usize;

        let mut columns = View::<u32, 1>::zeros(space, "columns", [entries])?;
        let list = kernel!(|row| {
            let (centre, mut entry) = (grid.point(row), starts[row] as usize);
            for which in 0..27 {
                if let Some(column) = neighbour(grid, centre, which, axes) {
                    columns[entry] = column as u32;
                    entry += 1;
                }
            }
        });
        space.parallel_for("list columns", 0..rows, list)?;
        Ok(Self { pattern: Pattern { starts, columns }, values: View::zeros(space, "values", [entries])? })
    }

    pub fn rows(&self) -> usize {
        self.pattern.starts.len() - 1
    }
}

#[kernel_fn]
impl Pattern {
    pub fn entries(&self, row: usize) -> Range<usize> {
        self.starts[row] as usize..self.starts[row + 1] as usize
    }
}

#[kernel_fn]
impl Matrix {
    /// One element of this matrix times `x`.
    pub fn row_times(&self, row: usize, x: &ViewRef<f64, 1>) -> f64 {
        let mut sum = 0.0;
        for entry in self.pattern.entries(row) {
            sum += self.values[entry] * x[self.pattern.columns[entry] as usize];
        }
        sum
    }
}
