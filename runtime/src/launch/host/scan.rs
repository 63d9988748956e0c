//! `parallel_scan`, in one pass over the range.

use super::execute;
use super::frame::Frame;
use crate::launch::call::Call;
use crate::launch::private::PrivateCopy;
use crate::launch::variants::Job;
use crate::{Index, Reducer, Result, ScanKernel};
use parking_lot::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// Each block is added up, waits for the total before it, and is then written while it is still in the cache.
struct ScanJob<'a, K: ScanKernel<I>, I, R> {
    frame: Frame<'a, K, I>,
    reducer: R,
    block_len: u64,
    /// A unit takes the next block whatever its own number, so the block it waits for is always being worked on.
    next_block: AtomicU64,
    /// The block that may add itself to the total, or `ABANDONED`.
    turn: AtomicU64,
    total: Mutex<K::Output>,
}

const ABANDONED: u64 = u64::MAX;

/// Releases the waiting blocks if this one faults.
struct Abandon<'a>(&'a AtomicU64);

impl Drop for Abandon<'_> {
    fn drop(&mut self) {
        self.0.store(ABANDONED, Release);
    }
}

fn await_turn(turn: &AtomicU64, block: u64) -> bool {
    for spins in 0_u64.. {
        match turn.load(Acquire) {
            ABANDONED => break,
            now if now == block => return true,
            _ if spins % 1024 == 1023 => std::thread::yield_now(),
            _ => std::hint::spin_loop(),
        }
    }
    false
}

impl<K: ScanKernel<I>, I: Index, R: Reducer<K::Output, I::Location, Output = K::Output>> Job for ScanJob<'_, K, I, R> {
    const IS_BOX: bool = false;

    #[inline(always)]
    unsafe fn run<const FACTS: u8>(&self, first: u64, end: u64, private: PrivateCopy) {
        let (frame, reducer, abandon) = (&self.frame, self.reducer, Abandon(&self.turn));
        // SAFETY: the caller vouches for the facts.
        unsafe {
            frame.localized::<FACTS>(
                private,
                #[inline(always)]
                |captures| {
                    for _ in first..end {
                        let block = self.next_block.fetch_add(1, Relaxed);
                        let (start, end) = (block * self.block_len, frame.items.min((block + 1) * self.block_len));
                        let mut sum = reducer.identity();
                        frame.rows::<FACTS>(
                            start,
                            end,
                            #[inline(always)]
                            |row| {
                                for step in 0..row.len {
                                    sum = reducer.join(sum, frame.kernel.read(captures.get(), row.at(step)));
                                }
                            },
                        );
                        if !await_turn(&self.turn, block) {
                            return;
                        }
                        let mut before = {
                            let mut total = self.total.lock();
                            let after = reducer.join(*total, sum);
                            std::mem::replace(&mut *total, after)
                        };
                        self.turn.fetch_max(block + 1, Release);
                        frame.rows::<FACTS>(
                            start,
                            end,
                            #[inline(always)]
                            |row| {
                                for step in 0..row.len {
                                    let value = frame.kernel.read(captures.get(), row.at(step));
                                    frame.kernel.write(captures.get(), row.at(step), before, value);
                                    before = reducer.join(before, value);
                                }
                            },
                        );
                    }
                },
            );
        }
        std::mem::forget(abandon);
    }
}

pub fn run_scan<K: ScanKernel<I>, I: Index, R>(call: &Call, kernel: &K, reducer: R) -> Result<K::Output>
where
    R: Reducer<K::Output, I::Location, Output = K::Output>,
{
    let block_len = call.items.div_ceil(64).min(16 << 10);
    let (next_block, turn, total) = (AtomicU64::new(0), AtomicU64::new(0), Mutex::new(reducer.identity()));
    let job = ScanJob { frame: Frame::new(call, kernel), reducer, block_len, next_block, turn, total };
    execute(call, &job, call.items.div_ceil(block_len))?;
    Ok(job.total.into_inner())
}
