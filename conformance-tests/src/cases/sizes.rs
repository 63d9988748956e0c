//! Kernels at the limits of the language, and past them.

use crate::case::{Case, I64, case};
use crate::check::{fails, same, vector};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use std::array;

pub fn cases() -> Vec<Case> {
    vec![
        case!(large_local_arrays_run).in_child(),
        case!(a_large_table_is_copied_in_a_reduction).needs(I64).in_child(),
        case!(a_wide_sum_follows_the_tree),
        case!(a_wide_value_may_mix_types_and_reducers).needs(I64),
        case!(a_wide_reducer_is_joined_in_order_into_a_view),
        case!(teams_give_wide_values_and_their_faults),
        case!(larger_kernels_are_refused_and_spoil_nothing),
        case!(a_long_match_runs),
    ]
}

fn fill_four_arrays<const LEN: usize>(space: &Space) -> Result<()> {
    let mut out = View::<u32, 1>::zeros(space, "out", [300])?;
    let marks = kernel!(|i| {
        let mut a = [1_u32; LEN];
        let mut b = [20_u32; LEN];
        let mut c = [300_u32; LEN];
        let mut d = [4000_u32; LEN];
        a[i + i / 2] += 1;
        b[i] += a[i];
        c[i] += b[i];
        d[LEN - 1 - i] += c[i];
        out[i] = d[LEN - 1 - i];
    });
    space.parallel_for("marks", 0..300, marks)?;
    same("out", &out.to_vec()?, (0..300).map(|i| if i < 2 { 4322 } else { 4321 }));
    Ok(())
}

/// The most that every device keeps in private memory, and the language's most.
fn large_local_arrays_run(space: &Space) -> Result<()> {
    fill_four_arrays::<512>(space)?;
    fill_four_arrays::<{ 16 << 10 }>(space)
}

#[kernel_fn]
fn paths(corner: u64) -> [[u64; 60]; 60] {
    let mut table = [[corner; 60]; 60];
    for r in 1..60 {
        for c in 1..60 {
            table[r][c] = table[r - 1][c] + table[r][c - 1];
        }
    }
    table
}

fn a_large_table_is_copied_in_a_reduction(space: &Space) -> Result<()> {
    let count = kernel!(|i: u32| {
        let table = paths(u64::from(i) << 32);
        table[5 + i as usize % 2][5]
    });
    let expected = (0..200).map(|i: u64| (i << 32) * [252, 462][i as usize % 2]).sum::<u64>();
    assert_eq!(space.parallel_reduce("paths", 0..200, Sum, count)?, expected);
    Ok(())
}

fn tree(leaves: &[f32]) -> f32 {
    match leaves {
        [leaf] => *leaf,
        _ => {
            let (earlier, later) = leaves.split_at(leaves.len().next_power_of_two() / 2);
            tree(earlier) + tree(later)
        }
    }
}

/// A device takes 2,048 of these values at a time. The host would take long over several such batches, and has none.
fn a_wide_sum_follows_the_tree(space: &Space) -> Result<()> {
    const WIDTH: usize = 5000;
    let len = if space.limits().host_memory { 300 } else { 2 * 2048 + 300 };
    let terms = Vec::from_iter((0..len).map(|i| 1.0 / (i + 3) as f32));
    let x = vector(space, "x", &terms)?;
    let row = kernel!(|i| {
        let mut row = [0.0; WIDTH];
        row[i % 7 * 800] = x[i];
        row[WIDTH - 1] = x[i];
        row
    });
    let column = |k: usize| {
        let term = |i: usize| if k == WIDTH - 1 || k == i % 7 * 800 { terms[i] } else { 0.0 };
        if k == WIDTH - 1 || k.is_multiple_of(800) { tree(&Vec::from_iter((0..len).map(term))) } else { 0.0 }
    };
    same("sums", &space.parallel_reduce("columns", 0..len, Sum, row)?, (0..WIDTH).map(column));
    Ok(())
}

fn a_wide_value_may_mix_types_and_reducers(space: &Space) -> Result<()> {
    let value = kernel!(|[i, j]: [i32; 2]| {
        let pairs: [_; 300] = array::from_fn(|k| (k as i8 - i as i8, i64::from(j) << (k % 40)));
        let peaks = if i < j { array::from_fn(|k| (k as i32 * i - j) as f32) } else { [-1.0; 400] };
        (pairs, peaks, i * j)
    });
    let (sums, peaks, least) = space.parallel_reduce("mixed", [-2..3, 1..4], (Sum, Max, MinLoc), value)?;
    same("sums", &sums, (0..300).map(|k| ((15 * k) as i8, 30 << (k % 40))));
    same("peaks", &peaks, (0..400).map(|k| (2 * k - 3).max(k - 2).max(-1) as f32));
    assert_eq!(least, Some((-6, [-2, 3])));
    Ok(())
}

fn a_wide_reducer_is_joined_in_order_into_a_view(space: &Space) -> Result<()> {
    const WIDTH: usize = 1100;
    let append =
        reducer!([(0_u32, 1_u32); WIDTH], |a, b| array::from_fn(|k| (a[k].0 * b[k].1 + b[k].0, a[k].1 * b[k].1)));
    let rows = Vec::from_iter((1..6).map(|i| array::from_fn(|k| ((i + k as u32) % 10, 10))));
    let (digits, mut numbers) = (vector(space, "digits", &rows)?, View::zeros(space, "numbers", [])?);
    space.parallel_reduce_into("append", 0..5, append, &mut numbers, kernel!(|i| digits[i]))?;
    let number = |k: u32| ((1..6).fold(0, |number, i| 10 * number + (i + k) % 10), 100_000);
    same("numbers", &numbers.to_vec()?[0], (0..WIDTH as u32).map(number));
    Ok(())
}

fn teams_give_wide_values_and_their_faults(space: &Space) -> Result<()> {
    let bins = vector(space, "bins", &[7_u32, 299, 7, 300])?;
    let count = kernel!(|team: Team| {
        let mut counts = [0_u32; 300];
        counts[bins[team.index()] as usize] = team.reduce(0..team.count(), Sum, |k| k as u32);
        counts
    });
    fails(space.parallel_reduce("count", Teams::new(4), Sum, &count), ErrorKind::Fault, &["`count`", "300"]);
    let counts = space.parallel_reduce("count", Teams::new(3), Sum, &count)?;
    same("counts", &counts, (0..300).map(|k| 6 * u32::from(k == 7) + 3 * u32::from(k == 299)));
    Ok(())
}

fn larger_kernels_are_refused_and_spoil_nothing(space: &Space) -> Result<()> {
    let mut out = vector(space, "out", &[3_u32])?;
    let huge = kernel!(|i| {
        let mut a = [0_u32; 1 << 26];
        a[i] = 1;
        out[i] = a[0];
    });
    fails(space.parallel_for("huge", 0..1, huge), ErrorKind::Unsupported, &["`huge`", "67108864 numbers"]);
    same("out", &out.to_vec()?, [3]);
    Ok(())
}

fn a_long_match_runs(space: &Space) -> Result<()> {
    macro_rules! squares {
        ($i:ident, $($n:literal)*) => {{
            let plain = |$i: u32| match $i { 3 if $i > 5 => 0, $($n => $n * $n,)* 30 | 31 => return 7, _ => 1 } + 1;
            let kernel = kernel!(|$i: u32| match $i { 3 if $i > 5 => 0, $($n => $n * $n,)* 30 | 31 => return 7, _ => 1 } + 1);
            assert_eq!(space.parallel_reduce("squares", 0..40, Sum, kernel)?, (0..40).map(plain).sum::<u32>());
        }};
    }
    squares!(i, 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25);
    Ok(())
}
