//! The inverse of the diagonal.

use crate::error::{check_extents, invalid};
use crate::{Csr, Operator, Scalar};
use einkorn::Result;
use einkorn::prelude::*;

/// The preconditioner that divides by a matrix's diagonal.
#[derive(Debug)]
pub struct Jacobi<T: Scalar> {
    pub(super) inverses: View<T, 1>,
}

#[kernel_fn]
fn is_finite_real<R: Real>(part: R) -> bool {
    part.is_finite()
}

#[kernel_fn]
pub(super) fn is_finite<T: Scalar>(number: T) -> bool {
    is_finite_real(number.real()) && is_finite_real(number.imaginary())
}

impl<T: Scalar> Jacobi<T> {
    /// For a square matrix. A zero on its diagonal is an error that names the row.
    pub fn new(space: &Space, matrix: &Csr<T>) -> Result<Self> {
        matrix.side("Jacobi")?;
        Self::from_diagonal(space, &*matrix.diagonal(space)?)
    }

    /// For an operator whose diagonal is known.
    pub fn from_diagonal(space: &Space, diagonal: &ViewRef<T, 1>) -> Result<Self> {
        let mut inverses = View::<T, 1>::zeros(space, "inverse diagonal", diagonal.extents())?;
        let invert = kernel!(|row| {
            let (value, inverse) = (diagonal[row], T::ONE / diagonal[row]);
            inverses[row] = inverse;
            if value != T::ZERO && is_finite(value) && is_finite(inverse) { diagonal.len() } else { row }
        });
        let row = space.parallel_reduce("jacobi: invert", 0..diagonal.len(), Min, invert)?;
        if row < diagonal.len() {
            let value = diagonal.read(row)?;
            return Err(invalid(format_args!("the diagonal has {value} in row {row}, which has no inverse")));
        }
        Ok(Self { inverses })
    }
}

impl<T: Scalar> Operator<T> for Jacobi<T> {
    fn apply(&self, space: &Space, x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>) -> Result<()> {
        [x, y].into_iter().try_for_each(|view| check_extents("Jacobi", view, self.inverses.extents()))?;
        space.parallel_for("jacobi", 0..x.len(), kernel!(|i| y[i] = self.inverses[i] * x[i]))
    }

    fn overwrites(&self) -> bool {
        true
    }
}
