//! The list of steps, and the loop in which a worker takes them.

use crate::worker::Worker;
use crate::{faults, launches, sharing, transfers};
use anyhow::{Context, Result};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::thread;

pub const THREADS: usize = 8;

/// A step checks its own results, and leaves no fault uncollected.
type Step = fn(&mut Worker) -> Result<()>;

pub const STEPS: [(&str, Step); 14] = [
    ("map", launches::map),
    ("grid", launches::grid),
    ("reduce", launches::reduce),
    ("scan", launches::scan),
    ("teams", launches::teams),
    ("copy", transfers::copy),
    ("allocate", transfers::allocate),
    ("count", sharing::count),
    ("hand over", sharing::hand_over),
    ("visit", visit),
    ("queued fault", faults::queued),
    ("awaited fault", faults::awaited),
    ("team fault", faults::in_a_team),
    ("refusal", faults::refused),
];

/// What the watchdog sees of a worker.
#[derive(Default)]
pub struct Progress {
    pub done: AtomicU64,
    /// The position in [`STEPS`].
    pub current: AtomicUsize,
}

/// Takes any step on a new thread, whose locals are made and then dropped.
fn visit(worker: &mut Worker) -> Result<()> {
    let (_, step) = STEPS[worker.random.usize(..STEPS.len())];
    thread::scope(|scope| scope.spawn(|| step(worker)).join().expect("a step does not panic"))
}

impl Worker<'_> {
    /// However short the run, the workers together take each step once.
    pub fn work(mut self, progress: &Progress, stop: &AtomicBool) -> Result<()> {
        let mut due = (self.number..STEPS.len()).step_by(THREADS);
        while let Some(position) =
            due.next().or_else(|| (!stop.load(Relaxed)).then(|| self.random.usize(..STEPS.len())))
        {
            progress.current.store(position, Relaxed);
            let ((name, step), done) = (STEPS[position], progress.done.load(Relaxed));
            step(&mut self).with_context(|| format!("thread {}, step {done}, `{name}`", self.number))?;
            progress.done.store(done + 1, Relaxed);
        }
        self.spaces.iter().try_for_each(|space| faults::fence(space, self.number)).context("a fault was left over")
    }
}
