//! One pass of a radix sort: count each tile's digits, scan the counts, and move each key to its digit's next place.

use super::digits::RADIX;
use super::tiles::{Pairs, Tiles};
use super::{device, host};
use crate::{Element, Number, Result, Space, Sum, View, kernel};

/// A device's last step of a pass. The caller names it, so that a program compiles only the one that it needs.
pub(super) type Scatter<K, V> = fn(&Tiles, u32, &Pairs<K, V>, &mut Pairs<K, V>) -> Result<()>;

impl<'a> Tiles<'a> {
    pub fn new(space: &'a Space, keys: usize, key_bytes: usize) -> Result<Self> {
        let limits = space.limits();
        let len = if limits.host_memory { host::tile_len(keys) } else { device::tile_len(&limits, key_bytes) };
        let count = keys.div_ceil(len);
        let blocks = if limits.host_memory { count } else { count.div_ceil(device::BLOCK) };
        let rows = if limits.host_memory { 0 } else { blocks * (device::BLOCK + 1) };
        // In a device's own layout, a team's digits lie side by side.
        let offsets = View::zeros(space, "sort offsets", [RADIX, blocks])?;
        Ok(Self { space, len, count, offsets, in_block: View::zeros(space, "sort counts", [rows * RADIX])? })
    }

    /// Copies pairs that are in the order of their lower digits, in the order of one more.
    pub fn pass<K: Number, V: Element>(
        &mut self,
        shift: u32,
        from: &Pairs<K, V>,
        to: &mut Pairs<K, V>,
        scatter: Scatter<K, V>,
    ) -> Result<()> {
        if self.space.limits().host_memory {
            host::count(self, shift, from.keys)?;
            self.scan()?;
            host::scatter(self, shift, from, to)
        } else {
            device::count(self, shift, from.keys)?;
            self.scan()?;
            scatter(self, shift, from, to)
        }
    }

    // Inline, so that only programs that sort compile it.
    #[inline]
    fn scan(&mut self) -> Result<()> {
        let offsets = &mut *self.offsets;
        let (entries, blocks) = (offsets.len() as u32, offsets.extent(1) as u32);
        let in_place = kernel!(|i: u32| offsets[[i / blocks, i % blocks]], |i: u32, before| {
            offsets[[i / blocks, i % blocks]] = before;
        });
        self.space.parallel_scan("sort: scan", 0..entries, Sum, in_place).map(drop)
    }
}
