//! Stencils and a reduction on regular grids.

use super::outcome;
use crate::inputs::unit;
use crate::timing::application_micros;
use crate::workload::Outcome;
use einkorn::prelude::*;
use einkorn::{Graph, Result};

pub const X: [i32; 19] = [0, 1, -1, 0, 0, 0, 0, 1, -1, 1, -1, 1, -1, 1, -1, 0, 0, 0, 0];
pub const Y: [i32; 19] = [0, 0, 0, 1, -1, 0, 0, 1, -1, -1, 1, 0, 0, 0, 0, 1, -1, 1, -1];
pub const Z: [i32; 19] = [0, 0, 0, 0, 0, 1, -1, 0, 0, 0, 0, 1, -1, -1, 1, 1, -1, -1, 1];

pub const SWEEPS: usize = 200;

fn fields(space: &Space, m: usize) -> Result<[View<f64, 3>; 2]> {
    let (mut u, v) = (View::<f64, 3>::zeros(space, "u", [m; 3])?, View::<f64, 3>::zeros(space, "v", [m; 3])?);
    space.parallel_for("field", [0..m, 0..m, 0..m], kernel!(|[i, j, k]| u[[i, j, k]] = unit((i * m + j) * m + k)))?;
    Ok([u, v])
}

fn smooth(space: &Space, u: &View<f64, 3>, v: &mut View<f64, 3>) -> Result<()> {
    let m = u.extent(0);
    space.parallel_for(
        "box27",
        [1..m - 1, 1..m - 1, 1..m - 1],
        kernel!(|[i, j, k]| {
            let mut s = 0.0;
            for a in 0..3 {
                for b in 0..3 {
                    for c in 0..3 {
                        s += u[[i + a - 1, j + b - 1, k + c - 1]];
                    }
                }
            }
            v[[i, j, k]] = s / 27.0;
        }),
    )
}

pub fn box27(space: &Space, m: usize) -> Result<Outcome> {
    let [u, mut v] = fields(space, m)?;
    outcome(application_micros(space, || smooth(space, &u, &mut v))?, &v)
}

pub fn courant(space: &Space, m: usize) -> Result<Outcome> {
    let ([u, mut v], mut dt) = (fields(space, m)?, 0.0);
    smooth(space, &u, &mut v)?;
    let micros = application_micros(space, || {
        let step = kernel!(|[i, j, k]| 1.0 / (v[[i, j, k]].abs() + (1.4 * u[[i, j, k]] + 0.1).sqrt()));
        dt = space.parallel_reduce("courant", [0..m, 0..m, 0..m], Min, step)?;
        Ok(())
    })?;
    Ok(Outcome { micros, output: vec![dt] })
}

pub fn lattice(space: &Space, side: usize) -> Result<Outcome> {
    let (n, m) = (side.pow(3), side as i32);
    let zeros = |label| View::<f32, 2>::zeros(space, label, Layout::right([19, n]));
    let (mut f, mut g) = (zeros("f")?, zeros("g")?);
    space.parallel_for("start", [0..19, 0..n], kernel!(|[q, i]| f[[q, i]] = 0.05 + 0.01 * unit(q * n + i) as f32))?;
    let micros = application_micros(space, || {
        space.parallel_for(
            "lattice",
            0..n,
            kernel!(|i| {
                let (a, b, c) = (i as i32 / (m * m), i as i32 / m % m, i as i32 % m);
                let mut p = [0.0_f32; 19];
                let (mut rho, mut ux, mut uy, mut uz) = (0.0_f32, 0.0_f32, 0.0_f32, 0.0_f32);
                for q in 0..19 {
                    p[q] = f[[q, ((((a - X[q] + m) % m) * m + (b - Y[q] + m) % m) * m + (c - Z[q] + m) % m) as usize]];
                    rho += p[q];
                    ux += X[q] as f32 * p[q];
                    uy += Y[q] as f32 * p[q];
                    uz += Z[q] as f32 * p[q];
                }
                let (ux, uy, uz) = (ux / rho, uy / rho, uz / rho);
                let uu = ux * ux + uy * uy + uz * uz;
                for q in 0..19 {
                    let w: f32 = if q == 0 {
                        1.0 / 3.0
                    } else if q < 7 {
                        1.0 / 18.0
                    } else {
                        1.0 / 36.0
                    };
                    let eu = X[q] as f32 * ux + Y[q] as f32 * uy + Z[q] as f32 * uz;
                    g[[q, i]] = p[q] + 1.2 * (w * rho * (1.0 + 3.0 * eu + 4.5 * eu * eu - 1.5 * uu) - p[q]);
                }
            }),
        )
    })?;
    outcome(micros, &g)
}

fn relax(space: &Space, (u, v): &mut (View<f64, 2>, View<f64, 2>)) -> Result<()> {
    let m = u.extent(0);
    space.parallel_for(
        "start",
        [0..m, 0..m],
        kernel!(|[i, j]| {
            u[[i, j]] = unit(i * m + j);
            v[[i, j]] = u[[i, j]];
        }),
    )?;
    for _ in 0..SWEEPS {
        let sweep =
            kernel!(|[i, j]| v[[i, j]] = 0.25 * (u[[i - 1, j]] + u[[i + 1, j]] + u[[i, j - 1]] + u[[i, j + 1]]));
        space.parallel_for("steps", [1..m - 1, 1..m - 1], sweep)?;
        std::mem::swap(u, v);
    }
    Ok(())
}

pub fn steps(space: &Space, m: usize, as_graph: bool) -> Result<Outcome> {
    let mut fields = (View::zeros(space, "u", [m, m])?, View::zeros(space, "v", [m, m])?);
    let mut graph = Graph::new(space, relax);
    let micros =
        application_micros(space, || if as_graph { graph.run(&mut fields) } else { relax(space, &mut fields) })?;
    outcome(micros, &fields.0)
}
