//! What solvers need of a matrix.

use crate::{Scalar, dot};
use einkorn::{Result, Space, ViewRef};

/// A linear map on vectors: a sparse matrix, a preconditioner, a closure like [`Self::apply`], or a type of your own.
pub trait Operator<T: Scalar> {
    /// Overwrites `y` with the image of `x`. What `y` held before is unspecified.
    fn apply(&self, space: &Space, x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>) -> Result<()>;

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
