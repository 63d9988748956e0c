//! Sparse matrices in compressed rows (CSR), built on the device.

use crate::grid::Grid;
use einkorn::Result;
use einkorn::prelude::*;
use std::array;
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
    let steps = [which % 3, which / 3 % 3, which / 9];
    let point: [usize; 3] = array::from_fn(|axis| (centre[axis] + steps[axis]).wrapping_sub(1));
    let is_inside = point.iter().zip(grid.sides).all(|(&coordinate, side)| coordinate < side);
    let differing = steps.iter().filter(|&&step| step != 1).count();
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
                let centre = grid.point(row);
                (0..27).filter_map(|which| neighbour(grid, centre, which, axes)).count() as u32
            },
            |row, before, count| starts[row + 1] = before + count
        );
        let entries = space.parallel_scan("count entries", 0..rows, Sum, count)? as usize;

        let mut columns = View::<u32, 1>::zeros(space, "columns", [entries])?;
        let list = kernel!(|row| {
            let (centre, start) = (grid.point(row), starts[row] as usize);
            for (place, column) in (0..27).filter_map(|which| neighbour(grid, centre, which, axes)).enumerate() {
                columns[start + place] = column as u32;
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
        self.pattern.entries(row).map(|entry| self.values[entry] * x[self.pattern.columns[entry]]).sum()
    }
}
