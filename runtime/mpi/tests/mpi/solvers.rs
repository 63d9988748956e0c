//! The solvers of `einkorn-linalg`, on vectors of which each rank holds a part.

use crate::expect_error;
use einkorn::prelude::*;
use einkorn::{Error, ErrorKind, Result};
use einkorn_linalg::{Jacobi, Operator, Solver};
use einkorn_mpi::{Grid, Ranks};

const POINTS: usize = 16;

struct Laplacian<'a> {
    ranks: &'a Ranks,
    grid: Grid<'a, 1>,
}

impl Operator<f64> for Laplacian<'_> {
    fn apply(&self, space: &Space, x: &ViewRef<f64, 1>, y: &mut ViewRef<f64, 1>) -> Result<()> {
        let mut wide = View::<f64, 1>::zeros(space, "wide", [x.len() + 2])?;
        deep_copy(&mut *wide.subview_mut([1..=x.len()])?, x)?;
        self.grid.exchange_halo(&mut wide, [1])?;
        space.parallel_for("laplacian", 0..x.len(), kernel!(|i| y[i] = 2.0 * wide[i + 1] - wide[i] - wide[i + 2]))
    }

    fn sum_over_ranks(&self, numbers: &mut [f64]) -> Result<()> {
        let mut sums = View::from_slice(&Space::open("serial")?, "sums", [numbers.len()], numbers)?;
        self.ranks.all_reduce(&mut sums, Sum)?;
        numbers.copy_from_slice(sums.as_slice()?);
        Ok(())
    }
}

pub fn poisson_on_a_line(ranks: &Ranks, space: &Space) -> Result<()> {
    let laplacian = Laplacian { ranks, grid: Grid::new(ranks, [0], [false])? };
    let [own] = laplacian.grid.block(ranks.rank(), [POINTS]);
    let vector = |value: &dyn Fn(usize) -> f64| {
        View::from_slice(space, "vector", [own.len()], &Vec::from_iter(own.clone().map(value)))
    };
    // Only the first rank has a load, so the others would stop at once if they went by their own parts.
    let (b, jacobi) = (vector(&|i| f64::from(i == 0))?, Jacobi::from_diagonal(space, &*vector(&|_| 2.0)?)?);
    for solver in [Solver::cg().preconditioner(&jacobi), Solver::bicgstab(), Solver::gmres(POINTS)] {
        let mut x = vector(&|_| 0.0)?;
        let cut_short = solver.max_iterations(2).solve(space, &laplacian, &b, &mut x).map_err(Error::from);
        expect_error(cut_short, ErrorKind::NoSolution, "after 2 iterations");

        let report = solver.tolerance(1e-10).solve(space, &laplacian, &b, &mut x)?;
        assert_eq!(ranks.all_reduce_value(report.residual, Max)?, report.residual);
        for (i, found) in own.clone().zip(x.to_vec()?) {
            assert!((found - (POINTS - i) as f64 / (POINTS + 1) as f64).abs() < 1e-8, "x[{i}] is {found}");
        }
    }
    Ok(())
}
