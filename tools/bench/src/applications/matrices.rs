//! Dense matrices, worked on by teams.

use super::outcome;
use crate::inputs::unit;
use crate::timing::application_micros;
use crate::workload::Outcome;
use einkorn::Result;
use einkorn::prelude::*;

pub fn form(space: &Space, m: usize) -> Result<Outcome> {
    let (mut big, mut x) =
        (View::<f64, 2>::zeros(space, "big", Layout::right([m, m]))?, View::<f64, 1>::zeros(space, "x", [m])?);
    space.parallel_for("matrix", [0..m, 0..m], kernel!(|[r, c]| big[[r, c]] = unit(r * m + c)))?;
    space.parallel_for("vector", 0..m, kernel!(|i| x[i] = unit(i + 5)))?;
    let mut form = 0.0;
    let micros = application_micros(space, || {
        let term = kernel!(|team: Team| {
            let r = team.index();
            x[r] * team.reduce(0..m, Sum, |c| big[[r, c]] * x[c])
        });
        form = space.parallel_reduce("form", Teams::new(m), Sum, term)?;
        Ok(())
    })?;
    Ok(Outcome { micros, output: vec![form] })
}

pub fn tiles(space: &Space, side: usize) -> Result<Outcome> {
    let zeros = |label| View::<f32, 2>::zeros(space, label, Layout::right([side, side]));
    let (mut a, mut b, mut c, tiles) = (zeros("a")?, zeros("b")?, zeros("c")?, side / 32);
    space.parallel_for(
        "factors",
        [0..side, 0..side],
        kernel!(|[i, j]| {
            a[[i, j]] = unit(i * side + j) as f32;
            b[[i, j]] = unit(i * side + j + 9) as f32;
        }),
    )?;
    let tile = || Scratch::<f32, 2>::new(Layout::right([32, 32]));
    let (mut p, mut q, mut s) = (tile(), tile(), tile());
    let micros = application_micros(space, || {
        space.parallel_for(
            "tiles",
            Teams::new(tiles * tiles).size(256),
            kernel!(|team: Team| {
                let (top, left) = (team.index() / tiles * 32, team.index() % tiles * 32);
                team.for_each([0..32, 0..32], |[i, j]| s[[i, j]] = 0.0);
                for from in (0..side).step_by(32) {
                    team.for_each([0..32, 0..32], |[i, j]| {
                        p[[i, j]] = a[[top + i, from + j]];
                        q[[i, j]] = b[[from + i, left + j]];
                    });
                    team.for_each([0..32, 0..32], |[i, j]| {
                        let mut acc = 0.0;
                        for k in 0..32 {
                            acc += p[[i, k]] * q[[k, j]];
                        }
                        s[[i, j]] += acc;
                    });
                }
                team.for_each([0..32, 0..32], |[i, j]| c[[top + i, left + j]] = s[[i, j]]);
            }),
        )
    })?;
    outcome(micros, &c)
}
