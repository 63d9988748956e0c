//! Gaussian elimination with scaled partial pivoting, and the determinant and the inverse that it gives.

use super::matrix::Matrix;
use crate::Scalar;
use einkorn::{Element, Real, kernel_fn};
use std::array;

/// The factors of a matrix that is not singular, from [`Matrix::lu`]. `lower() * upper()` has the matrix's rows, in the
/// order of `rows()`.
#[derive(Clone, Copy, Debug, Element)]
pub struct Lu<T, const N: usize> {
    /// The upper factor, above the lower one without its diagonal of ones.
    factors: Matrix<T, N, N>,
    rows: [u32; N],
    /// The permutation's determinant.
    sign: T,
}

/// Within a factor of 1.5 of the magnitude, and cheaper.
#[kernel_fn]
fn size<T: Scalar>(value: T) -> T::Real {
    if T::IS_COMPLEX { value.real().abs() + value.imaginary().abs() } else { value.real().abs() }
}

#[kernel_fn]
fn greatest<R: Real, const N: usize>(sizes: [R; N]) -> R {
    (0..N).fold(R::MIN_POSITIVE, |most, j| most.max(sizes[j]))
}

/// Each is a size and its row's. Their quotients can both underflow.
#[kernel_fn]
fn is_better<R: Real>(new: (R, R), old: (R, R)) -> bool {
    let (new_share, old_share) = (new.0 / new.1, old.0 / old.1);
    new_share > old_share || (new_share == old_share && new.0 > old.0)
}

#[kernel_fn]
impl<T: Scalar, const N: usize> Matrix<T, N, N> {
    /// The determinant. Rounding can leave that of a singular matrix small, and not 0.
    pub fn determinant(self) -> T {
        Lu::of(self).determinant()
    }

    /// The LU factors, or `None` if the matrix is singular, so nearly singular that rounding could hide it, or not finite.
    pub fn lu(self) -> Option<Lu<T, N>> {
        let lu = Lu::of(self);
        lu.trusted_inverse().map(|_| lu)
    }

    /// The inverse, or `None` where [`Self::lu`] gives that.
    pub fn inverse(self) -> Option<Self> {
        Lu::of(self).trusted_inverse()
    }
}

#[kernel_fn]
impl<T: Scalar, const N: usize> Lu<T, N> {
    fn of(matrix: Matrix<T, N, N>) -> Self {
        let (mut a, mut sign) = (matrix.0, T::ONE);
        let mut rows: [u32; N] = array::from_fn(|i| i as u32);
        // A pivot is judged beside the rest of its row, so that an equation's units cannot make it win.
        let mut scales: [T::Real; N] = array::from_fn(|i| greatest(a[i].map(|value| size(value))));
        for k in 0..N {
            // Swapping in each better pivot keeps every index a constant.
            for i in 0..N {
                if i > k && is_better((size(a[i][k]), scales[i]), (size(a[k][k]), scales[k])) {
                    a.swap(i, k);
                    scales.swap(i, k);
                    rows.swap(i, k);
                    sign = -sign;
                }
            }
            for i in 0..N {
                if i > k {
                    // Only zeros lie below a pivot of zero.
                    let factor = if size(a[k][k]) == size(T::ZERO) { a[i][k] } else { a[i][k] / a[k][k] };
                    a[i][k] = factor;
                    for j in 0..N {
                        if j > k {
                            let term = factor * a[k][j];
                            a[i][j] -= term;
                        }
                    }
                }
            }
        }
        Lu { factors: Matrix(a), rows, sign }
    }

    /// Rounding seldom leaves a singular matrix a pivot of exactly 0. So this bounds the relative change that rounding has
    /// made to the determinant, which no scaling of rows or columns affects, and refuses if that could be all of it.
    fn trusted_inverse(self) -> Option<Matrix<T, N, N>> {
        let a = self.factors.0;
        if (0..N).any(|k| size(a[k][k]) == size(T::ZERO)) {
            return None;
        }
        let (mut inverse, mut sensitivity) = (Matrix::<T, N, N>::zeros(), size(T::ZERO));
        for i in 0..N {
            let column = self.substitute(array::from_fn(|k| if k == i { T::ONE } else { T::ZERO }));
            for j in 0..N {
                let mut terms = if i <= j { size(a[i][j]) } else { size(T::ZERO) };
                for k in 0..N {
                    if k < i && k <= j {
                        terms += size(a[i][k]) * size(a[k][j]);
                    }
                }
                sensitivity += size(column[j]) * terms;
                for k in 0..N {
                    inverse.0[j][k] = if self.rows[i] == k as u32 { column[j] } else { inverse.0[j][k] };
                }
            }
        }
        is_within_precision(sensitivity, N).then_some(inverse)
    }

    /// Solves with the two factors, for a right side whose rows are already in their order.
    fn substitute(self, mut x: [T; N]) -> [T; N] {
        let a = self.factors.0;
        for i in 0..N {
            x[i] = (0..N).filter(|&k| k < i).fold(x[i], |rest, k| rest - a[i][k] * x[k]);
        }
        for i in (0..N).rev() {
            x[i] = (0..N).filter(|&k| k > i).fold(x[i], |rest, k| rest - a[i][k] * x[k]) / a[i][i];
        }
        x
    }

    /// The `x` for which `matrix * x` is `b`.
    pub fn solve(self, b: [T; N]) -> [T; N] {
        // A choice at each row keeps `b` in registers, which an index from `rows` would not.
        let pick = |row: u32| (0..N).fold(T::ZERO, |found, k| if row == k as u32 { b[k] } else { found });
        self.substitute(self.rows.map(pick))
    }

    /// The matrix's determinant.
    pub fn determinant(self) -> T {
        (0..N).fold(self.sign, |product, k| product * self.factors.0[k][k])
    }

    /// The lower triangular factor, which has ones on its diagonal.
    pub fn lower(self) -> Matrix<T, N, N> {
        Matrix::<T, N, N>::from_fn(|i, j| {
            if i > j {
                self.factors.0[i][j]
            } else if i == j {
                T::ONE
            } else {
                T::ZERO
            }
        })
    }

    /// The upper triangular factor.
    pub fn upper(self) -> Matrix<T, N, N> {
        Matrix::<T, N, N>::from_fn(|i, j| if i <= j { self.factors.0[i][j] } else { T::ZERO })
    }

    /// For each row of the factors' product, its number in the matrix.
    pub fn rows(self) -> [usize; N] {
        self.rows.map(|row| row as usize)
    }
}

/// Whether a result keeps any digit, if it magnifies this many roundings by `sensitivity`.
#[kernel_fn]
pub(super) fn is_within_precision<R: Real>(sensitivity: R, roundings: usize) -> bool {
    sensitivity.is_finite() && sensitivity * R::cast(roundings) * R::EPSILON < R::ONE
}
