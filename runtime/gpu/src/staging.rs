//! Large copies to and from ordinary host memory.
//!
//! A driver passes such memory through pinned memory of its own, on one thread, which is several times slower than the
//! bus. Here several threads fill one half of a pinned area while the device takes the other.

use crate::{Byte, Driver};
use einkorn_abi::Result;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::ptr::NonNull;
use std::sync::LazyLock;

/// A shorter copy is over before the threads are awake.
const LEAST_BYTES: usize = 4 << 20;
const HALF_BYTES: usize = 16 << 20;
const PIECE_BYTES: usize = 256 << 10;

/// More would only wait for the memory.
const MAX_THREADS: usize = 12;

static THREADS: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let threads = std::thread::available_parallelism().ok()?.get().min(MAX_THREADS);
    ThreadPoolBuilder::new().num_threads(threads).thread_name(|index| format!("einkorn-copy-{index}")).build().ok()
});

/// Copies between slices of one length, on other threads, while this one runs `meanwhile`.
pub fn copy_in_parallel<T>(to: &mut [Byte], from: &[Byte], meanwhile: impl FnOnce() -> T) -> T {
    let Some(threads) = (from.len() > 2 * PIECE_BYTES).then(|| THREADS.as_ref()).flatten() else {
        to.copy_from_slice(from);
        return meanwhile();
    };
    threads.in_place_scope(|scope| {
        scope.spawn(|_| {
            to.par_chunks_mut(PIECE_BYTES)
                .zip(from.par_chunks(PIECE_BYTES))
                .for_each(|(to, from)| to.copy_from_slice(from))
        });
        meanwhile()
    })
}

/// One queue's pinned area. It is allocated at the first large copy, and is empty if the driver has none to give.
#[derive(Default)]
pub struct Staging(Option<&'static mut [Byte]>);

impl Staging {
    /// Two parts of equal length, which are short enough that a copy of `len` bytes takes several.
    fn halves(&mut self, driver: &mut impl Driver, len: usize) -> Option<(&mut [Byte], &mut [Byte])> {
        let area = |start: NonNull<Byte>| {
            // SAFETY: the driver gives this many bytes for good.
            unsafe { std::slice::from_raw_parts_mut(start.as_ptr(), 2 * HALF_BYTES) }
        };
        let allocate = || driver.staging_area(2 * HALF_BYTES).map_or_else(Default::default, area);
        let whole = (len >= LEAST_BYTES).then(|| self.0.get_or_insert_with(allocate))?;
        let half = (len / 4).next_multiple_of(PIECE_BYTES).min(HALF_BYTES);
        Some(whole.get_mut(..2 * half)?.split_at_mut(half))
    }

    pub fn write<D: Driver>(&mut self, driver: &mut D, buffer: &D::Buffer, offset: u64, bytes: &[Byte]) -> Result {
        let Some((mut filling, mut full)) = self.halves(driver, bytes.len()) else {
            return driver.write(buffer, offset, bytes);
        };
        let (mut at, mut ready) = (offset, 0);
        for part in bytes.chunks(filling.len()) {
            let send = || if ready == 0 { Ok(()) } else { driver.write(buffer, at, &full[..ready]) };
            copy_in_parallel(&mut filling[..part.len()], part, send)?;
            (at, ready, filling, full) = (at + ready as u64, part.len(), full, filling);
        }
        driver.write(buffer, at, &full[..ready])
    }

    pub fn read<D: Driver>(&mut self, driver: &mut D, buffer: &D::Buffer, offset: u64, bytes: &mut [Byte]) -> Result {
        let Some((mut filling, mut full)) = self.halves(driver, bytes.len()) else {
            return driver.read(buffer, offset, bytes);
        };
        let (mut at, mut ready) = (offset, &mut [][..]);
        for part in bytes.chunks_mut(filling.len()) {
            copy_in_parallel(ready, &full[..ready.len()], || driver.read(buffer, at, &mut filling[..part.len()]))?;
            (at, ready, filling, full) = (at + part.len() as u64, part, full, filling);
        }
        copy_in_parallel(ready, &full[..ready.len()], || Ok(()))
    }
}
