//! Conjugate gradients.

use super::cycle::{Breakdown, Cycle, NOT_FINITE, real_part};
use crate::{Operator, Scalar};
use einkorn::Result;
use einkorn::prelude::*;

fn unless_positive(number: f64, cause: &'static str) -> Breakdown {
    if number.is_finite() { (number <= 0.0).then_some(cause) } else { Some(NOT_FINITE) }
}

pub(super) fn run<T: Scalar>(cycle: &mut Cycle<T>, residual: &mut ViewRef<T, 1>, _: usize) -> Result<Breakdown> {
    let (space, mut direction, mut image) = (cycle.space, cycle.zeros("direction")?, cycle.zeros("image")?);
    let (mut square, mut last_weight) = (real_part(cycle.dot(residual, residual)?), f64::INFINITY);
    loop {
        // The last image is used up, so its view can hold the preconditioned residual.
        let (weight, descent) = match cycle.preconditioner {
            Some(inverse) => (real_part(cycle.sum(inverse.apply_and_dot(space, residual, &mut image)?)?), &*image),
            None => (square, &*residual),
        };
        if let Some(cause) = unless_positive(weight, "the preconditioner is not positive definite") {
            return Ok(Some(cause));
        }
        let kept: T::Real = Real::of(weight / last_weight);
        let turn = kernel!(|i| direction[i] = descent[i] + direction[i].scaled(kept));
        space.parallel_for("cg: turn", 0..descent.len(), turn)?;

        let curvature = real_part(cycle.sum(cycle.operator.apply_and_dot(space, &direction, &mut image)?)?);
        if let Some(cause) = unless_positive(curvature, "the operator is not positive definite") {
            return Ok(Some(cause));
        }
        (square, last_weight) = (cycle.advance(T::of(weight / curvature), &direction, &image, residual)?, weight);
        if cycle.ends_after(square.sqrt()) {
            return Ok(None);
        }
    }
}
