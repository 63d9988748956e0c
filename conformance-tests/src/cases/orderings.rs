//! `Ordering`, and the comparison of values that are no numbers.

use crate::case::{Case, case};
use crate::check::{all_equal, evaluate, fails, vector};
use einkorn::prelude::*;
use einkorn::{Arithmetic, Complex, ErrorKind, Result};
use std::cmp::Ordering;

pub fn cases() -> Vec<Case> {
    vec![case!(numbers), case!(compounds), case!(extremes), case!(unmarked_orders_are_refused), case!(generic_totals)]
}

fn pairs<T: Copy>(items: &[T]) -> Vec<(T, T)> {
    items.iter().flat_map(|&a| items.iter().map(move |&b| (a, b))).collect()
}

fn numbers(space: &Space) -> Result<()> {
    all_equal(evaluate!(space, pairs(&[i32::MIN, -1, 0, 3]), |(a, b)| -> i32 {
        a.cmp(&b),
        (a as u32).cmp(&(b as u32)).reverse(),
        (a & 1).cmp(&(b & 1)).then(b.cmp(&a)),
        (a < 0).cmp(&(b < 0)).then_with(|| a.cmp(&0)),
        match a.cmp(&b) { Ordering::Less => 4, Ordering::Equal => 5, Ordering::Greater => 6 },
        a.partial_cmp(&b) == Some(Ordering::Less),
        a.cmp(&b).is_le() != a.cmp(&0).is_ge(),
        a.cmp(&b) < Ordering::Equal,
    }));
    all_equal(
        evaluate!(space, pairs(&[-f32::NAN, f32::NEG_INFINITY, -1.0, -0.0, 0.0, 2.0, f32::NAN]), |(a, b)| -> i32 {
            a.total_cmp(&b),
            if a.is_finite() && b.is_finite() { a.partial_cmp(&b).map_or(2, |order| order as i32) } else { 3 },
        }),
    );
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Element)]
#[repr(i8)]
enum Level {
    High(u8, f32) = 4,
    Low(i16) = -2,
    Middle = 0,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Element)]
struct Entry {
    level: Level,
    rank: i32,
}

/// Ordered by inclusion, so that some have no order.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
struct Set(u32);

#[kernel_fn]
impl PartialOrd for Set {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        let both = self.0 & other.0;
        (both == self.0 || both == other.0).then(|| self.0.cmp(&other.0))
    }
}

fn compounds(space: &Space) -> Result<()> {
    let levels =
        [Level::High(1, 2.0), Level::High(1, -2.0), Level::High(0, 9.0), Level::Low(-5), Level::Low(5), Level::Middle];
    let entries = Vec::from_iter(levels.into_iter().flat_map(|level| [1, 2].map(|rank| Entry { level, rank })));
    all_equal(evaluate!(space, pairs(&entries), |(a, b)| -> i32 {
        a < b,
        a <= b,
        a.level > b.level,
        (a.rank, a.level) >= (b.rank, b.level),
        [a.rank, b.rank] < [b.rank, 2],
        (a.rank > 1).then_some(a.level) <= (b.rank > 1).then_some(b.level),
        a.partial_cmp(&b).map_or(2, |order| order as i32),
        (a.rank, 1).cmp(&(b.rank, a.rank)),
    }));
    all_equal(evaluate!(space, pairs(&[0, 1, 2, 3].map(Set)), |(a, b)| -> i32 {
        a < b,
        a <= b,
        a > b,
        a >= b,
        a.partial_cmp(&b).map_or(2, |order| order as i32),
    }));
    Ok(())
}

/// Of equal items, `min_by` gives the first and `max_by` the last.
fn extremes(space: &Space) -> Result<()> {
    all_equal(
        evaluate!(space, [[2.0_f32, -1.0, 2.0, -1.0], [0.0, -0.0, 0.0, -0.0], [1.0, 2.0, 3.0, 4.0]], |x| -> f32 {
            x.iter().enumerate().min_by(|a, b| a.1.total_cmp(b.1)).unwrap().0,
            (0..4).max_by(|&a, &b| x[a].partial_cmp(&x[b]).unwrap()).unwrap_or(9_usize),
            x.iter().copied().max_by(f32::total_cmp).unwrap(),
            x.iter().skip(4).min_by(|a, b| a.total_cmp(b)).is_none() as u8,
        }),
    );
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Element)]
struct Backwards(u32, u32);

impl PartialOrd for Backwards {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (self.1, self.0).partial_cmp(&(other.1, other.0))
    }
}

fn unmarked_orders_are_refused(space: &Space) -> Result<()> {
    let outcome = space.parallel_reduce("order", 0..2_u32, Any, kernel!(|i: u32| Backwards(i, 0) < Backwards(0, 1)));
    fails(outcome, ErrorKind::Unsupported, &["PartialOrd", "Backwards"]);
    Ok(())
}

#[kernel_fn]
fn totals<T: Arithmetic>(items: [T; 3]) -> T {
    items.iter().sum::<T>() + items.into_iter().product::<T>()
}

fn generic_totals(space: &Space) -> Result<()> {
    let rows = vector(space, "rows", &[[2.0_f32, 3.0, 4.0]])?;
    assert_eq!(space.parallel_reduce("real", 0..1, Sum, kernel!(|i| totals(rows[i])))?, 33.0);
    let total =
        space.parallel_reduce("complex", 0..1, Sum, kernel!(|i| totals(rows[i].map(|x| Complex::new(0.0, x)))))?;
    assert_eq!(total, Complex::new(0.0, -15.0));
    assert!(space.parallel_reduce(
        "none",
        0..1,
        All,
        kernel!(|i| rows[i].iter().take(i).sum::<f32>().is_sign_negative())
    )?);
    Ok(())
}
