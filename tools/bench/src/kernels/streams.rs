//! One pass over long vectors.

use super::{time, units};
use crate::inputs::mix;
use crate::workload::{HISTOGRAM_BINS, Outcome, SCATTER_BINS};
use einkorn::Result;
use einkorn::prelude::*;

pub fn copy(space: &Space, n: usize) -> Result<Outcome> {
    let b = units(space, "b", n, 0)?;
    let mut a = View::<f64, 1>::zeros(space, "a", [n])?;
    let micros = time(space, || deep_copy(&mut a, &b))?;
    Ok(Outcome { micros, output: a.to_vec()? })
}

pub fn triad(space: &Space, n: usize) -> Result<Outcome> {
    let (b, c) = (units(space, "b", n, 0)?, units(space, "c", n, n)?);
    let mut a = View::<f64, 1>::zeros(space, "a", [n])?;
    let micros = time(space, || space.parallel_for("triad", 0..n, kernel!(|i| a[i] = b[i] + 0.4 * c[i])))?;
    Ok(Outcome { micros, output: a.to_vec()? })
}

pub fn dot(space: &Space, n: usize) -> Result<Outcome> {
    let (b, c) = (units(space, "b", n, 0)?, units(space, "c", n, n)?);
    let mut dot = 0.0;
    let micros = time(space, || {
        dot = space.parallel_reduce("dot", 0..n, Sum, kernel!(|i| b[i] * c[i]))?;
        Ok(())
    })?;
    Ok(Outcome { micros, output: vec![dot] })
}

pub fn scan(space: &Space, n: usize) -> Result<Outcome> {
    let mut counts = View::<i64, 1>::zeros(space, "counts", [n])?;
    let mut offsets = View::<i64, 1>::zeros(space, "offsets", [n])?;
    space.parallel_for("counts", 0..n, kernel!(|i| counts[i] = (mix(i) % 16) as i64))?;
    let mut total = 0;
    let micros = time(space, || {
        total = space.parallel_scan("scan", 0..n, Sum, kernel!(|i| counts[i], |i, before| offsets[i] = before))?;
        Ok(())
    })?;
    Ok(Outcome { micros, output: offsets.to_vec()?.into_iter().chain([total]).map(|sum| sum as f64).collect() })
}

pub fn histogram(space: &Space, n: usize) -> Result<Outcome> {
    let keys = keys(space, n)?;
    let mut counts = View::<u32, 1>::zeros(space, "counts", [HISTOGRAM_BINS])?;
    let micros = time(space, || {
        counts.fill(0)?;
        let bins = counts.as_atomic();
        space.parallel_for("histogram", 0..n, kernel!(|i| bins[keys[i] as usize % HISTOGRAM_BINS] += 1))
    })?;
    Ok(Outcome { micros, output: counts.to_vec()?.into_iter().map(f64::from).collect() })
}

pub fn scatter(space: &Space, n: usize) -> Result<Outcome> {
    let (keys, b) = (keys(space, n)?, units(space, "b", n, 0)?);
    let mut sums = View::<f64, 1>::zeros(space, "sums", [SCATTER_BINS])?;
    let micros = time(space, || {
        sums.fill(0.0)?;
        let bins = sums.as_atomic();
        space.parallel_for("scatter", 0..n, kernel!(|i| bins[keys[i] as usize % SCATTER_BINS] += b[i]))
    })?;
    Ok(Outcome { micros, output: sums.to_vec()? })
}

fn keys(space: &Space, n: usize) -> Result<View<u32, 1>> {
    let mut keys = View::<u32, 1>::zeros(space, "keys", [n])?;
    space.parallel_for("keys", 0..n, kernel!(|i| keys[i] = mix(i)))?;
    Ok(keys)
}
