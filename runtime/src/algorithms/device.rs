//! A pass on a device. A team orders its tile in scratch, so that neighbouring threads write neighbouring keys.
//!
//! What it orders are *tickets*, which hold a key's place in the tile above its digit, whatever the key's type. Two
//! counting sorts do that, one for each nibble of the digit. In each, a thread counts its own run of tickets, so there
//! is no atomic and the order is kept. An index that comes from memory is clamped, though it is always in range, as
//! the launch can then prove every access and needs no barriers for faults.

use super::digits::{RADIX, digit};
use super::tiles::{Pairs, Tiles};
use crate::{Element, Limits, Number, Result, Scratch, Sum, Team, Teams, ViewRef, kernel, kernel_fn};

/// The tickets of one thread. Their count fits 4 bits, and an odd stride keeps threads in different banks.
const RUN: usize = 15;

/// The counters of one thread. Row `r` counts nibble `r` in its low half and `r + 8` in its high half. The last row
/// stays empty, and makes the stride of the scan odd.
const ROWS: usize = 9;

/// What `shmem_size` adds to the five scratch views of the scatter.
const PADDING: usize = 5 * 8;

/// A run for each of the most threads whose scratch fits a team's.
pub(super) fn tile_len(limits: &Limits, key_bytes: usize) -> usize {
    let bytes = |threads: usize| threads * (RUN * (key_bytes + 8) + 4 * ROWS) + 4 * RADIX + PADDING;
    let fits = |&threads: &usize| threads <= limits.max_team_size && bytes(threads) <= limits.scratch_bytes;
    RUN * [256, 128, 64, 32].into_iter().find(fits).unwrap_or(16)
}

/// A key and its digit. Past the end is padding, which has the greatest digit and so sorts after every key.
#[kernel_fn]
fn read_padded<K: Number>(keys: &ViewRef<K, 1>, position: u32, shift: u32) -> (K, u32) {
    // With no branch around it, a work-item's loads are in flight together.
    let last = (keys.len() - 1) as u32;
    let key = keys[position.min(last) as usize];
    (key, digit(key, shift) | if position > last { 0xff } else { 0 })
}

pub(super) fn count<K: Number>(tiles: &mut Tiles, shift: u32, keys: &ViewRef<K, 1>) -> Result<()> {
    let (tile_len, mut tally) = (tiles.len as u32, Scratch::<u32, 1>::new([RADIX]));
    let bins = tally.as_atomic();
    let count = kernel!(|team: Team| {
        let start = team.index() as u32 * tile_len;
        team.for_each(0..tile_len, |i: u32| bins[read_padded(keys, start + i, shift).1 as usize] += 1);
        team.for_each(0..RADIX, |bin| tiles.offsets[bin * tiles.count + team.index()] = bins[bin]);
    });
    tiles.space.parallel_for("sort: count", Teams::new(tiles.count).size(tiles.len / RUN), count)
}

/// Copies the tickets in the order of the nibble at `shift`.
#[kernel_fn]
fn order_by_nibble(
    team: Team,
    threads: usize,
    shift: u32,
    from: &ViewRef<u32, 1>,
    to: &mut ViewRef<u32, 1>,
    counters: &mut ViewRef<u32, 1>,
) {
    team.for_each(0..threads, |thread| {
        // Each of these has 4 bits for each row.
        let (mut both, mut high) = (0_u32, 0_u32);
        for k in 0..RUN {
            let nibble = from[thread * RUN + k] >> shift;
            let one = 1 << (4 * (nibble & 7));
            both += one;
            high += if nibble & 8 == 0 { 0 } else { one };
        }
        for row in 0..ROWS - 1 {
            counters[row * threads + thread] = ((both - high) >> (4 * row) & 15) | (high >> (4 * row) & 15) << 16;
        }
        counters[(ROWS - 1) * threads + thread] = 0;
    });
    let totals = team.scan(
        0..threads,
        Sum,
        |thread| {
            let mut sum = 0;
            for k in 0..ROWS {
                sum += counters[thread * ROWS + k];
            }
            sum
        },
        |thread, before| {
            let mut sum = before;
            for k in 0..ROWS {
                let count = counters[thread * ROWS + k];
                counters[thread * ROWS + k] = sum;
                sum += count;
            }
        },
    );
    team.for_each(0..threads, |thread| {
        let mut own = [0; RUN];
        for k in 0..RUN {
            own[k] = from[thread * RUN + k];
        }
        for k in 0..RUN {
            let nibble = own[k] >> shift;
            let (counter, half) = ((nibble & 7) as usize * threads + thread, 2 * (nibble & 8));
            let places = counters[counter];
            counters[counter] = places + (1 << half);
            // The high nibbles come after all the low ones.
            let place = (places + (totals << 16)) >> half & 0xffff;
            to[place.min((threads * RUN - 1) as u32) as usize] = own[k];
        }
    });
}

pub(super) fn scatter<K: Number, V: Element>(
    tiles: &Tiles,
    shift: u32,
    from: &Pairs<K, V>,
    to: &mut Pairs<K, V>,
) -> Result<()> {
    let (threads, offsets) = (tiles.len / RUN, &*tiles.offsets);
    let (keys, values, new_keys, new_values) = (&*from.keys, &*from.values, &mut *to.keys, &mut *to.values);
    let mut staged = Scratch::<K, 1>::new([tiles.len]);
    let [mut tickets, mut halfway, mut counters, mut moves] =
        [tiles.len, tiles.len, threads * ROWS, RADIX].map(|len| Scratch::<u32, 1>::new([len]));
    let scatter = kernel!(|team: Team| {
        let (tile, tile_len, last) = (team.index(), (threads * RUN) as u32, (keys.len() - 1) as u32);
        let start = tile as u32 * tile_len;
        team.for_each(0..tile_len, |i: u32| {
            let (key, digit) = read_padded(keys, start + i, shift);
            staged[i as usize] = key;
            tickets[i as usize] = i << 8 | digit;
        });
        // How far each digit's keys move, from the ordered tile to the output.
        team.scan(
            0..RADIX,
            Sum,
            |bin| offsets[bin * tiles.count + tile + 1] - offsets[bin * tiles.count + tile],
            |bin, before| moves[bin] = offsets[bin * tiles.count + tile] - before,
        );
        order_by_nibble(team, threads, 0, &tickets, &mut halfway, &mut counters);
        order_by_nibble(team, threads, 4, &halfway, &mut tickets, &mut counters);
        team.for_each(0..tile_len, |i: u32| {
            let ticket = tickets[i as usize];
            let (source, target) = ((ticket >> 8).min(tile_len - 1), i + moves[(ticket & 0xff) as usize]);
            let key = staged[source as usize];
            if target <= last {
                new_keys[target as usize] = key;
                if !values.is_empty() {
                    new_values[target as usize] = values[(start + source).min(last) as usize];
                }
            }
        });
    });
    tiles.space.parallel_for("sort: scatter", Teams::new(tiles.count).size(threads), scatter)
}
