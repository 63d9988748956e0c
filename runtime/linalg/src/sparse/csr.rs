//! The sparse matrix that users hold.

use super::pattern::Pattern;
use super::product::Plan;
use super::triplets;
use crate::error::{check_extents, invalid};
use crate::{Operator, Scalar};
use einkorn::Result;
use einkorn::prelude::*;
use std::fmt;

/// A sparse matrix in compressed rows, in the memory of one space. Its pattern is fixed, and its values can change.
///
/// It has at most 4,000,000,000 rows, columns and entries.
pub struct Csr<T> {
    pattern: Pattern,
    values: View<T, 1>,
    plan: Plan,
}

impl<T: Scalar> Csr<T> {
    /// Assembles the matrix with these numbers of rows and columns, and `values[k]` at `(rows[k], columns[k])`.
    ///
    /// Triplets may come in any order, and those in one place are added in the order given. A zero gets an entry as
    /// any other value does. An index outside the matrix is an error that names its triplet.
    pub fn from_triplets(
        space: &Space,
        extents: [usize; 2],
        rows: &ViewRef<u32, 1>,
        columns: &ViewRef<u32, 1>,
        values: &ViewRef<T, 1>,
    ) -> Result<Self> {
        check_extents("the values of triplets", values, rows.extents())?;
        let (pattern, groups) = triplets::group(space, extents, rows, columns)?;
        Self::new(space, pattern, groups.sum(space, values)?)
    }

    /// Takes over the three arrays of a matrix, after checking them. Row `i` has the entries `starts[i]..starts[i + 1]`,
    /// whose columns must ascend.
    pub fn from_arrays(
        space: &Space,
        extents: [usize; 2],
        starts: View<u32, 1>,
        columns: View<u32, 1>,
        values: View<T, 1>,
    ) -> Result<Self> {
        check_extents("the values of a sparse matrix", &values, columns.extents())?;
        Self::new(space, Pattern::checked(space, extents, starts, columns)?, values)
    }

    fn new(space: &Space, pattern: Pattern, values: View<T, 1>) -> Result<Self> {
        Ok(Self { plan: Plan::new::<T>(space, &pattern)?, pattern, values })
    }

    /// The numbers of rows and columns.
    pub fn extents(&self) -> [usize; 2] {
        [self.pattern.height(), self.pattern.width]
    }

    /// Where the entries are.
    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    /// The value of each entry.
    pub fn values(&self) -> &ViewRef<T, 1> {
        &self.values
    }

    /// The pattern and the values, for a kernel that assembles the matrix anew.
    pub fn pattern_and_values_mut(&mut self) -> (&Pattern, &mut ViewRef<T, 1>) {
        (&self.pattern, &mut self.values)
    }

    /// Overwrites `y` with this matrix times `x`. Every backend adds a row's terms in the same order.
    pub fn spmv(&self, space: &Space, x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>) -> Result<()> {
        self.check_vectors(x, y)?;
        self.plan.multiply(space, (&self.pattern, &self.values), x, y)
    }

    fn check_vectors(&self, x: &ViewRef<T, 1>, y: &ViewRef<T, 1>) -> Result<()> {
        check_extents("spmv", x, [self.pattern.width])?;
        check_extents("spmv", y, [self.pattern.height()])
    }

    /// A new matrix with the rows and columns exchanged. The values are not conjugated.
    pub fn transpose(&self, space: &Space) -> Result<Self> {
        let ([height, width], rows) = (self.extents(), triplets::rows_of(space, &self.pattern)?);
        Self::from_triplets(space, [width, height], self.pattern.columns(), &rows, &self.values)
    }

    /// The values on the diagonal, with 0 where there is no entry.
    pub fn diagonal(&self, space: &Space) -> Result<View<T, 1>> {
        let (pattern, values, len) = (&self.pattern, &self.values, self.pattern.height().min(self.pattern.width));
        let mut diagonal = View::<T, 1>::zeros(space, "diagonal", [len])?;
        let pick = kernel!(|row| if let Some(entry) = pattern.find(row, row) {
            diagonal[row] = values[entry]
        });
        space.parallel_for("csr: diagonal", 0..len, pick)?;
        Ok(diagonal)
    }

    /// The number of rows, for a task that needs a square matrix.
    pub(crate) fn side(&self, task: &str) -> Result<usize> {
        match self.extents() {
            [rows, columns] if rows == columns => Ok(rows),
            [rows, columns] => {
                Err(invalid(format_args!("{task} needs a square matrix, not one of {rows} x {columns}")))
            }
        }
    }
}

impl<T: Scalar> Operator<T> for Csr<T> {
    fn apply(&self, space: &Space, x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>) -> Result<()> {
        self.spmv(space, x, y)
    }

    fn apply_and_dot(&self, space: &Space, x: &ViewRef<T, 1>, y: &mut ViewRef<T, 1>) -> Result<T> {
        self.side("an inner product")?;
        self.check_vectors(x, y)?;
        self.plan.multiply_and_dot(space, (&self.pattern, &self.values), x, y)
    }

    fn overwrites(&self) -> bool {
        true
    }
}

impl<T: Scalar> fmt::Debug for Csr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Csr").field("extents", &self.extents()).field("entries", &self.values.len()).finish()
    }
}
