//! Slices, lists and enums whose shape is not in their type, as constants and as captures.

use crate::case::{Case, case};
use crate::check::{fails, faults, marked, same, vector};
use einkorn::prelude::*;
use einkorn::{ErrorKind, Result};

pub fn cases() -> Vec<Case> {
    vec![
        case!(a_constant_slice_is_a_table),
        case!(a_captured_slice_is_a_list),
        case!(a_constant_variant_of_an_enum_of_views_is_itself),
        case!(a_variant_that_no_item_is_never_matches),
        case!(ragged_lists_keep_their_lengths),
        case!(a_choice_between_lengths_is_refused),
        case!(a_spent_range_is_empty_wherever_it_lies),
        case!(a_slice_cannot_include_the_last_index_of_all),
        case!(a_constant_pattern_cannot_compare_a_skipped_field),
    ]
}

/// The value of an expression for each of `0..count`.
macro_rules! values {
    ($space:expr, $count:expr, |$i:ident| $value:expr) => {{
        let mut out = marked::<u32, 1>($space, "out", [$count])?;
        $space.parallel_for("values", 0..$count, kernel!(|$i| out[$i] = ($value) as u32)).and_then(|()| out.to_vec())
    }};
}

#[derive(Clone, Copy, Capture)]
struct Species {
    charge: u32,
}

const SPECIES: &[Species] = &[Species { charge: 1 }, Species { charge: 2 }];
const GAUSS: &[(f32, f32)] = &[(0.25, 2.0), (0.5, 4.0), (0.75, 8.0)];
const PRIMES: &[u32] = &[2, 3, 5, 7, 11, 13, 17, 19, 23, 29];
const ROWS: &[&[u32]] = &[&[], &[1], &[2, 3]];

#[kernel_fn]
fn from_tables(i: usize) -> u32 {
    let mut total = SPECIES.iter().map(|species| species.charge).sum::<u32>() + PRIMES[i];
    for &(point, weight) in GAUSS {
        total += (point * weight) as u32;
    }
    for row in ROWS {
        total += row.iter().sum::<u32>();
    }
    total
}

fn a_constant_slice_is_a_table(space: &Space) -> Result<()> {
    same("helper", &values!(space, 10, |i| from_tables(i))?, PRIMES.iter().map(|prime| prime + 17));
    same(
        "kernel",
        &values!(space, 3, |i| GAUSS[i].1 + GAUSS.iter().map(|rule| rule.0).sum::<f32>() * 2.0)?,
        [5, 7, 11],
    );
    same(
        "search",
        &values!(space, 3, |i| PRIMES.iter().filter(|p| **p < 6 + i as u32).last().map_or(0, |p| *p))?,
        [5, 5, 7],
    );
    Ok(())
}

fn a_captured_slice_is_a_list(space: &Space) -> Result<()> {
    let numbers = Vec::from_iter(0..257_u32);
    for len in [0, 1, 20, 100] {
        let part = &numbers[1..=len];
        let expected = (0..3).map(|i| part.get(i).map_or(0, |item| *item) + len as u32);
        same("items", &values!(space, 3, |i| part.get(i).map_or(0, |item| *item) + part.len() as u32)?, expected);
    }
    let (all, two) = (&numbers[..], &numbers[..2]);
    fails(values!(space, 1, |i| all[i]), ErrorKind::Unsupported, &["257 items", "lists.rs:"]);
    faults(space, values!(space, 3, |i| two[i]).map(drop), &["index 2", "a list of length 2"]);
    faults(space, values!(space, 1, |i| two.len() + PRIMES[i + 10] as usize).map(drop), &["index 10"]);
    Ok(())
}

#[derive(Clone, Copy, Capture)]
enum Source<'a> {
    Table(&'a ViewRef<u32, 1>),
    Zero,
    One,
}

#[kernel_fn]
fn supply(source: Source<'_>, i: usize) -> u32 {
    match source {
        Source::Zero => 0,
        Source::One => 1,
        Source::Table(table) => table[i],
    }
}

fn a_constant_variant_of_an_enum_of_views_is_itself(space: &Space) -> Result<()> {
    same("unit", &values!(space, 2, |i| supply(if i == 0 { Source::One } else { Source::Zero }, i))?, [1, 0]);
    let table = vector(space, "table", &[7, 8])?;
    same("mixed", &values!(space, 2, |i| supply(if i == 0 { Source::One } else { Source::Table(&table) }, i))?, [1, 8]);
    Ok(())
}

#[derive(Capture)]
enum Side {
    Left(View<u32, 1>),
    Right(View<u32, 1>),
    Top(View<u32, 1>),
}

#[kernel_fn]
fn first(table: Option<&ViewRef<u32, 1>>) -> Option<u32> {
    Some(table?[0])
}

fn a_variant_that_no_item_is_never_matches(space: &Space) -> Result<()> {
    let sides = vec![Side::Left(vector(space, "left", &[5])?), Side::Right(vector(space, "right", &[6])?)];
    let bound = values!(space, 2, |i| {
        let (Side::Left(table) | Side::Right(table) | Side::Top(table)) = &sides[i];
        table[0]
    });
    same("let", &bound?, [5, 6]);
    let matched = values!(space, 2, |i| match &sides[i] {
        Side::Left(table) | Side::Right(table) => table[0],
        Side::Top(table) => table[1],
    });
    same("match", &matched?, [5, 6]);
    let none = values!(space, 2, |i| first(if i == 0 { None } else { Option::None }).unwrap_or(9));
    same("none", &none?, [9, 9]);
    Ok(())
}

fn ragged_lists_keep_their_lengths(space: &Space) -> Result<()> {
    let ragged = Vec::from_iter((0..9).map(|len| vec![Species { charge: 7 }; len]));
    let total = values!(space, 1, |i| {
        let mut total = i + ragged[3].len();
        for row in &ragged {
            total += row.len();
        }
        total
    });
    same("lengths", &total?, [39]);
    fails(values!(space, 1, |i| ragged[i + 3].len()), ErrorKind::Unsupported, &["different lengths"]);
    let empty: Vec<Vec<Species>> = vec![vec![], vec![]];
    fails(values!(space, 1, |i| i + empty.iter().last().unwrap().len()), ErrorKind::Unsupported, &["a list"]);
    Ok(())
}

fn a_choice_between_lengths_is_refused(space: &Space) -> Result<()> {
    let of_variables = values!(space, 1, |i| {
        let (mut short, mut long) = ([1_u32; 1], [2_u32; 3]);
        (short[0], long[0]) = (3, 4);
        let (short, long): (&[u32], &[u32]) = (&short, &long);
        (if i > 0 { short } else { long }).len()
    });
    let with_a_constant = values!(space, 1, |i| {
        let mut short = [1_u32; 1];
        short[0] = 3;
        let short: &[u32] = &short;
        [short, PRIMES][i + 1].len()
    });
    let in_an_array = values!(space, 1, |i| {
        let (empty, long) = (ROWS[0], ROWS[2]);
        let all = [empty, long, long, long, long, long, long, long, long];
        all[i + 1].len()
    });
    for refused in [of_variables, with_a_constant, in_an_array] {
        fails(refused, ErrorKind::Unsupported, &["different lengths", "lists.rs:"]);
    }
    Ok(())
}

fn a_spent_range_is_empty_wherever_it_lies(space: &Space) -> Result<()> {
    let mut spent = 5_u32..=5;
    spent.next();
    let (array, nested) = ([spent.clone()], [(0_u8, &spent)]);
    let slice = &array[..];
    let counts =
        values!(space, 1, |i| array[i].clone().count() + nested[i].1.clone().count() + slice[i].clone().count());
    same("counts", &counts?, [0]);
    Ok(())
}

fn a_slice_cannot_include_the_last_index_of_all(space: &Space) -> Result<()> {
    let (table, below) = (vector(space, "table", &[1_u32, 2])?, -1_i32);
    faults(space, values!(space, 1, |i| table.slice(0..=below + i as i32).len()).map(drop), &["`table`", "0..-1"]);
    faults(space, values!(space, 1, |i| table.extent(i + 1)).map(drop), &["axis 1", "rank 1"]);
    Ok(())
}

fn a_constant_pattern_cannot_compare_a_skipped_field(space: &Space) -> Result<()> {
    #[derive(Clone, Copy, PartialEq, Capture)]
    struct Fluid {
        phase: u32,
        #[capture(skip)]
        name: &'static str,
    }
    const AIR: Fluid = Fluid { phase: 1, name: "air" };
    let fluid = Fluid { phase: 1, name: "steam" };
    fails(values!(space, 1, |i| i + matches!(fluid, AIR) as usize), ErrorKind::Unsupported, &["`name`"]);
    Ok(())
}
