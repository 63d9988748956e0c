//! A stable merge sort. Teams sort tiles in scratch, and each pass then merges pairs of sorted runs, a tile to a team.
//!
//! A merge is shared out by *splits*: a binary search tells each part of the output where its items begin in the two runs.
//! The parts fit together only if the comparator is an order. So each checks that it ends where the next begins, and the
//! result is copied back only if they all did.

use crate::context::cannot;
use crate::search::boundary;
use einkorn::prelude::*;
use einkorn::{Error, ErrorKind, Result};
use std::cmp::Ordering;

/// The items that one thread merges. It is a power of two, as are all lengths of runs and tiles.
const SHARE: u32 = 8;
/// With more scratch, too few teams would fit one of a GPU's units.
const MOST_SCRATCH_BYTES: usize = 48 << 10;
/// Positions have 32 bits, and so does the end of the last pair of runs.
const MAX_ITEMS: usize = 1 << 31;

/// Sorts a view by a comparator. Elements that compare equal keep their order.
///
/// It allocates two more views of the same length, and waits for the result. After any error the view is as it was. That
/// includes a comparator that is found not to be a total order. The limit is 2^31 elements.
pub fn sort_by<T: Element>(
    space: &Space,
    items: &mut ViewRef<T, 1>,
    compare: impl KernelFn<fn(T, T) -> Ordering>,
) -> Result<()> {
    let outcome = check_len(items.len()).and_then(|()| sorted(space, items, compare));
    outcome.and_then(|sorted| deep_copy(items, &sorted)).map_err(|error| cannot("sort", items.label(), error))
}

fn check_len(len: usize) -> Result<()> {
    if len <= MAX_ITEMS {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Unsupported, format_args!("it has {len} elements, and the limit is {MAX_ITEMS}")))
}

/// How `len` items lie in pairs of sorted runs. Each pair but the last has `span` items, and `left` in its first run.
#[derive(Clone, Copy, Element)]
struct Runs {
    span: u32,
    left: u32,
    len: u32,
}

#[kernel_fn]
impl Runs {
    /// The start, the middle and the end of the pair around a position.
    fn around(self, position: u32) -> (u32, u32, u32) {
        let start = position & !(self.span - 1);
        (start, self.len.min(start + self.left), self.len.min(start + self.span))
    }

    /// Where the left run goes on, once its pair is merged up to `position`. `is_less` compares the items at two places.
    fn split(self, position: u32, is_less: impl Fn(u32, u32) -> bool) -> u32 {
        let (start, middle, end) = self.around(position);
        let least = start.max(middle.saturating_sub(end - position));
        boundary(least, middle.min(position), |left: u32| !is_less(middle + (position - left - 1), left))
    }
}

/// A team's scratch.
#[derive(Capture)]
struct Tile<T: Element> {
    threads: u32,
    items: Scratch<T, 1>,
    /// A gap after each share keeps the threads in different banks.
    merged: Scratch<T, 1>,
    splits: Scratch<u32, 1>,
}

impl<T: Element> Tile<T> {
    fn new(space: &Space) -> Self {
        let lens = |threads: u32| [threads * SHARE, threads * (SHARE + 1), threads].map(|len| [len as usize]);
        let fits = |&threads: &u32| {
            let [items, merged, splits] = lens(threads);
            let bytes = Scratch::<T, 1>::shmem_size(items) + Scratch::<T, 1>::shmem_size(merged);
            bytes + Scratch::<u32, 1>::shmem_size(splits) <= space.limits().scratch_bytes.min(MOST_SCRATCH_BYTES)
        };
        let on_chip = [256, 128, 64, 32].into_iter().find(fits);
        let allocate = |len| if on_chip.is_some() { Scratch::new(len) } else { Scratch::large(len) };
        let threads = on_chip.unwrap_or(32);
        let [items, merged, splits] = lens(threads);
        Self { threads, items: allocate(items), merged: allocate(merged), splits: Scratch::new(splits) }
    }
}

/// Merges each pair of runs among a tile's items. Gives false if the shares did not fit together.
#[kernel_fn]
fn merge<T: Element>(team: Team, tile: &mut Tile<T>, runs: Runs, is_less: impl Fn(T, T) -> bool) -> bool {
    let (shares, last) = (runs.len.div_ceil(SHARE).min(tile.threads), tile.threads * SHARE - 1);
    // Clamping changes no index, and lets the launch prove them.
    team.for_each(0..shares, |share: u32| {
        let split =
            runs.split(share * SHARE, |a: u32, b: u32| is_less(tile.items[a.min(last)], tile.items[b.min(last)]));
        tile.splits[share] = split;
    });
    let fits = team.reduce(0..shares, All, |share: u32| {
        let first = share * SHARE;
        let (_, mut middle, mut end) = runs.around(first);
        let mut left = tile.splits[share];
        let mut right = middle + first - left;
        for step in 0..SHARE.min(runs.len - first) {
            if first + step == end {
                (left, middle, end) = runs.around(first + step);
                right = middle;
            }
            let (earlier, later) = (tile.items[left.min(last)], tile.items[right.min(last)]);
            let takes_later = left == middle || (right < end && is_less(later, earlier));
            tile.merged[share * (SHARE + 1) + step] = if takes_later { later } else { earlier };
            right += u32::from(takes_later);
            left += u32::from(!takes_later);
        }
        first + SHARE >= end || left == tile.splits[(share + 1).min(tile.threads - 1)]
    });
    team.for_each(0..runs.len.min(last + 1), |i: u32| tile.items[i] = tile.merged[i + i / SHARE]);
    fits
}

fn sorted<T: Element>(
    space: &Space,
    items: &ViewRef<T, 1>,
    compare: impl KernelFn<fn(T, T) -> Ordering>,
) -> Result<View<T, 1>> {
    let mut tile = Tile::<T>::new(space);
    let (len, tile_len) = (items.len() as u32, tile.threads * SHARE);
    let (tiles, threads) = (len.div_ceil(tile_len), tile.threads as usize);
    let teams = || Teams::new(tiles as usize).size(threads);
    let mut from = View::<T, 1>::zeros(space, "sort_by runs", [items.len()])?;
    let mut to = View::<T, 1>::zeros(space, "sort_by runs", [if tiles > 1 { items.len() } else { 0 }])?;
    let mut splits = View::<u32, 1>::zeros(space, "sort_by splits", [tiles as usize])?;

    let sort_tiles = kernel!(|team: Team| {
        let first = team.index() as u32 * tile_len;
        let own_len = tile_len.min(len - first);
        team.for_each(0..own_len, |i: u32| tile.items[i] = items[(first + i).min(len - 1)]);
        let (mut width, mut fits) = (1, true);
        while width < own_len {
            let runs = Runs { span: 2 * width, left: width, len: own_len };
            fits &= merge(team, &mut tile, runs, |a: T, b: T| compare.call(a, b).is_lt());
            width *= 2;
        }
        team.for_each(0..own_len, |i: u32| {
            if first + i < len {
                from[first + i] = tile.items[i]
            }
        });
        fits
    });
    let mut fits = space.parallel_reduce("sort_by: tiles", teams(), All, sort_tiles)?;

    let mut width = tile_len;
    while fits && width < len {
        let runs = Runs { span: 2 * width, left: width, len };
        let split = kernel!(|i: u32| {
            splits[i] = runs.split(i * tile_len, |a: u32, b: u32| compare.call(from[a], from[b]).is_lt());
        });
        space.parallel_for("sort_by: split", 0..tiles, split)?;
        let merge_tiles = kernel!(|team: Team| {
            let first = team.index() as u32 * tile_len;
            let (own_len, (_, middle, end)) = (tile_len.min(len - first), runs.around(first));
            let left = splits[team.index()];
            let next = if first + own_len < end { splits[(team.index() as u32 + 1).min(tiles - 1)] } else { middle };
            let (right, lefts) = (middle + first - left, next.saturating_sub(left).min(own_len));
            team.for_each(0..own_len, |i: u32| {
                tile.items[i] = from[(if i < lefts { left + i } else { right + (i - lefts) }).min(len - 1)];
            });
            let own = Runs { span: tile_len, left: lefts, len: own_len };
            let shares_fit = merge(team, &mut tile, own, |a: T, b: T| compare.call(a, b).is_lt());
            team.for_each(0..own_len, |i: u32| {
                if first + i < len {
                    to[first + i] = tile.items[i]
                }
            });
            shares_fit && left + lefts == next
        });
        fits = space.parallel_reduce("sort_by: merge", teams(), All, merge_tiles)?;
        std::mem::swap(&mut from, &mut to);
        width *= 2;
    }

    let ascends = kernel!(|i: u32| compare.call(from[i + 1], from[i]).is_ge());
    if fits && space.parallel_reduce("sort_by: check", 0..len.saturating_sub(1), All, ascends)? {
        return Ok(from);
    }
    let message = "the comparator is not a total order; for floats, use `total_cmp`";
    Err(Error::new(ErrorKind::InvalidArgument, message))
}
