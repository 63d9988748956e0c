//! The factor of a positive definite matrix.

use super::lu::is_within_precision;
use super::matrix::Matrix;
use crate::Scalar;
use einkorn::{Element, kernel_fn};
use std::array;

/// The factor of a positive definite matrix, from [`Matrix::cholesky`]. `lower() * lower().adjoint()` is the matrix.
#[derive(Clone, Copy, Debug, Element)]
pub struct Cholesky<T, const N: usize> {
    lower: Matrix<T, N, N>,
}

#[kernel_fn]
impl<T: Scalar, const N: usize> Matrix<T, N, N> {
    /// The Cholesky factor of the symmetric or Hermitian matrix that has this lower triangle. It is `None` if that is not
    /// positive definite, is so nearly singular that rounding could hide it, or is not finite.
    pub fn cholesky(self) -> Option<Cholesky<T, N>> {
        let (mut l, zero) = ([[T::ZERO; N]; N], T::ZERO.real());
        for j in 0..N {
            for i in 0..N {
                if i >= j {
                    let rest =
                        (0..N).filter(|&k| k < j).fold(self.0[i][j], |rest, k| rest - l[i][k] * l[j][k].conjugate());
                    if i > j {
                        l[i][j] = divided(rest, l[j][j].real());
                    } else if rest.real().is_finite() && rest.real() > zero {
                        l[j][j] = T::from_real(rest.real().sqrt());
                    } else {
                        return None;
                    }
                }
            }
        }
        // The trace of the inverse, with the diagonal scaled to ones, is at least the reciprocal of the least eigenvalue.
        let (factor, mut sensitivity) = (Cholesky { lower: Matrix(l) }, zero);
        for i in 0..N {
            let scale = T::from_real(self.0[i][i].real().sqrt());
            let column = factor.solve_lower(array::from_fn(|k| if k == i { scale } else { T::ZERO }));
            sensitivity = (0..N).fold(sensitivity, |sum, k| sum + column[k].magnitude_squared());
        }
        is_within_precision(sensitivity, 2 * N).then_some(factor)
    }
}

#[kernel_fn]
fn divided<T: Scalar>(value: T, divisor: T::Real) -> T {
    T::from_parts(value.real() / divisor, value.imaginary() / divisor)
}

#[kernel_fn]
impl<T: Scalar, const N: usize> Cholesky<T, N> {
    /// The lower triangular factor, whose diagonal is real and positive.
    pub fn lower(self) -> Matrix<T, N, N> {
        self.lower
    }

    fn solve_lower(self, mut x: [T; N]) -> [T; N] {
        let l = self.lower.0;
        for i in 0..N {
            let rest = (0..N).filter(|&k| k < i).fold(x[i], |rest, k| rest - l[i][k] * x[k]);
            x[i] = divided(rest, l[i][i].real());
        }
        x
    }

    /// The `x` for which `matrix * x` is `b`.
    pub fn solve(self, b: [T; N]) -> [T; N] {
        let (l, mut x) = (self.lower.0, self.solve_lower(b));
        for i in (0..N).rev() {
            let rest = (0..N).filter(|&k| k > i).fold(x[i], |rest, k| rest - l[k][i].conjugate() * x[k]);
            x[i] = divided(rest, l[i][i].real());
        }
        x
    }
}
