//! Sums that keep their rounding errors.

use einkorn::{Element, Real, Reducer, kernel_fn, reducer};
use std::ops::{Add, AddAssign};

/// A sum in two floats, which has about twice the digits of one. [`Self::sum`] is its reducer.
///
/// [Fast maths](einkorn::Space::with_fast_math) lets a device's compiler cancel the second float.
#[derive(Clone, Copy, Debug, Default, PartialEq, Element)]
#[repr(C)]
pub struct Compensated<T: Real> {
    /// The sum, rounded.
    pub total: T,
    /// What that rounding has left out.
    pub rest: T,
}

#[kernel_fn]
impl<T: Real> Compensated<T> {
    /// One term.
    pub fn new(term: T) -> Self {
        Self { total: term, rest: T::ZERO }
    }

    /// The exact sum of two floats. If that is not finite, it has no rest.
    fn exact(a: T, b: T) -> Self {
        // With the larger first, no step rounds or overflows.
        let (larger, smaller) = if a.abs() < b.abs() { (b, a) } else { (a, b) };
        let total = larger + smaller;
        Self { total, rest: if total.is_finite() { smaller - (total - larger) } else { T::ZERO } }
    }
}

impl<T: Real> Compensated<T> {
    /// The reducer that adds these, for a reduction or a scan.
    pub fn sum<L>() -> impl Reducer<Self, L, Output = Self> {
        reducer!(Self::new(T::ZERO), |a, b| a + b).commutative()
    }
}

#[kernel_fn]
impl<T: Real> Add for Compensated<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let leading = Self::exact(self.total, other.total);
        Self::exact(leading.total, leading.rest + (self.rest + other.rest))
    }
}

#[kernel_fn]
impl<T: Real> AddAssign for Compensated<T> {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}
