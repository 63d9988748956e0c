//! Rust's ranges as policies.

use super::{AnySteps, Bounds, Coordinate, MAX_DIMENSIONS, Policy, UnitSteps};
use std::iter::StepBy;
use std::ops::{Range, RangeInclusive};

fn wide<C: Coordinate>(value: C) -> i128 {
    C::SCALAR.integer(C::to_word(value))
}

fn bounds(dimensions: impl IntoIterator<Item = (i128, i128)>) -> Bounds {
    let mut bounds = Bounds::default();
    bounds.indices.iter_mut().zip(dimensions).for_each(|(slot, ends)| *slot = ends);
    bounds
}

/// A `StepBy` shows its start and its step only by its first two items.
fn stepped_bounds<C: Coordinate>(dimensions: &[impl Iterator<Item = C> + Clone]) -> Bounds {
    let (mut bounds, mut steps) = (Bounds::default(), [1; MAX_DIMENSIONS]);
    for ((ends, step), range) in bounds.indices.iter_mut().zip(&mut steps).zip(dimensions) {
        let mut items = range.clone().map(wide);
        let first = items.next().unwrap_or(0);
        *step = items.next().map_or(1, |second| (second - first) as u64);
        // Only a range over every value of a 64-bit type is too long to know its length.
        let whole = || (wide(C::MAX) - first) / i128::from(*step) + 1;
        *ends = (first, first + range.size_hint().1.map_or_else(whole, |len| len as i128) - 1);
    }
    Bounds { steps: (steps != [1; MAX_DIMENSIONS]).then_some(steps), ..bounds }
}

macro_rules! ranges {
    ($($range:ident |$r:ident| $ends:expr,)*) => {$(
        impl<C: Coordinate> Policy<C> for $range<C> {
            type Stepping = UnitSteps;

            fn bounds(&self) -> Bounds {
                bounds([self].map(|$r| $ends))
            }
        }

        impl<C: Coordinate, const N: usize> Policy<[C; N]> for [$range<C>; N] {
            type Stepping = UnitSteps;

            fn bounds(&self) -> Bounds {
                bounds(self.iter().map(|$r| $ends))
            }
        }

        impl<C: Coordinate> Policy<C> for StepBy<$range<C>>
        where
            $range<C>: Iterator<Item = C>,
        {
            type Stepping = AnySteps;

            fn bounds(&self) -> Bounds {
                stepped_bounds(std::slice::from_ref(self))
            }
        }

        impl<C: Coordinate, const N: usize> Policy<[C; N]> for [StepBy<$range<C>>; N]
        where
            $range<C>: Iterator<Item = C>,
        {
            type Stepping = AnySteps;

            fn bounds(&self) -> Bounds {
                stepped_bounds(self)
            }
        }
    )*};
}

ranges! {
    Range |range| (wide(range.start), wide(range.end) - 1),
    RangeInclusive |range| if range.is_empty() { (0, -1) } else { (wide(*range.start()), wide(*range.end())) },
}
