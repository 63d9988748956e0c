//! A stable radix sort, from the lowest digit to the highest.

use super::check_space;
use super::device::{scatter_keys, scatter_pairs};
use super::digits::varying_shifts;
use super::pass::Scatter;
use super::tiles::{Pairs, Tiles};
use crate::space::Strictness;
use crate::{Element, Error, Number, Result, Space, View, ViewRef, deep_copy, kernel};

/// Positions have 32 bits, and the padding of the last tile needs some too.
const MAX_KEYS: usize = 4_000_000_000;

/// Sorts a view in ascending order. Floats take the order of `total_cmp`, and keep their bits.
/// On a [reproducible](Space::reproducible) space, all NaNs become one and go last.
///
/// It allocates a second view of the same length. If that fails, or the sort is refused, the keys are as they were. On a
/// device the last step is queued, as a launch is. The limit is 4,000,000,000 keys.
///
/// ```
/// use einkorn::prelude::*;
///
/// let space = Space::auto()?;
/// let mut x = View::from_slice(&space, "x", [4], &[2.5_f32, -1.0, 7.0, 0.5])?;
/// einkorn::sort(&space, &mut x)?;
/// assert_eq!(x.to_vec()?, [-1.0, 0.5, 2.5, 7.0]);
/// # Ok::<(), einkorn::Error>(())
/// ```
pub fn sort<K: Number>(space: &Space, keys: &mut ViewRef<K, 1>) -> Result<()> {
    let mut no_values = View::<K, 1>::zeros(space, "sort values", [0])?;
    sort_pairs(space, Pairs { keys, values: &mut no_values }, scatter_keys)
        .map_err(|error| error.during(format_args!("cannot sort view `{}`", keys.label())))
}

/// Sorts `keys` as [`sort`] does, and moves each value with its key. Pairs with equal keys keep their order.
///
/// ```
/// use einkorn::prelude::*;
///
/// let space = Space::auto()?;
/// let mut cells = View::from_slice(&space, "cells", [4], &[7_u32, 2, 7, 2])?;
/// let mut atoms = View::from_slice(&space, "atoms", [4], &[0, 1, 2, 3])?;
/// einkorn::sort_by_key(&space, &mut cells, &mut atoms)?;
/// assert_eq!((cells.to_vec()?, atoms.to_vec()?), (vec![2, 2, 7, 7], vec![1, 3, 0, 2]));
/// # Ok::<(), einkorn::Error>(())
/// ```
pub fn sort_by_key<K: Number, V: Element>(
    space: &Space,
    keys: &mut ViewRef<K, 1>,
    values: &mut ViewRef<V, 1>,
) -> Result<()> {
    let outcome = if keys.len() == values.len() {
        sort_pairs(space, Pairs { keys, values }, scatter_pairs)
    } else {
        Err(Error::invalid(format_args!("there are {} keys and {} values", keys.len(), values.len())))
    };
    outcome.map_err(|error| error.during(format_args!("cannot sort view `{}` by `{}`", values.label(), keys.label())))
}

fn check_len(len: usize) -> Result<()> {
    if len <= MAX_KEYS {
        return Ok(());
    }
    Err(Error::unsupported(format_args!("there are {len} keys, and the limit is {MAX_KEYS}; sort them in parts")))
}

/// Everything that can be refused comes before the first move in `pairs`, as the first pass writes the spare views.
fn sort_pairs<K: Number, V: Element>(space: &Space, mut pairs: Pairs<K, V>, scatter: Scatter<K, V>) -> Result<()> {
    check_space(space, pairs.keys)?;
    check_space(space, pairs.values)?;
    check_len(pairs.keys.len())?;
    if K::HAS_FLOAT && space.strictness == Strictness::Reproducible {
        // A NaN's bits depend on the backend that made it, and would decide its place.
        let (keys, nan) = (&mut *pairs.keys, K::cast(f32::NAN));
        let range = 0..keys.len();
        let unify = kernel!(|i| if f32::cast(keys[i]).is_nan() {
            keys[i] = nan
        });
        space.ordinary().parallel_for("sort: NaNs", range, unify)?;
    }
    // A stable sort has one result, in whatever order its kernels work.
    let (space, len) = (&space.ordinary(), pairs.keys.len());
    let shifts = varying_shifts(space, pairs.keys)?;
    if shifts.is_empty() {
        return Ok(());
    }
    let mut tiles = Tiles::new(space, len, size_of::<K>())?;
    let mut spare_keys = View::zeros(space, "sort keys", [len])?;
    let mut spare_values = View::zeros(space, "sort values", [pairs.values.len()])?;
    let mut spare = Pairs { keys: &mut spare_keys, values: &mut spare_values };
    for both in shifts.chunks(2) {
        tiles.pass(both[0], &pairs, &mut spare, scatter)?;
        if let Some(&shift) = both.get(1) {
            tiles.pass(shift, &spare, &mut pairs, scatter)?;
        } else {
            deep_copy(pairs.keys, spare.keys)?;
            deep_copy(pairs.values, spare.values)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_keys_than_the_limit_are_refused() {
        assert!(check_len(MAX_KEYS).is_ok());
        let error = check_len(MAX_KEYS + 1).unwrap_err();
        assert_eq!(error.kind(), crate::ErrorKind::Unsupported);
        assert!(error.to_string().contains("4000000001 keys, and the limit is 4000000000"));
    }
}
