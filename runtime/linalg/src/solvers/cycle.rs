//! What the methods share.
//!
//! A cycle's residual is scaled to a length near 1, by a power of two so that no bit is lost. Its squares then neither
//! overflow nor underflow, whatever the units of `b`.

use super::outcome::Report;
use crate::operator::OnZeros;
use crate::vector::{root_of_squares, squares};
use crate::{Operator, Scalar, dot};
use einkorn::prelude::*;
use einkorn::{Result, deep_copy};

/// A cycle gives the cause of its breakdown, if it had one.
pub(super) type Breakdown = Option<&'static str>;

pub(super) const NOT_FINITE: &str = "a number became infinite or NaN";

pub(super) struct Cycle<'a, T: Scalar> {
    pub space: &'a Space,
    pub operator: OnZeros<'a, T>,
    pub preconditioner: Option<OnZeros<'a, T>>,
    pub monitor: Option<&'a dyn Fn(Report)>,
    pub x: &'a mut ViewRef<T, 1>,
    pub iterations: usize,
    pub most_iterations: usize,
    pub tolerance: f64,
    /// The true size of what is 1 in the cycle's residual.
    pub unit: f64,
    /// The relative residual of what is 1 in the cycle's.
    pub relative_unit: f64,
}

pub(super) fn real_part<T: Scalar>(number: T) -> f64 {
    f64::cast(number.real())
}

pub(super) fn magnitude<T: Scalar>(number: T) -> f64 {
    f64::cast(number.magnitude())
}

/// Complex division outside the kernel language squares the divisor, which can overflow.
#[kernel_fn]
pub(super) fn quotient<T: Scalar>(dividend: T, divisor: T) -> T {
    dividend / divisor
}

impl<T: Scalar> Cycle<'_, T> {
    pub fn zeros(&self, label: &str) -> Result<View<T, 1>> {
        View::zeros(self.space, label, self.x.extents())
    }

    pub fn sum(&self, own: T) -> Result<T> {
        let mut total = [own];
        self.operator.sum_over_ranks(&mut total)?;
        Ok(total[0])
    }

    pub fn dot(&self, x: &ViewRef<T, 1>, y: &ViewRef<T, 1>) -> Result<T> {
        self.sum(dot(self.space, x, y)?)
    }

    pub fn norm(&self, x: &ViewRef<T, 1>) -> Result<f64> {
        let mut sums = squares(self.space, x)?.map(T::from_real);
        self.operator.sum_over_ranks(&mut sums)?;
        Ok(f64::cast(root_of_squares(sums.map(T::real))))
    }

    pub fn precondition(&self, x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>) -> Result<()> {
        match self.preconditioner {
            Some(preconditioner) => preconditioner.apply(self.space, x, y),
            None => deep_copy(y, x),
        }
    }

    /// Moves `x` along a direction whose image is known, and gives the square of the new residual's length.
    pub fn advance(
        &mut self,
        step: T,
        direction: &ViewRef<T, 1>,
        image: &ViewRef<T, 1>,
        residual: &mut ViewRef<T, 1>,
    ) -> Result<f64> {
        let (x, unit, len): (_, T::Real, _) = (&mut *self.x, Real::of(self.unit), residual.len());
        let advance = kernel!(|i| {
            x[i] += (step * direction[i]).scaled(unit);
            let left = residual[i] - step * image[i];
            residual[i] = left;
            left.magnitude_squared()
        });
        let square = self.space.parallel_reduce("solve: advance", 0..len, Sum, advance)?;
        self.sum(T::from_real(square)).map(real_part)
    }

    /// Whether a residual of this length is small enough. Past the precision of `T` a method's estimate means nothing.
    pub fn is_small(&self, length: f64) -> bool {
        length * self.relative_unit <= self.tolerance || length <= epsilon::<T>()
    }

    /// Counts an iteration that has left a residual of this length, and tells whether the cycle is over.
    pub fn ends_after(&mut self, length: f64) -> bool {
        self.iterations += 1;
        if let Some(monitor) = self.monitor {
            monitor(Report { iterations: self.iterations, residual: length * self.relative_unit });
        }
        self.is_small(length) || self.iterations >= self.most_iterations
    }
}

pub(super) fn epsilon<T: Scalar>() -> f64 {
    f64::cast(<T::Real as Real>::EPSILON)
}
