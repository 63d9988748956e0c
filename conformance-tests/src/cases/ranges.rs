//! Each index of a range is visited once, and no other.

use crate::case::{Case, I64, case};
use crate::check::{MARKER, indices, marked, same, vector};
use einkorn::prelude::*;
use einkorn::{Coordinate, Result};

pub fn cases() -> Vec<Case> {
    vec![
        case!(awkward_lengths),
        case!(lower_bounds),
        Case::new("dimensions_1", |space| visits(space, [67])),
        Case::new("dimensions_2", |space| visits(space, [263, 257])),
        Case::new("dimensions_3", |space| visits(space, [5, 33, 7])),
        Case::new("dimensions_4", |space| visits(space, [70_000, 2, 2, 2])),
        Case::new("dimensions_5", |space| visits(space, [3, 1, 5, 2, 7])),
        Case::new("dimensions_6", |space| visits(space, [2, 3, 5, 1, 4, 3])),
        Case::new("index_i32", |space| ends_of(space, [i32::MIN, -50, i32::MAX - 100])),
        Case::new("index_u32", |space| ends_of(space, [0, (1 << 31) - 50, u32::MAX - 100])),
        Case::new("index_i64", |space| ends_of(space, [i64::MIN, -50, i64::MAX - 100])).needs(I64),
        Case::new("index_u64", |space| ends_of(space, [0, (1 << 32) - 50, u64::MAX - 100])).needs(I64),
        Case::new("index_isize", |space| ends_of(space, [-1000_isize, -50, 1000])),
        case!(signed_box),
        case!(more_groups_than_a_grid_has),
        case!(across_two_to_the_32, I64),
        case!(more_than_two_to_the_32_items, I64).only_on_gpus(),
        case!(launches_run_in_order),
    ]
}

fn awkward_lengths(space: &Space) -> Result<()> {
    for n in [0, 1, 2, 31, 33, 255, 257, 1025, 65_535, 65_536, 65_537, 300_007] {
        let x = vector(space, "x", &Vec::from_iter(0..n as u32 + 8))?;
        let mut y = marked::<u32, 1>(space, "y", [n + 8])?;
        // An odd start also breaks the alignment that wide loads want.
        for start in [0, 3] {
            space.parallel_for("add", start..start + n, kernel!(|i| y[i] += 2 * x[i]))?;
        }
        let visits = |i: usize| u32::from(i < n) + u32::from((3..3 + n).contains(&i));
        same(&format!("{n} items"), &y.to_vec()?, (0..n + 8).map(|i| MARKER + 2 * i as u32 * visits(i)));
    }
    Ok(())
}

fn lower_bounds(space: &Space) -> Result<()> {
    let mut grid = marked::<u32, 2>(space, "grid", [8, 8])?;
    for [top, bottom] in [[2, 5], [4, 4], [6, 1]] {
        space.parallel_for("mark", [top..bottom, 3..7], kernel!(|[i, j]| grid[[i, j]] += 1))?;
    }
    let expected = |[i, j]: [usize; 2]| MARKER + u32::from((2..5).contains(&i) && (3..7).contains(&j));
    same("grid", &grid.to_vec()?, indices([8, 8]).map(expected));
    Ok(())
}

fn visits<const N: usize>(space: &Space, extents: [usize; N]) -> Result<()> {
    let outer = extents.map(|extent| extent + usize::from(N != 4));
    let starts: [usize; N] = std::array::from_fn(|axis| outer[axis] - extents[axis]);
    for layout in [Layout::right(outer), Layout::left(outer)] {
        let mut cells = marked::<u32, N>(space, "cells", layout)?;
        let range: [_; N] = std::array::from_fn(|axis| starts[axis]..outer[axis]);
        space.parallel_for(
            "visit",
            range,
            kernel!(|index: [usize; N]| {
                let mut rank = 0;
                for axis in 0..index.len() {
                    rank = rank * outer[axis] + index[axis];
                }
                cells[index] += 1 + rank as u32;
            }),
        )?;
        let is_visited = |index: [usize; N]| index.iter().zip(&starts).all(|(at, start)| at >= start);
        let expected = indices(outer).zip(1..).map(|(index, mark)| MARKER + if is_visited(index) { mark } else { 0 });
        same(&format!("{layout:?}"), &cells.to_vec()?, expected);
    }
    Ok(())
}

fn ends_of<C: Coordinate>(space: &Space, starts: [C; 3]) -> Result<()> {
    for start in starts {
        let mut cells = marked::<u32, 1>(space, "cells", [102])?;
        space.parallel_for(
            "visit",
            start..=start + C::cast(100),
            kernel!(|i: C| {
                cells[usize::cast(i - start)] += u32::cast(i);
            }),
        )?;
        let visited = (0..=100).map(|step| MARKER.wrapping_add(u32::cast(start + C::cast(step))));
        same(&format!("from {start}"), &cells.to_vec()?, visited.chain([MARKER]));
    }
    Ok(())
}

fn signed_box(space: &Space) -> Result<()> {
    let mut cells = marked::<i32, 2>(space, "cells", [7, 5])?;
    space.parallel_for(
        "box",
        [-3..=3, -9..=-5],
        kernel!(|[i, j]: [i32; 2]| {
            cells[[(i + 3) as usize, (j + 9) as usize]] = 100 * i + j;
        }),
    )?;
    same("cells", &cells.to_vec()?, (-3..=3).flat_map(|i| (-9..=-5).map(move |j| 100 * i + j)));
    Ok(())
}

fn more_groups_than_a_grid_has(space: &Space) -> Result<()> {
    let n = 65_535 * 256 + 1;
    let mut cells = marked::<u8, 1>(space, "cells", [n + 1])?;
    space.parallel_for("visit", 0..n, kernel!(|i| cells[i] += 1))?;
    let mut expected = vec![MARKER as u8 + 1; n + 1];
    expected[n] = MARKER as u8;
    assert!(cells.to_vec()? == expected, "some cell was not visited exactly once");
    Ok(())
}

fn across_two_to_the_32(space: &Space) -> Result<()> {
    let range = (1 << 32) - 2..(1 << 32) + 3;
    assert_eq!(space.parallel_reduce("sum", range, Sum, kernel!(|i| i as u64))?, 21_474_836_480);
    Ok(())
}

fn more_than_two_to_the_32_items(space: &Space) -> Result<()> {
    let n = (1 << 32) + 5;
    assert_eq!(space.parallel_reduce("count", 0..n, (Sum, Max), kernel!(|i: u64| (1_u64, i)))?, (n, n - 1));
    let mut last = marked::<u64, 1>(space, "last", [7])?;
    space.parallel_for(
        "last",
        0..n,
        kernel!(|i: u64| {
            if i >= n - 7 {
                last[(n - 1 - i) as usize] += i;
            }
        }),
    )?;
    same("last", &last.to_vec()?, (1..=7).map(|back| u64::from(MARKER) + n - back));
    Ok(())
}

fn launches_run_in_order(space: &Space) -> Result<()> {
    let (mut now, mut next) = (vector(space, "now", &Vec::from_iter(0..1009_u32))?, marked(space, "next", [1009])?);
    for step in 0..300_u32 {
        space.parallel_for("rotate", 0..1009, kernel!(|i| next[i] = now[(i + 1) % 1009] + step))?;
        std::mem::swap(&mut now, &mut next);
    }
    same("rotated", &now.to_vec()?, (0..1009).map(|i| (i + 300) % 1009 + 299 * 150));
    Ok(())
}
