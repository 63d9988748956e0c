//! One backend's soak: starts the workers, and watches their progress and the process's memory.

use crate::check::same;
use crate::common::Common;
use crate::memory::Resident;
use crate::steps::{Progress, STEPS, THREADS};
use crate::worker::Worker;
use anyhow::Result;
use einkorn::Space;
use indicatif::{ProgressBar, ProgressStyle};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(100);

/// Only a hang takes this long, even where a step waits for the compiles of all other threads.
const PATIENCE: Duration = Duration::from_secs(180);

/// Returns what was done, in one line.
pub fn soak(space: &Space, length: Duration, seed: u64) -> Result<String> {
    let mut tally = Common::tally(space)?;
    let common = Common::new(space, tally.as_atomic())?;
    let (progress, stop) = (<[Progress; THREADS]>::default(), AtomicBool::new(false));
    let mut resident = Resident::new()?;
    let bar = ProgressBar::new(length.as_secs()).with_prefix(space.backend());
    bar.set_style(ProgressStyle::with_template("{prefix} {wide_bar} {pos}/{len} s, {msg} steps")?);
    let steps = || progress.iter().map(|worker| worker.done.load(Relaxed)).sum::<u64>();

    let start = Instant::now();
    thread::scope(|scope| {
        let (common, stop, mut seeds) = (&common, &stop, fastrand::Rng::with_seed(seed));
        let workers = Vec::from_iter(progress.iter().enumerate().map(|(number, progress)| {
            let random = seeds.fork();
            scope.spawn(move || Worker::new(common, number, random)?.work(progress, stop))
        }));
        let mut last_seen = [(0, start); THREADS];
        while !workers.iter().all(|worker| worker.is_finished()) {
            thread::sleep(TICK);
            // Until it is told to stop, a worker ends only by failing.
            if start.elapsed() >= length || workers.iter().any(|worker| worker.is_finished()) {
                stop.store(true, Relaxed);
            } else {
                resident.sample();
            }
            for number in (0..THREADS).filter(|&number| !workers[number].is_finished()) {
                abort_if_hung(number, &progress[number], &mut last_seen[number]);
            }
            bar.set_position(start.elapsed().as_secs());
            bar.set_message(steps().to_string());
        }
        bar.finish_and_clear();
        workers.into_iter().try_for_each(|worker| worker.join().expect("a step does not panic"))
    })?;

    let (faults, counted) = common.close()?;
    same("the shared tally", &tally.to_vec()?, counted)?;
    space.fence()?;
    Ok(format!("{} steps and {faults} faults in {:.0?}; {}", steps(), start.elapsed(), resident.judge(length)?))
}

/// An exit would wait for the device, which may be what hangs.
fn abort_if_hung(number: usize, progress: &Progress, (seen, since): &mut (u64, Instant)) {
    let done = progress.done.load(Relaxed);
    if done != *seen {
        (*seen, *since) = (done, Instant::now());
    } else if since.elapsed() > PATIENCE {
        let (name, _) = STEPS[progress.current.load(Relaxed)];
        eprintln!("thread {number} hangs: its step {done}, `{name}`, has taken over {PATIENCE:?}");
        std::process::abort();
    }
}
