//! The parts of a product, as every way of computing it takes them.

use crate::Scalar;
use einkorn::{Capture, Layout, Result, Space, Subview, View, ViewRef, kernel, kernel_fn};

/// How a product reads one of its matrices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// As it is.
    Plain,
    /// With its rows as columns.
    Transposed,
    /// With each element conjugated.
    Conjugated,
    /// Both transposed and conjugated.
    Adjoint,
}

impl Op {
    /// Something of the rows and of the columns, swapped if this transposes.
    pub(super) fn ordered(self, [first, second]: [usize; 2]) -> [usize; 2] {
        if matches!(self, Self::Transposed | Self::Adjoint) { [second, first] } else { [first, second] }
    }
}

/// A matrix whose strides hold any transposition.
#[derive(Clone, Copy, Capture)]
pub(super) struct Operand<'a, T: Scalar> {
    pub view: Subview<'a, T, 2>,
    pub is_conjugated: bool,
}

impl<'a, T: Scalar> Operand<'a, T> {
    pub fn new(view: &'a ViewRef<T, 2>, op: Op) -> Result<Self> {
        let is_conjugated = T::IS_COMPLEX && matches!(op, Op::Conjugated | Op::Adjoint);
        Ok(Self { view: view.permuted_axes(op.ordered([0, 1]))?, is_conjugated })
    }

    pub fn transposed(self) -> Result<Self> {
        Ok(Self { view: self.view.permuted_axes([1, 0])?, ..self })
    }

    pub fn first_columns(self, count: usize) -> Result<Self> {
        Ok(Self { view: self.view.subview((.., ..count))?, ..self })
    }

    /// Whether neighbours in a row are nearer in memory than those in a column.
    pub fn lies_along_rows(&self) -> bool {
        let ([rows, columns], [down, across]) = (self.view.extents(), self.view.layout().strides());
        columns > 1 && (rows == 1 || across < down)
    }

    /// A copy that needs no conjugation and has no gaps, for a library that cannot read the matrix as it is.
    pub fn packed(self, space: &Space) -> Result<View<T, 2>> {
        let extents @ [rows, columns] = self.view.extents();
        let layout = if self.lies_along_rows() { Layout::right(extents) } else { Layout::left(extents) };
        let (mut copy, operand) = (View::<T, 2>::zeros(space, self.view.label(), layout)?, self);
        space.parallel_for("gemm: pack", [0..rows, 0..columns], kernel!(|[i, j]| copy[[i, j]] = operand.at(i, j)))?;
        Ok(copy)
    }
}

#[kernel_fn]
impl<T: Scalar> Operand<'_, T> {
    pub fn at(&self, row: usize, column: usize) -> T {
        let value = self.view[[row, column]];
        if self.is_conjugated { value.conjugate() } else { value }
    }

    /// Zero past the last column, and the last row past that. With no branch around it, a thread's loads are in flight together.
    pub fn padded(&self, row: usize, column: usize) -> T {
        let [rows, columns] = self.view.extents();
        let value = self.at(row.min(rows - 1), column.min(columns - 1));
        if column < columns { value } else { T::ZERO }
    }
}

/// The factors of a product and of the old result.
#[derive(Clone, Copy, Capture)]
pub(super) struct Weights<T: Scalar> {
    pub alpha: T,
    pub beta: T,
    keeps_old: bool,
}

impl<T: Scalar> Weights<T> {
    /// Also gives the number of terms that count in each sum. A factor of 0 drops a NaN, as it does in BLAS.
    pub fn with_depth(alpha: T, beta: T, depth: usize) -> (Self, usize) {
        let (alpha, depth) = if alpha == T::ZERO || depth == 0 { (T::ZERO, 0) } else { (alpha, depth) };
        (Self { alpha, beta, keeps_old: beta != T::ZERO }, depth)
    }
}

#[kernel_fn]
impl<T: Scalar> Weights<T> {
    pub fn blend(&self, sum: T, old: T) -> T {
        if self.keeps_old { self.alpha * sum + self.beta * old } else { self.alpha * sum }
    }
}
