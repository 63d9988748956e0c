//! Eigenvalues by Jacobi's rotations. The closed form for 3 by 3 would lose half its digits at a repeated one.

use super::matrix::Matrix;
use einkorn::{Element, Real, kernel_fn};
use std::array;

/// Each sweep squares the error, so a 3 by 3 matrix takes about five.
const MAX_SWEEPS: usize = 40;

/// What [`Matrix::symmetric_eigen`] finds.
#[derive(Clone, Copy, Debug, Element)]
pub struct SymmetricEigen<T, const N: usize> {
    /// The eigenvalues, from the least to the greatest.
    pub values: [T; N],
    /// Column `k` is an eigenvector for `values[k]`. The columns are orthonormal, also where values repeat.
    pub vectors: Matrix<T, N, N>,
}

#[kernel_fn]
impl<T: Real, const N: usize> Matrix<T, N, N> {
    /// The eigenvalues and eigenvectors of the symmetric matrix that has this lower triangle, or `None` if that or an
    /// eigenvalue is not finite. The error of each value is a few roundings of the one that is greatest in magnitude.
    pub fn symmetric_eigen(self) -> Option<SymmetricEigen<T, N>> {
        let mut a = Self::from_fn(|i, j| self.0[i.max(j)][i.min(j)]).0;
        let (mut rows, mut greatest) = (Self::identity().0, T::ZERO);
        for i in 0..N {
            for j in 0..N {
                if !a[i][j].is_finite() {
                    return None;
                }
                greatest = greatest.max(a[i][j].abs());
            }
        }
        for _ in 0..MAX_SWEEPS {
            let mut is_diagonal = true;
            for p in 0..N {
                for q in 0..N {
                    if q > p && a[p][q].abs() > T::EPSILON * (a[p][p].abs().min(a[q][q].abs()) + T::EPSILON * greatest)
                    {
                        rotate(&mut a, &mut rows, p, q);
                        is_diagonal = false;
                    }
                }
            }
            if is_diagonal {
                let values: [T; N] = array::from_fn(|k| a[k][k]);
                return values.iter().all(|value| value.is_finite()).then_some(sorted(values, rows));
            }
        }
        None
    }
}

/// Makes `a[p][q]` zero by the smaller of the two rotations that do, and turns the eigenvectors in `rows` with it.
#[kernel_fn]
fn rotate<T: Real, const N: usize>(a: &mut [[T; N]; N], rows: &mut [[T; N]; N], p: usize, q: usize) {
    let (first, second, coupling) = (a[p][p], a[q][q], a[p][q]);
    let ratio = (T::of(0.5) * second - T::of(0.5) * first) / coupling;
    let tangent = T::ONE.copysign(ratio) / (ratio.abs() + (ratio * ratio + T::ONE).sqrt());
    let cosine = (tangent * tangent + T::ONE).sqrt().recip();
    let sine = tangent * cosine;
    let turn = |x: T, y: T| (cosine * x - sine * y, sine * x + cosine * y);
    for k in 0..N {
        let (x, y) = turn(a[p][k], a[q][k]);
        if k != p && k != q {
            (a[p][k], a[k][p], a[q][k], a[k][q]) = (x, x, y, y);
        }
        (rows[p][k], rows[q][k]) = turn(rows[p][k], rows[q][k]);
    }
    (a[p][p], a[q][q]) = (first - tangent * coupling, second + tangent * coupling);
    (a[p][q], a[q][p]) = (T::ZERO, T::ZERO);
}

#[kernel_fn]
fn sorted<T: Real, const N: usize>(mut values: [T; N], mut rows: [[T; N]; N]) -> SymmetricEigen<T, N> {
    for p in 0..N {
        for q in 0..N {
            if q > p && values[q] < values[p] {
                values.swap(p, q);
                rows.swap(p, q);
            }
        }
    }
    SymmetricEigen { values, vectors: Matrix(rows).transpose() }
}
