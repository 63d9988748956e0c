//! Sparse products, alone and inside a solver.

use super::{time, units};
use crate::inputs::{HostMatrix, unit};
use crate::workload::{CG_ITERATIONS, Outcome};
use einkorn::Result;
use einkorn::prelude::*;

struct Matrix {
    starts: View<u32, 1>,
    columns: View<u32, 1>,
    values: View<f64, 1>,
    rows_per_team: usize,
}

impl Matrix {
    fn poisson(space: &Space, side: usize) -> Result<Self> {
        let HostMatrix { starts, columns, values } = HostMatrix::poisson(side);
        Ok(Self {
            starts: View::from_slice(space, "starts", [starts.len()], &starts)?,
            columns: View::from_slice(space, "columns", [columns.len()], &columns)?,
            values: View::from_slice(space, "values", [values.len()], &values)?,
            rows_per_team: if space.limits().host_memory { 512 } else { 64 },
        })
    }

    fn multiply(&self, space: &Space, x: &ViewRef<f64, 1>, y: &mut ViewRef<f64, 1>) -> Result<()> {
        let rows = y.len();
        space.parallel_for(
            "spmv",
            Teams::new(rows.div_ceil(self.rows_per_team)).size(32).lanes(8),
            kernel!(|team: Team| {
                let first = team.index() * self.rows_per_team;
                team.for_each(first..(first + self.rows_per_team).min(rows), |row| {
                    let entries = self.starts[row] as usize..self.starts[row + 1] as usize;
                    y[row] = team.reduce(entries, Sum, |k| self.values[k] * x[self.columns[k] as usize]);
                });
            }),
        )
    }
}

pub fn spmv(space: &Space, side: usize) -> Result<Outcome> {
    let (matrix, n) = (Matrix::poisson(space, side)?, side.pow(3));
    let x = units(space, "x", n, 0)?;
    let mut y = View::<f64, 1>::zeros(space, "y", [n])?;
    let micros = time(space, || matrix.multiply(space, &x, &mut y))?;
    Ok(Outcome { micros, output: y.to_vec()? })
}

pub fn cg(space: &Space, side: usize) -> Result<Outcome> {
    let (matrix, n) = (Matrix::poisson(space, side)?, side.pow(3));
    let zeros = |label| View::<f64, 1>::zeros(space, label, [n]);
    let (mut x, mut r, mut p, mut q) = (zeros("x")?, zeros("r")?, zeros("p")?, zeros("q")?);
    let micros = time(space, || {
        let mut residual = space.parallel_reduce(
            "start",
            0..n,
            Sum,
            kernel!(|i| {
                x[i] = 0.0;
                r[i] = unit(i);
                p[i] = r[i];
                r[i] * r[i]
            }),
        )?;
        for _ in 0..CG_ITERATIONS {
            matrix.multiply(space, &p, &mut q)?;
            let alpha: f64 = residual / space.parallel_reduce("curvature", 0..n, Sum, kernel!(|i| p[i] * q[i]))?;
            let next = space.parallel_reduce(
                "step",
                0..n,
                Sum,
                kernel!(|i| {
                    x[i] += alpha * p[i];
                    r[i] -= alpha * q[i];
                    r[i] * r[i]
                }),
            )?;
            let beta: f64 = next / residual;
            residual = next;
            space.parallel_for("direction", 0..n, kernel!(|i| p[i] = r[i] + beta * p[i]))?;
        }
        Ok(())
    })?;
    Ok(Outcome { micros, output: x.to_vec()? })
}
