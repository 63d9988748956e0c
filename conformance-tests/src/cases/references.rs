//! References whose target is chosen at run time.

use crate::case::{Case, I64, case};
use crate::check::{faults, same, vector};
use einkorn::Result;
use einkorn::prelude::*;
use std::ops::{Index, IndexMut};

pub fn cases() -> Vec<Case> {
    vec![
        case!(index_mut_picks_a_field),
        case!(updates_through_a_picked_field_all_count),
        case!(a_branch_gives_variables_and_elements),
        case!(a_branch_lends_elements_and_temporaries),
        case!(a_search_gives_a_reference),
        case!(a_helper_gives_a_constant_by_reference),
        case!(an_item_that_is_a_reference_is_written_through),
        case!(updates_count_however_the_view_was_named, I64),
    ]
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Element)]
#[repr(C)]
struct Point {
    x: i32,
    y: i32,
    z: i32,
}

#[kernel_fn]
impl Index<usize> for Point {
    type Output = i32;
    fn index(&self, axis: usize) -> &i32 {
        match axis {
            0 => &self.x,
            1 => &self.y,
            2 => &self.z,
            _ => &0,
        }
    }
}

#[kernel_fn]
impl IndexMut<usize> for Point {
    fn index_mut(&mut self, axis: usize) -> &mut i32 {
        match axis {
            0 => &mut self.x,
            1 => &mut self.y,
            2 => &mut self.z,
            _ => panic!("a point has no axis {axis}"),
        }
    }
}

#[kernel_fn]
fn turned(i: usize) -> Point {
    let mut point = Point::default();
    for axis in 0..3 {
        point[(axis + i) % 3] = (10 * i + axis) as i32;
    }
    point[i % 3] += point[(i + 1) % 4];
    point
}

fn index_mut_picks_a_field(space: &Space) -> Result<()> {
    let mut points = View::<Point, 1>::zeros(space, "points", [50])?;
    space.parallel_for(
        "turn",
        0..50,
        kernel!(|i| {
            points[i] = turned(i);
            points[i][i / 20] *= 2;
        }),
    )?;
    let expected = (0..50).map(|i| {
        let mut parts = [0, 1, 2].map(|axis| (10 * i + (axis + 3 - i % 3) % 3) as i32);
        parts[i % 3] += parts.get((i + 1) % 4).copied().unwrap_or(0);
        parts[i / 20] *= 2;
        Point { x: parts[0], y: parts[1], z: parts[2] }
    });
    same("points", &points.to_vec()?, expected);
    faults(space, space.parallel_for("past", 3..4, kernel!(|i| points[0][i] = 1)), &["no axis 3"]);
    Ok(())
}

fn updates_through_a_picked_field_all_count(space: &Space) -> Result<()> {
    let mut totals = View::<Point, 1>::zeros(space, "totals", [2])?;
    space.parallel_for("count", 0..6000, kernel!(|i| totals[i % 2][i % 3] += 1))?;
    space.parallel_for("again", 0..6000, kernel!(|i| totals[i % 2][i % 3] = totals[i % 2][i % 3] + 2))?;
    same("totals", &totals.to_vec()?, [Point { x: 3000, y: 3000, z: 3000 }; 2]);
    Ok(())
}

#[kernel_fn]
fn lesser<'a>(a: &'a mut i32, b: &'a mut i32) -> &'a mut i32 {
    if *a <= *b {
        return a;
    }
    b
}

/// Its value depends on which places three branches pick.
#[kernel_fn]
fn mix(i: usize, row: &mut [i32; 4]) -> i32 {
    let (mut a, mut b, mut table) = (i as i32 % 5, 2, [[1; 12]; 3]);
    *lesser(&mut a, &mut b) += 100;
    let part = if i % 3 == 0 {
        &mut table[i % 2][i % 12]
    } else if i % 3 == 1 {
        &mut row[i / 3 % 4]
    } else {
        &mut a
    };
    *part += 1000;
    *lesser(part, &mut b) -= 7;
    let line = if i % 4 == 0 { &mut table[2] } else { &mut table[i % 2] };
    line[i % 11] *= 3;
    let mut both = [&mut a, &mut b];
    let one = &mut *both[i % 2];
    *one += 5;
    let seen = if i % 5 == 0 {
        &a
    } else if i % 5 == 1 {
        &row[1]
    } else {
        &7
    };
    a + 3 * b + 5 * *seen + table.iter().map(|line| line.iter().sum::<i32>()).sum::<i32>()
}

fn a_branch_gives_variables_and_elements(space: &Space) -> Result<()> {
    let mut rows = vector(space, "rows", &[[1, 2, 3, 4]; 60])?;
    let mut results = View::<i32, 1>::zeros(space, "results", [60])?;
    space.parallel_for("mix", 0..60, kernel!(|i| results[i] = mix(i, &mut rows[i])))?;
    let mut on_host = [[1, 2, 3, 4]; 60];
    same("results", &results.to_vec()?, (0..60).map(|i| mix(i, &mut on_host[i])));
    same("rows", &rows.to_vec()?, on_host);

    let [mut low, mut high] = [View::<u32, 1>::zeros(space, "low", [4])?, View::zeros(space, "high", [4])?];
    space.parallel_for(
        "split",
        0..800,
        kernel!(|i| *(if i < 200 { &mut low[i % 4] } else { &mut high[i % 2] }) += 1),
    )?;
    same("low", &low.to_vec()?, [50; 4]);
    same("high", &high.to_vec()?, [300, 300, 0, 0]);
    Ok(())
}

#[kernel_fn]
fn end(view: &ViewRef<i32, 1>, is_last: bool) -> Option<&i32> {
    if is_last {
        return Some(&view[view.len() - 1]);
    }
    Some(&view[0])
}

fn a_branch_lends_elements_and_temporaries(space: &Space) -> Result<()> {
    let (u, v) = (vector(space, "u", &[1, 2, 3])?, vector(space, "v", &[10, 20, 30])?);
    let mut out = View::<[i32; 6], 1>::zeros(space, "out", [3])?;
    let read = kernel!(|i| {
        let element = if i == 1 { &u[i] } else { &v[i] };
        let made = match i {
            0 => &(u[i] + 4),
            1 => &v[0],
            _ => &-v[i],
        };
        let (both, pair) = ([&u[i], &(v[i] + 1)], if i == 2 { (&v[i], 1) } else { (&u[i], 2) });
        let (held, at) = (Some(&v[i]), |k: usize| &u[k]);
        let sum = *held.unwrap() + *[&u[2 - i], at(2 - i)][i % 2];
        out[i] = [*element, *made, *both[i % 2], *pair.0 * pair.1, *end(&u, i == 0).unwrap(), sum];
    });
    space.parallel_for("read", 0..3, read)?;
    same("out", &out.to_vec()?, [[10, 5, 1, 2, 3, 13], [2, 10, 21, 4, 1, 22], [30, -30, 3, 30, 1, 31]]);
    Ok(())
}

fn a_search_gives_a_reference(space: &Space) -> Result<()> {
    let mut rows = vector(space, "rows", &[[1, 0, 3, 0], [5, 6, 7, 8], [0, 0, 0, 0]])?;
    space.parallel_for(
        "fill",
        0..3,
        kernel!(|i| {
            let mut row = rows[i];
            if let Some(gap) = row.iter_mut().find(|item| **item == 0) {
                *gap = 9;
            }
            if let Some(item) = row.get_mut(3 * i) {
                *item += 10;
            }
            rows[i] = row;
        }),
    )?;
    same("rows", &rows.to_vec()?, [[11, 9, 3, 0], [5, 6, 7, 18], [9, 0, 0, 0]]);
    Ok(())
}

const WEIGHTS: [i32; 3] = [1, 4, 2];

#[kernel_fn]
fn weights(is_flat: bool) -> &'static [i32; 3] {
    if is_flat { &[1, 1, 1] } else { &WEIGHTS }
}

fn a_helper_gives_a_constant_by_reference(space: &Space) -> Result<()> {
    assert_eq!(space.parallel_reduce("weigh", 0..6, Sum, kernel!(|i| weights(i < 3)[i % 3]))?, 10);
    Ok(())
}

fn an_item_that_is_a_reference_is_written_through(space: &Space) -> Result<()> {
    let mut out = vector(space, "out", &[(0_u32, 0_u32); 2])?;
    let write = kernel!(|i| {
        let (mut a, mut b) = (1, 2);
        let mut both = [&mut a, &mut b];
        *both[i] = 7;
        *both[1 - i] += 10;
        *both[i] = *both[i] * 2 + 1;
        out[i] = (a, b);
    });
    space.parallel_for("write", 0..2, write)?;
    same("out", &out.to_vec()?, [(15, 12), (11, 15)]);
    Ok(())
}

fn updates_count_however_the_view_was_named(space: &Space) -> Result<()> {
    let (mut counts, bins) = (vector(space, "counts", &[0_u32; 2])?, vector(space, "bins", &[0_usize, 1])?);
    let count = kernel!(|i| {
        let mut all = {
            let len = counts.len();
            counts.slice_mut(0..len)
        };
        all[bins[i % 2]] = all[bins[i % 2]] + 1;
    });
    space.parallel_for("count", 0..400_000, count)?;
    same("counts", &counts.to_vec()?, [200_000; 2]);
    Ok(())
}
