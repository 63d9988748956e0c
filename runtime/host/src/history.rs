//! Decides from a kernel's past launches whether other threads are worth their cost.

use crate::pool::{Pool, TAPERED, WHOLE, Work};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// One thread finishes this much work before many could share it.
const QUICK: Duration = Duration::from_micros(8);

/// A shared launch shorter than this may have been mostly overhead.
const DOUBTFUL: Duration = Duration::from_micros(300);

/// A shared launch shorter than this is not worth balancing.
const BRIEF: Duration = Duration::from_micros(20);

/// How often a doubtful kernel is tried alone again.
const RETRY_PERIOD: u64 = 256;

/// It is tried several times in a row, as the first only gathers its data in one cache.
const RETRIES: u64 = 3;

/// The share of a launch that is timed before the rest is run alone too.
const PROBE_SHARE: u64 = 16;

/// Threads may race on these fields: a lost update only changes a guess.
#[derive(Default)]
pub(crate) struct History {
    quick_items: AtomicU64,
    /// Those that were not quick.
    launches: AtomicU64,
    /// The length of the last shared launch, or 0 before the first.
    shared_nanos: AtomicU64,
    shared_items: AtomicU64,
}

impl History {
    pub fn run(&self, pool: &Pool, units: u64, items: u64, work: Work) {
        let (launches, last) = (self.launches.load(Relaxed), Duration::from_nanos(self.shared_nanos.load(Relaxed)));
        let known_quick = items <= self.quick_items.load(Relaxed);
        let retry = !last.is_zero() && last < DOUBTFUL && launches % RETRY_PERIOD < RETRIES;
        // A kernel that was quick until now may only have been interrupted, so it is tried again at once.
        let note_slow = || self.launches.store(if known_quick { 0 } else { launches + 1 }, Relaxed);
        let start = Instant::now();
        let mut done = 0;
        if known_quick || retry {
            // The same kernel can turn heavy with its arguments, so even a quick one is timed.
            done = units.div_ceil(PROBE_SHARE);
            if !work(0, done) || done == units {
                return;
            }
            if start.elapsed() * (units / done) as u32 <= QUICK {
                work(done, units);
                // The probe is this thread's usual share, and the rest may have come from other cores' caches.
                if start.elapsed() > QUICK {
                    self.quick_items.fetch_min(items / 2, Relaxed);
                    note_slow();
                } else if !known_quick {
                    self.quick_items.store(items, Relaxed);
                }
                return;
            }
            self.quick_items.fetch_min(items / 2, Relaxed);
        }
        let brief = done == 0 && last < BRIEF && items <= self.shared_items.load(Relaxed);
        pool.run_in(if brief { WHOLE } else { TAPERED }, done..units, work);
        self.shared_nanos.store(start.elapsed().as_nanos() as u64, Relaxed);
        self.shared_items.store(items, Relaxed);
        note_slow();
    }
}
