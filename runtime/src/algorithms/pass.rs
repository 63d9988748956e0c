//! One pass of a radix sort: count each tile's digits, scan the counts, and move each key to its digit's next place.

use super::digits::RADIX;
use super::tiles::{Pairs, Tiles};
use super::{device, host};
use crate::{Element, Number, Result, Space, Sum, View, kernel};

impl<'a> Tiles<'a> {
    pub fn new(space: &'a Space, keys: usize, key_bytes: usize) -> Result<Self> {
        let limits = space.limits();
        let len = if limits.host_memory { host::tile_len(keys) } else { device::tile_len(&limits, key_bytes) };
        let count = keys.div_ceil(len);
        Ok(Self { space, len, count, offsets: View::zeros(space, "sort offsets", [RADIX * count + 1])? })
    }

    /// Copies the pairs in the order of one digit. Those with the same digit keep their order.
    pub fn pass<K: Number, V: Element>(&mut self, shift: u32, from: &Pairs<K, V>, to: &mut Pairs<K, V>) -> Result<()> {
        if self.space.limits().host_memory {
            host::count(self, shift, from.keys)?;
            self.scan()?;
            host::scatter(self, shift, from, to)
        } else {
            device::count(self, shift, from.keys)?;
            self.scan()?;
            device::scatter(self, shift, from, to)
        }
    }

    // Inline, so that only programs that sort compile it.
    #[inline]
    fn scan(&mut self) -> Result<()> {
        let offsets = &mut *self.offsets;
        let (entries, in_place) = (0..offsets.len(), kernel!(|i| offsets[i], |i, before| offsets[i] = before));
        self.space.parallel_scan("sort: scan", entries, Sum, in_place).map(drop)
    }
}
