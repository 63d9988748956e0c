//! A view that is allocated for one step, and copies to the host and back.

use super::outcome;
use crate::inputs::unit;
use crate::timing::application_micros;
use crate::workload::Outcome;
use einkorn::prelude::*;
use einkorn::{Pinned, Result};

fn operands(space: &Space, n: usize) -> Result<[View<f64, 1>; 2]> {
    let mut x = View::<f64, 1>::zeros(space, "x", [n])?;
    space.parallel_for("values", 0..n, kernel!(|i| x[i] = unit(i)))?;
    Ok([x, View::zeros(space, "y", [n])?])
}

pub fn temporary(space: &Space, n: usize) -> Result<Outcome> {
    let [x, mut y] = operands(space, n)?;
    let micros = application_micros(space, || {
        let mut temporary = View::<f64, 1>::zeros(space, "temporary", [n])?;
        space.parallel_for("double", 0..n, kernel!(|i| temporary[i] = 2.0 * x[i]))?;
        space.parallel_for("shift", 0..n, kernel!(|i| y[i] = temporary[i] + 1.0))
    })?;
    outcome(micros, &y)
}

pub fn round_trip(space: &Space, n: usize) -> Result<Outcome> {
    let [x, mut y] = operands(space, n)?;
    let mut mirror = View::<f64, 1>::zeros(&Space::open("threads")?, "mirror", [n])?;
    let micros = application_micros(space, || deep_copy(&mut mirror, &x).and_then(|()| deep_copy(&mut y, &mirror)))?;
    outcome(micros, &y)
}

pub fn pinned_round_trip(space: &Space, n: usize) -> Result<Outcome> {
    let ([x, mut y], mut mirror) = (operands(space, n)?, Pinned::<f64, 1>::zeros(space, "mirror", [n])?);
    let micros = application_micros(space, || mirror.copy_from(&x).and_then(|()| mirror.copy_to(&mut y)))?;
    outcome(micros, &y)
}
