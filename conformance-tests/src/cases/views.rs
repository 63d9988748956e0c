//! Allocating, filling, resizing and splitting views, and the elements that they hold.

use crate::case::{Case, F64, I64, Need, case};
use crate::check::{MARKER, fails, filled, indices, marked, same, vector};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};

const FIVE_GIB: usize = 5 << 30;

pub fn cases() -> Vec<Case> {
    vec![
        case!(start_as_zeros),
        case!(zero_extents),
        case!(shape_errors),
        case!(same_size_other_layout),
        case!(resize_keeps_the_overlap),
        case!(one_allocation_two_views),
        case!(many_views),
        case!(narrow_neighbours),
        case!(struct_layout),
        case!(padded_elements_that_end_inside_a_word),
        case!(mixed_fields, F64, I64),
        case!(rank_zero_and_eight_in_kernels),
        case!(end_of_five_gib, Need::Allocation(FIVE_GIB), I64).only_on_gpus(),
    ]
}

fn start_as_zeros(space: &Space) -> Result<()> {
    for len in [1, 3, 1021, 70_001] {
        // An allocator that recycles must clear what it hands out.
        drop(marked::<u8, 1>(space, "dirty", [len])?);
        same("zeros", &View::<u8, 1>::zeros(space, "clean", [len])?.to_vec()?, vec![0; len]);
    }
    Ok(())
}

fn zero_extents(space: &Space) -> Result<()> {
    let matrix = marked::<u32, 2>(space, "matrix", [4, 3])?;
    let rows = matrix.subview([4..4, 0..3])?;
    assert_eq!(rows.layout().span(), 0);
    let mut empty = marked::<u32, 2>(space, "empty", [0, 3])?;
    deep_copy(&mut empty, &rows)?;
    assert!(empty.to_vec()?.is_empty());
    let mut out = marked::<u32, 1>(space, "out", [5])?;
    space.parallel_for(
        "beside",
        0..5,
        kernel!(|i| {
            out[i] = if i < empty.len() { empty[[i, 0]] } else { empty.extent(1) as u32 };
        }),
    )?;
    assert_eq!(out.to_vec()?, [3; 5]);
    Ok(())
}

fn shape_errors(space: &Space) -> Result<()> {
    let (ten, mut five) = (marked::<u32, 1>(space, "ten", [10])?, marked(space, "five", [5])?);
    let invalid = ErrorKind::InvalidArgument;
    fails(deep_copy(&mut five, &ten), invalid, &["`ten`", "`five`", "10", "5"]);
    fails(five.copy_from_slice(&[1, 2]), invalid, &["`five`", "5", "2"]);
    let empty = View::<u32, 2>::zeros(space, "empty", [0, 3])?;
    fails(empty.subview([0..10, 0..3]), invalid, &["`empty`", "0..10", "[0, 3]"]);
    fails(Layout::ordered([2, 3, 4], [0, 0, 1]), invalid, &["[0, 0, 1]"]);
    fails(Layout::strided([2, 3], [2, 1]), invalid, &["[2, 1]"]);
    fails(
        View::<u32, 2>::zeros(space, "vast", [1 << 40, 1 << 40]),
        ErrorKind::OutOfMemory,
        &["`vast`", "1099511627776"],
    );
    let too_large = View::<u8, 1>::zeros(space, "petabyte", [1 << 50]).expect_err("no device holds a petabyte");
    assert!(too_large.to_string().contains("`petabyte`"), "{too_large}");
    assert_eq!(five.to_vec()?, [MARKER; 5]);
    Ok(())
}

fn same_size_other_layout(space: &Space) -> Result<()> {
    let values = [1.0_f32, 2.0, 3.0, 4.0, 5.0, 6.0];
    let from = View::from_slice(space, "from", Layout::strided([2, 3], [3, 1])?, &values)?;
    let mut to = marked(space, "to", Layout::strided([2, 3], [1, 2])?)?;
    deep_copy(&mut to, &from)?;
    assert_eq!(to.to_vec()?, values);
    to.fill(-0.0)?;
    assert!(to.to_vec()?.iter().all(|zero| zero.to_bits() == 1 << 31));
    Ok(())
}

fn resize_keeps_the_overlap(space: &Space) -> Result<()> {
    for layout in [Layout::right([3, 5]), Layout::left([3, 5]), Layout::strided([3, 5], [13, 2])?] {
        let mut view = View::from_slice(space, "view", layout, &Vec::from_iter(1..=15_usize))?;
        view.resize([7, 2])?;
        same("resized", &view.to_vec()?, indices([7, 2]).map(|[i, j]| if i < 3 { 5 * i + j + 1 } else { 0 }));
        view.resize([0, 2])?;
        view.resize([1, 2])?;
        assert_eq!((view.label(), view.to_vec()?), ("view", vec![0, 0]));
    }
    Ok(())
}

fn one_allocation_two_views(space: &Space) -> Result<()> {
    let mut whole = vector(space, "whole", &[0_u8, 1, 2, 3, 4, 5, 6, 7])?;
    let (first, mut second) = whole.split_at_mut(0, 4)?;
    space.parallel_for("shift", 0..4, kernel!(|i| second[i] = first[i] + 1))?;
    assert_eq!(whole.to_vec()?, [0, 1, 2, 3, 1, 2, 3, 4]);

    // These halves interleave in memory.
    let mut matrix = View::from_slice(space, "matrix", Layout::right([3, 4]), &Vec::from_iter(0..12))?;
    let (left, mut right) = matrix.split_at_mut(1, 2)?;
    deep_copy(&mut right, &left)?;
    assert_eq!(matrix.to_vec()?, [0, 1, 0, 1, 4, 5, 4, 5, 8, 9, 8, 9]);
    Ok(())
}

fn many_views(space: &Space) -> Result<()> {
    let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t] =
        std::array::from_fn(|at| vector(space, "one", &[at as u32 + 1]).expect("one element fits"));
    let total = space.parallel_reduce(
        "twenty",
        0..1,
        Sum,
        kernel!(|x| {
            let half = a[x] + b[x] + c[x] + d[x] + e[x] + f[x] + g[x] + h[x] + i[x] + j[x];
            half + k[x] + l[x] + m[x] + n[x] + o[x] + p[x] + q[x] + r[x] + s[x] + t[x]
        }),
    );
    match total {
        Ok(total) => assert_eq!(total, 210),
        refused => fails(refused, ErrorKind::Unsupported, &["`twenty`", "20"]),
    }
    Ok(())
}

fn narrow_neighbours(space: &Space) -> Result<()> {
    for n in [1001, 70_003] {
        let (mut bytes, mut shorts) =
            (marked::<u8, 1>(space, "bytes", [n + 2])?, marked::<i16, 1>(space, "shorts", [n])?);
        let (mut flags, mut inner) = (filled(space, "flags", [n], true)?, bytes.subview_mut((1..=n,))?);
        space.parallel_for(
            "narrow",
            0..n,
            kernel!(|i| {
                inner[i] = i as u8;
                shorts[i] -= i as i16;
                flags[i] = i % 3 == 0;
            }),
        )?;
        let edge = [MARKER as u8];
        same("bytes", &bytes.to_vec()?, edge.into_iter().chain((0..n).map(|i| i as u8)).chain(edge));
        same("shorts", &shorts.to_vec()?, (0..n).map(|i| (MARKER as i16).wrapping_sub(i as i16)));
        same("flags", &flags.to_vec()?, (0..n).map(|i| i % 3 == 0));
    }
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct ArrayFirst {
    position: [f32; 3],
    mass: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
struct ArrayLast {
    mass: f32,
    position: [f32; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Padded {
    offset: i32,
    factor: u8,
}

fn struct_layout(space: &Space) -> Result<()> {
    let body = |i: i32| ArrayFirst { position: [i, 2 * i, 3 * i].map(|x| x as f32), mass: (i + 100) as f32 };
    let from = vector(space, "from", &Vec::from_iter((0..37).map(body)))?;
    let mut to = filled(space, "to", [37], ArrayLast { mass: -1.0, position: [-1.0; 3] })?;
    let change = Padded { offset: -7, factor: 200 };
    space.parallel_for(
        "reorder",
        0..37,
        kernel!(|i| {
            let Padded { offset, factor } = change;
            to[i] = ArrayLast { mass: from[i].mass * factor as f32, position: from[i].position };
            to[i].position[1] += offset as f32;
        }),
    )?;
    let changed =
        |ArrayFirst { position: [x, y, z], mass }| ArrayLast { mass: mass * 200.0, position: [x, y - 7.0, z] };
    same("bodies", &to.to_vec()?, (0..37).map(body).map(changed));
    Ok(())
}

fn padded_elements_that_end_inside_a_word(space: &Space) -> Result<()> {
    let element = |at: usize| (at as u16, !(at as u16), at as u8);
    for (start, end) in (0..3).flat_map(|start| (start..start + 4).map(move |end| (start, end))) {
        let mut view = filled(space, "view", [6], element(99))?;
        view.subview_mut((start..end,))?.copy_from_slice(&Vec::from_iter((start..end).map(element)))?;
        same("part", &view.subview((start..end,))?.to_vec()?, (start..end).map(element));
        same("all", &view.to_vec()?, (0..6).map(|at| element(if (start..end).contains(&at) { at } else { 99 })));
    }
    Ok(())
}

fn mixed_fields(space: &Space) -> Result<()> {
    let mut records = filled(space, "records", [19], (3_u8, 0.5_f64, [-2_i16; 3], true, u64::MAX))?;
    space.parallel_for(
        "fields",
        0..19,
        kernel!(|i| {
            records[i].0 += i as u8;
            records[i].1 *= i as f64;
            records[i].2[i % 3] = 9;
            records[i].3 = !records[i].3;
            records[i].4 -= i as u64;
        }),
    )?;
    let shorts = |i: u8| [0, 1, 2].map(|k| if k == i % 3 { 9 } else { -2 });
    let record = |i: u8| (3 + i, 0.5 * f64::from(i), shorts(i), false, u64::MAX - u64::from(i));
    same("records", &records.to_vec()?, (0..19).map(record));
    Ok(())
}

fn rank_zero_and_eight_in_kernels(space: &Space) -> Result<()> {
    let base = View::from_slice(space, "base", [], &[1000_u32])?;
    let mut bits = marked::<u32, 8>(space, "bits", Layout::ordered([2; 8], [3, 7, 0, 5, 1, 6, 2, 4])?)?;
    space.parallel_for(
        "bits",
        0..256,
        kernel!(|i| {
            bits[[i >> 7, i >> 6 & 1, i >> 5 & 1, i >> 4 & 1, i >> 3 & 1, i >> 2 & 1, i >> 1 & 1, i & 1]] =
                base[[]] + i as u32;
        }),
    )?;
    same("bits", &bits.to_vec()?, 1000..1256);
    Ok(())
}

fn end_of_five_gib(space: &Space) -> Result<()> {
    let allocated = View::<u8, 1>::zeros(space, "large", [FIVE_GIB]);
    let mut large = allocated.inspect_err(|error| {
        let limit = space.limits().max_allocation_bytes;
        assert!(limit >= FIVE_GIB || error.to_string().contains(&limit.to_string()), "{error} does not name {limit}");
    })?;
    space.parallel_for("stamp", 0..FIVE_GIB, kernel!(|i| large[i] = (i % 251) as u8))?;
    for start in [0, (1 << 32) - 500, FIVE_GIB - 1001] {
        let range = start..start + 1001;
        same("stamps", &large.subview([range.clone()])?.to_vec()?, range.map(|i| (i % 251) as u8));
    }
    Ok(())
}
