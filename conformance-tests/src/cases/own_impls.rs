//! Marked `impl`s of std's traits, where a kernel reaches them without naming them.

use crate::case::{Case, I64, case};
use crate::check::{all_equal, evaluate, fails, same, vector};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};
use std::cmp::Ordering;
use std::ops::{AddAssign, Index, IndexMut};

pub fn cases() -> Vec<Case> {
    vec![
        case!(comparisons_use_those_of_the_parts),
        case!(a_part_is_compared_only_after_equal_ones),
        case!(a_default_uses_those_of_the_parts, I64),
        case!(an_update_reads_through_index),
        case!(equal_indices_may_mean_two_elements),
        case!(updates_through_index_mut_all_count, I64),
        case!(an_operator_that_changes_nothing_is_still_an_update),
    ]
}

/// Only its last three digits count, in falling order.
#[derive(Clone, Copy, Debug, Element)]
struct Key(u32);

#[kernel_fn]
impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.0 % 1000 == other.0 % 1000
    }
}

#[kernel_fn]
impl PartialOrd for Key {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (other.0 % 1000).partial_cmp(&(self.0 % 1000))
    }
}

#[kernel_fn]
impl Default for Key {
    fn default() -> Self {
        Self(7)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Element)]
struct Entry {
    key: Key,
    weight: f32,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Element)]
enum Slot {
    Free,
    Taken(Entry),
}

#[kernel_fn]
fn slot(key: Key, weight: f32) -> Slot {
    if key.0 == 0 { Slot::Free } else { Slot::Taken(Entry { key, weight }) }
}

fn comparisons_use_those_of_the_parts(space: &Space) -> Result<()> {
    let (keys, weights) = ([0, 1, 2, 1001].map(Key), [0.5, 1.0, 2.0, f32::NAN]);
    let inputs = Vec::from_iter((0..64).map(|n| (keys[n % 4], keys[n / 4 % 4], weights[n / 16])));
    all_equal(evaluate!(space, inputs, |(a, b, w)| -> u32 {
        Some(a) == Some(b),
        Some(a) != (w > 1.0).then_some(b),
        Ok::<Key, u8>(a) == Ok(b),
        Some(a) < Some(b),
        (w, a) == (1.0, b),
        (w, a) >= (1.0, b),
        [a, Key(3)] == [b, Key(2003)],
        [a, Key(4)] < [b, Key(3)],
        Entry { key: a, weight: w } == Entry { key: b, weight: 1.0 },
        Entry { key: a, weight: w } <= Entry { key: b, weight: 1.0 },
        slot(a, w) == slot(b, 1.0),
        slot(a, w) > slot(b, 1.0),
        slot(a, w).partial_cmp(&slot(b, 1.0)).map_or(9, |order| order as i8 + 1),
    }));
    Ok(())
}

#[derive(Clone, Copy, Debug, Element)]
struct Reciprocal(u32);

#[kernel_fn]
impl PartialEq for Reciprocal {
    fn eq(&self, other: &Self) -> bool {
        100 / self.0 == 100 / other.0
    }
}

#[derive(Clone, Copy, PartialEq, Element)]
struct Guarded(bool, Reciprocal);

fn a_part_is_compared_only_after_equal_ones(space: &Space) -> Result<()> {
    all_equal(evaluate!(space, [0_u32, 51, 7], |n| -> u32 {
        Guarded(n != 0, Reciprocal(n)) == Guarded(true, Reciprocal(60)),
        (n != 0).then_some(Reciprocal(n)) == (n != 0).then_some(Reciprocal(60)),
    }));
    Ok(())
}

fn a_default_uses_those_of_the_parts(space: &Space) -> Result<()> {
    all_equal(evaluate!(space, [0_usize, 1], |n| -> u32 {
        Entry::default().key.0,
        <[Entry; 2]>::default()[n].key.0,
        <(u8, Key)>::default().1.0,
    }));
    Ok(())
}

/// It reads one view and writes another.
#[derive(Capture)]
struct Double<'a> {
    old: &'a ViewRef<u32, 1>,
    new: &'a mut ViewRef<u32, 1>,
}

#[kernel_fn]
impl Index<usize> for Double<'_> {
    type Output = u32;
    fn index(&self, k: usize) -> &u32 {
        &self.old[k]
    }
}

#[kernel_fn]
impl IndexMut<usize> for Double<'_> {
    fn index_mut(&mut self, k: usize) -> &mut u32 {
        &mut self.new[k]
    }
}

fn an_update_reads_through_index(space: &Space) -> Result<()> {
    let (old, mut new) = (vector(space, "old", &[5, 6])?, vector(space, "new", &[0, 0])?);
    let mut double = Double { old: &old, new: &mut new };
    space.parallel_for("step", 0..2, kernel!(|i| double[i] = double[i] * 2 + 1))?;
    same("new", &new.to_vec()?, [11, 13]);
    Ok(())
}

#[derive(Capture)]
struct Window<'a> {
    cells: &'a mut ViewRef<u32, 1>,
    start: usize,
}

#[kernel_fn]
impl Index<usize> for Window<'_> {
    type Output = u32;
    fn index(&self, k: usize) -> &u32 {
        &self.cells[self.start + k]
    }
}

#[kernel_fn]
impl IndexMut<usize> for Window<'_> {
    fn index_mut(&mut self, k: usize) -> &mut u32 {
        &mut self.cells[self.start + k]
    }
}

fn equal_indices_may_mean_two_elements(space: &Space) -> Result<()> {
    let mut cells = vector(space, "cells", &[10, 20])?;
    let slide = kernel!(|i| {
        let mut window = Window { cells: &mut cells, start: i };
        window[0] = window[0] + {
            window.start += 1;
            1
        };
    });
    space.parallel_for("slide", 0..1, slide)?;
    same("cells", &cells.to_vec()?, [10, 11]);
    Ok(())
}

fn updates_through_index_mut_all_count(space: &Space) -> Result<()> {
    let (mut cells, bins) = (vector(space, "cells", &[0, 0, 0])?, vector(space, "bins", &[0_usize, 1])?);
    let mut window = Window { cells: &mut cells, start: 1 };
    space.parallel_for("count", 0..200_000, kernel!(|i| window[bins[i % 2]] = window[bins[i % 2]] + 1))?;
    same("cells", &cells.to_vec()?, [0, 100_000, 100_000]);
    Ok(())
}

#[kernel_fn]
impl AddAssign<()> for Key {
    fn add_assign(&mut self, (): ()) {}
}

fn an_operator_that_changes_nothing_is_still_an_update(space: &Space) -> Result<()> {
    let mut keys = vector(space, "keys", &[Key(5)])?;
    space.parallel_for("nothing", 0..1000, kernel!(|_| keys[0] += ()))?;
    assert_eq!(keys.to_vec()?[0].0, 5);
    let mut promised = keys.as_disjoint();
    fails(
        space.parallel_for("promised", 0..1000, kernel!(|_| promised[0] += ())),
        ErrorKind::InvalidArgument,
        &["race"],
    );
    Ok(())
}
