//! The flux through a face that is normal to the first axis: MUSCL-Hancock states, and the HLLC Riemann solver.

use crate::gas::EquationOfState;
use crate::state::{Conserved, Primitive};
use einkorn::prelude::*;

/// The mean flux between the middle two of four cells, in a step of `ratio` times a cell's width.
#[kernel_fn]
pub fn face_flux(gas: &impl EquationOfState, [a, b, c, d]: [Primitive; 4], ratio: f64) -> Conserved {
    hllc(gas, half_step(gas, [a, b, c], 0.5, ratio), half_step(gas, [b, c, d], -0.5, ratio))
}

/// The monotonised central limiter, which makes no new extreme.
#[kernel_fn]
fn limited(behind: f64, ahead: f64) -> f64 {
    let central = 0.5 * (behind + ahead);
    if behind * ahead > 0.0 { central.abs().min(2.0 * behind.abs().min(ahead.abs())).copysign(central) } else { 0.0 }
}

/// The state at `offset` widths from the centre of the middle cell, half a step later.
#[kernel_fn]
fn half_step(gas: &impl EquationOfState, [behind, own, ahead]: [Primitive; 3], offset: f64, ratio: f64) -> Primitive {
    let rise = |from: Primitive, to: Primitive| to.zip_with(from, |to, from| to - from);
    let slope = rise(behind, own).zip_with(rise(own, ahead), |behind, ahead| limited(behind, ahead));
    // What Euler's equations take from each variable, as seen by one who moves with the fluid.
    let loss = Primitive {
        density: own.density * slope.velocity[0],
        velocity: [slope.pressure / own.density, 0.0],
        pressure: gas.bulk_modulus(own.density, own.pressure) * slope.velocity[0],
    };
    let (time, upstream) = (0.5 * ratio, offset - 0.5 * ratio * own.velocity[0]);
    own.zip_with(slope, |value, slope| value + upstream * slope).zip_with(loss, |value, loss| value - time * loss)
}

#[kernel_fn]
fn hllc(gas: &impl EquationOfState, left: Primitive, right: Primitive) -> Conserved {
    let [left_sound, right_sound] = [left, right].map(|side| gas.sound_speed(side.density, side.pressure));
    let (left_speed, right_speed) = (left.velocity[0], right.velocity[0]);
    let slowest = (left_speed - left_sound).min(right_speed - right_sound);
    let fastest = (left_speed + left_sound).max(right_speed + right_sound);
    let (left_swept, right_swept) = (left.density * (slowest - left_speed), right.density * (fastest - right_speed));
    let push = right.pressure - left.pressure + left_swept * left_speed - right_swept * right_speed;
    let contact = push / (left_swept - right_swept);

    // Only the side of the contact that the face is on matters, and that side's wave if it has left the face behind.
    let (side, wave, swept) = if contact >= 0.0 { (left, slowest, left_swept) } else { (right, fastest, right_swept) };
    let (outer, [normal, tangential], pressure) = (side.conserved(gas), side.velocity, side.pressure);
    let flux = normal * outer + Conserved { mass: 0.0, momentum: [pressure, 0.0], energy: pressure * normal };
    if slowest >= 0.0 || fastest <= 0.0 {
        return flux;
    }
    let energy = outer.energy / side.density + (contact - normal) * (contact + pressure / swept);
    let inner = swept / (wave - contact) * Conserved { mass: 1.0, momentum: [contact, tangential], energy };
    flux + wave * (inner - outer)
}
