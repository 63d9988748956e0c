//! A fixed number of steps of Chebyshev's iteration, which takes no inner product.

use super::jacobi::Jacobi;
use crate::error::{check_extents, invalid};
use crate::operator::OnZeros;
use crate::{Csr, Operator, Scalar};
use einkorn::Result;
use einkorn::prelude::*;
use std::cell::RefCell;
use std::ops::RangeInclusive;

/// The preconditioner that is a polynomial in an operator over its diagonal, for a Hermitian positive definite one.
///
/// It applies the operator `degree` times, and saves iterations and so the waits for their inner products.
pub struct Chebyshev<'a, T: Scalar> {
    operator: &'a dyn Operator<T>,
    jacobi: Jacobi<T>,
    degree: usize,
    eigenvalues: RangeInclusive<f64>,
    /// The last step, and the image of the sum of the steps.
    work: RefCell<[View<T, 1>; 2]>,
}

impl<'a, T: Scalar> Chebyshev<'a, T> {
    /// For a matrix, whose greatest eigenvalue it bounds by Gershgorin's circles.
    pub fn new(space: &Space, matrix: &'a Csr<T>, degree: usize) -> Result<Self> {
        let (jacobi, pattern, values) = (Jacobi::new(space, matrix)?, matrix.pattern(), matrix.values());
        let (inverses, zero) = (&jacobi.inverses, T::ZERO.real());
        let reach = kernel!(|row| {
            let mut sum = zero;
            for entry in pattern.entries(row) {
                sum += (values[entry] * inverses[row]).magnitude();
            }
            sum
        });
        let bound = f64::cast(space.parallel_reduce("chebyshev: bound", 0..inverses.len(), Max, reach)?);
        // An eigenvalue may lie on a circle. Within this ratio, the polynomial shrinks every error about fourfold.
        let (greatest, ratio) = (1.01 * bound.max(1.0), (degree as f64 + 1.0).powi(2).max(2.0));
        Self::with_eigenvalues(space, matrix, jacobi, degree, greatest / ratio..=greatest)
    }

    /// For any operator, given its Jacobi preconditioner and a range of the eigenvalues of their product.
    ///
    /// No eigenvalue may lie above the range. Those below it are left to the solver.
    pub fn with_eigenvalues(
        space: &Space,
        operator: &'a dyn Operator<T>,
        jacobi: Jacobi<T>,
        degree: usize,
        eigenvalues: RangeInclusive<f64>,
    ) -> Result<Self> {
        if !(0.0 < *eigenvalues.start() && eigenvalues.start() < eigenvalues.end() && eigenvalues.end().is_finite()) {
            return Err(invalid(format_args!("Chebyshev needs a range of positive eigenvalues, not {eigenvalues:?}")));
        }
        let zeros = |label| View::zeros(space, label, jacobi.inverses.extents());
        let work = RefCell::new([zeros("chebyshev step")?, zeros("chebyshev image")?]);
        Ok(Self { operator, jacobi, degree, eigenvalues, work })
    }
}

impl<T: Scalar> Operator<T> for Chebyshev<'_, T> {
    fn apply(&self, space: &Space, x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>) -> Result<()> {
        let (inverses, [step, image]) = (&self.jacobi.inverses, &mut *self.work.borrow_mut());
        [x, y].into_iter().try_for_each(|view| check_extents("Chebyshev", view, inverses.extents()))?;
        let (least, greatest) = self.eigenvalues.clone().into_inner();
        let (centre, radius) = (greatest.midpoint(least), (greatest - least) / 2.0);
        let first: T::Real = Real::of(centre.recip());
        let start = kernel!(|i| {
            let change = (inverses[i] * x[i]).scaled(first);
            step[i] = change;
            y[i] = change;
        });
        space.parallel_for("chebyshev: start", 0..x.len(), start)?;

        let mut rho = radius / centre;
        for _ in 0..self.degree {
            OnZeros(self.operator).apply(space, y, image)?;
            let next_rho = (2.0 * centre / radius - rho).recip();
            let (kept, added): (T::Real, T::Real) = (Real::of(next_rho * rho), Real::of(2.0 * next_rho / radius));
            let advance = kernel!(|i| {
                let change = step[i].scaled(kept) + (inverses[i] * (x[i] - image[i])).scaled(added);
                step[i] = change;
                y[i] += change;
            });
            space.parallel_for("chebyshev: step", 0..x.len(), advance)?;
            rho = next_rho;
        }
        Ok(())
    }

    fn overwrites(&self) -> bool {
        true
    }
}
