//! `sort`, `sort_by_key` and `copy_if`. A device compiles a sort for each pair of types, so the cases share a few.

use crate::case::{Case, F64, I64, case};
use crate::check::{MARKER, fails, filled, marked, noise, same, vector};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result, copy_if, sort, sort_by_key};

pub fn cases() -> Vec<Case> {
    vec![
        case!(sort_awkward_lengths),
        case!(sort_patterned_keys),
        case!(sort_floats_in_total_order),
        case!(sort_wide_floats, F64, I64),
        case!(sort_strided_pairs_stably),
        case!(sort_millions).only_on_gpus(),
        case!(sort_refuses_mismatches),
        case!(copy_if_awkward_lengths),
        case!(copy_if_strided_by_another_view),
        case!(copy_if_errors),
    ]
}

/// Sorts the floats that have these bits.
fn check_sort(space: &Space, what: &str, bits: impl Iterator<Item = u32>) -> Result<()> {
    let mut keys = Vec::from_iter(bits.map(f32::from_bits));
    let mut view = vector(space, "keys", &keys)?;
    sort(space, &mut view)?;
    keys.sort_unstable_by(f32::total_cmp);
    same(what, &Vec::from_iter(view.to_vec()?.into_iter().map(f32::to_bits)), keys.into_iter().map(f32::to_bits));
    Ok(())
}

/// A device's tile has 15 keys for each of up to 512 threads, its block has 4 tiles, and the host has two tiles from 32,768 keys.
fn sort_awkward_lengths(space: &Space) -> Result<()> {
    for len in [0, 1, 2, 17, 959, 960, 1921, 3839, 3840, 3841, 7679, 7680, 7681, 15_360, 15_361, 30_720, 30_721, 32_769]
    {
        check_sort(space, &format!("{len} keys"), (0..len).map(|at| noise(at) as u32))?;
    }
    Ok(())
}

/// These fill one counter, look like padding, or need from none to four passes.
fn sort_patterned_keys(space: &Space) -> Result<()> {
    let check = |what, key: fn(usize) -> u32| check_sort(space, what, (0..4001).map(key));
    check("equal", |_| 7)?;
    check("one differs", |at| if at == 4000 { 0x100 } else { 0x200 })?;
    check("descending", |at| 5000 - at as u32)?;
    check("three digits", |at| noise(at) as u32 & 0x7f01_00f0)?;
    check_sort(space, "few lower digits in a tile", (0..20_001).map(|at| noise(at) as u32 & 0xffff_010f))?;
    check("mostly the greatest", |at| if at % 97 == 5 { noise(at) as u32 } else { u32::MAX >> 1 })
}

macro_rules! total_order {
    ($name:ident $T:ident $bits:ident) => {
        fn $name(space: &Space) -> Result<()> {
            let odd = [$T::from_bits(1), $T::from_bits($T::INFINITY.to_bits() + 1), $T::from_bits($bits::MAX >> 1)];
            let edges = [0.0, 1.0, $T::MIN_POSITIVE, $T::MAX, $T::INFINITY, $T::NAN].into_iter().chain(odd);
            let others = (0..4100).map(|at| $T::from_bits(noise(at) as $bits));
            let mut keys = Vec::from_iter(edges.flat_map(|edge| [edge, -edge, edge]).chain(others));
            let mut view = vector(space, "keys", &keys)?;
            sort(space, &mut view)?;
            keys.sort_by($T::total_cmp);
            same(
                "bits",
                &Vec::from_iter(view.to_vec()?.into_iter().map($T::to_bits)),
                keys.into_iter().map($T::to_bits),
            );
            Ok(())
        }
    };
}
total_order!(sort_floats_in_total_order f32 u32);
total_order!(sort_wide_floats f64 u64);

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Record {
    position: u32,
    flag: bool,
    parts: [i16; 2],
}

/// The keys are narrow, signed and often equal. They and the values lie among others, which must stay.
fn sort_strided_pairs_stably(space: &Space) -> Result<()> {
    const ROWS: usize = 4103;
    let record = |at: usize| Record { position: at as u32, flag: at.is_multiple_of(3), parts: [at as i16, -1] };
    let mut keys = Vec::from_iter((0..3 * ROWS).map(|at| noise(at) as i8));
    let mut values = Vec::from_iter((0..2 * ROWS).map(record));
    let mut key_table = View::from_slice(space, "keys", Layout::right([ROWS, 3]), &keys)?;
    let mut value_table = View::from_slice(space, "values", Layout::right([ROWS, 2]), &values)?;
    let (mut key_column, mut value_column) = (key_table.index_axis_mut(1, 1)?, value_table.index_axis_mut(1, 1)?);
    sort_by_key(space, &mut *key_column.subview_mut((2..ROWS - 1,))?, &mut *value_column.subview_mut((2..ROWS - 1,))?)?;

    let mut pairs = Vec::from_iter((2..ROWS - 1).map(|row| (keys[3 * row + 1], values[2 * row + 1])));
    pairs.sort_by_key(|pair| pair.0);
    for (row, pair) in (2..).zip(pairs) {
        (keys[3 * row + 1], values[2 * row + 1]) = pair;
    }
    same("keys", &key_table.to_vec()?, keys);
    same("values", &value_table.to_vec()?, values);
    Ok(())
}

/// With this many tiles, a device compiles the tile's length into the kernels.
fn sort_millions(space: &Space) -> Result<()> {
    let mut pairs = Vec::from_iter((0..5_000_011).map(|at| (noise(at) as u32 & 0xf0ff_0f0f, at as u32)));
    let (keys, values): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
    let (mut keys, mut values) = (vector(space, "keys", &keys)?, vector(space, "values", &values)?);
    sort_by_key(space, &mut keys, &mut values)?;
    pairs.sort_unstable();
    same("pairs", &Vec::from_iter(keys.to_vec()?.into_iter().zip(values.to_vec()?)), pairs);
    // A sample shows that the first of these need every pass, and misses the one key that makes the others need it.
    check_sort(space, "lone keys", (0..5_000_011).map(|at| noise(at) as u32))?;
    check_sort(
        space,
        "one wide key",
        (0..5_000_011).map(|at| if at == 4_000_000 { 1 << 24 } else { noise(at) as u32 >> 16 }),
    )
}

fn sort_refuses_mismatches(space: &Space) -> Result<()> {
    let (mut keys, mut short) = (vector(space, "cells", &[3_u32, 1, 2])?, vector(space, "atoms", &[8_u32, 9])?);
    let parts = ["`cells`", "`atoms`", "3 keys and 2 values"];
    fails(sort_by_key(space, &mut keys, &mut short), ErrorKind::InvalidArgument, &parts);
    if !space.limits().host_memory {
        let mut elsewhere = vector(&Space::open("serial")?, "elsewhere", &[6_u32, 5, 4])?;
        let parts = ["`elsewhere` is in the memory of `serial"];
        fails(sort(space, &mut elsewhere), ErrorKind::InvalidArgument, &parts);
        fails(sort_by_key(space, &mut keys, &mut elsewhere), ErrorKind::InvalidArgument, &parts);
        fails(copy_if(space, &mut elsewhere, &keys, kernel!(|_| true)), ErrorKind::InvalidArgument, &parts);
        assert_eq!(elsewhere.to_vec()?, [6, 5, 4]);
    }
    assert_eq!((keys.to_vec()?, short.to_vec()?), (vec![3, 1, 2], vec![8, 9]));
    Ok(())
}

fn copy_if_awkward_lengths(space: &Space) -> Result<()> {
    for (len, limit) in [(0, 50), (1, 100), (257, 0), (1025, 100), (70_001, 37)] {
        let items = Vec::from_iter((0..len).map(|at| noise(at) as u32));
        let (from, mut to) = (vector(space, "from", &items)?, marked(space, "to", [len + 1])?);
        let count = copy_if(space, &mut to, &from, kernel!(|i| from[i] % 100 < limit))?;
        let mut expected = Vec::from_iter(items.into_iter().filter(|item| item % 100 < limit));
        assert_eq!(count, expected.len(), "{len} items");
        expected.resize(len + 1, MARKER);
        same("to", &to.to_vec()?, expected);
    }
    Ok(())
}

/// The output has exactly the room that is needed, and the predicate has a long array and an early return.
fn copy_if_strided_by_another_view(space: &Space) -> Result<()> {
    let (items, blank) = (Vec::from_iter((0..2002).map(|at| (at as i16, at as f32))), (-1, -1.0));
    let kinds = Vec::from_iter((0..1001).map(|at| (noise(at) % 13) as u8));
    let wanted: [bool; 12] = std::array::from_fn(|kind| kind % 3 == 1);
    let chosen = Vec::from_iter((0..1001).filter(|&row| kinds[row] % 3 == 1).map(|row| items[2 * row + 1]));
    let (from, kinds) =
        (View::from_slice(space, "from", Layout::right([1001, 2]), &items)?, vector(space, "kinds", &kinds)?);
    let mut to = filled(space, "to", Layout::right([chosen.len(), 2]), blank)?;
    let predicate = kernel!(|row| {
        if kinds[row] == 12 {
            return false;
        }
        wanted[kinds[row] as usize]
    });
    assert_eq!(copy_if(space, &mut *to.index_axis_mut(1, 0)?, &*from.index_axis(1, 1)?, predicate)?, chosen.len());
    same("to", &to.to_vec()?, chosen.into_iter().flat_map(|item| [item, blank]));
    Ok(())
}

fn copy_if_errors(space: &Space) -> Result<()> {
    let (from, mut to) = (vector(space, "from", &[1_u32, 2, 3, 4, 5])?, marked(space, "to", [2])?);
    let parts = ["`from`", "`to`", "3 elements are chosen", "room for 2"];
    let odd = |to: &mut ViewRef<u32, 1>, ahead: usize| copy_if(space, to, &from, kernel!(|i| from[i + ahead] % 2 == 1));
    fails(odd(&mut to, 0), ErrorKind::InvalidArgument, &parts);
    fails(odd(&mut to, 1), ErrorKind::Fault, &["`from`", "5"]);

    let mut seen = marked::<u32, 1>(space, "seen", [5])?;
    let writes = kernel!(|i| {
        seen[i] = 1;
        false
    });
    fails(copy_if(space, &mut to, &from, writes), ErrorKind::InvalidArgument, &["mutably borrowed"]);
    let shared = seen.as_atomic();
    let counts = kernel!(|i| shared.fetch_add(i, 1) == 0);
    fails(copy_if(space, &mut to, &from, counts), ErrorKind::InvalidArgument, &["atomic"]);
    assert_eq!((to.to_vec()?, seen.to_vec()?), (vec![MARKER; 2], vec![MARKER; 5]));
    Ok(())
}
