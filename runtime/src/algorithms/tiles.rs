//! What a pass of a radix sort works on.

use crate::{Space, View, ViewRef};

/// Keys, and as many values or none.
pub(super) struct Pairs<'a, K, V> {
    pub keys: &'a mut ViewRef<K, 1>,
    pub values: &'a mut ViewRef<V, 1>,
}

/// How the keys are cut up, in every pass.
pub(super) struct Tiles<'a> {
    pub space: &'a Space,
    /// The keys of each tile but the last.
    pub len: usize,
    pub count: usize,
    /// At `[digit, block]`, the number of that block's keys with that digit, and after the scan where the first of them
    /// goes. On the host a block is one tile.
    pub offsets: View<u32, 2>,
    /// On a device, a row for each tile of a block and one for its end, with the number of its earlier keys of each digit.
    pub in_block: View<u32, 1>,
}
