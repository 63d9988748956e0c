//! Moves chosen elements to the front of their view. Each result is built in a spare view, so an error changes nothing.

use crate::context::cannot;
use einkorn::prelude::*;
use einkorn::{Result, copy_if};

/// Moves the elements that pass `test` before those that fail it, and returns their number. Both groups keep their order.
///
/// The test runs once for each element.
pub fn partition<T: Element>(
    space: &Space,
    items: &mut ViewRef<T, 1>,
    test: impl KernelFn<fn(T) -> bool>,
) -> Result<usize> {
    partition_stably(space, items, test).map_err(|error| cannot("partition", items.label(), error))
}

fn partition_stably<T: Element>(
    space: &Space,
    items: &mut ViewRef<T, 1>,
    test: impl KernelFn<fn(T) -> bool>,
) -> Result<usize> {
    let len = items.len();
    let mut passes = View::<bool, 1>::zeros(space, "partition marks", [len])?;
    let mut spare = View::<T, 1>::zeros(space, "partition spare", [len])?;
    let mark = kernel!(|i| {
        let has_passed = test.call(items[i]);
        passes[i] = has_passed;
        has_passed as usize
    });
    let count = space.parallel_reduce("partition: mark", 0..len, Sum, mark)?;
    let place = kernel!(|i| passes[i] as usize, |i, before, own| {
        spare[if own == 1 { before } else { count + (i - before) }] = items[i];
    });
    space.parallel_scan("partition: place", 0..len, Sum, place)?;
    deep_copy(items, &spare).map(|()| count)
}

/// Moves the first element of each run of equal ones to the front, in order, and returns their number.
///
/// The rest of the view keeps its values. Sort it first to drop every repeat.
pub fn unique<T: Element + PartialEq>(space: &Space, items: &mut ViewRef<T, 1>) -> Result<usize> {
    unique_by(space, items, kernel!(|earlier: T, later: T| earlier == later))
}

/// As [`unique`], but drops each element for which `is_same(the one before it, it)` holds. That test cannot write.
pub fn unique_by<T: Element>(
    space: &Space,
    items: &mut ViewRef<T, 1>,
    is_same: impl KernelFn<fn(T, T) -> bool>,
) -> Result<usize> {
    keep_firsts(space, items, is_same).map_err(|error| cannot("drop the repeats in", items.label(), error))
}

fn keep_firsts<T: Element>(
    space: &Space,
    items: &mut ViewRef<T, 1>,
    is_same: impl KernelFn<fn(T, T) -> bool>,
) -> Result<usize> {
    let mut spare = View::<T, 1>::zeros(space, "unique spare", [items.len()])?;
    let from = &*items;
    let count = copy_if(space, &mut spare, from, kernel!(|i| i == 0 || !is_same.call(from[i - 1], from[i])))?;
    deep_copy(&mut *items.subview_mut((..count,))?, &*spare.subview((..count,))?).map(|()| count)
}
