//! What the workers have in common, and the steps in which they meet.

use crate::worker::{STEPS, Worker, same};
use anyhow::Result;
use einkorn::prelude::*;
use parking_lot::Mutex;
use std::sync::atomic::AtomicU64;
use std::thread;

const BINS: usize = 61;

/// A view with work still queued on it, and what it will hold.
type PendingView = (View<u32, 1>, Vec<u32>);

pub struct Common<'a> {
    pub space: Space,
    /// The other end of copies. Every worker shares its pool of threads.
    pub host: Space,
    /// Only read. It holds `entries`.
    pub table: View<u32, 1>,
    pub entries: Vec<u32>,
    /// The deliberate faults so far.
    pub faults: AtomicU64,
    bins: AtomicView<'a, u32, 1>,
    counted: Mutex<[u32; BINS]>,
    left_behind: Mutex<Option<PendingView>>,
}

impl<'a> Common<'a> {
    /// The view that all workers add to at once.
    pub fn tally(space: &Space) -> Result<View<u32, 1>> {
        Ok(View::zeros(space, "tally", [BINS])?)
    }

    pub fn new(space: &Space, bins: AtomicView<'a, u32, 1>) -> Result<Self> {
        let entries = Vec::from_iter((0..1009).map(|entry| entry * entry));
        Ok(Self {
            space: space.clone(),
            host: Space::open("threads")?,
            table: View::from_slice(space, "table", [entries.len()], &entries)?,
            entries,
            faults: AtomicU64::new(0),
            bins,
            counted: Mutex::new([0; BINS]),
            left_behind: Mutex::new(None),
        })
    }

    /// Returns the number of faults, and what the tally should hold.
    pub fn close(self) -> Result<(u64, [u32; BINS])> {
        same("the shared table", &self.table.to_vec()?, self.entries)?;
        Ok((self.faults.into_inner(), self.counted.into_inner()))
    }
}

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

/// Takes any step on a new thread, whose locals are made and then dropped.
pub fn visit(worker: &mut Worker) -> Result<()> {
    let (_, step) = STEPS[worker.random.usize(..STEPS.len())];
    thread::scope(|scope| scope.spawn(|| step(worker)).join().expect("a step does not panic"))
}
