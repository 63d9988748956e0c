//! GMRES, preconditioned from the right, so that what it minimises is the true residual.
//!
//! Each new vector is made orthogonal by classical Gram-Schmidt, twice. That is as stable as the modified form, and
//! needs two sums over the ranks however many vectors there are.

use super::cycle::{Breakdown, Cycle, NOT_FINITE};
use super::least_squares::LeastSquares;
use crate::{Operator, Scalar, axpy};
use einkorn::Result;
use einkorn::prelude::*;
use std::array;

/// The inner products that one reduction takes.
const AT_ONCE: usize = 8;

struct Basis<'a, T> {
    space: &'a Space,
    vectors: View<T, 2>,
    count: usize,
}

impl<T: Scalar> Basis<'_, T> {
    /// Adds `vector` over its `length`, which it also leaves in `copy`.
    fn push(&mut self, vector: &ViewRef<T, 1>, length: f64, copy: &mut ViewRef<T, 1>) -> Result<()> {
        let (vectors, row, factor): (_, _, T::Real) = (&mut self.vectors, self.count, Real::of(length.recip()));
        let normalise = kernel!(|i| {
            let element = vector[i].scaled(factor);
            vectors[[row, i]] = element;
            copy[i] = element;
        });
        self.count += 1;
        self.space.parallel_for("gmres: normalise", 0..vector.len(), normalise)
    }

    /// This rank's part of each basis vector's inner product with `vector`.
    fn project(&self, vector: &ViewRef<T, 1>) -> Result<Vec<T>> {
        let (vectors, last, mut products) = (&self.vectors, self.count - 1, Vec::new());
        for first in (0..self.count).step_by(AT_ONCE) {
            let multiply = kernel!(|i| {
                let terms: [T; AT_ONCE] = array::from_fn(|k| vectors[[last.min(first + k), i]].conjugate() * vector[i]);
                terms
            });
            products.extend(self.space.parallel_reduce("gmres: project", 0..vector.len(), Sum, multiply)?);
        }
        products.truncate(self.count);
        Ok(products)
    }

    /// Takes a combination of the first basis vectors from `vector`.
    fn subtract(&self, weights: &[T], vector: &mut ViewRef<T, 1>) -> Result<()> {
        let (vectors, count, len) = (&self.vectors, weights.len(), vector.len());
        let weights = View::from_slice(self.space, "gmres weights", [count], weights)?;
        let subtract = kernel!(|i| {
            let mut sum = T::ZERO;
            for row in 0..count {
                sum += weights[row] * vectors[[row, i]];
            }
            vector[i] -= sum;
        });
        self.space.parallel_for("gmres: subtract", 0..len, subtract)
    }
}

pub(super) fn run<T: Scalar>(cycle: &mut Cycle<T>, vector: &mut ViewRef<T, 1>, restart: usize) -> Result<Breakdown> {
    let (space, restart) = (cycle.space, restart.min(cycle.most_iterations - cycle.iterations));
    let vectors = View::zeros(space, "gmres basis", Layout::right([restart, vector.len()]))?;
    let (mut basis, mut newest) = (Basis { space, vectors, count: 0 }, cycle.zeros("newest")?);
    let (mut preconditioned, mut length) = (cycle.zeros("preconditioned")?, cycle.norm(vector)?);
    let mut problem = LeastSquares::new(length);
    let breakdown = loop {
        basis.push(vector, length, &mut newest)?;
        cycle.precondition(&newest, &mut preconditioned)?;
        cycle.operator.apply(space, &preconditioned, vector)?;
        let mut column = vec![T::ZERO; basis.count];
        for _ in 0..2 {
            let mut products = basis.project(vector)?;
            cycle.operator.sum_over_ranks(&mut products)?;
            basis.subtract(&products, vector)?;
            column.iter_mut().zip(products).for_each(|(total, product)| *total += product);
        }
        length = cycle.norm(vector)?;
        if !length.is_finite() {
            break Some(NOT_FINITE);
        }
        let Some(left) = problem.push(column, length) else { break Some("the operator is singular") };
        if cycle.ends_after(left) || basis.count == restart {
            break None;
        }
    };
    vector.fill(T::ZERO)?;
    basis.subtract(&problem.solve(), vector)?;
    cycle.precondition(vector, &mut preconditioned)?;
    axpy(space, T::of(-cycle.unit), &preconditioned, cycle.x)?;
    Ok(breakdown)
}
