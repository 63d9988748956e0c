//! Kernels so small that only the cost of a launch shows.

use crate::timing::median_micros;
use crate::workload::{LATENCY_BATCH, LATENCY_ITEMS, LATENCY_TOTAL, Outcome};
use einkorn::Result;
use einkorn::prelude::*;

pub fn launch(space: &Space) -> Result<Outcome> {
    increments(space, || Ok(()))
}

pub fn launch_fence(space: &Space) -> Result<Outcome> {
    increments(space, || space.fence())
}

fn increments(space: &Space, after_each: impl Fn() -> Result<()>) -> Result<Outcome> {
    let mut a = View::<f64, 1>::zeros(space, "a", [LATENCY_ITEMS])?;
    let increment = || {
        space.parallel_for("increment", 0..LATENCY_ITEMS, kernel!(|i| a[i] += 1.0))?;
        after_each()
    };
    let micros = median_micros(LATENCY_BATCH, || space.fence(), increment)?;
    Ok(Outcome { micros, output: a.to_vec()? })
}

pub fn reduce_small(space: &Space) -> Result<Outcome> {
    let a = View::from_slice(space, "a", [LATENCY_ITEMS], &[LATENCY_TOTAL; LATENCY_ITEMS])?;
    let mut sum = 0.0;
    let reduce = || {
        sum = space.parallel_reduce("sum", 0..LATENCY_ITEMS, Sum, kernel!(|i| a[i]))?;
        Ok(())
    };
    let micros = median_micros(LATENCY_BATCH, || space.fence(), reduce)?;
    Ok(Outcome { micros, output: vec![sum] })
}
