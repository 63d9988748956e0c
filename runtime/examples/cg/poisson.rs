//! Poisson's equation by finite differences, on a line or in a cube, with a solution that is known exactly.
//!
//! Along one axis the matrix is the tridiagonal (-1, 2, -1), which turns the parabola i(n + 1 - i)/2 into 1. So the
//! whole matrix turns a product of such parabolas into a sum of products that each leave one out.

use common::grid::Grid;
use common::sparse::Matrix;
use einkorn::Result;
use einkorn::prelude::*;

pub struct Poisson {
    pub matrix: Matrix,
    pub b: View<f64, 1>,
    exact: View<f64, 1>,
}

impl Poisson {
    /// The problem on `side` points along each of 1 to 3 `axes`.
    pub fn new(space: &Space, side: usize, axes: usize) -> Result<Self> {
        let grid = Grid { sides: [0, 1, 2].map(|axis| if axis < axes { side } else { 1 }) };
        let (mut matrix, rows) = (Matrix::on_grid(space, grid, 1)?, grid.points());
        let (mut b, mut exact) = (View::zeros(space, "b", [rows])?, View::zeros(space, "exact", [rows])?);
        let Matrix { pattern, values } = &mut matrix;
        let fill = kernel!(|row| {
            for entry in pattern.entries(row) {
                values[entry] = if pattern.columns[entry] as usize == row { 2.0 * axes as f64 } else { -1.0 };
            }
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
