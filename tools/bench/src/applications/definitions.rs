//! What each application kernel must give, computed on the host with no views or launches.

use super::grids::{SWEEPS, X, Y, Z};
use crate::compare::{EXACT, REORDERED, compare};
use crate::inputs::{mix, unit};
use crate::workload::{Sizes, Workload};
use anyhow::Result;
use rayon::prelude::*;

/// Room for `f32` arithmetic.
const SINGLE: f64 = 1e-4;

pub fn verify(workload: Workload, sizes: &Sizes, output: &[f64]) -> Result<()> {
    let against = |expected: &[f64], tolerance| compare(output, expected.len(), tolerance, |i| expected[i]);
    let (m, n) = (sizes.box_side, sizes.cells);
    match workload {
        Workload::Box27 => compare(output, m.pow(3), REORDERED, |at| smoothed(m, at)),
        Workload::Courant => {
            let steps = (0..m.pow(3)).into_par_iter().map(|at| 1.0 / (smoothed(m, at) + (1.4 * unit(at) + 0.1).sqrt()));
            against(&[steps.reduce(|| f64::INFINITY, f64::min)], REORDERED)
        }
        Workload::Lattice => against(&collided(sizes.lattice_side), SINGLE),
        Workload::Rates => compare(output, n, REORDERED, |i| {
            let t = 300.0 + 2000.0 * unit(i);
            (1..=4).map(f64::from).map(|r| t.powf(0.3 * r) * (-900.0 * r / t).exp()).sum::<f64>() * (0.001 * t).cos()
        }),
        Workload::Lookup => compare(output, n / 4, 1e-6, |i| interpolated(sizes.table_points, unit(i))),
        Workload::Gups => {
            let mut words = vec![0_usize; 2 * n];
            (0..n / 2).for_each(|i| words[mix(i) as usize % (2 * n)] ^= i);
            compare(output, 2 * n, EXACT, |at| words[at] as f64)
        }
        Workload::Escape => compare(output, n / 4, EXACT, |i| {
            let (a, b) = (-2.0 + 2.5 * (i % 2048) as f32 / 2048.0, 1.2 * (i / 2048) as f32 / (n / 8192) as f32);
            let orbit =
                std::iter::successors(Some((0.0_f32, 0.0_f32)), |&(x, y)| Some((x * x - y * y + a, 2.0 * x * y + b)));
            orbit.take(200).take_while(|(x, y)| x * x + y * y < 4.0).count() as f64
        }),
        Workload::Deposit => against(&deposited(sizes.particles, sizes.mesh_side), REORDERED),
        Workload::Form => {
            let m = sizes.form_side;
            let row = |r: usize| unit(r + 5) * (0..m).map(|c| unit(r * m + c) * unit(c + 5)).sum::<f64>();
            against(&[(0..m).into_par_iter().map(row).sum()], REORDERED)
        }
        // The whole product would take longer than the benchmark, so the sums of its rows stand for it.
        Workload::Tiles => {
            let m = sizes.tiled_side;
            let of_b = Vec::from_iter((0..m).map(|k| (0..m).map(|j| unit(k * m + j + 9)).sum::<f64>()));
            let sums = Vec::from_iter(output.chunks(m).map(|row| row.iter().sum()));
            compare(&sums, m, 1e-5, |i| (0..m).map(|k| unit(i * m + k) * of_b[k]).sum())
        }
        Workload::Steps | Workload::StepsGraph => against(&relaxed(sizes.steps_side), REORDERED),
        Workload::Temporary => compare(output, sizes.particles, EXACT, |i| 2.0 * unit(i) + 1.0),
        _ => compare(output, sizes.particles, EXACT, unit),
    }
}

fn coordinates(side: usize, at: usize) -> [usize; 3] {
    [at / (side * side), at / side % side, at % side]
}

fn smoothed(side: usize, at: usize) -> f64 {
    let is_inside = coordinates(side, at).iter().all(|coordinate| (1..side - 1).contains(coordinate));
    let neighbour = |[a, b, c]: [usize; 3]| unit(at + (a * side + b) * side + c - (side + 1) * side - 1);
    if is_inside { (0..27).map(|which| neighbour(coordinates(3, which))).sum::<f64>() / 27.0 } else { 0.0 }
}

fn collided(side: usize) -> Vec<f64> {
    let n = side.pow(3);
    let of_cell = |at: usize| {
        let arriving: [f64; 19] = std::array::from_fn(|q| {
            let upwind = coordinates(side, at).into_iter().zip([X[q], Y[q], Z[q]]);
            let from = upwind
                .fold(0, |from, (own, step)| from * side + (own + side).wrapping_add_signed(-step as isize) % side);
            0.05 + 0.01 * unit(q * n + from)
        });
        let rho: f64 = arriving.iter().sum();
        let u = [X, Y, Z].map(|steps| (0..19).map(|q| f64::from(steps[q]) * arriving[q]).sum::<f64>() / rho);
        let uu: f64 = u.iter().map(|part| part * part).sum();
        std::array::from_fn::<_, 19, _>(|q| {
            let eu = f64::from(X[q]) * u[0] + f64::from(Y[q]) * u[1] + f64::from(Z[q]) * u[2];
            let share = [3.0, 18.0, 36.0][(X[q].abs() + Y[q].abs() + Z[q].abs()) as usize];
            arriving[q] + 1.2 * (rho / share * (1.0 + 3.0 * eu + 4.5 * eu * eu - 1.5 * uu) - arriving[q])
        })
    };
    let cells: Vec<_> = (0..n).into_par_iter().map(of_cell).collect();
    (0..19 * n).into_par_iter().map(|at| cells[at % n][at / n]).collect()
}

fn interpolated(points: usize, energy: f64) -> f64 {
    let grid = |i: usize| (i as f64 + 0.5 * unit(i)) / points as f64;
    let near = (energy * points as f64) as usize;
    let low = near.saturating_sub((grid(near) > energy).into()).min(points - 2);
    let part = (energy - grid(low)) / (grid(low + 1) - grid(low));
    (5 * low..5 * low + 5).map(|at| unit(at) + part * (unit(at + 5) - unit(at))).sum()
}

fn deposited(particles: usize, m: usize) -> Vec<f64> {
    let mut rho = vec![0.0; (m + 1).pow(3)];
    for p in 0..particles {
        let (cell, inside) = (coordinates(m, p * m.pow(3) / particles), [0, 1, 2].map(|axis| unit(3 * p + axis)));
        for corner in (0..8).map(|corner| coordinates(2, corner)) {
            let at = (0..3).fold(0, |at, axis| at * (m + 1) + cell[axis] + corner[axis]);
            rho[at] += (0..3).map(|axis| [1.0 - inside[axis], inside[axis]][corner[axis]]).product::<f64>();
        }
    }
    rho
}

fn relaxed(m: usize) -> Vec<f64> {
    (0..SWEEPS).fold(Vec::from_iter((0..m * m).map(unit)), |u, _| {
        let is_inside = |at: usize| [at / m, at % m].iter().all(|coordinate| (1..m - 1).contains(coordinate));
        (0..m * m)
            .map(|at| if is_inside(at) { 0.25 * (u[at - m] + u[at + m] + u[at - 1] + u[at + 1]) } else { u[at] })
            .collect()
    })
}
