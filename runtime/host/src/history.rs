//! Decides from a kernel's past launches whether other threads are worth their cost.

use crate::pool::{Pool, Work};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

/// One thread finishes this much work before many could share it.
const QUICK: Duration = Duration::from_micros(8);

/// A shared launch shorter than this may have been mostly overhead.
const DOUBTFUL: Duration = Duration::from_micros(300);

/// How often a doubtful kernel is tried alone again.
const RETRY_PERIOD: u64 = 32;

/// The share of a launch that is timed before the rest is run alone too.
const PROBE_SHARE: u64 = 16;

/// Threads may race on these fields: a lost update only changes a guess.
#[derive(Default)]
pub(crate) struct History {
    quick_items: AtomicU64,
    shared_launches: AtomicU64,
    doubtful: AtomicBool,
}

impl History {
    pub fn run(&self, pool: &Pool, units: u64, items: u64, work: Work) {
        let launches = self.shared_launches.load(Relaxed);
        let known_quick = items <= self.quick_items.load(Relaxed);
        let retry = self.doubtful.load(Relaxed) && (launches < 4 || launches.is_multiple_of(RETRY_PERIOD));
        let start = Instant::now();
        let mut done = 0;
        if known_quick || retry {
            // The same kernel can turn heavy with its arguments, so even a quick one is timed.
            done = units.div_ceil(PROBE_SHARE);
            if !work(0, done) || done == units {
                return;
            }
            if start.elapsed() * (units / done) as u32 <= QUICK {
                if !known_quick {
                    self.quick_items.store(items, Relaxed);
                }
                work(done, units);
                return;
            }
            self.quick_items.fetch_min(items / 2, Relaxed);
        }
        pool.run(done..units, work);
        self.doubtful.store(start.elapsed() < DOUBTFUL, Relaxed);
        // A kernel that was quick until now may only have been interrupted, so it is tried again at once.
        self.shared_launches.store(if known_quick { 0 } else { launches + 1 }, Relaxed);
    }
}
