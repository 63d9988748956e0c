//! Compares an output with the values that it should have.

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

pub const EXACT: f64 = 0.0;
/// Room for a sum of `f64` taken in another order.
pub const REORDERED: f64 = 1e-10;

/// Whether two numbers differ by at most `tolerance`, relative to the second or to 1. A NaN agrees with nothing.
pub fn agrees(value: f64, expected: f64, tolerance: f64) -> bool {
    (value - expected).abs() <= tolerance * expected.abs().max(1.0)
}

pub fn compare(output: &[f64], len: usize, tolerance: f64, expected: impl Fn(usize) -> f64 + Sync) -> Result<()> {
    ensure!(output.len() == len, "there are {} values instead of {len}", output.len());
    match (0..len).into_par_iter().find_first(|&i| !agrees(output[i], expected(i), tolerance)) {
        Some(i) => bail!("value {i} is {} instead of {}", output[i], expected(i)),
        None => Ok(()),
    }
}
