//! Poisson's equation by finite differences, on a line or in a cube, with a solution that is known exactly.
//!
//! Along one axis the matrix is the tridiagonal (-1, 2, -1), which turns the parabola i(n + 1 - i)/2 into 1. So the
//! whole matrix turns a product of such parabolas into a sum of products that each leave one out.

use common::grid::Grid;
use einkorn::Result;
use einkorn::prelude::*;
use einkorn_linalg::Csr;

pub struct Poisson {
    pub matrix: Csr<f64>,
    pub b: View<f64, 1>,
    exact: View<f64, 1>,
}

/// Each point has a triplet for itself and one for each side. A side with no neighbour adds 0 to the last entry, which
/// keeps the triplets in order, so that they need no sort.
fn laplacian(space: &Space, grid: Grid, axes: usize) -> Result<Csr<f64>> {
    let (points, each) = (grid.points(), 2 * axes + 1);
    let indices = |label| View::<u32, 1>::zeros(space, label, [points * each]);
    let (mut rows, mut columns) = (indices("rows")?, indices("columns")?);
    let mut values = View::<f64, 1>::zeros(space, "values", [points * each])?;
    let list = kernel!(|row| {
        let (point, centre) = (grid.point(row), row * each + axes);
        let mut put = |triplet: usize, column: usize, value: f64| {
            rows[triplet] = row as u32;
            columns[triplet] = column as u32;
            values[triplet] = value;
        };
        put(centre, row, 2.0 * axes as f64);
        let (mut below, mut above, mut stride) = (row, row, 1);
        for axis in 0..axes {
            let (has_below, has_above) = (point[axis] > 0, point[axis] + 1 < grid.sides[axis]);
            below = if has_below { row - stride } else { below };
            above = if has_above { row + stride } else { above };
            put(centre - 1 - axis, below, if has_below { -1.0 } else { 0.0 });
            put(centre + 1 + axis, above, if has_above { -1.0 } else { 0.0 });
            stride *= grid.sides[axis];
        }
    });
    space.parallel_for("list triplets", 0..points, list)?;
    Csr::from_triplets(space, [points; 2], &rows, &columns, &values)
}

impl Poisson {
    /// The problem on `side` points along each of 1 to 3 `axes`.
    pub fn new(space: &Space, side: usize, axes: usize) -> Result<Self> {
        let grid = Grid { sides: [0, 1, 2].map(|axis| if axis < axes { side } else { 1 }) };
        let (matrix, rows) = (laplacian(space, grid, axes)?, grid.points());
        let (mut b, mut exact) = (View::zeros(space, "b", [rows])?, View::zeros(space, "exact", [rows])?);
        let fill = kernel!(|row| {
            let (point, mut product, mut sum) = (grid.point(row), 1.0_f64, 0.0_f64);
            for axis in 0..axes {
                let parabola = (point[axis] + 1) as f64 * (side - point[axis]) as f64 / 2.0;
                sum = sum * parabola + product;
                product *= parabola;
            }
            exact[row] = product;
            b[row] = sum;
        });
        space.parallel_for("poisson", 0..rows, fill)?;
        Ok(Self { matrix, b, exact })
    }

    /// The distance of `x` from the exact solution, over that solution's length.
    pub fn error(&self, space: &Space, x: &ViewRef<f64, 1>) -> Result<f64> {
        let squares = kernel!(|i| [(x[i] - self.exact[i]).powi(2), self.exact[i].powi(2)]);
        let [error, length] = space.parallel_reduce("error", 0..x.len(), Sum, squares)?;
        Ok((error / length).sqrt())
    }
}
