//! The small least-squares problem of GMRES, which plane rotations keep triangular as its columns arrive.

use super::cycle::{epsilon, magnitude, quotient};
use crate::Scalar;

pub(super) struct LeastSquares<T> {
    /// Column `j` of the triangle has `j + 1` numbers.
    columns: Vec<Vec<T>>,
    /// The cosine and the sine of each rotation.
    rotations: Vec<(T, T)>,
    right_side: Vec<T>,
}

impl<T: Scalar> LeastSquares<T> {
    pub fn new(length: f64) -> Self {
        Self { columns: Vec::new(), rotations: Vec::new(), right_side: vec![T::of(length)] }
    }

    /// Adds a column of the Hessenberg matrix, with the number `below` its diagonal, and gives the residual's length.
    /// A column that depends on the others is left out.
    pub fn push(&mut self, mut column: Vec<T>, below: f64) -> Option<f64> {
        let size = column.iter().map(|&number| magnitude(number)).fold(below, f64::hypot);
        for (row, &(cosine, sine)) in self.rotations.iter().enumerate() {
            let (upper, lower) = (column[row], column[row + 1]);
            (column[row], column[row + 1]) = (cosine.conjugate() * upper + sine * lower, cosine * lower - sine * upper);
        }
        let last = self.columns.len();
        let pivot = magnitude(column[last]).hypot(below);
        if pivot <= epsilon::<T>() * size {
            return None;
        }
        let (cosine, sine, open) = (quotient(column[last], T::of(pivot)), T::of(below / pivot), self.right_side[last]);
        (column[last], self.right_side[last]) = (T::of(pivot), cosine.conjugate() * open);
        self.right_side.push(-sine * open);
        self.rotations.push((cosine, sine));
        self.columns.push(column);
        Some(magnitude(sine * open))
    }

    /// The weight of each column.
    pub fn solve(self) -> Vec<T> {
        let mut weights = self.right_side;
        weights.pop();
        for (last, column) in self.columns.iter().enumerate().rev() {
            let weight = quotient(weights[last], column[last]);
            weights[last] = weight;
            weights[..last].iter_mut().zip(column).for_each(|(earlier, &number)| *earlier -= number * weight);
        }
        weights
    }
}
