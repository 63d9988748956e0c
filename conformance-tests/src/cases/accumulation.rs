//! Atomic updates that a backend may gather in private copies, and those just beyond what allows it.

use crate::case::{Case, F64, Need, case};
use crate::check::{MARKER, faults, filled, indices, marked, same, vector};
use einkorn::prelude::*;
use einkorn::{Complex, Result};

/// Enough for copies of a few thousand bins to pay on any device.
const ITEMS: usize = (1 << 18) + 37;
const BINS: usize = 331;

/// Scatters the items, without 64-bit arithmetic.
#[kernel_fn]
fn key(i: usize) -> usize {
    ((i as u32).wrapping_mul(0x9e37_79b9) >> 9) as usize
}

/// The bins after each item has updated one of the first `used`.
fn expected<T: Copy>(start: T, len: usize, used: usize, items: usize, update: impl Fn(T, usize) -> T) -> Vec<T> {
    let mut bins = vec![start; len];
    (0..items).for_each(|i| bins[key(i) % used] = update(bins[key(i) % used], i));
    bins
}

fn counted(len: usize, used: usize, items: usize) -> Vec<u32> {
    expected(MARKER, len, used, items, |count, _| count + 1)
}

fn count(space: &Space, counts: &mut ViewRef<u32, 1>, used: usize, items: usize) -> Result<()> {
    let bins = counts.as_atomic();
    space.parallel_for("count", 0..items, kernel!(|i| bins[key(i) % used] += 1))
}

/// One kernel with a view for each operation. The last bin of each is never touched.
macro_rules! operations {
    ($name:ident $T:ident, $($view:ident = $start:expr, |$bin:ident, $i:ident| $update:expr, |$old:ident| $new:expr;)*) => {
        fn $name(space: &Space) -> Result<()> {
            $(let mut $view = filled::<$T, 1>(space, stringify!($view), [BINS + 1], $start)?;)*
            {
                $(let $view = $view.as_atomic();)*
                space.parallel_for("accumulate", 0..ITEMS, kernel!(|item| {
                    $({
                        let ($bin, $i) = (key(item) % BINS, item);
                        $update;
                    })*
                }))?;
            }
            $(same(stringify!($view), &$view.to_vec()?, expected::<$T>($start, BINS + 1, BINS, ITEMS, |$old, $i| $new));)*
            Ok(())
        }
    };
}

macro_rules! integers {
    ($($name:ident $T:ident),*) => {$(
        operations! {
            $name $T,
            sums = 7, |bin, i| if i % 3 == 0 { sums[bin] -= i as $T } else { sums[bin] += i as $T },
                |old| if i % 3 == 0 { old.wrapping_sub(i as $T) } else { old.wrapping_add(i as $T) };
            least = 100, |bin, i| least.fetch_min(bin, (key(i + 1) as $T).wrapping_sub(50) | 8),
                |old| old.min((key(i + 1) as $T).wrapping_sub(50) | 8);
            greatest = $T::MIN + 1, |bin, i| greatest.fetch_max(bin, $T::MIN + (i % 101) as $T),
                |old| old.max($T::MIN + (i % 101) as $T);
            common = !2, |bin, i| common[bin] &= !(((i % 97 == 0) as $T) << (i as u32 % $T::BITS)),
                |old| old & !(((i % 97 == 0) as $T) << (i as u32 % $T::BITS));
            any = 2, |bin, i| any[bin] |= ((i % 97 == 0) as $T) << (i as u32 % $T::BITS),
                |old| old | (((i % 97 == 0) as $T) << (i as u32 % $T::BITS));
            parity = 5, |bin, i| parity[bin] ^= i as $T, |old| old ^ i as $T;
        }
    )*};
}
integers!(of_u8 u8, of_i16 i16, of_u32 u32, of_i32 i32, of_i64 i64, of_u64 u64);

// Small whole numbers add up exactly in any order.
macro_rules! floats {
    ($($name:ident $T:ident),*) => {$(
        operations! {
            $name $T,
            sums = 0.5, |bin, i| if i % 3 == 0 { sums[bin] -= 1.0 } else { sums[bin] += (i % 7) as $T },
                |old| if i % 3 == 0 { old - 1.0 } else { old + (i % 7) as $T };
            least = 9e9, |bin, i| least.fetch_min(bin, if i % 5 == 0 { $T::NAN } else { i as $T }),
                |old| if i % 5 == 0 { old } else { old.min(i as $T) };
            greatest = -9e9, |bin, i| greatest.fetch_max(bin, -1.0 - i as $T), |old| old.max(-1.0 - i as $T);
        }
    )*};
}
floats!(of_f32 f32, of_f64 f64);

pub fn cases() -> Vec<Case> {
    let all_on = |element| Need::Atomics { operation: None, element, memory: "global" };
    let counts = Need::atomic_add("u32");
    vec![
        case!(of_u8, all_on("u8")),
        case!(of_i16, all_on("i16")),
        case!(of_u32, all_on("u32")),
        case!(of_i32, all_on("i32")),
        case!(of_i64, all_on("i64")),
        case!(of_u64, all_on("u64")),
        case!(of_f32, all_on("f32")),
        case!(of_f64, all_on("f64")),
        case!(complex_bins, F64, Need::atomic_add("f64")),
        case!(untouched_bins_keep_their_bits, all_on("f32")),
        case!(sizes_around_the_threshold, counts),
        case!(subviews_with_gaps, counts),
        case!(two_names_for_one_view, all_on("u32")),
        case!(halves_of_one_buffer, counts),
        case!(used_results, counts),
        case!(mixed_operations, all_on("u32")),
        case!(in_every_pattern, counts),
        case!(from_several_threads, counts),
        case!(after_a_fault, counts),
    ]
}

fn complex_bins(space: &Space) -> Result<()> {
    let start = Complex::new(1.0_f64, 2.0);
    let mut sums = filled(space, "sums", [BINS], start)?;
    let bins = sums.as_atomic();
    space.parallel_for("add", 0..ITEMS, kernel!(|i| bins[key(i) % BINS] += Complex::new(1.0, -2.0)))?;
    same("sums", &sums.to_vec()?, expected(start, BINS, BINS, ITEMS, |sum, _| sum + Complex::new(1.0, -2.0)));
    Ok(())
}

/// Merging a plain zero, or an infinity, would change these.
fn untouched_bins_keep_their_bits(space: &Space) -> Result<()> {
    let odd = [0x8000_0000, 0x7fc0_1234, 0x7f80_0000, 0xff80_0000];
    let start: Vec<_> = odd.into_iter().map(f32::from_bits).chain([1.0; BINS]).collect();
    let (mut sums, mut minima) = (vector(space, "sums", &start)?, vector(space, "minima", &start)?);
    let (sum, least) = (sums.as_atomic(), minima.as_atomic());
    space.parallel_for(
        "skip",
        0..ITEMS,
        kernel!(|i| {
            sum[4 + key(i) % BINS] += 1.0;
            least.fetch_min(4 + key(i) % BINS, 0.5);
        }),
    )?;
    for view in [sums, minima] {
        same(view.label(), &odd, view.to_vec()?[..4].iter().map(|value| value.to_bits()));
    }
    Ok(())
}

/// From no copy at all, through fewer copies than workers, to plenty. The copies of one launch must not reach the next.
fn sizes_around_the_threshold(space: &Space) -> Result<()> {
    for bins in [1, 100, 256, 513, 4000, 12_289, 70_001] {
        for items in [1023, 1024, 4 * bins - 1, 4 * bins, 8 * bins + 1, ITEMS] {
            let mut counts = marked::<u32, 1>(space, "counts", [bins])?;
            count(space, &mut counts, bins, items)?;
            same(&format!("{items} items in {bins} bins"), &counts.to_vec()?, counted(bins, bins, items));
        }
    }
    Ok(())
}

fn subviews_with_gaps(space: &Space) -> Result<()> {
    let (extents, counts) = ([23, 19], counted(17 * 11, 17 * 11, ITEMS));
    for layout in [Layout::right(extents), Layout::left(extents), Layout::strided(extents, [3, 71])?] {
        let mut grid = marked::<u32, 2>(space, "grid", layout)?;
        let mut inner = grid.subview_mut([3..20, 5..16])?;
        let bins = inner.as_atomic();
        space.parallel_for("count", 0..ITEMS, kernel!(|i| bins[[key(i) % 187 / 11, key(i) % 11]] += 1))?;
        let at = |[r, c]: [usize; 2]| {
            if (3..20).contains(&r) && (5..16).contains(&c) { counts[(r - 3) * 11 + c - 5] } else { MARKER }
        };
        same("grid", &grid.to_vec()?, indices(extents).map(at));
    }
    let mut table = marked::<u32, 2>(space, "table", Layout::right([BINS, 3]))?;
    count(space, &mut table.index_axis_mut(1, 1)?, BINS, ITEMS)?;
    same("column", &table.to_vec()?, counted(BINS, BINS, ITEMS).into_iter().flat_map(|sum| [MARKER, sum, MARKER]));
    Ok(())
}

/// An item must see its own update through the other name.
fn two_names_for_one_view(space: &Space) -> Result<()> {
    let mut counts = marked::<u32, 1>(space, "counts", [BINS])?;
    let bins = counts.as_atomic();
    let alias = bins;
    let unseen: u32 = space.parallel_reduce(
        "alias",
        0..ITEMS,
        Sum,
        kernel!(|i| {
            bins[key(i) % BINS] += 1;
            (alias[key(i) % BINS] == MARKER) as u32
        }),
    )?;
    assert_eq!(unseen, 0);
    same("counts", &counts.to_vec()?, counted(BINS, BINS, ITEMS));
    Ok(())
}

fn halves_of_one_buffer(space: &Space) -> Result<()> {
    let mut counts = marked::<u32, 1>(space, "counts", [2 * BINS])?;
    let (mut front, mut back) = counts.split_at_mut(0, BINS)?;
    let (low, high) = (front.as_atomic(), back.as_atomic());
    space.parallel_for(
        "halves",
        0..ITEMS,
        kernel!(|i| {
            low[key(i) % BINS] += 1;
            high[key(i) % BINS] += 1;
        }),
    )?;
    same("counts", &counts.to_vec()?, counted(BINS, BINS, ITEMS).repeat(2));
    Ok(())
}

/// Tickets must be unique, while a view beside them may still be private.
fn used_results(space: &Space) -> Result<()> {
    let (mut counters, mut counts) = (marked::<u32, 1>(space, "next", [BINS])?, marked(space, "counts", [BINS])?);
    let mut tickets = marked::<u32, 1>(space, "tickets", [ITEMS])?;
    let (next, bins) = (counters.as_atomic(), counts.as_atomic());
    space.parallel_for(
        "draw",
        0..ITEMS,
        kernel!(|i| {
            tickets[i] = next.fetch_add(key(i) % BINS, 1);
            bins[key(i) % BINS] += 1_u32;
        }),
    )?;
    let mut drawn: Vec<_> = tickets.to_vec()?.into_iter().zip(0..).map(|(ticket, i)| (key(i) % BINS, ticket)).collect();
    drawn.sort_unstable();
    let ends = counted(BINS, BINS, ITEMS);
    same("tickets", &drawn, (0..BINS).flat_map(|bin| (MARKER..ends[bin]).map(move |ticket| (bin, ticket))));
    same("counts", &counts.to_vec()?, ends);
    Ok(())
}

/// No one identity serves a sum and a maximum.
fn mixed_operations(space: &Space) -> Result<()> {
    let mut cells = marked::<u32, 1>(space, "cells", [BINS + 1])?;
    let bins = cells.as_atomic();
    space.parallel_for(
        "mixed",
        0..ITEMS,
        kernel!(|i| {
            bins[key(i) % BINS] += 1;
            bins.fetch_max(BINS, i as u32);
        }),
    )?;
    same("cells", &cells.to_vec()?, counted(BINS, BINS, ITEMS).into_iter().chain([ITEMS as u32 - 1]));
    Ok(())
}

fn in_every_pattern(space: &Space) -> Result<()> {
    let (rows, columns, mut counts) = (4099, 65, marked::<u32, 1>(space, "counts", [BINS])?);
    let (bins, items) = (counts.as_atomic(), rows * columns);
    space.parallel_for("box", [0..rows, 0..columns], kernel!(|[r, c]| bins[key(r * columns + c) % BINS] += 1))?;
    space.parallel_for(
        "teams",
        Teams::new(rows),
        kernel!(|team: Team| team.for_each(0..columns, |c| bins[key(team.index() * columns + c) % BINS] += 1)),
    )?;
    let reduced = space.parallel_reduce(
        "reduce",
        0..items,
        Sum,
        kernel!(|i| {
            bins[key(i) % BINS] += 1;
            1_u32
        }),
    )?;
    let scanned = space.parallel_scan(
        "scan",
        0..items,
        Sum,
        kernel!(|_i| 1_u32, |_i, before| bins[key(before as usize) % BINS] += 1),
    )?;
    assert_eq!([reduced, scanned], [items as u32; 2]);
    same("counts", &counts.to_vec()?, expected(MARKER, BINS, BINS, items, |count, _| count + 4));
    Ok(())
}

/// Each launch merges while the others update or merge.
fn from_several_threads(space: &Space) -> Result<()> {
    let mut counts = marked::<u32, 1>(space, "counts", [4000])?;
    let bins = counts.as_atomic();
    let launches = || {
        (0..3).try_for_each(|_| space.parallel_for("count", 0..ITEMS, kernel!(|i| bins[key(i) % 4000] += 1)))?;
        space.fence()
    };
    std::thread::scope(|scope| {
        let threads = [(); 3].map(|()| scope.spawn(launches));
        threads.into_iter().try_for_each(|thread| thread.join().expect("a launch does not panic"))
    })?;
    same("counts", &counts.to_vec()?, expected(MARKER, 4000, 4000, ITEMS, |count, _| count + 9));
    Ok(())
}

/// The fault names the user's view, and leaves nothing behind for the next launch.
fn after_a_fault(space: &Space) -> Result<()> {
    let mut counts = marked::<u32, 1>(space, "counts", [BINS])?;
    faults(space, count(space, &mut counts, BINS + 1, ITEMS), &["`count`", "`counts`", "[331]"]);
    let mut counts = marked::<u32, 1>(space, "counts", [BINS])?;
    count(space, &mut counts, BINS, ITEMS)?;
    same("counts", &counts.to_vec()?, counted(BINS, BINS, ITEMS));
    Ok(())
}
