//! Wall-clock timing.

use einkorn::Result;
use std::time::Instant;

// Tests need only the results, and a second round to show that none is left over from the first.
const WARM_UPS: usize = if cfg!(test) { 1 } else { 3 };
const SAMPLES: usize = if cfg!(test) { 1 } else { 21 };
/// How many batches a measurement runs.
pub const ROUNDS: usize = WARM_UPS + SAMPLES;

/// The median time of one call of `run`. Each sample is `batch` calls between two fences.
pub fn median_micros(batch: usize, fence: impl Fn() -> Result<()>, mut run: impl FnMut() -> Result<()>) -> Result<f64> {
    let mut rounds = [0.0; ROUNDS];
    for micros in &mut rounds {
        fence()?;
        let start = Instant::now();
        for _ in 0..batch {
            run()?;
        }
        fence()?;
        *micros = start.elapsed().as_secs_f64() * 1e6 / batch as f64;
    }
    let samples = &mut rounds[WARM_UPS..];
    samples.sort_by(f64::total_cmp);
    Ok(samples[SAMPLES / 2])
}
