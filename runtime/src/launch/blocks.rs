//! How a host reduction or scan is cut into blocks, each a subtree of the tree in `docs/reductions.md`.

use einkorn_cpu::STRIPS;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// The most values in a strip.
const STRIP: u64 = 16;

/// A range gets a value in each strip for this many indices, which leaves it at least 32 blocks.
const INDICES_PER_STRIP: u64 = 512;

/// The values in each strip of a reduction, and in each block. Both are powers of two.
pub(super) fn strip_and_block_len(items: u64, has_strips: bool) -> (u64, u64) {
    let strip_len = if has_strips { 1 << (items / INDICES_PER_STRIP).clamp(1, STRIP).ilog2() } else { 1 };
    // Even a short range gets enough blocks to spread, as its iterations may be heavy.
    let least = if strip_len > 1 { u64::from(STRIPS) * strip_len } else { 1 };
    (strip_len, 1 << (items / (items / 4096).clamp(64, 512)).max(least).ilog2())
}

/// A power of two, small enough that a block stays in the cache between its two passes.
pub(super) fn scan_block_len(items: u64) -> u64 {
    1 << items.div_ceil(64).min(16 << 10).ilog2()
}

/// Lets the blocks of a scan add themselves to its total in order.
#[derive(Default)]
pub(super) struct BlockOrder {
    next_block: AtomicU64,
    /// The block that may add itself, or `ABANDONED`.
    turn: AtomicU64,
}

const ABANDONED: u64 = u64::MAX;

impl BlockOrder {
    /// A unit takes the next block whatever its own number, so the block it waits for is always being worked on.
    #[inline]
    pub fn take_block(&self) -> u64 {
        self.next_block.fetch_add(1, Relaxed)
    }

    /// Gives false if another block has faulted.
    pub fn await_turn(&self, block: u64) -> bool {
        for spins in 0_u64.. {
            match self.turn.load(Acquire) {
                ABANDONED => break,
                now if now == block => return true,
                _ if spins % 1024 == 1023 => std::thread::yield_now(),
                _ => std::hint::spin_loop(),
            }
        }
        false
    }

    #[inline]
    pub fn end_turn(&self, block: u64) {
        self.turn.fetch_max(block + 1, Release);
    }
}

/// Releases the waiting blocks if it is dropped, as it is by a fault.
pub(super) struct AbandonOnFault<'a>(pub &'a BlockOrder);

impl Drop for AbandonOnFault<'_> {
    fn drop(&mut self) {
        self.0.turn.store(ABANDONED, Release);
    }
}
