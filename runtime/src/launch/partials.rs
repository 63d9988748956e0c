//! The totals that the workers of a host reduction leave, each for some blocks that make up one subtree.

use super::arena::{Arena, PARTIALS};
use crate::Result;
use crate::native::pairwise::Subtotals;

struct Partial<V> {
    total: V,
    blocks: u64,
}

/// It has a place for each block. A total lies in that of its first.
pub(super) struct Partials<V> {
    places: *mut Partial<V>,
    blocks: u64,
}

// SAFETY: each worker writes only the places of its own blocks.
unsafe impl<V: Send> Sync for Partials<V> {}

impl<V: Copy> Partials<V> {
    pub fn with<T>(blocks: u64, label: &str, work: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let mut arena =
            Arena::new(&PARTIALS, blocks as usize * size_of::<Partial<V>>()).map_err(|error| error.in_kernel(label))?;
        work(&Self { places: Arena::start(&mut arena).cast(), blocks })
    }

    /// # Safety
    ///
    /// The blocks are this thread's, and lie in the launch.
    #[inline(always)]
    pub unsafe fn set(&self, first: u64, blocks: u64, total: V) {
        // SAFETY: as the caller promises.
        unsafe { self.places.add(first as usize).write_unaligned(Partial { total, blocks }) }
    }

    /// # Safety
    ///
    /// Every block is in one total that has been set.
    pub unsafe fn push_all(&self, subtotals: &mut Subtotals<V>, join: impl Fn(V, V) -> V) {
        let mut first = 0;
        while first < self.blocks {
            // SAFETY: each total starts where another ends.
            let partial = unsafe { self.places.add(first as usize).read_unaligned() };
            subtotals.push(partial.total, partial.blocks, &join);
            first += partial.blocks;
        }
    }
}
