//! Van der Vorst's stabilised biconjugate gradients, preconditioned from the right.

use super::cycle::{Breakdown, Cycle, NOT_FINITE, magnitude, quotient};
use crate::{Operator, Scalar};
use einkorn::Result;
use einkorn::prelude::*;

/// The quotient, or why it is of no use as a step.
fn step<T: Scalar>(dividend: T, divisor: T) -> Result<T, &'static str> {
    let step = quotient(dividend, divisor);
    match [dividend, divisor, step].map(magnitude) {
        [0.0, _, _] | [_, 0.0, _] => Err("an inner product that it divides by is zero"),
        sizes if sizes.iter().all(|size| size.is_finite()) => Ok(step),
        _ => Err(NOT_FINITE),
    }
}

pub(super) fn run<T: Scalar>(cycle: &mut Cycle<T>, residual: &mut ViewRef<T, 1>, _: usize) -> Result<Breakdown> {
    let (space, len) = (cycle.space, residual.len());
    let (shadow, mut direction) = (residual.to_space(space)?, residual.to_space(space)?);
    let (mut preconditioned, mut image) = (cycle.zeros("preconditioned")?, cycle.zeros("image")?);
    let (mut second_image, mut rho) = (cycle.zeros("second image")?, cycle.dot(&shadow, residual)?);
    loop {
        cycle.precondition(&direction, &mut preconditioned)?;
        cycle.operator.apply(space, &preconditioned, &mut image)?;
        let alpha = match step(rho, cycle.dot(&shadow, &image)?) {
            Ok(alpha) => alpha,
            Err(cause) => return Ok(Some(cause)),
        };
        let length = cycle.advance(alpha, &preconditioned, &image, residual)?.sqrt();
        if cycle.is_small(length) {
            cycle.ends_after(length);
            return Ok(None);
        }

        cycle.precondition(residual, &mut preconditioned)?;
        cycle.operator.apply(space, &preconditioned, &mut second_image)?;
        // The image's square could overflow.
        let size = T::of(cycle.norm(&second_image)?);
        let omega = match step(cycle.dot(&second_image, residual)?, size).and_then(|once| step(once, size)) {
            Ok(omega) => omega,
            Err(cause) => {
                cycle.ends_after(length);
                return Ok(Some(cause));
            }
        };
        let length = cycle.advance(omega, &preconditioned, &second_image, residual)?.sqrt();
        if cycle.ends_after(length) {
            return Ok(None);
        }

        let next_rho = cycle.dot(&shadow, residual)?;
        let beta = quotient(next_rho, rho) * quotient(alpha, omega);
        let turn = kernel!(|i| direction[i] = residual[i] + beta * (direction[i] - omega * image[i]));
        space.parallel_for("bicgstab: turn", 0..len, turn)?;
        rho = next_rho;
    }
}
