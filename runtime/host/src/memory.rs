//! Zeroed host allocations.

use einkorn_abi::{Buffer, Failure, Result};
use memmap2::MmapMut;
use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::sync::atomic::{AtomicUsize, Ordering};

const ALIGNMENT: usize = 64;
const HUGE_PAGE: usize = 2 << 20;

/// From this size on, pages come straight from the system. They cost nothing until a kernel first touches them, which
/// also puts each one near the core that uses it.
const MAPPED_BYTES: usize = 1 << 20;

/// Equally aligned arrays would compete for the same cache sets, so each mapping starts at another offset.
fn stagger() -> usize {
    static MAPPINGS: AtomicUsize = AtomicUsize::new(0);
    ALIGNMENT + MAPPINGS.fetch_add(1, Ordering::Relaxed) % 16 * (4096 + 4 * ALIGNMENT)
}

pub(crate) fn allocate(bytes: u64) -> Result<Buffer> {
    if bytes == 0 {
        return Err(Failure::unsupported("an allocation has at least 1 byte"));
    }
    let refused = || Failure::out_of_memory("the system refused the allocation");
    let layout = Layout::from_size_align(bytes as usize, ALIGNMENT).map_err(|_| refused())?;
    if layout.size() < MAPPED_BYTES {
        // SAFETY: the size is above 0.
        let start = unsafe { alloc_zeroed(layout) };
        return if start.is_null() { Err(refused()) } else { Ok(Buffer(start as u64)) };
    }
    let offset = stagger();
    let mut mapping = MmapMut::map_anon((offset + layout.size()).next_multiple_of(HUGE_PAGE)).map_err(|_| refused())?;
    // Only a hint: without huge pages the memory works as well.
    #[cfg(target_os = "linux")]
    let _ = mapping.advise(memmap2::Advice::HugePage);
    // SAFETY: the mapping is longer than `offset`, which leaves an aligned gap before the data that fits the handle.
    unsafe {
        let start = mapping.as_mut_ptr().add(offset);
        start.sub(ALIGNMENT).cast::<MmapMut>().write(mapping);
        Ok(Buffer(start as u64))
    }
}

/// # Safety
///
/// `buffer` came from `allocate(bytes)` and is not used again.
pub(crate) unsafe fn free(buffer: Buffer, bytes: u64) {
    let start = buffer.0 as *mut u8;
    // SAFETY: each branch undoes the one that `allocate` took for this size.
    unsafe {
        if (bytes as usize) < MAPPED_BYTES {
            dealloc(start, Layout::from_size_align_unchecked(bytes as usize, ALIGNMENT));
        } else {
            drop(start.sub(ALIGNMENT).cast::<MmapMut>().read());
        }
    }
}
