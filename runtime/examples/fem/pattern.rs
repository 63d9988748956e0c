//! The places of the matrix's entries, by count and scan.

use common::grid::Grid;
use einkorn::Result;
use einkorn::prelude::*;
use einkorn_linalg::Csr;
use std::array;

/// The number of one of the 27 nodes around `centre`, if it is in the grid.
#[kernel_fn]
fn neighbour(grid: Grid, centre: [usize; 3], which: usize) -> Option<usize> {
    let steps = [which % 3, which / 3 % 3, which / 9];
    let point: [usize; 3] = array::from_fn(|axis| (centre[axis] + steps[axis]).wrapping_sub(1));
    point.iter().zip(grid.sides).all(|(&coordinate, side)| coordinate < side).then_some(grid.number(point))
}

/// Zeros that couple each node to those with which it shares an element.
pub fn zeros_on(space: &Space, grid: Grid) -> Result<Csr<f64>> {
    let rows = grid.points();
    let mut starts = View::<u32, 1>::zeros(space, "row starts", [rows + 1])?;
    let count = kernel!(
        |row| {
            let centre = grid.point(row);
            (0..27).filter_map(|which| neighbour(grid, centre, which)).count() as u32
        },
        |row, before, count| starts[row + 1] = before + count
    );
    let entries = space.parallel_scan("count entries", 0..rows, Sum, count)? as usize;

    let mut columns = View::<u32, 1>::zeros(space, "columns", [entries])?;
    let list = kernel!(|row| {
        let (centre, start) = (grid.point(row), starts[row] as usize);
        for (place, column) in (0..27).filter_map(|which| neighbour(grid, centre, which)).enumerate() {
            columns[start + place] = column as u32;
        }
    });
    space.parallel_for("list columns", 0..rows, list)?;
    Csr::from_arrays(space, [rows; 2], starts, columns, View::zeros(space, "values", [entries])?)
}
