//! Views in options, arrays, lists and enums, and their slices.

use crate::case::{Case, case};
use crate::check::{MARKER, marked, vector};
use einkorn::Result;
use einkorn::prelude::*;

pub fn cases() -> Vec<Case> {
    vec![
        case!(a_list_changes_between_launches),
        case!(an_index_into_a_list_changes_between_launches),
        case!(options_enums_and_arrays_of_views),
        case!(slices_of_slices),
        case!(slices_in_a_team),
        case!(any_integer_is_an_index),
    ]
}

/// View `s` has `s + 2` elements, each `10^s`.
fn powers(space: &Space, count: usize) -> Result<Vec<View<u32, 1>>> {
    (0..count).map(|s| vector(space, &format!("power {s}"), &vec![10_u32.pow(s as u32); s + 2])).collect()
}

fn a_list_changes_between_launches(space: &Space) -> Result<()> {
    for (count, all, picked) in [(2, 32, 11), (0, 0, 0), (3, 432, 111), (1, 2, 1), (2, 32, 11)] {
        let list = powers(space, count)?;
        let read = kernel!(|i| match i.checked_sub(1) {
            None => [list.iter().map(|view| view.iter().sum::<u32>()).sum(), 0],
            Some(s) => [0, list[s][list[s].len() - 1]],
        });
        assert_eq!(space.parallel_reduce("read", 0..=count, Sum, read)?, [all, picked], "with {count} views");
    }
    Ok(())
}

#[derive(Capture)]
struct Level {
    u: View<u32, 1>,
    gain: u32,
    #[capture(skip)]
    name: String,
}

#[kernel_fn]
impl Level {
    fn amplify(&mut self, i: usize) {
        self.u[i] *= self.gain;
    }
}

fn an_index_into_a_list_changes_between_launches(space: &Space) -> Result<()> {
    let level = |(u, gain)| Level { u, gain, name: format!("gain {gain}") };
    let mut levels = Vec::from_iter(powers(space, 3)?.into_iter().zip(2..).map(level));
    for l in [0, 1, 0] {
        let pass_on = kernel!(|i| {
            levels[l].amplify(i);
            levels[l + 1].u[i] += levels[l].u[i];
        });
        space.parallel_for("pass on", 0..2, pass_on)?;
    }
    for (level, expected) in levels.iter().zip([&[4, 4][..], &[40, 40, 10], &[136, 136, 100, 100]]) {
        assert_eq!(level.u.to_vec()?, expected, "{}", level.name);
    }
    Ok(())
}

#[derive(Capture)]
enum Source {
    Constant(u32),
    Measured { table: View<u32, 1>, scale: u32 },
}

fn options_enums_and_arrays_of_views(space: &Space) -> Result<()> {
    let mut sides = [marked::<u32, 1>(space, "even", [2])?, marked(space, "odd", [2])?];
    let mut launch = |source: &Source, copy: &mut Option<View<u32, 1>>| {
        let deal = kernel!(|i| {
            let value = match source {
                Source::Constant(value) => *value,
                Source::Measured { table, scale } => table[i] * scale,
            };
            sides[i % 2][i / 2] += value;
            if let Some(copy) = copy.as_mut() {
                copy[i] = value;
            }
        });
        space.parallel_for("deal", 0..4, deal)
    };
    let (mut copy, table) = (Some(marked(space, "copy", [4])?), vector(space, "table", &[1, 2, 3, 4])?);
    launch(&Source::Constant(1000), &mut None)?;
    launch(&Source::Measured { table, scale: 10 }, &mut copy)?;
    assert_eq!(copy.expect("it was given").to_vec()?, [10, 20, 30, 40]);
    assert_eq!([sides[0].to_vec()?, sides[1].to_vec()?].concat(), [1010, 1030, 1020, 1040].map(|sum| sum + MARKER));
    Ok(())
}

#[kernel_fn]
fn digits(line: &ViewRef<u32, 1>) -> u32 {
    line.iter().fold(0, |number, digit| 10 * number + digit)
}

fn slices_of_slices(space: &Space) -> Result<()> {
    for layout in [Layout::right([2, 2, 3]), Layout::left([2, 2, 3])] {
        let mut cube = View::<u32, 3>::zeros(space, "cube", layout)?;
        space.parallel_for(
            "number",
            [0..2, 0..2, 0..3],
            kernel!(|[i, j, k]| cube[[i, j, k]] = (1 + i + 2 * j + k) as u32),
        )?;
        let mut out = View::zeros(space, "out", [2])?;
        let read = kernel!(|i| {
            let plane = cube.slice((i, .., 1..));
            let (row, column) = (plane.slice((1, ..)), plane.slice((.., i)));
            let lengths = 10 * plane.extent(1) + row.slice((i..=0,)).len();
            out[i] = [digits(&row), digits(&column), digits(&cube.slice((.., 0, 2))), lengths as u32];
        });
        space.parallel_for("read", 0..2, read)?;
        assert_eq!(out.to_vec()?, [[45, 24, 34, 21], [56, 46, 34, 20]]);
    }
    Ok(())
}

fn slices_in_a_team(space: &Space) -> Result<()> {
    let (mut rows, mut tile) = (marked::<u32, 2>(space, "rows", [3, 70])?, Scratch::<u32, 2>::new([2, 70]));
    let reverse = kernel!(|team: Team| {
        let (mut row, mut line) = (rows.slice_mut((team.index(), ..)), tile.slice_mut((1, ..)));
        team.for_each(0..70, |k| line[k] = (team.index() * k) as u32);
        team.for_each(0..70, |k| row[k] = line[69 - k]);
    });
    space.parallel_for("reverse", Teams::new(3), reverse)?;
    assert_eq!(rows.to_vec()?, Vec::from_iter((0..3).flat_map(|i| (0..70).rev().map(move |k| i * k))));
    Ok(())
}

fn any_integer_is_an_index(space: &Space) -> Result<()> {
    let grid = View::from_slice(space, "grid", [2, 3], &[1_u32, 2, 3, 4, 5, 6])?;
    let (picks, tens) = (vector(space, "picks", &[(1_u8, 2_i16), (0, 1)])?, [1, 10, 100]);
    let read = kernel!(|i: i32| {
        let ((row, column), open) = (picks[i], 0);
        grid[[row, column]] * tens[column] + grid.slice((row as i8, open..))[i as u16]
    });
    assert_eq!(space.parallel_reduce("read", 0..2, Sum, read)?, 604 + 22);
    Ok(())
}
