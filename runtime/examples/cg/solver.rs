//! The method of conjugate gradients.

use anyhow::{Result, ensure};
use common::report::progress;
use common::sparse::Matrix;
use einkorn::prelude::*;
use std::time::Instant;

/// The solver stops when the residual has shrunk by this factor.
pub const TOLERANCE: f64 = 1e-10;

pub struct Solution {
    pub x: View<f64, 1>,
    pub iterations: usize,
    pub seconds: f64,
}

/// Solves `matrix * x = b` for a symmetric positive definite matrix.
pub fn solve(space: &Space, matrix: &Matrix, b: &ViewRef<f64, 1>, most_iterations: usize) -> Result<Solution> {
    let n = matrix.rows();
    let (mut x, mut product) = (View::<f64, 1>::zeros(space, "x", [n])?, View::<f64, 1>::zeros(space, "product", [n])?);
    let (mut residual, mut direction) = (b.to_space(space)?, b.to_space(space)?);
    let first_square: f64 = space.parallel_reduce("norm", 0..n, Sum, kernel!(|i| b[i] * b[i]))?;

    let (bar, start) = (progress(1000), Instant::now());
    let (mut square, mut iterations) = (first_square, 0);
    loop {
        // Each reduction shares a kernel with the update that it needs, so the vectors are read once.
        let multiply = kernel!(|row| {
            let sum = matrix.row_times(row, &direction);
            product[row] = sum;
            sum * direction[row]
        });
        let step: f64 = square / space.parallel_reduce("multiply", 0..n, Sum, multiply)?;
        let advance = kernel!(|i| {
            x[i] += step * direction[i];
            residual[i] -= step * product[i];
            residual[i] * residual[i]
        });
        let next_square: f64 = space.parallel_reduce("advance", 0..n, Sum, advance)?;
        iterations += 1;

        let left = (next_square / first_square).sqrt();
        if left <= TOLERANCE {
            return Ok(Solution { x, iterations, seconds: start.elapsed().as_secs_f64() });
        }
        ensure!(iterations < most_iterations, "the residual is still {left:.1e} after {iterations} iterations");
        bar.set_position((1000.0 * left.log(TOLERANCE)) as u64);

        let kept = next_square / square;
        space.parallel_for("turn", 0..n, kernel!(|i| direction[i] = residual[i] + kept * direction[i]))?;
        square = next_square;
    }
}
