//! Iterator chains, std's functions on arrays, `?` and `let` chains.

use crate::case::{Case, case};
use crate::check::{all_equal, evaluate, marked, vector};
use einkorn::Result;
use einkorn::prelude::*;
use std::{array, cmp, iter, mem};

pub fn cases() -> Vec<Case> {
    vec![
        case!(adaptors),
        case!(consumers),
        case!(closures_run_when_rust_runs_them),
        case!(over_views),
        case!(arrays_and_options),
    ]
}

/// An array and a count.
const INPUTS: [([i32; 5], u32); 5] =
    [([3, 1, 4, 1, 5], 0), ([2, 7, 1, 8, 2], 1), ([0; 5], 2), ([9, 8, 7, 6, 5], 4), ([1, 2, 3, 4, 9], 7)];

/// Shows the items and their order.
#[kernel_fn]
fn append(digits: i32, digit: i32) -> i32 {
    10 * digits + digit
}

fn adaptors(space: &Space) -> Result<()> {
    all_equal(evaluate!(space, INPUTS, |(a, n)| -> i32 {
        a.iter().copied().skip(n as usize).rev().fold(1, append),
        a.into_iter().rev().take(n as usize).fold(1, append),
        a.into_iter().step_by(n as usize + 1).rev().fold(1, append),
        a.into_iter().filter(|x| x % 2 == 1).skip(1).step_by(2).fold(1, append),
        a.iter().filter(|&&x| x > 1).enumerate().map(|(k, x)| k as i32 * x).sum::<i32>(),
        a.iter().zip(1..n + 1).rev().map(|(x, k)| x * k as i32).fold(1, append),
        a.into_iter().skip_while(|&x| x < 3).take_while(|&x| x != 5).fold(1, append),
        (0..n as i32 / 2).chain(a).filter_map(|x| (x != 1).then_some(x / 2)).fold(1, append),
        iter::zip(a, a.iter().skip(1)).map(|(x, y)| cmp::max(x, *y)).fold(1, append),
    }));
    Ok(())
}

fn consumers(space: &Space) -> Result<()> {
    all_equal(evaluate!(space, INPUTS, |(a, n)| -> i32 {
        (1..=n).product::<u32>(),
        (n..4).count(),
        a.iter().any(|&x| x < n as i32),
        a.iter().all(|&x| x > n as i32),
        a.iter().filter(|&&x| x != 1).position(|&x| x > 4).unwrap_or(9),
        a.into_iter().find(|&x| x > n as i32).unwrap_or(-1),
        a.iter().find_map(|&x| n.checked_sub(x as u32)).unwrap_or(99),
        a.into_iter().take_while(|&x| x > n as i32).last().unwrap_or(-1),
        a.into_iter().skip(n as usize).reduce(|x, y| x - y).unwrap_or(-1),
        a.iter().min().map_or(-1, |x| *x) + 10 * (0..n as i32).max().unwrap_or(-1),
        (0..5_usize).min_by_key(|&k| a[k]).unwrap() + 10 * (0..5_usize).max_by_key(|&k| a[k] % 2).unwrap(),
    }));
    Ok(())
}

fn closures_run_when_rust_runs_them(space: &Space) -> Result<()> {
    macro_rules! traced {
        ($(|$items:ident, $n:ident| $chain:expr,)*) => {
            evaluate!(space, INPUTS, |(a, n)| -> i32 {$({
                let (mut seen, $n) = (1, n as usize);
                let $items = a.into_iter().map(|x| {
                    seen = append(seen, x);
                    x
                });
                let last = $chain;
                append(seen, last)
            },)*})
        };
    }
    all_equal(traced! {
        |items, n| items.take(n).fold(0, |_, x| x),
        |items, n| items.skip(n).fold(0, |_, x| x),
        |items, n| items.rev().find(|&x| x > n as i32).unwrap_or(0),
        |items, n| items.take_while(|&x| x > n as i32).fold(0, |_, x| x),
        |items, n| items.filter(|&x| x > 1).take(n).fold(0, |_, x| x),
    });
    Ok(())
}

fn over_views(space: &Space) -> Result<()> {
    let x = vector(space, "x", &[1, 2, 3, 4, 5, 6, 7])?;
    let (odd, mut out) = (x.subview([1..])?, marked::<i32, 2>(space, "out", [3, 4])?);
    let fill = kernel!(|i| {
        let mut row = out.slice_mut((i, ..));
        for (cell, (a, b)) in row.iter_mut().zip(x.iter().skip(i).zip(odd.iter().rev())) {
            *cell = a * b;
        }
        row.iter_mut().step_by(3).for_each(|cell| *cell += x.iter().sum::<i32>());
        row.swap(0, 1);
    });
    space.parallel_for("fill", 0..3, fill)?;
    assert_eq!(out.to_vec()?, [[12, 35, 15, 44], [18, 42, 20, 48], [24, 49, 25, 52]].as_flattened());
    Ok(())
}

#[kernel_fn]
fn ratio_of_neighbours(a: [i32; 5], k: usize) -> Option<i32> {
    a.get(k)?.checked_div(*a.get(k.checked_sub(1)?)?)
}

fn arrays_and_options(space: &Space) -> Result<()> {
    let (a, mut out) = ([2, 6, 0, 5, 20], View::zeros(space, "out", [6])?);
    let run = kernel!(|k| {
        let mut b: [i32; 3] = array::from_fn(|d| a[(k + d) % 5]).map(|x| x + 1);
        let (first, second) = (mem::take(&mut b[0]), mem::replace(&mut b[1], -1));
        b.reverse();
        let large = if let Some(ratio) = ratio_of_neighbours(a, k)
            && ratio > 0
            && let Some(less) = (ratio as u32).checked_sub(4)
        {
            less as i32
        } else {
            ratio_of_neighbours(a, k).map_or(-1, |ratio| 100 + ratio)
        };
        out[k] = (b, first + second, large);
    });
    space.parallel_for("arrays", 0..6, run)?;
    let expected = [(1, 10, -1), (6, 8, 103), (21, 7, 100), (3, 27, -1), (7, 24, 0), (1, 10, -1)];
    assert_eq!(out.to_vec()?, expected.map(|(last, sum, large)| ([last, -1, 0], sum, large)));
    Ok(())
}
