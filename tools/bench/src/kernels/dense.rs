//! Grids, small matrices and particles.

use super::time;
use crate::inputs::{unit, unit_f32};
use crate::workload::Outcome;
use einkorn::Result;
use einkorn::prelude::*;

pub fn stencil(space: &Space, m: usize) -> Result<Outcome> {
    let mut u = View::<f64, 3>::zeros(space, "u", [m, m, m])?;
    let mut v = View::<f64, 3>::zeros(space, "v", [m, m, m])?;
    space.parallel_for("field", [0..m, 0..m, 0..m], kernel!(|[i, j, k]| u[[i, j, k]] = unit((i * m + j) * m + k)))?;
    let micros = time(space, || {
        space.parallel_for(
            "stencil",
            [1..m - 1, 1..m - 1, 1..m - 1],
            kernel!(|[i, j, k]| {
                let around = u[[i - 1, j, k]]
                    + u[[i + 1, j, k]]
                    + u[[i, j - 1, k]]
                    + u[[i, j + 1, k]]
                    + u[[i, j, k - 1]]
                    + u[[i, j, k + 1]];
                v[[i, j, k]] = 0.4 * u[[i, j, k]] + 0.1 * around;
            }),
        )
    })?;
    Ok(Outcome { micros, output: v.to_vec()? })
}

pub fn transpose(space: &Space, m: usize) -> Result<Outcome> {
    let mut right = View::<f64, 2>::zeros(space, "right", Layout::right([m, m]))?;
    let mut left = View::<f64, 2>::zeros(space, "left", Layout::left([m, m]))?;
    space.parallel_for("matrix", [0..m, 0..m], kernel!(|[i, j]| right[[i, j]] = unit(i * m + j)))?;
    let micros = time(space, || deep_copy(&mut left, &right))?;
    Ok(Outcome { micros, output: left.to_vec()? })
}

/// Multiplies each of `count` matrices of `p` by `p` by one matrix, a team to each.
pub fn elements(space: &Space, count: usize, p: usize) -> Result<Outcome> {
    let mut u = View::<f64, 3>::zeros(space, "u", Layout::right([count, p, p]))?;
    let mut out = View::<f64, 3>::zeros(space, "out", Layout::right([count, p, p]))?;
    let mut d = View::<f64, 2>::zeros(space, "d", Layout::right([p, p]))?;
    space.parallel_for(
        "fields",
        [0..count, 0..p, 0..p],
        kernel!(|[e, r, c]| u[[e, r, c]] = unit((e * p + r) * p + c)),
    )?;
    space.parallel_for("operator", [0..p, 0..p], kernel!(|[r, c]| d[[r, c]] = unit(r * p + c + 7)))?;
    let mut tile = Scratch::<f64, 2>::new([p, p]);
    let micros = time(space, || {
        space.parallel_for(
            "elements",
            Teams::new(count).size(p * p),
            kernel!(|team: Team| {
                let e = team.index();
                team.for_each([0..p, 0..p], |[r, c]| tile[[r, c]] = u[[e, r, c]]);
                team.for_each([0..p, 0..p], |[r, c]| {
                    let mut sum = 0.0;
                    for k in 0..p {
                        sum += d[[r, k]] * tile[[k, c]];
                    }
                    out[[e, r, c]] = sum;
                });
            }),
        )
    })?;
    Ok(Outcome { micros, output: out.to_vec()? })
}

/// The softened potential of the first `sources` bodies at each of `n`.
pub fn nbody(space: &Space, n: usize, sources: usize) -> Result<Outcome> {
    let zeros = |label| View::<f32, 1>::zeros(space, label, [n]);
    let (mut x, mut y, mut z, mut potential) = (zeros("x")?, zeros("y")?, zeros("z")?, zeros("potential")?);
    space.parallel_for(
        "bodies",
        0..n,
        kernel!(|i| {
            x[i] = unit_f32(i);
            y[i] = unit_f32(i + n);
            z[i] = unit_f32(i + 2 * n);
        }),
    )?;
    let micros = time(space, || {
        space.parallel_for(
            "nbody",
            0..n,
            kernel!(|i| {
                let mut sum = 0.0;
                for j in 0..sources {
                    let (dx, dy, dz) = (x[j] - x[i], y[j] - y[i], z[j] - z[i]);
                    sum += 1.0 / dx.mul_add(dx, dy.mul_add(dy, dz.mul_add(dz, 0.01))).sqrt();
                }
                potential[i] = sum;
            }),
        )
    })?;
    Ok(Outcome { micros, output: potential.to_vec()?.into_iter().map(f64::from).collect() })
}
