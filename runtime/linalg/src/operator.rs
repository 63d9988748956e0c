//! What solvers need of a matrix.

use crate::{Scalar, dot};
use einkorn::{Result, Space, ViewRef};

/// A linear map on vectors: a sparse matrix, a preconditioner, a closure like [`Self::apply`], or a type of your own.
pub trait Operator<T: Scalar> {
    /// Leaves the image of `x` in `y`. A solver gives it a `y` of zeros, so it may add terms there or leave rows out.
    fn apply(&self, space: &Space, x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>) -> Result<()>;

    /// Whether [`Self::apply`] sets all of `y`, whatever that holds. A solver then saves the time of the zeros.
    fn overwrites(&self) -> bool {
        false
    }

    /// As [`Self::apply`], and gives [`dot`] of this process's `x` and `y`. Replace it if one kernel can do both.
    fn apply_and_dot(&self, space: &Space, x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>) -> Result<T> {
        self.apply(space, x, y)?;
        dot(space, x, y)
    }

    /// Where each of several processes holds a part of the vectors, this replaces each number with its sum over them
    /// all. Every process must get the same bits. By default there is one process, so it does nothing.
    fn sum_over_ranks(&self, _numbers: &mut [T]) -> Result<()> {
        Ok(())
    }
}

impl<T: Scalar, F: Fn(&Space, &ViewRef<T, 1>, &mut ViewRef<T, 1>) -> Result<()>> Operator<T> for F {
    fn apply(&self, space: &Space, x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>) -> Result<()> {
        self(space, x, y)
    }
}

/// An operator that gets the zeros which it may count on.
#[derive(Clone, Copy)]
pub(crate) struct OnZeros<'a, T>(pub &'a dyn Operator<T>);

impl<T: Scalar> OnZeros<'_, T> {
    fn clear(&self, y: &mut ViewRef<T, 1>) -> Result<()> {
        if self.0.overwrites() { Ok(()) } else { y.fill(T::ZERO) }
    }
}

impl<T: Scalar> Operator<T> for OnZeros<'_, T> {
    fn apply(&self, space: &Space, x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>) -> Result<()> {
        self.clear(y).and_then(|()| self.0.apply(space, x, y))
    }

    fn apply_and_dot(&self, space: &Space, x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>) -> Result<T> {
        self.clear(y).and_then(|()| self.0.apply_and_dot(space, x, y))
    }

    fn sum_over_ranks(&self, numbers: &mut [T]) -> Result<()> {
        self.0.sum_over_ranks(numbers)
    }
}
