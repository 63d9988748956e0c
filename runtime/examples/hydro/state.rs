//! The state of the fluid at a place, in two forms.

use crate::gas::EquationOfState;
use einkorn::prelude::*;
use std::array;
use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy, Default, Element)]
#[repr(C)]
pub struct Primitive {
    pub density: f64,
    pub velocity: [f64; 2],
    pub pressure: f64,
}

/// Amounts in a unit of volume, or their fluxes.
#[derive(Clone, Copy, Element)]
#[repr(C)]
pub struct Conserved {
    pub mass: f64,
    pub momentum: [f64; 2],
    pub energy: f64,
}

#[kernel_fn]
fn kinetic_energy(density: f64, velocity: [f64; 2]) -> f64 {
    0.5 * density * velocity.iter().map(|speed| speed * speed).sum::<f64>()
}

#[kernel_fn]
impl Primitive {
    pub fn conserved(self, gas: &impl EquationOfState) -> Conserved {
        let Self { density, velocity, pressure } = self;
        let energy = gas.energy(density, pressure) + kinetic_energy(density, velocity);
        Conserved { mass: density, momentum: velocity.map(|speed| density * speed), energy }
    }

    /// Joins each number with the same one of another state.
    pub fn zip_with(self, other: Self, join: impl Fn(f64, f64) -> f64) -> Self {
        Self {
            density: join(self.density, other.density),
            velocity: array::from_fn(|axis| join(self.velocity[axis], other.velocity[axis])),
            pressure: join(self.pressure, other.pressure),
        }
    }
}

#[kernel_fn]
impl Conserved {
    pub fn primitive(self, gas: &impl EquationOfState) -> Primitive {
        let (density, volume) = (self.mass, self.mass.recip());
        let velocity = self.momentum.map(|momentum| momentum * volume);
        Primitive {
            density,
            velocity,
            pressure: gas.pressure(density, self.energy - kinetic_energy(density, velocity)),
        }
    }
}

#[kernel_fn]
impl Add for Conserved {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let momentum = array::from_fn(|axis| self.momentum[axis] + other.momentum[axis]);
        Self { mass: self.mass + other.mass, momentum, energy: self.energy + other.energy }
    }
}

#[kernel_fn]
impl Sub for Conserved {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -1.0 * other
    }
}

#[kernel_fn]
impl Mul<Conserved> for f64 {
    type Output = Conserved;

    fn mul(self, Conserved { mass, momentum, energy }: Conserved) -> Conserved {
        Conserved { mass: self * mass, momentum: momentum.map(|part| self * part), energy: self * energy }
    }
}
