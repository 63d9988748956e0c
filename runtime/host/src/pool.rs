//! Shares a range of units between the caller and rayon's workers.
//!
//! Waking a sleeping thread takes longer than many launches. So the caller starts at once and never waits for a worker
//! to arrive: each thread owns an equal share, which keeps its data in its cache from launch to launch, and takes
//! chunks from the others' shares when its own is done. A worker spins for a moment after each job, then parks.
//! It stays in its one rayon job meanwhile, as spawning another would allocate.

use crate::forks;
use einkorn_abi::{Failure, Result, settings};
use parking_lot::Mutex;
use std::cell::UnsafeCell;
use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};
use std::thread::Thread;
use std::time::{Duration, Instant};

const LINGER: Duration = Duration::from_micros(500);
const SPINS_PER_YIELD: u32 = 1024;
const MAX_THREADS: u32 = 4096;

/// Where the chunks of a share end, in 64ths.
pub(crate) type Chunks = &'static [u64];

/// Large at first for speed, and small at the end for balance.
pub(crate) const TAPERED: Chunks = &[0, 16, 32, 44, 52, 57, 60, 62, 64];

/// For a job so brief that taking part of a share costs more, in cache misses, than waiting for its owner.
pub(crate) const WHOLE: Chunks = &[0, 64];

/// Runs the units `first..end`, and says whether to go on. It must not unwind.
pub(crate) type Work<'a> = &'a (dyn Fn(u64, u64) -> bool + Sync);

#[derive(Default)]
#[repr(align(128))]
struct Share {
    next_chunk: AtomicUsize,
    /// Whether this share's worker may be reading the job.
    busy: AtomicBool,
    worker: OnceLock<Thread>,
}

struct Shared {
    /// Odd while a job is open.
    epoch: AtomicU64,
    job: UnsafeCell<(Range<u64>, Chunks, Work<'static>)>,
    stopped: AtomicBool,
    /// The caller's comes first.
    shares: Box<[Share]>,
    sleepers: AtomicUsize,
    closing: AtomicBool,
}

// SAFETY: `job` is written only while the epoch is even and no share is busy, and read only otherwise.
unsafe impl Sync for Shared {}

pub(crate) struct Pool {
    _workers: rayon::ThreadPool,
    shared: Arc<Shared>,
    turn: Mutex<()>,
    /// The forks before the workers started.
    forks: u32,
    /// The pool of a forked child, which has none of these workers and may find their flags and locks in any state.
    /// It holds none if the child cannot start threads.
    successor: OnceLock<Option<Box<Pool>>>,
}

impl Pool {
    /// A pool of the size that the user asks for, or none if that is one thread.
    pub fn from_environment() -> Result<Option<Self>> {
        let threads = match settings::NUM_THREADS.get().or_else(|| settings::KOKKOS_NUM_THREADS.get()) {
            None => std::thread::available_parallelism().map_or(1, NonZero::get),
            Some(value) => value.number(1..=MAX_THREADS).map_err(Failure::unavailable)? as usize,
        };
        (threads > 1).then(|| Self::new(threads)).transpose()
    }

    fn new(threads: usize) -> Result<Self> {
        let builder = rayon::ThreadPoolBuilder::new().num_threads(threads - 1).stack_size(8 << 20);
        let workers = builder.thread_name(|index| format!("einkorn-{}", index + 1)).build().map_err(|error| {
            Failure::unavailable(format_args!("cannot start {threads} threads: {error}; lower EINKORN_NUM_THREADS"))
        })?;
        let shared = Shared {
            epoch: AtomicU64::new(0),
            job: UnsafeCell::new((0..0, WHOLE, &|_, _| true)),
            stopped: AtomicBool::new(false),
            shares: (0..threads).map(|_| Share::default()).collect(),
            sleepers: AtomicUsize::new(0),
            closing: AtomicBool::new(false),
        };
        let shared = Arc::new(shared);
        let served = Arc::clone(&shared);
        workers.spawn_broadcast(move |worker| serve(&served, 1 + worker.index()));
        Ok(Self { _workers: workers, shared, turn: Mutex::new(()), forks: forks(), successor: OnceLock::new() })
    }

    pub fn threads(&self) -> usize {
        self.shared.shares.len()
    }

    pub fn run(&self, units: Range<u64>, work: Work) {
        self.run_in(TAPERED, units, work);
    }

    pub fn run_in(&self, chunks: Chunks, units: Range<u64>, work: Work) {
        if self.forks != forks() {
            return match self.successor.get_or_init(|| Self::new(self.threads()).ok().map(Box::new)) {
                Some(pool) => pool.run_in(chunks, units, work),
                None => _ = work(units.start, units.end),
            };
        }
        let _turn = self.turn.lock();
        let shared = &*self.shared;
        shared.shares.iter().for_each(|share| share.next_chunk.store(0, Relaxed));
        shared.stopped.store(false, Relaxed);
        // SAFETY: the last turn left the epoch even and no share busy. This one does too before it returns, so no
        // worker calls `work` after its lifetime.
        unsafe { *shared.job.get() = (units, chunks, std::mem::transmute::<Work, Work<'static>>(work)) };
        shared.epoch.fetch_add(1, SeqCst);
        shared.wake(1..2);
        // SAFETY: the job stays open until the next line.
        unsafe { shared.take_part(0) };
        shared.epoch.fetch_add(1, SeqCst);
        for share in &shared.shares[1..] {
            spin_until(|| !share.busy.load(SeqCst), None);
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.shared.closing.store(true, SeqCst);
        self.shared.wake(1..self.threads());
    }
}

/// The whole life of the worker that has the share `own`.
fn serve(shared: &Shared, own: usize) {
    shared.shares[own].worker.get_or_init(std::thread::current);
    let mut seen = 0;
    // Answering the close of a job too would mark this share busy just as the caller waits for it.
    let mut posted = || {
        let epoch = shared.epoch.load(SeqCst);
        epoch % 2 == 1 && std::mem::replace(&mut seen, epoch) != epoch
    };
    while !shared.closing.load(Relaxed) {
        if !spin_until(&mut posted, Some(LINGER)) {
            // A waker announces its news and then counts the sleepers; this does the reverse, so one sees the other.
            shared.sleepers.fetch_add(1, SeqCst);
            if !posted() && !shared.closing.load(SeqCst) {
                std::thread::park();
            }
            shared.sleepers.fetch_sub(1, Relaxed);
        }
        shared.wake(2 * own..2 * own + 2);
        // The caller closes the job and then reads `busy`; this does the reverse, so one sees the other.
        shared.shares[own].busy.store(true, SeqCst);
        if shared.epoch.load(SeqCst) % 2 == 1 {
            // SAFETY: a job is open, and the caller now waits for this share.
            unsafe { shared.take_part(own) };
        }
        shared.shares[own].busy.store(false, Release);
    }
}

impl Shared {
    /// Waking takes a system call, so the caller wakes one worker, and each worker two more.
    fn wake(&self, owners: Range<usize>) {
        if self.sleepers.load(SeqCst) > 0 {
            owners.filter_map(|owner| self.shares.get(owner)?.worker.get()).for_each(Thread::unpark);
        }
    }

    /// # Safety
    ///
    /// A job is open, and its caller does not return before this does.
    unsafe fn take_part(&self, own: usize) {
        // SAFETY: nothing writes an open job.
        let (units, chunks, work) = unsafe { &*self.job.get() };
        let threads = self.shares.len();
        // Whole 64-unit steps keep the chunks of a long range aligned for vector loads and stores.
        let len = units.end - units.start;
        let step = if len >= 4096 * threads as u64 { 64 } else { 1 };
        let boundary = |owner: usize, chunk: usize| {
            let position = u128::from(64 * owner as u64 + chunks[chunk]);
            let offset = (u128::from(len) * position).div_ceil(64 * threads as u128) as u64;
            units.start + offset.next_multiple_of(step).min(len)
        };
        for owner in (own..threads).chain(0..own) {
            let next_chunk = &self.shares[owner].next_chunk;
            while next_chunk.load(Relaxed) + 1 < chunks.len() && !self.stopped.load(Relaxed) {
                let chunk = next_chunk.fetch_add(1, Relaxed);
                if chunk + 1 < chunks.len() {
                    let (first, end) = (boundary(owner, chunk), boundary(owner, chunk + 1));
                    if first < end && !work(first, end) {
                        self.stopped.store(true, Relaxed);
                    }
                }
            }
        }
    }
}

/// Returns whether `done` came true in time. Yielding lets a thread that shares this core make progress.
fn spin_until(mut done: impl FnMut() -> bool, patience: Option<Duration>) -> bool {
    let mut since = None;
    loop {
        for _ in 0..SPINS_PER_YIELD {
            if done() {
                return true;
            }
            std::hint::spin_loop();
        }
        if patience.is_some_and(|patience| since.get_or_insert_with(Instant::now).elapsed() > patience) {
            return false;
        }
        std::thread::yield_now();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unit_runs_once() {
        let pool = Pool::new(5).unwrap();
        for len in (0..200).chain([20_479, 20_480, 100_003]) {
            let runs: Vec<_> = (0..len + 3).map(|_| AtomicUsize::new(0)).collect();
            let count = |first, end| (first..end).all(|unit| runs[unit as usize].fetch_add(1, Relaxed) < 9);
            pool.run_in([TAPERED, WHOLE][len as usize % 2], 3..len + 3, &count);
            assert!(runs.iter().enumerate().all(|(unit, runs)| runs.load(Relaxed) == usize::from(unit >= 3)), "{len}");
        }
    }

    #[test]
    fn parked_workers_all_return() {
        let pool = Pool::new(6).unwrap();
        for _ in 0..5 {
            spin_until(|| pool.shared.sleepers.load(SeqCst) == 5, None);
            let everyone = std::sync::Barrier::new(6);
            pool.run_in(WHOLE, 0..6, &|_, _| {
                everyone.wait();
                true
            });
        }
    }
}
