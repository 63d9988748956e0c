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
    /// At `digit * count + tile`, the number of that tile's keys with that digit, and after the scan where the first
    /// of them goes. One more entry ends the last.
    pub offsets: View<u32, 1>,
}
