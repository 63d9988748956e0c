//! The type, with its operators.

use crate::Scalar;
use einkorn::{Arithmetic, Element, kernel_fn};
use std::array;
use std::ops::{Add, AddAssign, Div, Index, IndexMut, Mul, Neg, Sub, SubAssign};

/// A matrix of `R` rows and `C` columns, as an array of its rows. Kernels and the host compute with it, and views hold it.
///
/// It has `+` and `-`, `*` with a matrix, a number or a vector, and `/` by a number. A vector is a plain array, and
/// `m[[i, j]]` is an element. Sums and products take any [`Arithmetic`] type, and factorisations any [`Scalar`].
#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[repr(C)]
pub struct Matrix<T, const R: usize, const C: usize>(pub [[T; C]; R]);

#[kernel_fn]
impl<T: Arithmetic, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The matrix of zeros.
    pub fn zeros() -> Self {
        Matrix([[T::ZERO; C]; R])
    }

    /// The matrix whose element in row `i` and column `j` is `element(i, j)`.
    pub fn from_fn(element: impl Fn(usize, usize) -> T) -> Self {
        let mut matrix = Self::zeros();
        for i in 0..R {
            for j in 0..C {
                matrix.0[i][j] = element(i, j);
            }
        }
        matrix
    }

    /// The matrix whose rows are these columns.
    pub fn transpose(self) -> Matrix<T, C, R> {
        Matrix::<T, C, R>::from_fn(|i, j| self.0[j][i])
    }

    /// One column, as a vector.
    pub fn column(self, j: usize) -> [T; R] {
        array::from_fn(|i| self.0[i][j])
    }
}

#[kernel_fn]
impl<T: Arithmetic, const N: usize> Matrix<T, N, N> {
    /// The matrix with ones on its diagonal, and zeros elsewhere.
    pub fn identity() -> Self {
        Self::from_fn(|i, j| if i == j { T::ONE } else { T::ZERO })
    }

    /// The sum of the diagonal.
    pub fn trace(self) -> T {
        (0..N).fold(T::ZERO, |sum, i| sum + self.0[i][i])
    }
}

#[kernel_fn]
impl<T: Scalar, const R: usize, const C: usize> Matrix<T, R, C> {
    /// The transpose, with each element conjugated.
    pub fn adjoint(self) -> Matrix<T, C, R> {
        Matrix::<T, C, R>::from_fn(|i, j| self.0[j][i].conjugate())
    }
}

#[kernel_fn]
impl<T: Element, const R: usize, const C: usize> Index<[usize; 2]> for Matrix<T, R, C> {
    type Output = T;

    fn index(&self, [i, j]: [usize; 2]) -> &T {
        &self.0[i][j]
    }
}

#[kernel_fn]
impl<T: Element, const R: usize, const C: usize> IndexMut<[usize; 2]> for Matrix<T, R, C> {
    fn index_mut(&mut self, [i, j]: [usize; 2]) -> &mut T {
        &mut self.0[i][j]
    }
}

#[kernel_fn]
impl<T: Arithmetic, const R: usize, const C: usize> Add for Matrix<T, R, C> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::from_fn(|i, j| self.0[i][j] + other.0[i][j])
    }
}

#[kernel_fn]
impl<T: Arithmetic, const R: usize, const C: usize> Sub for Matrix<T, R, C> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::from_fn(|i, j| self.0[i][j] - other.0[i][j])
    }
}

#[kernel_fn]
impl<T: Arithmetic, const R: usize, const C: usize> AddAssign for Matrix<T, R, C> {
    fn add_assign(&mut self, other: Self) {
        for i in 0..R {
            for j in 0..C {
                self.0[i][j] += other.0[i][j];
            }
        }
    }
}

#[kernel_fn]
impl<T: Arithmetic, const R: usize, const C: usize> SubAssign for Matrix<T, R, C> {
    fn sub_assign(&mut self, other: Self) {
        for i in 0..R {
            for j in 0..C {
                self.0[i][j] -= other.0[i][j];
            }
        }
    }
}

#[kernel_fn]
impl<T: Arithmetic, const R: usize, const C: usize> Neg for Matrix<T, R, C> {
    type Output = Self;

    fn neg(self) -> Self {
        Self::from_fn(|i, j| -self.0[i][j])
    }
}

#[kernel_fn]
impl<T: Arithmetic, const R: usize, const C: usize> Mul<T> for Matrix<T, R, C> {
    type Output = Self;

    fn mul(self, factor: T) -> Self {
        Self::from_fn(|i, j| self.0[i][j] * factor)
    }
}

#[kernel_fn]
impl<T: Arithmetic, const R: usize, const C: usize> Div<T> for Matrix<T, R, C> {
    type Output = Self;

    fn div(self, divisor: T) -> Self {
        Self::from_fn(|i, j| self.0[i][j] / divisor)
    }
}

#[kernel_fn]
impl<T: Arithmetic, const R: usize, const C: usize> Mul<[T; C]> for Matrix<T, R, C> {
    type Output = [T; R];

    fn mul(self, vector: [T; C]) -> [T; R] {
        array::from_fn(|i| (0..C).fold(T::ZERO, |sum, j| sum + self.0[i][j] * vector[j]))
    }
}

#[kernel_fn]
impl<T: Arithmetic, const R: usize, const K: usize, const C: usize> Mul<Matrix<T, K, C>> for Matrix<T, R, K> {
    type Output = Matrix<T, R, C>;

    fn mul(self, other: Matrix<T, K, C>) -> Matrix<T, R, C> {
        Matrix::<T, R, C>::from_fn(|i, j| (0..K).fold(T::ZERO, |sum, k| sum + self.0[i][k] * other.0[k][j]))
    }
}
