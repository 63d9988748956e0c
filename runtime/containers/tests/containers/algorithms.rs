//! A device compiles each kernel anew for each type and comparator, so a case has few.

use crate::{fails, long, shapes, vector};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use einkorn_containers::{binary_search, lower_bound, partition, reduce_by_key, sort_by, unique, upper_bound};
use fastrand::Rng;
use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, Element)]
enum Rule {
    Descending,
    /// An order within each tile, which only the later merges find broken.
    Circular,
    Arbitrary,
    AlwaysLess,
    Faulty,
}

/// Each item is a key and its first position.
fn sort_with(space: &Space, items: &mut ViewRef<(u32, u32), 1>, rule: Rule) -> Result<()> {
    let compare = kernel!(|a: (u32, u32), b: (u32, u32)| match rule {
        Rule::Circular if a.0.min(b.0) > 900 && a.1.abs_diff(b.1) > 2048 => a.0.cmp(&b.0),
        Rule::Descending | Rule::Circular => b.0.cmp(&a.0),
        Rule::Arbitrary => ((a.1 * 0x9e37_79b9 + b.1) * 0x85eb_ca6b >> 30).cmp(&2),
        Rule::AlwaysLess => Ordering::Less,
        Rule::Faulty => (1 / a.0).cmp(&b.0),
    });
    sort_by(space, items, compare)
}

/// A tile has up to 2,048 of these items.
pub fn sorts_stably(space: &Space) -> Result<()> {
    let mut random = Rng::with_seed(1);
    for len in shapes(space, [0, 1, 2, 9, 2048], [2049, long(space, 6500)]) {
        let keys = random.u32(2..1000);
        let mut items = Vec::from_iter((0..len as u32).map(|position| (random.u32(..keys), position)));
        let mut view = View::from_slice(space, "items", Layout::strided([len], [2])?, &items)?;
        sort_with(space, &mut view, Rule::Descending)?;
        items.sort_by_key(|item| std::cmp::Reverse(item.0));
        assert!(view.to_vec()? == items, "{len} items");
    }

    let items = Vec::from_iter((0..4200).map(|position| (random.u32(..1000), position)));
    let mut view = View::from_slice(space, "items", Layout::strided([items.len()], [2])?, &items)?;
    for rule in [Rule::Circular, Rule::Arbitrary, Rule::AlwaysLess] {
        fails(sort_with(space, &mut view, rule), ErrorKind::InvalidArgument, &["`items`", "not a total order"]);
    }
    let mut zeros = View::zeros(space, "zeros", Layout::strided([4200], [2])?)?;
    fails(sort_with(space, &mut zeros, Rule::Faulty), ErrorKind::Fault, &["`zeros`", "zero"]);
    assert!(view.to_vec()? == items);
    shapes(space, [200], []).into_iter().try_for_each(|len| sort_rows_too_large_for_the_chip(space, len))
}

fn sort_rows_too_large_for_the_chip(space: &Space, len: u32) -> Result<()> {
    let mut random = Rng::with_seed(2);
    let mut rows = Vec::from_iter((0..len).map(|position| [random.u32(..50) << 8 | position; 24]));
    let mut view = vector(space, "rows", &rows)?;
    sort_by(space, &mut view, kernel!(|a: [u32; 24], b: [u32; 24]| a[23].cmp(&b[23])))?;
    rows.sort_unstable();
    assert!(view.to_vec()? == rows);
    Ok(())
}

pub fn drops_repeats(space: &Space) -> Result<()> {
    let mut random = Rng::with_seed(3);
    for len in shapes(space, [0, 1, 2], [long(space, 1500)]) {
        let items = Vec::from_iter((0..len).map(|_| random.i16(-1..2)));
        let (mut view, mut firsts) = (vector(space, "items", &items)?, items.clone());
        firsts.dedup();
        assert_eq!(unique(space, &mut view)?, firsts.len());
        assert!(view.to_vec()? == [&firsts, &items[firsts.len()..]].concat(), "{len} items");
    }
    Ok(())
}

pub fn partitions_stably(space: &Space) -> Result<()> {
    let mut random = Rng::with_seed(4);
    for (len, limit) in shapes(space, [(0, 50)], [(70, 0), (70, 100), (long(space, 1500), 37)]) {
        let items = Vec::from_iter((0..len).map(|_| random.u32(..)));
        let (mut view, mut calls) = (vector(space, "items", &items)?, vector(space, "calls", &[0_u32])?);
        let test = kernel!(|item: u32| {
            calls[0] += 1;
            item % 100 < limit
        });
        let (passed, failed): (Vec<u32>, Vec<u32>) = items.iter().partition(|&&item| item % 100 < limit);
        assert_eq!(partition(space, &mut view, test)?, passed.len());
        assert!(view.to_vec()? == [passed, failed].concat(), "{len} items");
        assert_eq!(calls.to_vec()?, [len as u32]);
    }
    Ok(())
}

pub fn searches_as_std_does(space: &Space) -> Result<()> {
    let mut random = Rng::with_seed(5);
    for len in shapes(space, [0], [1, 2, 100]) {
        let mut items = Vec::from_iter((0..len).map(|_| random.u8(1..59) as f32));
        items.sort_by(f32::total_cmp);
        let (sorted, mut found) = (vector(space, "sorted", &items)?, View::zeros(space, "found", [60])?);
        let search = kernel!(|i| {
            let exact = binary_search(&sorted, i as f32).unwrap_or_else(|gap| 1000 + gap);
            found[i] = [lower_bound(&sorted, i as f32), upper_bound(&sorted, i as f32), exact];
        });
        space.parallel_for("search", 0..60, search)?;
        let expected = (0..60).map(|i| {
            let [lower, upper] =
                [i as f32 - 0.5, i as f32 + 0.5].map(|edge| items.partition_point(|&item| item < edge));
            [lower, upper, if lower < upper { lower } else { 1000 + lower }]
        });
        assert_eq!(found.to_vec()?, Vec::from_iter(expected));
    }
    Ok(())
}

/// A float to add, and an affine map to compose, which does not commute.
type Term = (f32, (u32, u32));

#[kernel_fn]
fn compose(a: (u32, u32), b: (u32, u32)) -> (u32, u32) {
    (a.0 * b.0, a.1 * b.0 + b.1)
}

fn tree(leaves: &[Term]) -> Term {
    if let [leaf] = leaves {
        return *leaf;
    }
    let (earlier, later) = leaves.split_at(leaves.len().next_power_of_two() / 2);
    let (a, b) = (tree(earlier), tree(later));
    (a.0 + b.0, compose(a.1, b.1))
}

/// A piece has 256 values, so the longest run takes three steps.
pub fn reduces_runs_in_the_documented_tree(space: &Space) -> Result<()> {
    let (mut random, reducer) = (Rng::with_seed(6), (Sum, reducer!((1_u32, 0_u32), |a, b| compose(a, b))));
    let short = Vec::from_iter((0..300).map(|_| random.usize(1..5)));
    let mixed = [&[257, 256, 1], &short[..], &[long(space, 65_600), 2, 700]].concat();
    for lens in shapes(space, [vec![], vec![1], short, vec![20; 9]], [mixed]) {
        let keys = Vec::from_iter((0..).zip(&lens).flat_map(|(run, &len)| std::iter::repeat_n(run % 3, len)));
        let values = Vec::from_iter(keys.iter().map(|_| (random.f32(), (random.u32(..) | 1, random.u32(..)))));
        let (key_view, value_view) = (vector::<u32>(space, "keys", &keys)?, vector(space, "values", &values)?);
        let (firsts, totals) = reduce_by_key(space, &key_view, &value_view, reducer)?;
        assert_eq!(firsts.to_vec()?, Vec::from_iter((0..lens.len() as u32).map(|run| run % 3)));
        let mut rest = &values[..];
        assert_eq!(totals.to_vec()?, Vec::from_iter(lens.iter().map(|&len| tree(rest.split_off(..len).unwrap()))));
    }
    let (keys, values) = (vector(space, "keys", &[1_u32, 2])?, View::<Term, 1>::zeros(space, "values", [3])?);
    fails(reduce_by_key(space, &keys, &values, reducer), ErrorKind::InvalidArgument, &["3 values", "`keys` has 2"]);
    Ok(())
}
