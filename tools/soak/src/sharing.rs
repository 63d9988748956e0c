//! Steps in which the workers meet.

use crate::check::same;
use crate::common::{BINS, PendingView};
use crate::worker::Worker;
use anyhow::Result;
use einkorn::prelude::*;

pub fn count(worker: &mut Worker) -> Result<()> {
    let ((x, numbers), bins) = (worker.input(16)?, worker.common.bins);
    worker.space().parallel_for("count", 0..x.len(), kernel!(|i| bins[x[i] as usize % BINS] += x[i]))?;
    let mut counted = worker.common.counted.lock();
    for number in numbers {
        let bin = &mut counted[number as usize % BINS];
        *bin = bin.wrapping_add(number);
    }
    Ok(())
}

/// Leaves a view for the next worker with no fence, and carries on with the one that the last worker left.
pub fn hand_over(worker: &mut Worker) -> Result<()> {
    fn stir(worker: &mut Worker, (mut view, numbers): PendingView) -> Result<PendingView> {
        let mask = worker.random.u32(..);
        worker.space().parallel_for("stir", 0..numbers.len(), kernel!(|i| view[i] = view[i].rotate_left(5) ^ mask))?;
        Ok((view, numbers.iter().map(|number| number.rotate_left(5) ^ mask).collect()))
    }

    let fresh = worker.input(17)?;
    let sent = stir(worker, fresh)?;
    let Some(received) = worker.common.left_behind.lock().replace(sent) else { return Ok(()) };
    let (view, expected) = stir(worker, received)?;
    same("the view from another thread", &view.to_vec()?, expected)
}
