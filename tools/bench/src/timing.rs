//! Wall-clock timing.

use einkorn::prelude::*;
use einkorn::{DeviceKind, Result};
use std::time::{Duration, Instant};

const CLOCK_RISE: Duration = Duration::from_millis(500);

// Tests need only the results, and a second round to show that none is left over from the first.
const WARM_UPS: usize = if cfg!(test) { 1 } else { 3 };
const SAMPLES: usize = if cfg!(test) { 1 } else { 21 };
/// How many batches a measurement runs.
pub const ROUNDS: usize = WARM_UPS + SAMPLES;

/// The median time of one call of `run`. Each sample is `batch` calls between two fences.
pub fn median_micros(batch: usize, fence: impl Fn() -> Result<()>, run: impl FnMut() -> Result<()>) -> Result<f64> {
    median_of_rounds([WARM_UPS, SAMPLES], batch, fence, run)
}

/// The rounds are those of the peer. Their number is odd, which `gups` needs.
pub fn application_micros(space: &Space, run: impl FnMut() -> Result<()>) -> Result<f64> {
    raise_clock(space)?;
    median_of_rounds([2, if cfg!(test) { 1 } else { 9 }], 1, || space.fence(), run)
}

/// Keeps a GPU busy for a moment. A driver may lower its clock while the host checks the last workload's result.
fn raise_clock(space: &Space) -> Result<()> {
    let start = Instant::now();
    while space.device_kind() == DeviceKind::Gpu && start.elapsed() < CLOCK_RISE {
        let churn = kernel!(|i: u32| (0..4096).fold(i, |x, k| x.rotate_left(5) ^ x.wrapping_add(k)));
        space.parallel_reduce("raise the clock", 0..1 << 22, Max, churn)?;
    }
    Ok(())
}

fn median_of_rounds(
    [warm_ups, samples]: [usize; 2],
    batch: usize,
    fence: impl Fn() -> Result<()>,
    mut run: impl FnMut() -> Result<()>,
) -> Result<f64> {
    let mut rounds = vec![0.0; warm_ups + samples];
    for micros in &mut rounds {
        fence()?;
        let start = Instant::now();
        for _ in 0..batch {
            run()?;
        }
        fence()?;
        *micros = start.elapsed().as_secs_f64() * 1e6 / batch as f64;
    }
    rounds[warm_ups..].sort_by(f64::total_cmp);
    Ok(rounds[warm_ups + samples / 2])
}
