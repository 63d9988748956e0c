//! A pass on the host, where a tile is one worker's loop.

use super::digits::{RADIX, digit};
use super::tiles::{Pairs, Tiles};
use crate::{Element, Number, Result, ViewRef, kernel};

/// A tile is long, so that each digit's keys fill whole cache lines.
const LEAST_TILE_LEN: usize = 16 << 10;
const MOST_TILES: usize = 1024;

pub(super) fn tile_len(keys: usize) -> usize {
    keys.div_ceil((keys / LEAST_TILE_LEN).clamp(1, MOST_TILES))
}

pub(super) fn count<K: Number>(tiles: &mut Tiles, shift: u32, keys: &ViewRef<K, 1>) -> Result<()> {
    let count = kernel!(|tile| {
        let mut bins = [0; RADIX];
        for source in tile * tiles.len..keys.len().min((tile + 1) * tiles.len) {
            bins[digit(keys[source], shift) as usize] += 1;
        }
        for bin in 0..RADIX {
            tiles.offsets[[bin, tile]] = bins[bin];
        }
    });
    tiles.space.parallel_for("sort: count", 0..tiles.count, count)
}

pub(super) fn scatter<K: Number, V: Element>(
    tiles: &Tiles,
    shift: u32,
    from: &Pairs<K, V>,
    to: &mut Pairs<K, V>,
) -> Result<()> {
    let (keys, values, new_keys, new_values) = (&*from.keys, &*from.values, &mut *to.keys, &mut *to.values);
    let scatter = kernel!(|tile| {
        let mut next = [0; RADIX];
        for bin in 0..RADIX {
            next[bin] = tiles.offsets[[bin, tile]];
        }
        for source in tile * tiles.len..keys.len().min((tile + 1) * tiles.len) {
            let key = keys[source];
            let bin = digit(key, shift) as usize;
            let target = next[bin] as usize;
            next[bin] += 1;
            new_keys[target] = key;
            if !values.is_empty() {
                new_values[target] = values[source];
            }
        }
    });
    tiles.space.parallel_for("sort: scatter", 0..tiles.count, scatter)
}
