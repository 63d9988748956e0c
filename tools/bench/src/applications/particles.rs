//! Particles that add their charge to a mesh.

use super::outcome;
use crate::inputs::unit;
use crate::timing::application_micros;
use crate::workload::Outcome;
use einkorn::Result;
use einkorn::prelude::*;

pub fn deposit(space: &Space, n: usize, m: usize) -> Result<Outcome> {
    let (mut x, mut rho) =
        (View::<f64, 2>::zeros(space, "x", [n, 3])?, View::<f64, 3>::zeros(space, "rho", [m + 1; 3])?);
    space.parallel_for(
        "particles",
        0..n,
        kernel!(|i| {
            let cell = i * m * m * m / n;
            x[[i, 0]] = (cell / (m * m)) as f64 + unit(3 * i);
            x[[i, 1]] = (cell / m % m) as f64 + unit(3 * i + 1);
            x[[i, 2]] = (cell % m) as f64 + unit(3 * i + 2);
        }),
    )?;
    let micros = application_micros(space, || {
        rho.fill(0.0)?;
        let to = rho.as_atomic();
        space.parallel_for(
            "deposit",
            0..n,
            kernel!(|p| {
                let (i, j, k) = (x[[p, 0]] as usize, x[[p, 1]] as usize, x[[p, 2]] as usize);
                let (u, v, w) = (x[[p, 0]] - i as f64, x[[p, 1]] - j as f64, x[[p, 2]] - k as f64);
                for a in 0..2 {
                    for b in 0..2 {
                        for c in 0..2 {
                            to[[i + a, j + b, k + c]] += (if a == 1 { u } else { 1.0 - u })
                                * (if b == 1 { v } else { 1.0 - v })
                                * (if c == 1 { w } else { 1.0 - w });
                        }
                    }
                }
            }),
        )
    })?;
    outcome(micros, &rho)
}
