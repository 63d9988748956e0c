//! A pass on a device. A team orders its tile in scratch, so that neighbouring threads write neighbouring keys.
//!
//! An index that comes from memory is clamped, though it is always in range, as the launch can then prove every access and
//! needs no barriers for faults.

use super::digits::{RADIX, digit, greatest, lower_digits};
use super::nibbles::{ROWS, RUN, order_by_nibble};
use super::tiles::{Pairs, Tiles};
use crate::{AtomicView, Element, Limits, Number, Result, Scratch, Sum, Team, Teams, ViewRef, kernel, kernel_fn};

/// The tiles of a *block*, which one team counts. Only the blocks' totals are scanned, as that goes across memory.
pub(super) const BLOCK: usize = 4;

/// A tile of lone keys that needs more rounds is ordered by nibbles.
const MOST_ROUNDS: u32 = 6;

/// What `shmem_size` adds to the six scratch views of a scatter.
const PADDING: usize = 6 * 8;

/// A run for each of the most threads whose scratch fits a team's.
pub(super) fn tile_len(limits: &Limits, key_bytes: usize) -> usize {
    // Pairs need a key and two tickets for each place, and lone keys no more.
    let bytes = |threads: usize| threads * (RUN * (key_bytes + 8) + 4 * ROWS) + 8 * RADIX + PADDING;
    let fits = |&threads: &usize| threads <= limits.max_team_size && bytes(threads) <= limits.scratch_bytes;
    // Larger tiles write longer runs of keys, but two teams should fit on one processor.
    let most_threads: usize = if key_bytes <= 4 { 512 } else { 256 };
    RUN * (5..=most_threads.ilog2()).rev().map(|power| 1 << power).find(fits).unwrap_or(16)
}

/// Past the end is padding, which has the greatest digits and so sorts after every key.
#[kernel_fn]
fn read_padded<K: Number>(keys: &ViewRef<K, 1>, position: u32, padding: K) -> K {
    // With no branch around it, a work-item's loads are in flight together.
    let last = (keys.len() - 1) as u32;
    let key = keys[position.min(last) as usize];
    if position > last { padding } else { key }
}

pub(super) fn count<K: Number>(tiles: &mut Tiles, shift: u32, keys: &ViewRef<K, 1>) -> Result<()> {
    let (tile_len, blocks, padding) = (tiles.len as u32, tiles.count.div_ceil(BLOCK), greatest::<K>());
    let mut tally = Scratch::<u32, 1>::new([BLOCK * RADIX]);
    let bins = tally.as_atomic();
    let count = kernel!(|team: Team| {
        let (block, block_len) = (team.index(), BLOCK as u32 * tile_len);
        team.for_each(0..block_len, |i: u32| {
            let key = read_padded(keys, block as u32 * block_len + i, padding);
            bins[(i / tile_len * RADIX as u32 + digit(key, shift)) as usize] += 1;
        });
        team.for_each(0..RADIX, |bin| {
            let mut sum = 0;
            for tile in 0..BLOCK {
                sum += bins[tile * RADIX + bin];
                tiles.in_block[(block * (BLOCK + 1) + tile + 1) * RADIX + bin] = sum;
            }
            tiles.offsets[[bin, block]] = sum;
        });
    });
    tiles.space.parallel_for("sort: count", Teams::new(blocks).size(tiles.len / RUN), count)
}

/// Finds where each digit starts in the ordered tile, and how far its keys move from there to the output.
#[kernel_fn]
fn plan_moves(
    team: Team,
    offsets: &ViewRef<u32, 2>,
    in_block: &ViewRef<u32, 1>,
    starts: AtomicView<'_, u32, 1>,
    moves: &mut ViewRef<u32, 1>,
) {
    let block = team.index() / BLOCK;
    let row = (team.index() + block) * RADIX;
    // These loads come before any barrier, so they wait for memory together with those of the keys.
    team.for_each(0..RADIX, |bin| {
        let earlier = in_block[row + bin];
        starts[bin] = in_block[row + RADIX + bin] - earlier;
        moves[bin] = offsets[[bin, block]] + earlier;
    });
    team.scan(
        0..RADIX,
        Sum,
        |bin| starts[bin],
        |bin, before| {
            starts[bin] = before;
            moves[bin] -= before;
        },
    );
}

/// Moves the keys of an ordered tile to the output.
#[kernel_fn]
fn write_keys<K: Number>(
    team: Team,
    tile_len: u32,
    shift: u32,
    ordered: &ViewRef<K, 1>,
    moves: &ViewRef<u32, 1>,
    to: &mut ViewRef<K, 1>,
) {
    let last = (to.len() - 1) as u32;
    team.for_each(0..tile_len, |i: u32| {
        let key = ordered[i as usize];
        let target = i + moves[digit(key, shift) as usize];
        if target <= last {
            to[target as usize] = key;
        }
    });
}

/// Keys that have no values are ordered themselves.
///
/// A pass keeps the order of equal digits only so that the lower digits stay sorted. So keys with the same lower digits can
/// take their places from atomic counters, in one *round*. In the early passes most tiles need few rounds.
pub(super) fn scatter_keys<K: Number>(
    tiles: &Tiles,
    shift: u32,
    from: &Pairs<K, K>,
    to: &mut Pairs<K, K>,
) -> Result<()> {
    let (threads, offsets, in_block) = (tiles.len / RUN, &*tiles.offsets, &*tiles.in_block);
    let (keys, new_keys, padding) = (&*from.keys, &mut *to.keys, greatest::<K>());
    let [mut staged, mut other] = [tiles.len; 2].map(|len| Scratch::<K, 1>::new([len]));
    let [mut counters, mut starts, mut moves] = [threads * ROWS, RADIX, RADIX].map(|len| Scratch::<u32, 1>::new([len]));
    let next = starts.as_atomic();
    let scatter = kernel!(|team: Team| {
        let tile_len = (threads * RUN) as u32;
        let start = team.index() as u32 * tile_len;
        team.for_each(0..tile_len, |i: u32| {
            staged[i as usize] = read_padded(keys, start + i, padding);
            // Storing all of scratch spares it a slower loop of zeros.
            other[i as usize] = padding;
        });
        plan_moves(team, offsets, in_block, next, &mut moves);
        let is_whole = start + tile_len <= keys.len() as u32;
        let (least, most) = (lower_digits(staged[0], shift), lower_digits(staged[threads * RUN - 1], shift));
        if is_whole & (least.1 == most.1) & (most.0 - least.0 < MOST_ROUNDS) {
            for round in 0..most.0 - least.0 + 1 {
                team.for_each(0..threads, |thread| {
                    // All loads come first, as none can pass an atomic operation.
                    let own: [K; RUN] = std::array::from_fn(|k| staged[k * threads + thread]);
                    for key in own {
                        if lower_digits(key, shift).0 == least.0 + round {
                            let place = next.fetch_add(digit(key, shift) as usize, 1);
                            other[place.min(tile_len - 1) as usize] = key;
                        }
                    }
                });
            }
            write_keys(team, tile_len, shift, &other, &moves, new_keys);
        } else {
            team.for_each(0..threads * ROWS, |k| counters[k] = 0);
            order_by_nibble(team, threads, &staged, &mut other, &mut counters, |key: K| digit(key, shift));
            order_by_nibble(team, threads, &other, &mut staged, &mut counters, |key: K| digit(key, shift + 4));
            write_keys(team, tile_len, shift, &staged, &moves, new_keys);
        }
    });
    tiles.space.parallel_for("sort: scatter", Teams::new(tiles.count).size(threads), scatter)
}

/// For pairs it orders *tickets*, which hold a key's place in the tile above its digit.
pub(super) fn scatter_pairs<K: Number, V: Element>(
    tiles: &Tiles,
    shift: u32,
    from: &Pairs<K, V>,
    to: &mut Pairs<K, V>,
) -> Result<()> {
    let (threads, offsets, in_block) = (tiles.len / RUN, &*tiles.offsets, &*tiles.in_block);
    let (keys, values, new_keys, new_values) = (&*from.keys, &*from.values, &mut *to.keys, &mut *to.values);
    let (mut staged, padding) = (Scratch::<K, 1>::new([tiles.len]), greatest::<K>());
    let [mut tickets, mut halfway, mut counters, mut starts, mut moves] =
        [tiles.len, tiles.len, threads * ROWS, RADIX, RADIX].map(|len| Scratch::<u32, 1>::new([len]));
    let starts = starts.as_atomic();
    let scatter = kernel!(|team: Team| {
        let (tile_len, last) = ((threads * RUN) as u32, (keys.len() - 1) as u32);
        let start = team.index() as u32 * tile_len;
        team.for_each(0..tile_len, |i: u32| {
            let key = read_padded(keys, start + i, padding);
            staged[i as usize] = key;
            tickets[i as usize] = i << 8 | digit(key, shift);
            halfway[i as usize] = 0;
        });
        team.for_each(0..threads * ROWS, |k| counters[k] = 0);
        plan_moves(team, offsets, in_block, starts, &mut moves);
        order_by_nibble(team, threads, &tickets, &mut halfway, &mut counters, |ticket: u32| ticket);
        order_by_nibble(team, threads, &halfway, &mut tickets, &mut counters, |ticket: u32| ticket >> 4);
        team.for_each(0..tile_len, |i: u32| {
            let ticket = tickets[i as usize];
            let (source, target) = ((ticket >> 8).min(tile_len - 1), i + moves[(ticket & 0xff) as usize]);
            let key = staged[source as usize];
            if target <= last {
                new_keys[target as usize] = key;
                new_values[target as usize] = values[(start + source).min(last) as usize];
            }
        });
    });
    tiles.space.parallel_for("sort: scatter pairs", Teams::new(tiles.count).size(threads), scatter)
}
